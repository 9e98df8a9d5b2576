"""The task of naming the diagnosis. It is the base of any task that keeps a differential."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from scipy.optimize import linear_sum_assignment

from expert_router.core.background import compute_aside
from expert_router.core.case import Stage, StageReference
from expert_router.core.opinion import Hypothesis, Opinion
from expert_router.core.protocols import Brief
from expert_router.core.results import Conclusion, StageResult
from expert_router.core.settings import Settings
from expert_router.eval.scoring import Scorer
from expert_router.experts.model_expert import Question
from expert_router.graph.state import CaseState
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.routing.confidence import agree
from expert_router.tasks.base import BaseTask, latest_opinions
from expert_router.tasks.conclusion import chaired_conclusion, worded_conclusion
from expert_router.tasks.fusion import fuse
from expert_router.tasks.replies import ConclusionReply, as_opinion, opinion_reply
from expert_router.text.words import word_keys

_FIELD_OR_PERSON = re.compile(r"(?:ic)?(?:ists?|ians?)$|(?:ics?|y|s)$")


def _roots(name: str) -> set[str]:
    return {_FIELD_OR_PERSON.sub("", word) for word in word_keys(name.replace("_", " "))} - {"and"}


def _colleague_meant(name: str, colleagues: Collection[str]) -> str:
    """Models write "haematologist" for hematology_oncology. A name that fits several stays as it is."""
    said = _roots(name)
    fitting = [known for known in colleagues if said and (said <= _roots(known) or _roots(known) <= said)]
    return fitting[0] if len(fitting) == 1 and name not in colleagues else name


def checked_opinion(
    opinion: Opinion, evidence_ids: Collection[str], colleagues: Collection[str], ontology: Ontology
) -> Opinion:
    """The opinion in order, less unknown ids, unknown referrals and duplicate hypotheses."""
    dropped = list(opinion.dropped)

    def known(given: Iterable[str], valid: Collection[str], kind: str) -> tuple[str, ...]:
        by_spelling = {name.lower(): name for name in valid}
        spellings = {re.sub(r"\W+", "_", name.strip(" []")).lower(): name for name in given}
        dropped.extend(f"unknown {kind}: {name}" for key, name in spellings.items() if key not in by_spelling)
        return tuple(by_spelling[key] for key in spellings if key in by_spelling)

    hypotheses: dict[object, Hypothesis] = {}
    for held in sorted(opinion.hypotheses, key=lambda held: -held.probability):
        if (identity := (ontology.identity(held.name), held.detail.casefold())) in hypotheses:
            dropped.append(f"duplicate hypothesis: {held.name}")
            continue
        cited = {
            side: known(getattr(held, side), evidence_ids, "evidence id")
            for side in ("supporting", "opposing")
        }
        hypotheses[identity] = held.model_copy(update=cited)
    referrals = known(
        [_colleague_meant(name, colleagues) for name in opinion.referrals], colleagues, "referral"
    )
    return opinion.model_copy(
        update={
            "hypotheses": tuple(hypotheses.values()),
            "referrals": tuple(colleague for colleague in referrals if colleague != opinion.expert),
            "dropped": tuple(dict.fromkeys(dropped)),
        }
    )


def list_credits(answers: Sequence[str], references: Sequence[str], scorer: Scorer) -> NDArray[np.float64]:
    """A column for each reference, and a row for each of as many of the first answers."""
    answers = answers[: len(references)]
    scores = [score.f1 or 0.0 for score in scorer.score_all(product(answers, references))]
    return np.reshape(scores, (len(answers), len(references)))


def list_score(answers: Sequence[str], references: Sequence[str], scorer: Scorer) -> float:
    """The mean ClinFEScore of the references, paired one to one with as many of the first answers."""
    table = list_credits(answers, references, scorer)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(references))


@dataclass(frozen=True)
class DiagnosisTask(BaseTask):
    shapes: ClassVar[tuple[type[BaseModel], ...]] = (
        opinion_reply(seeks=False, concludes=False),
        ConclusionReply,
    )

    @staticmethod
    def takes(stages: Sequence[Stage], settings: Settings) -> bool:
        return True

    def question(self, brief: Brief) -> Question:
        shape = opinion_reply(seeks=brief.asking is not None, concludes=self.experts_conclude)
        return Question(
            ("diagnose",), {"opinion_reply": shape, "concludes": self.experts_conclude}, shape, as_opinion
        )

    def checked(self, opinion: Opinion, brief: Brief, colleagues: Collection[str]) -> Opinion:
        return checked_opinion(opinion, [item.id for item in brief.evidence], colleagues, self.ontology)

    def agree(self, opinions: Sequence[Opinion]) -> bool:
        return agree(opinions, self.ontology)

    def fuse(self, stage: StageResult, opinions: Sequence[Opinion]) -> StageResult:
        return stage.model_copy(update={"differential": fuse(opinions, self.ontology)})

    async def conclude(self, state: CaseState) -> Conclusion:
        opinions, fused = state.get("counted", ()), state["stages"][-1].differential
        if self.chair is None or await self._needs_no_chair(state):
            return worded_conclusion(opinions, fused)
        latest = latest_opinions(state)
        prompt = self.prompter.build("conclusion", state["evidence"], opinions=latest, reply=ConclusionReply)
        reply = await self.chair.ask(prompt, ConclusionReply, "conclusion")
        return await compute_aside(chaired_conclusion, reply, fused, self.ontology)

    @staticmethod
    def placeholder(numbers: Iterator[int]) -> dict[str, object]:
        names = [f"placeholder number {n}" for n in (next(numbers) % 19, 20, 21, 22, 23)]
        held = [{"name": name, "probability": 0.15} for name in names]
        return {"explanation": "word " * 70, "hypotheses": held, "conclusion": "", "diagnosis": names[0]}

    @staticmethod
    def measures(stage: StageResult, reference: StageReference, scorer: Scorer) -> dict[str, float]:
        names, scores = [candidate.full_name for candidate in stage.differential], {}
        if reference.diagnosis:
            scores["diagnosis"] = list_score(names, [reference.diagnosis], scorer)
        if reference.differential:
            others = names[bool(reference.diagnosis) :]
            scores["differential"] = list_score(others, reference.differential, scorer)
        return scores
