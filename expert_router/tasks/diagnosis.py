"""The task of naming the diagnosis. It is the base of any task that keeps a differential."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import ClassVar

import numpy as np
from pydantic import BaseModel
from scipy.optimize import linear_sum_assignment

from expert_router.core.case import Stage, StageReference
from expert_router.core.opinion import Hypothesis, Opinion
from expert_router.core.protocols import Brief
from expert_router.core.results import Conclusion, StageResult
from expert_router.core.settings import Settings
from expert_router.core.staging import Arrival
from expert_router.eval.scoring import Scorer
from expert_router.experts.model_expert import Question
from expert_router.experts.prompting import Prompter
from expert_router.graph.state import CaseState
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.llm.client import ModelClient
from expert_router.tasks.fusion import chaired_conclusion, fuse, worded_conclusion
from expert_router.tasks.replies import ConclusionReply, as_opinion, opinion_reply


def checked_opinion(
    opinion: Opinion, evidence_ids: Collection[str], colleagues: Collection[str], ontology: Ontology
) -> Opinion:
    """The opinion in order, less unknown ids, unknown referrals and duplicate hypotheses."""
    dropped: list[str] = []

    def known(given: Iterable[str], valid: Collection[str], kind: str) -> tuple[str, ...]:
        by_spelling = {name.lower(): name for name in valid}
        spellings = {re.sub(r"\W+", "_", name.strip(" []")).lower(): name for name in given}
        dropped.extend(f"unknown {kind}: {name}" for key, name in spellings.items() if key not in by_spelling)
        return tuple(by_spelling[key] for key in spellings if key in by_spelling)

    hypotheses: dict[int | str, Hypothesis] = {}
    for held in sorted(opinion.hypotheses, key=lambda held: -held.probability):
        if (identity := ontology.identity(held.name)) in hypotheses:
            dropped.append(f"duplicate hypothesis: {held.name}")
            continue
        cited = {
            side: known(getattr(held, side), evidence_ids, "evidence id")
            for side in ("supporting", "opposing")
        }
        hypotheses[identity] = held.model_copy(update=cited)
    referrals = known(opinion.referrals, colleagues, "referral")
    return opinion.model_copy(
        update={
            "hypotheses": tuple(hypotheses.values()),
            "referrals": tuple(colleague for colleague in referrals if colleague != opinion.expert),
            "dropped": tuple(dict.fromkeys(dropped)),
        }
    )


def list_score(answers: Sequence[str], references: Sequence[str], scorer: Scorer) -> float:
    """The mean ClinFEScore of the references, paired one to one with as many of the first answers."""
    answers = answers[: len(references)]
    scores = [score.f1 or 0.0 for score in scorer.score_all(product(answers, references))]
    table = np.reshape(scores, (len(answers), len(references)))
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(references))


@dataclass(frozen=True)
class DiagnosisTask:
    ontology: Ontology
    prompter: Prompter
    chair: ModelClient | None
    """Without one, the fused differential is put into words."""
    experts_conclude: bool
    """No chair follows the experts, so their differentials must be as deep as a chair's."""

    shapes: ClassVar[tuple[type[BaseModel], ...]] = (
        opinion_reply(seeks=False, concludes=False),
        ConclusionReply,
    )
    """Those that its prompts describe."""

    @staticmethod
    def takes(stages: Sequence[Stage], settings: Settings) -> bool:
        return True

    def asks(self, arrival: Arrival) -> dict[str, object]:
        return {}

    def question(self, brief: Brief) -> Question:
        shape = opinion_reply(seeks=brief.asking is not None, concludes=self.experts_conclude)
        return Question(
            ("diagnose",), {"opinion_reply": shape, "concludes": self.experts_conclude}, shape, as_opinion
        )

    def checked(self, opinion: Opinion, brief: Brief, colleagues: Collection[str]) -> Opinion:
        return checked_opinion(opinion, [item.id for item in brief.evidence], colleagues, self.ontology)

    def fuse(self, stage: StageResult, opinions: Sequence[Opinion]) -> StageResult:
        return stage.model_copy(update={"differential": fuse(opinions, self.ontology)})

    async def close(self, state: CaseState) -> StageResult:
        return state["current"]

    async def conclude(self, state: CaseState) -> Conclusion:
        opinions, fused = state.get("counted", ()), state["stages"][-1].differential
        if self.chair is None:
            return worded_conclusion(opinions, fused)
        prompt = self.prompter.build(
            "conclusion", state["evidence"], opinions=opinions, reply=ConclusionReply
        )
        reply = await self.chair.ask(prompt, ConclusionReply, "conclusion")
        return chaired_conclusion(reply, fused, self.ontology)

    @staticmethod
    def placeholder(numbers: Iterator[int]) -> dict[str, object]:
        """For an estimate: the fields of its replies, of a usual length. No two agree."""
        held = [{"name": f"placeholder number {next(numbers)}", "probability": 0.15} for _ in range(5)]
        return {"explanation": "word " * 70, "hypotheses": held, "conclusion": "", "diagnosis": "placeholder"}

    @staticmethod
    def measures(stage: StageResult, reference: StageReference, scorer: Scorer) -> dict[str, float]:
        """A score for each part of the stage's own reference that is this task's."""
        names, scores = [candidate.name for candidate in stage.differential], {}
        if reference.diagnosis:
            scores["diagnosis"] = list_score(names, [reference.diagnosis], scorer)
        if reference.differential:
            others = names[bool(reference.diagnosis) :]
            scores["differential"] = list_score(others, reference.differential, scorer)
        return scores
