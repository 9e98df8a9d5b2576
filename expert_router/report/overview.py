"""The figures at the top of the HTML report, as plain data for its script."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from expert_router.eval.statistics import BINS, Bootstrap, bin_of, wilson
from expert_router.report.wording import leading_measures
from expert_router.runs.comparison.figures import forecast, measures, quality
from expert_router.runs.grades import Grade, StageGrade, by_stage, has_correct_ranks, in_id_order, stage_of
from expert_router.runs.summary import Figures, Summary, aid_lines, by_flag

Data = dict[str, Any]
Groupings = Mapping[str, Mapping[str, Sequence[Grade]]]

_MOST_GROUPS = 30


def overview(summary: Summary, grades: Sequence[Grade], roster: Iterable[str], groupings: Groupings) -> Data:
    """`quality` is None if no case has a reference."""
    ordered = in_id_order(grades)
    graded, measured = [grade for grade in ordered if grade.has_reference], measures([ordered])
    return {
        "summary": summary.model_dump(exclude={"figures", "subsets"}),
        "aid_lines": aid_lines(summary),
        "experts": _expert_use(grades, roster),
        "measures": {
            name: figure.estimate(Bootstrap(range(len(ids)))).model_dump() | {"cases": len(ids)}
            for name, (ids, figure) in measured.items()
        },
        "leading_measures": leading_measures(measured),
        "quality": summary.figures and _quality(summary.figures, graded, groupings),
    }


def _quality(figures: Figures, graded: Sequence[Grade], groupings: Groupings) -> Data:
    bootstrap, is_exact_only = Bootstrap(range(len(graded))), not has_correct_ranks(graded)
    estimates = {name: figure.estimate(bootstrap).model_dump() for name, figure in quality([graded]).items()}

    def accuracy(grades: Iterable[Grade | StageGrade | None]) -> Data:
        ranks = [(g.rank if is_exact_only else g.correct_rank) if g else None for g in grades]
        return {f"top_{k}": _share([rank is not None and rank <= k for rank in ranks]) for k in (1, 5, 10)}

    def by_group(groups: Mapping[str, Sequence[Grade]]) -> list[Data]:
        return [{"name": name, "cases": len(own), "estimates": accuracy(own)} for name, own in groups.items()]

    return {
        "cases": len(graded),
        "not_scored": figures.not_scored,
        "estimates": estimates,
        "stages": [
            {"name": stage.name, "estimates": stage.accuracy and accuracy(stage_of(g, n) for g in graded)}
            for n, stage in enumerate(figures.stages)
        ],
        "final": accuracy(graded),
        "is_exact_only": is_exact_only,
        "subsets": by_group(by_flag(graded)),
        "groupings": [
            (title, by_group(groups)) for title, groups in groupings.items() if len(groups) <= _MOST_GROUPS
        ],
        "calibration": _calibration(graded),
    }


def _share(outcomes: Sequence[bool]) -> Data:
    return wilson(sum(outcomes), len(outcomes)).model_dump()


def _calibration(graded: Sequence[Grade]) -> list[Data]:
    """The bins of the calibration error, in which no answer counts as a sure, wrong one."""
    bins: dict[int, list[tuple[float, bool]]] = {}
    for stated, was_correct in map(forecast, graded):
        bins.setdefault(int(bin_of(stated)), []).append((stated, was_correct))
    return [
        {
            "range": (number / BINS, (number + 1) / BINS),
            "cases": len(forecasts),
            "stated": fmean(stated for stated, _ in forecasts),
            "right": _share([was_right for _, was_right in forecasts]),
        }
        for number, forecasts in sorted(bins.items())
    ]


def _expert_use(grades: Sequence[Grade], roster: Iterable[str]) -> Data:
    """For each stage and over all stages, how many cases each expert was consulted on."""
    stages = [
        {
            "name": name,
            "cases": len(reached),
            "counts": Counter(e for s in reached for e in set(s.experts or ())),
        }
        for name, reached in by_stage(grades)
    ]
    ever = Counter(e for grade in grades for e in {e for stage in grade.stages for e in stage.experts or ()})
    return {
        "ids": sorted({*roster, *ever}, key=lambda expert: (-ever[expert], expert)),
        "stages": stages,
        "any_stage": {"name": "any stage", "cases": len(grades), "counts": ever},
    }
