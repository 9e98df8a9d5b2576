"""A language model that extracts the facts and gives a verdict on each. The arithmetic stays in code."""

from importlib.resources import files
from typing import Annotated, Literal, Self

from jinja2 import Template
from pydantic import BaseModel, Field, model_validator

from expert_router.eval.scoring.arithmetic import CHECKABLE_SUPPORT_CAP, SUPPORT_CAP, role_weights, total
from expert_router.eval.scoring.diagnoses import OTHER_DETAIL, PARENT, SUBTYPE
from expert_router.eval.scoring.score import Fact, Match, Role, Score, Unmatched
from expert_router.llm.client import ModelClient
from expert_router.llm.replies import ANY_CASE, UnusableReplyError

_CREDITS = {"same": 1.0, "subtype": SUBTYPE, "parent": PARENT, "conflict": OTHER_DETAIL, "contradiction": 0.0}
_Short = Annotated[str, Field(json_schema_extra={"maxLength": 200})]


class FactVerdict(BaseModel):
    reference: _Short = ""
    prediction: _Short = ""
    role: Annotated[Role, ANY_CASE]
    reason: _Short = ""
    verdict: Annotated[
        Literal["same", "subtype", "parent", "conflict", "contradiction", "missed", "extra"], ANY_CASE
    ]

    @model_validator(mode="after")
    def _names_its_facts(self) -> Self:
        if (self.verdict != "extra" and not self.reference.strip()) or (
            self.verdict != "missed" and not self.prediction.strip()
        ):
            raise ValueError(f"a {self.verdict!r} verdict lacks the words of its fact")
        return self


class Verdicts(BaseModel):
    facts: list[FactVerdict] = Field(json_schema_extra={"maxItems": 40})

    @model_validator(mode="after")
    def _covers_both_texts(self) -> Self:
        if any(all(fact.verdict == alone for fact in self.facts) for alone in ("extra", "missed")):
            raise ValueError("the facts of one text are left out")
        return self


def _facts(entries: list[FactVerdict], side: str, text: str, cap: float | None) -> list[Fact]:
    weights = role_weights([entry.role for entry in entries], cap) if cap else [1.0] * len(entries)
    facts = []
    for entry, weight in zip(entries, weights, strict=True):
        words: str = getattr(entry, side)
        start = text.find(words)
        span = (start, start + len(words)) if start >= 0 else None
        facts.append(Fact(text=words, span=span, role=entry.role, weight=round(weight, 4)))
    return facts


class Judge:
    def __init__(self, client: ModelClient) -> None:
        self._client = client
        self._template = Template(files(__package__).joinpath("judge.jinja").read_text("utf-8"))

    async def score(self, prediction: str, reference: str, signature: str) -> Score:
        prompt = self._template.render(prediction=prediction, reference=reference)
        try:
            reply = await self._client.ask([{"role": "user", "content": prompt}], Verdicts, "judge")
        except UnusableReplyError as error:
            return Score(
                precision=None,
                recall=None,
                f1=None,
                verdict="not scored",
                reference=reference,
                note=str(error),
                signature=signature,
            )
        entries = list({(entry.reference, entry.prediction): entry for entry in reply.facts}.values())
        stated = [entry for entry in entries if entry.verdict != "missed"]
        wanted = [entry for entry in entries if entry.verdict != "extra"]
        roles = {entry.role for entry in wanted}
        cap = SUPPORT_CAP if "diagnosis" in roles else None
        own_cap = CHECKABLE_SUPPORT_CAP if cap and "finding" in roles else cap
        ours, theirs = (
            iter(_facts(stated, "prediction", prediction, own_cap)),
            iter(_facts(wanted, "reference", reference, cap)),
        )
        pairs, missed, extra = [], [], []
        for entry in entries:
            if entry.verdict == "missed":
                missed.append(Unmatched(fact=next(theirs), reason=entry.reason))
            elif entry.verdict == "extra":
                extra.append(Unmatched(fact=next(ours), reason=entry.reason))
            else:
                credit = _CREDITS[entry.verdict]
                pairs.append(
                    Match(
                        prediction=next(ours),
                        reference=next(theirs),
                        relation=entry.verdict,
                        precision=credit,
                        recall=credit,
                        reason=entry.reason,
                    )
                )
        return total(pairs, missed, extra, reference, signature)
