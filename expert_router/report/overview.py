"""The figures at the top of the HTML report, as plain data for its script."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any

from expert_router.eval.calibration import BINS
from expert_router.eval.statistics import Bootstrap, wilson
from expert_router.runs.comparison.figures import forecast, measures, quality
from expert_router.runs.grades import Grade, StageGrade, has_correct_ranks
from expert_router.runs.summary import Figures, Summary, stage_of

Data = dict[str, Any]


def overview(summary: Summary, grades: Sequence[Grade], roster: Iterable[str]) -> Data:
    """`quality` is None if no case has a reference."""
    graded = [grade for grade in grades if grade.has_reference]
    return {
        "summary": summary.model_dump(exclude={"figures", "subsets"}),
        "experts": _expert_use(grades, roster),
        "measures": {
            name: figure.estimate(Bootstrap(range(len(ids)))).model_dump()
            for name, (ids, figure) in measures([grades]).items()
        },
        "quality": summary.figures
        and {
            "cases": len(graded),
            "not_scored": summary.figures.not_scored,
            "estimates": _estimates(summary.figures, graded),
            "stages": _by_stage(summary.figures, graded),
            "final": _accuracy(list(map(_rank(graded), graded))),
            "is_exact_only": not has_correct_ranks(graded),
            "subsets": _by_flag(graded),
            "calibration": _calibration(graded),
        },
    }


def _estimates(figures: Figures, graded: Sequence[Grade]) -> Data:
    bootstrap = Bootstrap(range(len(graded)))
    estimates = {name: figure.estimate(bootstrap).model_dump() for name, figure in quality([graded]).items()}
    # The summary's mean is already rounded, and its last digit can differ from that of the exact one.
    estimates["clinfescore"]["value"] = figures.clinfescore
    return estimates


def _share(outcomes: Sequence[bool]) -> Data:
    return wilson(sum(outcomes), len(outcomes)).model_dump()


def _accuracy(ranks: Sequence[int | None]) -> Data:
    return {f"top_{k}": _share([rank is not None and rank <= k for rank in ranks]) for k in (1, 5, 10)}


def _rank(graded: Sequence[Grade]) -> Callable[[Grade | StageGrade | None], int | None]:
    """Of the first correct entry. Grades of format 1 know only the exact concept's."""
    is_known = has_correct_ranks(graded)
    return lambda grade: None if grade is None else grade.correct_rank if is_known else grade.rank


def _by_stage(figures: Figures, graded: Sequence[Grade]) -> list[Data]:
    rows, rank = [], _rank(graded)
    for number, stage in enumerate(figures.stages):
        ranks = [rank(stage_of(grade, number)) for grade in graded]
        rows.append({"name": stage.name, "estimates": stage.accuracy and _accuracy(ranks)})
    return rows


def _by_flag(graded: Sequence[Grade]) -> list[Data]:
    subsets = {
        f"{word} {flag}": [grade for grade in graded if (flag in grade.flags) == (word == "with")]
        for flag in sorted({flag for grade in graded for flag in grade.flags})
        for word in ("without", "with")
    }
    return [
        {"name": name, "cases": len(subset), "estimates": _accuracy(list(map(_rank(graded), subset)))}
        for name, subset in subsets.items()
        if subset
    ]


def _calibration(graded: Sequence[Grade]) -> list[Data]:
    """The bins of the calibration error, in which no answer counts as a sure, wrong one."""
    bins: dict[int, list[tuple[float, bool]]] = {}
    for grade in graded:
        stated, was_correct = forecast(grade)
        bins.setdefault(max(math.ceil(round(stated * BINS, 9)), 1), []).append((stated, was_correct))
    return [
        {
            "range": ((number - 1) / BINS, number / BINS),
            "cases": len(forecasts),
            "stated": fmean(stated for stated, _ in forecasts),
            "right": _share([was_right for _, was_right in forecasts]),
        }
        for number, forecasts in sorted(bins.items())
    ]


def _expert_use(grades: Sequence[Grade], roster: Iterable[str]) -> Data:
    """For each stage and over all stages, how many cases each expert was consulted on."""
    depth = max((len(grade.stages) for grade in grades), default=0)
    stages = []
    for number in range(depth):
        reached = [grade.stages[number] for grade in grades if number < len(grade.stages)]
        names = {stage.name for stage in reached}
        stages.append(
            {
                "name": names.pop() if len(names) == 1 else f"stage {number + 1}",
                "cases": len(reached),
                "counts": Counter(expert for stage in reached for expert in set(stage.experts or ())),
            }
        )
    ever = Counter(e for grade in grades for e in {e for stage in grade.stages for e in stage.experts or ()})
    return {
        "ids": sorted({*roster, *ever}, key=lambda expert: (-ever[expert], expert)),
        "stages": stages,
        "any_stage": {"name": "any stage", "cases": len(grades), "counts": ever},
    }
