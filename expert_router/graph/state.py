"""What the graph holds about a case, and the services that its nodes use."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, TypedDict

from expert_router.cases.staging import Arrival, NumberedEvidence
from expert_router.experts.protocol import Brief, Expert
from expert_router.graph.conclusion import Concluder
from expert_router.graph.results import Conclusion, ExpertFailure, StageResult
from expert_router.knowledge.ontology import Ontology
from expert_router.memory.notes import Memory, Notes
from expert_router.memory.opinion import Opinion
from expert_router.routing.protocol import Router

Answer = Opinion | ExpertFailure


def _collect(gathered: list[Answer], new: list[Answer] | None) -> list[Answer]:
    """Parallel experts add their answers, and None clears them."""
    return [] if new is None else gathered + new


class CaseState(TypedDict, total=False):
    arrival: Arrival | None
    """The stage to work through. None asks for the conclusion."""
    evidence: tuple[NumberedEvidence, ...]
    stages: tuple[StageResult, ...]
    """The finished stages."""
    current: StageResult
    answers: Annotated[list[Answer], _collect]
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
