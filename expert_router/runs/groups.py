"""A run's cases in groups: by each key of their metadata, and by the specialty of their reference."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from expert_router.core.case import Reference, accepted_names
from expert_router.core.errors import InputError
from expert_router.core.records import FlatRow, Record, with_fields_in_help
from expert_router.core.results import Result
from expert_router.eval.statistics import Bootstrap, Estimate, columns_of
from expert_router.experts.profile import load_profiles
from expert_router.experts.roster import Roster
from expert_router.files.tables import heading_key, listed
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.runs.comparison.figures import quality
from expert_router.runs.folder import RunFolder
from expert_router.runs.grades import Grade, in_id_order

if TYPE_CHECKING:
    from expert_router.runs.run import Run

SPECIALTY, REFERENCE_SPECIALTY = "specialty", "reference specialty"
"""The second is the name where the cases' metadata has taken the first."""
_UNKNOWN, _BLANK = "(unknown)", "(blank)"


@with_fields_in_help
class Group(Record):
    """How the cases that share one value were answered."""

    name: str
    """The value."""
    cases: int
    """Those of them that have a reference. It is the denominator."""
    correct: Estimate
    """The share whose diagnosis ClinFEScore calls correct."""
    clinfescore: Estimate
    """The conclusions' mean F1."""

    def as_row(self) -> FlatRow:
        """The figures as flat values, for a table."""
        figures = columns_of("correct", self.correct) | columns_of("clinfescore", self.clinfescore)
        return {"group": self.name, "cases": self.cases, **figures}


@cache
def _roster() -> Roster:
    """The shipped 17 whatever a run's own experts are, so that every run puts a case in the same group."""
    return Roster(load_profiles(), load_knowledge(Sources.packaged()))


def _specialty(reference: Reference | None) -> str:
    found = next(filter(None, map(_roster().specialty_of, accepted_names(reference))), None)
    return found.field if found else _UNKNOWN


def grouped(grades: Iterable[Grade], values: Mapping[str, str]) -> dict[str, list[Grade]]:
    groups: dict[str, list[Grade]] = {}
    for grade in grades:
        groups.setdefault(values.get(grade.case_id) or _BLANK, []).append(grade)
    return dict(
        sorted(groups.items(), key=lambda item: (item[0] in (_UNKNOWN, _BLANK), -len(item[1]), item[0]))
    )


def _values(results: Iterable[Result]) -> dict[str, dict[str, str]]:
    """Under each key, the value of each case that has a reference."""
    values: dict[str, dict[str, str]] = {}
    specialties = {}
    for result in (result for result in results if result.reference):
        specialties[result.case_id] = _specialty(result.reference)
        for key, value in result.metadata.items():
            values.setdefault(key, {})[result.case_id] = value
    return values | {REFERENCE_SPECIALTY if SPECIALTY in map(heading_key, values) else SPECIALTY: specialties}


def groupings(run: "Run") -> dict[str, dict[str, list[Grade]]]:
    """Under each key, the graded cases of each value, the largest group first."""
    if not (graded := [grade for grade in run.grades if grade.has_reference]):
        return {}
    return {key: grouped(graded, values) for key, values in _values(RunFolder(run.path).results()).items()}


def accuracy_by(run: "Run", key: str) -> list[Group]:
    if not (every := groupings(run)):
        raise InputError(f"No case of {run.path} has a reference, so there is no accuracy to split.")
    known = {heading_key(REFERENCE_SPECIALTY): every.get(SPECIALTY)}
    known |= {heading_key(name): groups for name, groups in every.items()}
    if not (groups := every.get(key) or known.get(heading_key(key.removeprefix("metadata.")))):
        raise InputError(
            f"The cases of {run.path} cannot be split by {key!r}. Choose from {listed(every, 30)}."
        )
    return [_group(name, grades) for name, grades in groups.items()]


def _group(name: str, grades: Sequence[Grade]) -> Group:
    figures, bootstrap = quality([in_id_order(grades)]), Bootstrap(range(len(grades)))
    estimates = {figure: figures[figure].estimate(bootstrap) for figure in ("correct", "clinfescore")}
    return Group(name=name, cases=len(grades), **estimates)
