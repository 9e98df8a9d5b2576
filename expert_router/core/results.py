"""What the panel did with a case."""

from pydantic import Field

from expert_router.core import display, result_html
from expert_router.core.case import Decision, Outcome, Reference, StageReference
from expert_router.core.errors import ModelError
from expert_router.core.inquiry import Inquiry
from expert_router.core.opinion import Candidate, Notes, Opinion, RiskSource
from expert_router.core.records import FlatRow, Record, stored_if_set
from expert_router.core.routing import Routing
from expert_router.core.staging import NumberedEvidence
from expert_router.core.tool_call import ToolCall
from expert_router.core.usage import Usage

OK = "ok"
NAMES_ANSWER = "names_answer"


class ExpertFailure(Record):
    """An expert that was consulted and gave no opinion."""

    expert: str
    """The expert's id."""
    cause: str
    """What went wrong."""
    tool_calls: tuple[ToolCall, ...] = Field(default=(), exclude_if=lambda calls: not calls)
    """What it had looked up or run by then."""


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
    """Experts who gave no opinion. The stage went on without them, unless nobody gave one."""
    memories: dict[str, Notes] = {}
    """The notes of each consulted expert after the stage."""
    differential: tuple[Candidate, ...] = ()
    """The opinions fused. A stage without opinions carries the last one forward."""
    risk: float | None = stored_if_set()
    """Their risks fused, where the task is to predict an outcome. It too is carried forward."""
    decisions: tuple[Decision, ...] = ()
    """What the panel decided, where the stage asks for that."""
    inquiry: Inquiry | None = None
    """What it asked, turn by turn, if it had to seek its evidence."""
    tool_calls: tuple[ToolCall, ...] = Field(default=(), exclude_if=lambda calls: not calls)
    """The image models that were run on its images for knowledge experts. An opinion has its own calls."""

    @property
    def consultations(self) -> int:
        """How many times an expert was consulted."""
        return sum(len(routing.experts) for routing in self.routing)

    def _repr_html_(self) -> str:
        return result_html.stage_card(self)


class StageFailedError(ModelError):
    """No expert answered. It carries the stage as far as it got."""

    def __init__(self, message: str, stage: StageResult) -> None:
        super().__init__(message)
        self.stage = stage

    def __reduce__(self) -> tuple[type["StageFailedError"], tuple[str, StageResult]]:
        return type(self), (str(self), self.stage)


def has_experts(stage: StageResult) -> bool:
    """Someone was consulted, or an earlier opinion stood."""
    return any(routing.experts or routing.standing for routing in stage.routing)


class Conclusion(Record):
    conclusion: str
    diagnosis: str = ""
    differential: tuple[Candidate, ...] = ()
    risk: float | None = None
    risk_source: RiskSource | None = None
    uncalibrated_risk: float | None = None


class Result(Record):
    """The panel's answer to a case, and how it got there."""

    case_id: str
    """The case's id."""
    patient: str | None = None
    """The case's patient, if it names one."""
    metadata: dict[str, str] = Field(default={}, exclude_if=lambda metadata: not metadata)
    """The case's metadata, which no expert saw."""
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
    risk: float | None = stored_if_set()
    """The chance of the outcome, where the task is to predict one. There is then no diagnosis."""
    risk_source: RiskSource | None = stored_if_set()
    """Where that number came from."""
    uncalibrated_risk: float | None = stored_if_set()
    """What it was before the run's calibration, if there is one."""
    outcome: Outcome | None = stored_if_set()
    """The question and its right answer, joined on after the panel had finished."""
    baselines: dict[str, float] = Field(default={}, exclude_if=lambda baselines: not baselines)
    """The risk by each severity score and supervised model, for an intensive-care stay."""
    flags: tuple[str, ...] = ()
    """The case's flags, and "names_answer" if the evidence shown holds the reference word for word."""
    withheld: dict[str, str] = Field(default={}, exclude_if=lambda withheld: not withheld)
    """By id, the library's entries, lessons and articles that were kept from this case, and why."""
    usage: Usage = Usage()
    """What the case cost, whether or not it failed."""
    stages: tuple[StageResult, ...] = ()
    """Every stage that was finished, and then any at which the case failed, which has no differential."""

    def as_row(self) -> FlatRow:
        """The answer and its cost as flat values, for a table."""
        return {
            "case_id": self.case_id,
            "status": self.status,
            **(self._risk_columns() if is_prediction(self) else self._diagnosis_columns()),
            "conclusion": self.conclusion,
            "experts": "; ".join(dict.fromkeys(expert for stage in self.stages for expert in stage.experts)),
            "flags": "; ".join(self.flags),
            **self.usage.model_dump(include={"calls", "prompt_tokens", "completion_tokens", "cost"}),
            **{f"metadata.{name}": value for name, value in self.metadata.items()},
        }

    def _diagnosis_columns(self) -> FlatRow:
        return {
            "reference": display.either(self.reference) if self.reference else None,
            "diagnosis": self.diagnosis,
            "probability": self.differential[0].probability if self.differential else None,
            "differential": "; ".join(candidate.full_name for candidate in self.differential),
        }

    def _risk_columns(self) -> FlatRow:
        return {
            "risk": self.risk,
            "risk_source": self.risk_source,
            **({} if self.uncalibrated_risk is None else {"uncalibrated_risk": self.uncalibrated_risk}),
            "outcome": self.outcome.happened if self.outcome else None,
            **{f"baseline.{name}": risk for name, risk in self.baselines.items()},
        }

    def _repr_html_(self) -> str:
        card = result_html.risk_card if is_prediction(self) else result_html.diagnosis_card
        return card(self, "" if self.status == OK else self.status)


def is_prediction(result: Result) -> bool:
    """Its task was to predict an outcome. If it failed, it has no risk."""
    return result.outcome is not None or result.risk is not None


def is_incomplete(result: Result) -> bool:
    """It reached a conclusion without an expert who was woken."""
    return result.status == OK and any(stage.failures for stage in result.stages)
