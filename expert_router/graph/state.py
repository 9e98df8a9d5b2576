"""What the graph holds about a case, and the services that its nodes use."""

import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Protocol, TypedDict

from expert_router.core.opinion import Notes, Opinion
from expert_router.core.protocols import Brief, Context, Expert, Memory, Router
from expert_router.core.results import Conclusion, ExpertFailure, StageResult
from expert_router.core.routing import Situation
from expert_router.core.staging import Arrival, NumberedEvidence
from expert_router.llm.account import current_account

Response = Opinion | ExpertFailure


def _collect(gathered: list[Response], new: list[Response] | None) -> list[Response]:
    """Parallel experts add their answers, and None clears them."""
    return [] if new is None else gathered + new


class CaseState(TypedDict, total=False):
    arrival: Arrival | None
    """The stage to work through. None asks for the conclusion."""
    evidence: tuple[NumberedEvidence, ...]
    stages: tuple[StageResult, ...]
    current: StageResult
    """What the round is working on."""
    has_news: bool
    """There is something for the experts to read."""
    asks: dict[str, object]
    """What the experts must answer now, as fields of their briefs."""
    consultations: int
    """Of the whole case so far."""
    answers: Annotated[list[Response], _collect]
    notes: dict[str, Notes]
    last_opinions: dict[str, Opinion]
    """Each expert's latest word."""
    counted: tuple[Opinion, ...]
    """The opinions that were last fused."""
    conclusion: Conclusion


class Task(Protocol):
    """All that the graph knows of what a panel is asked to do."""

    def asks(self, arrival: Arrival) -> dict[str, object]:
        """What must be answered at this stage and cannot wait, as fields of each brief."""

    def checked(self, opinion: Opinion, brief: Brief, colleagues: Collection[str]) -> Opinion:
        """The opinion without what cannot be right."""

    def fuse(self, stage: StageResult, opinions: Sequence[Opinion]) -> StageResult:
        """The stage with the panel's joint view."""

    async def close(self, state: CaseState) -> StageResult:
        """The current stage as it is to be recorded."""

    async def conclude(self, state: CaseState) -> Conclusion:
        """The panel's last word."""


@dataclass(frozen=True)
class Panel:
    experts: Mapping[str, Expert]
    context_of: Callable[[str, Brief, int], Context]
    """For one consultation of an expert, which may spend so many calls on rounds of tools."""
    router: Router
    memory: Memory
    task: Task
    consulting_calls: int | None
    """The calls that a case may spend before its conclusion."""
    image_tools: tuple[str, ...]
    """Those whose output on each arriving image is added to the evidence."""


def calls_left(state: CaseState, panel: Panel) -> int:
    """A consultation counts as a call even where no model answers it."""
    if panel.consulting_calls is None:
        return sys.maxsize
    return max(panel.consulting_calls - max(state["consultations"], current_account().usage.needed_calls), 0)


def calls_to_spare(state: CaseState, panel: Panel, woken: int) -> int:
    """What each of the experts just woken may spend on rounds of tools.

    Each keeps a call for its answer and one for a second asking, and each later stage a call for as many.
    """
    if panel.consulting_calls is None:
        return sys.maxsize
    assert state["arrival"] is not None
    spent = max(state["consultations"] - woken, current_account().usage.needed_calls)
    return max((panel.consulting_calls - spent) // max(woken, 1) - 2 - state["arrival"].stages_to_come, 0)


def situation_of(state: CaseState, panel: Panel) -> Situation:
    current, arrival = state["current"], state["arrival"]
    assert arrival is not None
    return Situation(
        experts=tuple(panel.experts),
        evidence=state["evidence"],
        new_evidence=current.evidence,
        stages_to_come=arrival.stages_to_come,
        needs_answer=bool(state["asks"]),
        differential=current.differential,
        earlier_opinions=state.get("counted", ()),
        discussion=current.opinions,
        consulted=current.experts,
        round=len(current.routing),
        notes=state.get("notes", {}),
    )
