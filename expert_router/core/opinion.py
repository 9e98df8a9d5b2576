"""An expert's view of a case."""

from pydantic import Field

from expert_router.core.case import Decision
from expert_router.core.records import Record


class Candidate(Record):
    """One entry of a differential."""

    name: str
    """The diagnosis."""
    probability: float = Field(ge=0, le=1)
    """The chance that it is the right one."""


class Hypothesis(Candidate):
    """A diagnosis that an expert puts forward."""

    supporting: tuple[str, ...] = ()
    """Ids of the evidence for it."""
    opposing: tuple[str, ...] = ()
    """Ids of the evidence against it."""
    findings_for: tuple[str, ...] = ()
    """The findings that fit, from knowledge experts."""
    findings_against: tuple[str, ...] = ()
    """The expected findings that are absent, from knowledge experts."""


class RuledOut(Record):
    """A diagnosis that an expert has dropped."""

    name: str
    """The diagnosis."""
    reason: str = ""
    """Why it was dropped."""


class Opinion(Record):
    """What one expert thinks at one stage."""

    expert: str = ""
    """Whose it is. The panel fills this in."""
    hypotheses: tuple[Hypothesis, ...]
    """Likeliest first."""
    reasoning: str = ""
    """The expert's reasons, in brief."""
    ruled_out: tuple[RuledOut, ...] = ()
    """What it has just dropped."""
    referrals: tuple[str, ...] = ()
    """Ids of the colleagues it would call in."""
    tests: tuple[str, ...] = ()
    """What it would like to know next, the most wanted first. In seeking, these are its requests."""
    decisions: tuple[Decision, ...] = ()
    """What it would decide, where the stage asks for that."""
    own_field_only: bool = False
    """It speaks only of its own field, so its silence on a diagnosis is no vote against it."""
    dropped: tuple[str, ...] = ()
    """Unknown evidence ids, unknown referrals and duplicate hypotheses that were taken out."""


class Notes(Record):
    """What one expert remembers of one case. Nobody else is shown it."""

    hypotheses: tuple[Candidate, ...] = ()
    """Its last differential."""
    ruled_out: tuple[RuledOut, ...] = ()
    """What it has dropped, and why."""
    open_questions: tuple[str, ...] = ()
    """What it last wanted to know."""
    seen: tuple[str, ...] = ()
    """Ids of the evidence that it has read."""
