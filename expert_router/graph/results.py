"""What the panel did with a case."""

from expert_router.cases.model import Decision, Reference, StageReference
from expert_router.cases.staging import NumberedEvidence
from expert_router.llm.usage import Usage
from expert_router.memory.notes import Notes
from expert_router.memory.opinion import Candidate, Opinion
from expert_router.records import Record
from expert_router.routing.protocol import Routing
from expert_router.seeking.trace import Inquiry

OK = "ok"
NAMES_ANSWER = "names_answer"


class ExpertFailure(Record):
    """An expert that was consulted and gave no opinion."""

    expert: str
    """The expert's id."""
    cause: str
    """What went wrong."""


class StageResult(Record):
    """One stage of a case."""

    name: str
    """The stage's name."""
    evidence: tuple[NumberedEvidence, ...] = ()
    """What the stage brought."""
    experts: tuple[str, ...] = ()
    """Who was consulted, in the order picked."""
    routing: tuple[Routing, ...] = ()
    """The router's decision in each round, with its scores and reasons. Most strategies have one round."""
    opinions: tuple[Opinion, ...] = ()
    """What was said at this stage, in order."""
    failures: tuple[ExpertFailure, ...] = ()
    """Experts who gave no opinion. The stage went on without them."""
    memories: dict[str, Notes] = {}
    """The notes of each consulted expert after the stage."""
    differential: tuple[Candidate, ...] = ()
    """The opinions fused. A stage without opinions carries the last one forward."""
    decisions: tuple[Decision, ...] = ()
    """What the panel decided, where the stage asks for that."""
    inquiry: Inquiry | None = None
    """What it asked, turn by turn, if it had to seek its evidence."""

    @property
    def consultations(self) -> int:
        """How many times an expert was consulted."""
        return sum(len(routing.experts) for routing in self.routing)


class Conclusion(Record):
    diagnosis: str
    differential: tuple[Candidate, ...]
    conclusion: str


class Result(Record):
    """The panel's answer to a case, and how it got there."""

    case_id: str
    """The case's id."""
    status: str = OK
    """Either "ok" or why the case failed."""
    reference: Reference | None = None
    """The case's right answer, joined on after the panel had finished."""
    stage_references: tuple[StageReference | None, ...] = ()
    """The right answers at each stage, if any has its own. They too are joined on afterwards."""
    diagnosis: str = ""
    """The one most likely diagnosis."""
    conclusion: str = ""
    """The diagnosis and its grounds, in a few sentences."""
    differential: tuple[Candidate, ...] = ()
    """Up to ten diagnoses, the panel's answer first."""
    flags: tuple[str, ...] = ()
    """The case's flags, and "names_answer" if the evidence shown holds the reference word for word."""
    usage: Usage = Usage()
    """What the case cost, whether or not it failed."""
    stages: tuple[StageResult, ...] = ()
    """Every stage that was finished."""
