"""An expert's view of a case."""

from typing import Literal

from pydantic import Field

from expert_router.core.case import Decision
from expert_router.core.records import Record, stored_if_set
from expert_router.core.tool_call import Citation as Citation
from expert_router.core.tool_call import ToolCall

RiskSource = Literal["log-probabilities", "stated", "fitted", "mixed"]
"""From a model's chances of writing yes and no, the number it wrote, a supervised model, or several."""


def with_detail(name: str, detail: str) -> str:
    """A bracket or a semicolon inside the aside would end it, and the rest would read as a second guess."""
    aside = detail.replace("(", "[").replace(")", "]").replace("; ", ", ")
    return f"{name} ({aside})" if detail else name


class Candidate(Record):
    """One entry of a differential."""

    name: str
    """The diagnosis."""
    probability: float = Field(ge=0, le=1)
    """The chance that it is the right one."""
    detail: str = ""
    """Its subtype, gene, side, stage or complication."""
    includes: dict[str, float] = {}
    """Where fusion joined several wordings or subtypes: each, with its part of the probability."""

    @property
    def full_name(self) -> str:
        """The name, with any detail in brackets."""
        return with_detail(self.name, self.detail)

    def __hash__(self) -> int:
        return hash((self.name, self.probability, self.detail))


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
    citations: tuple[Citation, ...] = Field(default=(), exclude_if=lambda citations: not citations)
    """What supported it in the library, the lessons or a search."""

    __hash__ = Candidate.__hash__


class RuledOut(Record):
    """A diagnosis that an expert has dropped."""

    name: str
    """The diagnosis."""
    reason: str = ""
    """Why it was dropped."""


class Step(Record):
    """Something that was written on the way to an opinion."""

    name: str
    """What it is, such as "critique"."""
    text: str
    """The model's words."""


class Opinion(Record):
    """What one expert thinks at one stage."""

    expert: str = ""
    """Whose it is. The panel fills this in."""
    read_up_to: str = ""
    """The id of the last evidence that it had. The panel fills this in."""
    hypotheses: tuple[Hypothesis, ...] = ()
    """Likeliest first."""
    risk: float | None = stored_if_set(ge=0, le=1)
    """The chance of the outcome, where the task is to predict one."""
    risk_source: RiskSource | None = stored_if_set()
    """Where that number came from."""
    steps: tuple[Step, ...] = Field(default=(), exclude_if=lambda steps: not steps)
    """What came before the answer, in strategies that take several calls over one."""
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
    """Unknown evidence ids, citations and referrals, and duplicate hypotheses that were taken out."""
    tool_calls: tuple[ToolCall, ...] = Field(default=(), exclude_if=lambda calls: not calls)
    """What it looked up or ran, in order. The panel fills this in."""


class Notes(Record):
    """What one expert remembers of one case. Nobody else is shown it."""

    hypotheses: tuple[Hypothesis | Candidate, ...] = ()
    """Its last differential, with the ids of the evidence for and against each entry."""
    risk: float | None = stored_if_set()
    """The last risk that it gave."""
    reasoning: str = ""
    """Why it held that."""
    ruled_out: tuple[RuledOut, ...] = ()
    """What it has dropped, and why."""
    open_questions: tuple[str, ...] = ()
    """What it last wanted to know."""
    seen: tuple[str, ...] = ()
    """Ids of the evidence that it has read."""
