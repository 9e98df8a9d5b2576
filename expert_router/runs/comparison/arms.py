"""From each arm's runs to its figures and its paired tests."""

from collections.abc import Mapping, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple, TypeVar

from expert_router.eval.statistics import Bootstrap, Figure, holm_by_figure
from expert_router.runs.comparison.figures import Repeats, measures, quality, spending
from expert_router.runs.comparison.model import Arm
from expert_router.runs.grades import in_id_order
from expert_router.runs.run import Run
from expert_router.runs.strategies import STRATEGIES
from expert_router.runs.summary import experts_per_stage

_Value = TypeVar("_Value")


class ArmRuns(NamedTuple):
    name: str
    runs: Sequence[Run]
    """Its repeats."""
    against: str | None
    """The name of the arm that it is tested against."""

    def grades(self, ids: set[str]) -> Repeats:
        return [in_id_order(grade for grade in run.grades if grade.case_id in ids) for run in self.runs]


class _Figures(NamedTuple):
    """Each with the cases that it is over."""

    quality: dict[str, tuple[frozenset[str], Figure]]
    spending: dict[str, tuple[frozenset[str], Figure]]
    measures: dict[str, tuple[frozenset[str], Figure]]

    @property
    def every(self) -> dict[str, tuple[frozenset[str], Figure]]:
        return self.quality | self.spending | self.measures


def _figures(arm: ArmRuns, kept: set[str], graded: set[str]) -> _Figures:
    scored = quality(arm.grades(graded)) if graded else {}
    return _Figures(
        {name: (frozenset(graded), figure) for name, figure in scored.items()},
        {name: (frozenset(kept), figure) for name, figure in spending(arm.grades(kept)).items()},
        {name: (frozenset(ids), figure) for name, (ids, figure) in measures(arm.grades(kept)).items()},
    )


def _where_they_differ(records: Sequence[Mapping[str, _Value]]) -> list[dict[str, _Value | None]]:
    """Each record, cut down to the keys on which they do not all agree."""
    keys = dict.fromkeys(key for record in records for key in record)
    varied = [key for key in keys if any(record.get(key) != records[0].get(key) for record in records)]
    return [{key: record.get(key) for key in varied} for record in records]


def measured_arms(arms: Sequence[ArmRuns], kept: set[str], graded: set[str]) -> tuple[Arm, ...]:
    infos = [arm.runs[0].info for arm in arms]
    varied = _where_they_differ([info.settings.model_dump(mode="json") for info in infos])
    versions = _where_they_differ([info.versions for info in infos])
    figures = {arm.name: _figures(arm, kept, graded) for arm in arms}
    bootstrap = cache(lambda ids: Bootstrap(range(len(ids))))

    def measured(place: int, arm: ArmRuns) -> Arm:
        own, settings = figures[arm.name], infos[place].settings
        baseline = figures[arm.against].every if arm.against is not None else {}
        spent = {name: figure.value for name, (_, figure) in own.spending.items()}
        return Arm(
            name=arm.name,
            runs=tuple(str(run.path) for run in arm.runs),
            repeats=len(arm.runs),
            model=settings.model,
            strategy=settings.strategy,
            top_k=settings.top_k if STRATEGIES[settings.strategy].uses_top_k else None,
            settings=varied[place],
            versions=versions[place],
            failed=sum(grade.failed for grades in arm.grades(kept) for grade in grades),
            **{name: figure.estimate(bootstrap(ids)) for name, (ids, figure) in own.quality.items()},
            measures={name: figure.estimate(bootstrap(ids)) for name, (ids, figure) in own.measures.items()},
            experts_per_stage=fmean(map(experts_per_stage, arm.grades(kept))),
            consultations=spent["consultations"],
            calls=spent["calls"],
            tokens=spent.get("tokens"),
            cost=spent.get("cost"),
            seconds=fmean(run.info.seconds / run.info.case_count for run in arm.runs),
            against=arm.against,
            differences={
                name: figure.less(baseline[name][1], bootstrap(ids))
                for name, (ids, figure) in own.every.items()
                if name in baseline and baseline[name][0] == ids
            },
            spread={name: figure.spread() for name, (_, figure) in own.every.items() if len(arm.runs) > 1},
        )

    return tuple(measured(place, arm) for place, arm in enumerate(arms))


def with_corrected_tests(arms: Sequence[Arm]) -> list[Arm]:
    corrected = holm_by_figure([arm.differences for arm in arms])
    return [arm.model_copy(update={"p_holm": own}) for arm, own in zip(arms, corrected, strict=True)]
