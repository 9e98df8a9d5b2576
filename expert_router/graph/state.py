"""What the graph holds about a case, and the services that its nodes use."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, TypedDict

from expert_router.core.case import Decision, DecisionKind
from expert_router.core.opinion import Notes, Opinion
from expert_router.core.protocols import Brief, Expert, Memory, Router
from expert_router.core.results import Conclusion, ExpertFailure, StageResult
from expert_router.core.routing import Situation
from expert_router.core.staging import Arrival, NumberedEvidence
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.llm.account import current_account
from expert_router.seeking.seeker import Seeker
from expert_router.tasks.diagnosis import Concluder

Response = Opinion | ExpertFailure
Decider = Callable[
    [int, Sequence[NumberedEvidence], Sequence[DecisionKind], Sequence[Decision]], tuple[Decision, ...]
]
"""From a stage's number, the evidence so far, the kinds asked for and what the experts decided."""


def _collect(gathered: list[Response], new: list[Response] | None) -> list[Response]:
    """Parallel experts add their answers, and None clears them."""
    return [] if new is None else gathered + new


class CaseState(TypedDict, total=False):
    arrival: Arrival | None
    """The stage to work through. None asks for the conclusion."""
    evidence: tuple[NumberedEvidence, ...]
    stages: tuple[StageResult, ...]
    """The finished stages."""
    current: StageResult
    """The stage under way or, in a panel that seeks, its latest turn."""
    so_far: StageResult
    """Its earlier turns."""
    contradicted: str | None
    """The leader that this turn's evidence went against."""
    goes_on: bool
    """There is to be another turn."""
    answers: Annotated[list[Response], _collect]
    notes: dict[str, Notes]
    last_opinions: dict[str, Opinion]
    """Each expert's latest word."""
    counted: tuple[Opinion, ...]
    """The opinions behind the latest differential."""
    conclusion: Conclusion


class Branch(TypedDict):
    """All that one parallel branch is given."""

    expert: str
    brief: Brief


@dataclass(frozen=True)
class Panel:
    """The parts that a strategy puts together."""

    experts: Mapping[str, Expert]
    router: Router
    memory: Memory
    concluder: Concluder
    ontology: Ontology
    consulting_calls: int | None = None
    """The calls that a case may spend before its conclusion."""
    seeker: Seeker | None = None
    """Set for one case, if the panel must ask for its evidence."""
    decider: Decider | None = None
    """Set for one case, if it has a health record."""


def calls_left(state: CaseState, panel: Panel) -> int:
    """A consultation counts as a call even where no model answers it."""
    if panel.consulting_calls is None:
        return sys.maxsize
    consultations = sum(
        s.consultations for s in (*state.get("stages", ()), state["so_far"], state["current"])
    )
    return max(panel.consulting_calls - max(consultations, current_account().usage.calls), 0)


def situation_of(state: CaseState, panel: Panel) -> Situation:
    current, arrival = state["current"], state["arrival"]
    assert arrival is not None
    return Situation(
        experts=tuple(panel.experts),
        evidence=state["evidence"],
        new_evidence=current.evidence,
        stages_to_come=arrival.stages_to_come,
        needs_answer=bool(panel.seeker or arrival.decide),
        differential=current.differential,
        earlier_opinions=state.get("counted", ()),
        discussion=current.opinions,
        round=len(current.routing),
        notes=state.get("notes", {}),
    )
