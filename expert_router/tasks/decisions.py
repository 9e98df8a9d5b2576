"""The task of deciding what to do, beside the diagnosis, at each stage that asks for that."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, Field, create_model

from expert_router.core.case import Decision, DecisionKind, Stage, StageReference
from expert_router.core.opinion import Opinion
from expert_router.core.protocols import Brief
from expert_router.core.results import StageResult
from expert_router.core.settings import Settings
from expert_router.core.staging import Arrival
from expert_router.eval.scoring import Scorer
from expert_router.experts.model_expert import Question
from expert_router.knowledge.drugs import ingredients
from expert_router.llm.replies import ANY_CASE
from expert_router.tasks.decision_f1 import decision_f1
from expert_router.tasks.diagnosis import DiagnosisTask, list_score
from expert_router.tasks.replies import Filled, at_most, text
from expert_router.text.words import name_key


class DecisionReply(BaseModel):
    kind: Annotated[DecisionKind, ANY_CASE]
    name: Annotated[Filled, text(160, "what")]
    action: Annotated[Literal["start", "stop", "none"], ANY_CASE, Field(examples=["none"])] = "none"

    def as_decision(self) -> Decision:
        action = self.action if self.kind == "medication" and self.action != "none" else None
        return Decision(kind=self.kind, name=self.name, action=action)


@cache
def with_decisions(shape: type[BaseModel]) -> type[BaseModel]:
    decisions: Any = (Annotated[list[DecisionReply], at_most(15)], [])
    return create_model(shape.__name__, __base__=shape, decisions=decisions)


def fuse_decisions(opinions: Sequence[Opinion]) -> tuple[Decision, ...]:
    """Every decision once, and a drug under any name, ranked by how many experts list it and how early."""
    firsts: dict[object, Decision] = {}
    votes = defaultdict[object, float](float)
    for opinion in opinions:
        for place, decision in enumerate(opinion.decisions, 1):
            drug = decision.kind == "medication" and ingredients(decision.name)
            key = (decision.kind, decision.action, drug or name_key(decision.name))
            firsts.setdefault(key, decision)
            votes[key] += 1 + 1 / place
    return tuple(firsts[key] for key in sorted(firsts, key=lambda key: -votes[key]))


class DecisionsTask(DiagnosisTask):
    shapes = (DecisionReply,)

    @staticmethod
    def takes(stages: Sequence[Stage], settings: Settings) -> bool:
        # A user's own expert may offer decisions unasked.
        return any(stage.decide for stage in stages) or bool(settings.own_parts)

    def asks(self, arrival: Arrival) -> dict[str, object]:
        return {"decide": arrival.decide} if arrival.decide else {}

    def question(self, brief: Brief) -> Question:
        first = super().question(brief)
        if not brief.decide:
            return first

        def as_opinion(reply: Any) -> Opinion:
            decisions = tuple(d.as_decision() for d in reply.decisions if d.kind in brief.decide)
            return first.as_opinion(reply).model_copy(update={"decisions": decisions})

        values = first.values | {"decision_reply": DecisionReply}
        return Question((*first.templates, "decide"), values, with_decisions(first.shape), as_opinion)

    def fuse(self, stage: StageResult, opinions: Sequence[Opinion]) -> StageResult:
        return super().fuse(stage, opinions).model_copy(update={"decisions": fuse_decisions(stage.opinions)})

    @staticmethod
    def measures(stage: StageResult, reference: StageReference, scorer: Scorer) -> dict[str, float]:
        """A kind is scored only where the reference has one, so proposing it elsewhere costs nothing."""
        scores = {}
        for kind in get_args(DecisionKind):
            made, true = ([d for d in side.decisions if d.kind == kind] for side in (stage, reference))
            if true and kind == "plan":
                scores[kind] = list_score([d.name for d in made], [d.name for d in true], scorer)
            elif true:
                scores[f"{kind} F1"] = decision_f1(made, true)
        return scores
