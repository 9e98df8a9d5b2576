"""An outcome run's figures for each value of a key of the cases' metadata."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from expert_router.core.errors import InputError
from expert_router.core.records import FlatRow, with_fields_in_help
from expert_router.eval.risk import FIGURES
from expert_router.eval.statistics import columns_of
from expert_router.files.tables import heading_key, listed
from expert_router.runs.cohort import ResampledCohort, filled, predictions, with_known_outcome
from expert_router.runs.folder import RunFolder
from expert_router.runs.grades import Grade
from expert_router.runs.groups import grouped
from expert_router.runs.risk_figures import RiskFigures

if TYPE_CHECKING:
    from expert_router.runs.run import Run


@with_fields_in_help
class OutcomeGroup(RiskFigures):
    """How the outcome was predicted in the cases that share one value."""

    name: str
    """The value."""
    cases: int
    """Those of them whose outcome is known. It is the denominator."""
    events: int
    """Those in which it happened."""

    def as_row(self) -> FlatRow:
        """The figures as flat values, for a table."""
        row: FlatRow = {"group": self.name, "cases": self.cases, "events": self.events}
        for name in FIGURES:
            row |= columns_of(name, getattr(self, name))
        return row


def _values(run: "Run", key: str) -> dict[str, str]:
    every: dict[str, dict[str, str]] = {}
    for result in RunFolder(run.path).results():
        for name, value in result.metadata.items():
            every.setdefault(name, {})[result.case_id] = value
    loosely = {heading_key(name): values for name, values in every.items()}
    if not (values := every.get(key) or loosely.get(heading_key(key.removeprefix("metadata.")))):
        remedy = f"Choose from {listed(every, 30)}." if every else "They have no metadata."
        raise InputError(f"The cases of {run.path} cannot be split by {key!r}. {remedy}")
    return values


def outcome_by(run: "Run", key: str) -> list[OutcomeGroup]:
    known = with_known_outcome(run.grades)
    if all(prediction.risk is None for prediction in predictions(known)):
        raise InputError(
            f"No case of {run.path} has a risk and a known outcome, so there is nothing to split."
        )
    return outcome_groups(known, _values(run, key))


def outcome_groups(known: Sequence[Grade], values: Mapping[str, str]) -> list[OutcomeGroup]:
    """`values` is by case id."""
    risks = filled([prediction.risk for prediction in predictions(known)])
    places = {grade.case_id: place for place, grade in enumerate(known)}
    groups = []
    for name, grades in grouped(known, values).items():
        cohort = ResampledCohort(grades)
        figures = cohort.measured(risks[[places[grade.case_id] for grade in grades]]).estimates()
        groups.append(
            OutcomeGroup(name=name, cases=len(grades), events=int(cohort.outcomes.sum()), **figures)
        )
    return groups
