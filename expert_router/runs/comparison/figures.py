"""An arm's figures, kept case by case so that they can be resampled and paired."""

from collections.abc import Callable, Sequence
from statistics import stdev

import numpy as np

from expert_router.eval.calibration import brier, ece
from expert_router.eval.statistics import Bootstrap, Difference, Estimate, Floats, Statistic, mean, wilson
from expert_router.runs.grades import Grade

Repeats = Sequence[Sequence[Grade]]
"""For each repeat of an arm, the grades of the same cases in the same order."""


class Figure:
    """One figure of one arm. `values` has a row for each repeat and a column for each case."""

    def __init__(
        self, values: Floats, of_repeat: Callable[[Floats], Statistic] = mean, *, is_share: bool = False
    ) -> None:
        self._by_case = values.mean(axis=0)
        self._is_share = is_share
        self._repeats = [of_repeat(row) for row in values]
        self._statistic: Statistic = lambda weights: np.mean([one(weights) for one in self._repeats], axis=0)
        self._each = [float(one(np.ones((1, len(self._by_case))))[0]) for one in self._repeats]
        self.value = float(np.mean(self._each))

    def spread(self) -> float:
        return stdev(self._each)

    def estimate(self, bootstrap: Bootstrap) -> Estimate:
        # Resampling would give a share of 0 or 1 an interval of no width.
        if self._is_share and np.isin(self._by_case, (0, 1)).all():
            return wilson(int(self._by_case.sum()), len(self._by_case))
        return bootstrap.estimate(self._statistic)

    def less(self, other: "Figure", bootstrap: Bootstrap) -> Difference:
        difference = bootstrap.difference(self._statistic, other._statistic)
        # The bootstrap is too sure when few cases differ: d of them all lean one way by chance 2 in 2^d.
        unlike = ~np.isclose(self._by_case, other._by_case, rtol=0, atol=1e-12)
        floor = min(1.0, 2.0 ** (1 - int(unlike.reshape(len(unlike), -1).any(axis=1).sum())))
        return difference.model_copy(update={"p_value": max(difference.p_value, floor)})


def _table(repeats: Repeats, value: Callable[[Grade], float | tuple[float, float]]) -> Floats:
    return np.array([[value(grade) for grade in grades] for grades in repeats], dtype=np.float64)


def _within(repeats: Repeats, places: int) -> Figure:
    return Figure(_table(repeats, lambda g: g.rank is not None and g.rank <= places), is_share=True)


def _forecast(grade: Grade) -> tuple[float, float]:
    # No answer counts as a sure, wrong one. At probability 0 it would count as perfectly calibrated.
    return (1.0, 0.0) if grade.confidence is None else (grade.confidence, float(grade.rank == 1))


def quality(repeats: Repeats) -> dict[str, Figure]:
    """For cases that have a reference."""
    forecasts = _table(repeats, _forecast)
    verdicts = _table(repeats, lambda g: g.score is not None and g.score.verdict == "correct")
    return {
        **{f"top_{places}": _within(repeats, places) for places in (1, 5, 10)},
        "correct": Figure(verdicts, is_share=True),
        "clinfescore": Figure(_table(repeats, lambda g: (g.score.f1 or 0.0) if g.score else 0.0)),
        "ece": Figure(forecasts, lambda pairs: ece(pairs[:, 0], pairs[:, 1])),
        "brier": Figure(forecasts, lambda pairs: brier(pairs[:, 0], pairs[:, 1])),
    }


def spending(repeats: Repeats) -> dict[str, Figure]:
    """Tokens and cost are absent where they are unknown."""
    calls = _table(repeats, lambda g: g.usage.needed_calls)
    tokens = _table(repeats, lambda g: g.usage.prompt_tokens + g.usage.completion_tokens)
    figures = {"consultations": Figure(_table(repeats, lambda g: g.consultations)), "calls": Figure(calls)}
    if (tokens.any(axis=1) >= calls.any(axis=1)).all():
        figures["tokens"] = Figure(tokens)
    if all(grade.usage.cost is not None for grades in repeats for grade in grades):
        figures["cost"] = Figure(_table(repeats, lambda g: g.usage.cost or 0.0))
    return figures


def measures(repeats: Repeats) -> dict[str, tuple[tuple[str, ...], Figure]]:
    """Each stage score and process measure, with the ids of the cases that have it in every repeat."""
    by_case = {
        grades[0].case_id: [grade.measures for grade in grades] for grades in zip(*repeats, strict=True)
    }
    figures = {}
    for name in dict.fromkeys(name for values in by_case.values() for name in values[0]):
        ids = tuple(case_id for case_id, values in by_case.items() if all(name in each for each in values))
        is_partial_cost = name.endswith("cost") and len(ids) < len(by_case)
        if ids and not is_partial_cost:
            figures[name] = (ids, Figure(np.array([[each[name] for each in by_case[i]] for i in ids]).T))
    return figures
