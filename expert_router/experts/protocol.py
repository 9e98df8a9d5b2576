"""What the panel needs of an expert, whatever its kind."""

from typing import Protocol

from expert_router.cases.model import DecisionKind
from expert_router.cases.staging import NumberedEvidence
from expert_router.experts.profile import Profile
from expert_router.memory.notes import Notes
from expert_router.memory.opinion import Opinion
from expert_router.records import Record
from expert_router.seeking.trace import Asking


class Brief(Record):
    """All that an expert is shown."""

    evidence: tuple[NumberedEvidence, ...]
    """Everything so far, so that an expert who joins late catches up."""
    notes: Notes
    """Its own memory of this case."""
    discussion: tuple[Opinion, ...] = ()
    """What has been said at this stage, in strategies where experts answer each other."""
    decide: tuple[DecisionKind, ...] = ()
    """The kinds of decision that the stage asks for."""
    asking: Asking | None = None
    """The requests so far, if the panel must ask for its evidence."""


class Expert(Protocol):
    """A specialist. One object serves many cases at once, so it keeps nothing about any of them."""

    profile: Profile

    async def consult(self, brief: Brief) -> Opinion:
        """Its opinion of the evidence."""
