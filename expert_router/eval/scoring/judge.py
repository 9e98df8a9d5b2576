"""A language model that extracts the facts and gives a verdict on each. The arithmetic stays in code.

Its verdicts earn fixed credits, and without a diagnosis every fact weighs the same.
"""

import asyncio
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import Annotated, Literal, Self

from jinja2 import Template
from pydantic import BaseModel, Field, model_validator

from expert_router.core.errors import ModelError, UnavailableError
from expert_router.eval.scoring.arithmetic import Tally, not_scored, total
from expert_router.eval.scoring.markup import without_thinking
from expert_router.eval.scoring.score import Fact, Role, Score
from expert_router.eval.scoring.weighting import AS_ALTERNATIVE
from expert_router.knowledge.ontology.sameness.likeness import OTHER_DETAIL, PARENT, SIBLING, SUBTYPE
from expert_router.knowledge.ontology.sameness.pairing import Likeness, Pairs, Relation
from expert_router.llm.client import ModelClient
from expert_router.llm.replies import ANY_CASE
from expert_router.llm.transport import Message

_CREDITS: dict[str, tuple[Relation, float]] = {
    "same": ("same", 1.0),
    "subtype": ("subtype", SUBTYPE),
    "parent": ("parent", PARENT),
    "related": ("related", SIBLING),
    "considered": ("related", AS_ALTERNATIVE),
    "conflict": ("conflict", OTHER_DETAIL),
    "contradiction": ("contradiction", 0.0),
}
_PAIRS_A_CALL, _CHARACTERS_A_CALL = 5, 1_500
"""The reply repeats the texts, so long ones go alone."""
_Short = Annotated[str, Field(json_schema_extra={"maxLength": 200})]
_Verdict = Literal[
    "same", "subtype", "parent", "related", "considered", "conflict", "contradiction", "missed", "extra"
]
_Pair = tuple[str, str]


class FactVerdict(BaseModel):
    reference: _Short = ""
    prediction: _Short = ""
    role: Annotated[Role, ANY_CASE]
    reason: _Short = ""
    verdict: Annotated[_Verdict, ANY_CASE]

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


class NumberedVerdicts(Verdicts):
    pair: int


class BatchVerdicts(BaseModel):
    pairs: list[NumberedVerdicts] = Field(json_schema_extra={"maxItems": _PAIRS_A_CALL})


def _fact(words: str, role: Role, text: str) -> Fact:
    start = text.find(words)
    return Fact(text=words, span=(start, start + len(words)) if start >= 0 else None, role=role)


def _tally(reply: Verdicts, prediction: str, reference: str) -> Tally:
    entries = {(entry.reference, entry.prediction): entry for entry in reply.facts}.values()
    ours, theirs, pairs = list[Fact](), list[Fact](), Pairs()
    reasons: tuple[dict[int, str], dict[int, str]] = ({}, {})
    considered = None
    for entry in entries:
        row, column, is_considered = len(ours), len(theirs), entry.verdict == "considered"
        if entry.verdict != "missed":
            ours.append(_fact(entry.prediction, "alternative" if is_considered else entry.role, prediction))
        if entry.verdict != "extra":
            theirs.append(_fact(entry.reference, "diagnosis" if is_considered else entry.role, reference))
        if entry.verdict in _CREDITS:
            pairs[row, column] = Likeness.mutual(*_CREDITS[entry.verdict], entry.reason)
            considered = considered or (ours[row].span if is_considered else None)
        elif entry.reason:
            axis = int(entry.verdict == "missed")
            reasons[axis][(row, column)[axis]] = entry.reason
    ahead = [f for f in ours if f.role == "alternative" and f.span and considered and f.span < considered]
    return Tally(ours, theirs, pairs, rank=len(ahead) + 2 if considered else None, reasons=reasons)


def _batches(pairs: Sequence[_Pair]) -> Iterator[list[_Pair]]:
    batch: list[_Pair] = []
    for pair in pairs:
        length = sum(len(text) for texts in [*batch, pair] for text in texts)
        if batch and (len(batch) == _PAIRS_A_CALL or length > _CHARACTERS_A_CALL):
            yield batch
            batch = []
        batch.append(pair)
    if batch:
        yield batch


class Judge:
    def __init__(self, client: ModelClient, signature: str) -> None:
        self._client, self._signature = client, signature
        self._template = Template(files(__package__).joinpath("judge.jinja").read_text("utf-8"))

    async def score_all(self, pairs: Sequence[_Pair]) -> list[Score]:
        tasks = [asyncio.create_task(self._together(batch)) for batch in _batches(pairs)]
        try:
            return [score for scores in await asyncio.gather(*tasks) for score in scores]
        finally:
            for task in tasks:
                task.cancel()

    def _messages(self, pairs: Sequence[_Pair]) -> list[Message]:
        shown = [(without_thinking(prediction), reference) for prediction, reference in pairs]
        return [{"role": "user", "content": self._template.render(pairs=shown)}]

    def _score(self, reply: Verdicts, prediction: str, reference: str) -> Score:
        return total(_tally(reply, prediction, reference), reference, self._signature)

    async def _alone(self, pair: _Pair) -> Score:
        try:
            return self._score(await self._client.ask(self._messages([pair]), Verdicts, "judge"), *pair)
        except UnavailableError:
            raise
        except ModelError as error:
            return not_scored(pair[1], self._signature, str(error))

    async def _together(self, pairs: list[_Pair]) -> list[Score]:
        """A pair that the shared reply does not settle is asked again alone."""
        replies: list[NumberedVerdicts] = []
        if len(pairs) > 1:
            try:
                replies = (await self._client.ask(self._messages(pairs), BatchVerdicts, "judge")).pairs
            except UnavailableError:
                raise
            except ModelError:
                pass
        is_in_order = [reply.pair for reply in replies] == list(range(1, len(replies) + 1))
        settled = [
            self._score(reply, *pair) for reply, pair in zip(replies * is_in_order, pairs, strict=False)
        ]
        return settled + [await self._alone(pair) for pair in pairs[len(settled) :]]
