"""What a router is told, and what it answers."""

from typing import Literal, get_args

from expert_router.core.opinion import Candidate, Notes, Opinion
from expert_router.core.records import Record
from expert_router.core.staging import NumberedEvidence

Job = Literal["alternative", "disagreement", "fresh view", "referral"]
"""What an expert who is called in later is wanted for."""
JOBS: tuple[Job, ...] = get_args(Job)


class Situation(Record):
    """The case as it stands when experts are to be picked."""

    experts: tuple[str, ...]
    """Ids of the experts who can be picked."""
    evidence: tuple[NumberedEvidence, ...]
    """Everything so far."""
    new_evidence: tuple[NumberedEvidence, ...]
    """What this stage brought."""
    stages_to_come: int
    """How many later stages hold evidence."""
    needs_answer: bool = False
    """The panel must ask or decide something now, and cannot wait for the last stage."""
    differential: tuple[Candidate, ...]
    """The panel's differential before this stage."""
    earlier_opinions: tuple[Opinion, ...]
    """The opinions that it was fused from."""
    discussion: tuple[Opinion, ...]
    """What has been said at this stage so far."""
    consulted: tuple[str, ...] = ()
    """Who has been called at this stage so far, whether or not they gave an opinion."""
    round: int
    """How many times the router has already been asked at this stage."""
    notes: dict[str, Notes]
    """The memory of each expert who has been consulted."""


class ExpertScore(Record):
    """How much a stage calls for one expert."""

    expert: str
    """The expert's id."""
    score: float
    """The sum of the parts."""
    parts: dict[str, float] = {}
    """What each signal added or took away."""


class Routing(Record):
    """A router's decision."""

    experts: tuple[str, ...]
    """Who is consulted now, in parallel."""
    reasons: dict[str, str] = {}
    """Why, in words, for each of them."""
    scores: tuple[ExpertScore, ...] = ()
    """Every expert's score, picked or not."""
    standing: tuple[str, ...] = ()
    """Experts who are not consulted, and whose last opinion counts again."""
    discuss: bool = False
    """The experts are shown what has been said at this stage."""
    jobs: dict[str, Job] = {}
    """What any of them is called in for. They are told."""
    note: str = ""
    """Why nobody is called, or how the pick was made if that was not by the scores."""
    again: bool = False
    """The router is asked once more at this stage, when these experts have answered."""
