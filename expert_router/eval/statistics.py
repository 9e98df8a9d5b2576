"""Intervals and paired tests.

A statistic is a function of a matrix of weights, with a row for each resample and a column for each item, so
that thousands of resamples are a few array operations.

Intervals are never corrected for their number, and a percentile bootstrap's are too narrow with few cases. A
difference's interval can then exclude zero while the permutation test gives a p-value above 0.05. The p-value
is the one to trust.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from statistics import NormalDist, stdev

import numpy as np
from numpy.typing import ArrayLike, NDArray

from expert_router.core.errors import InputError
from expert_router.core.records import Record, with_fields_in_help

Floats = NDArray[np.float64]
Statistic = Callable[[Floats], Floats]
"""From weights of shape (resamples, items) to a value for each resample; NaN where it is undefined."""

RESAMPLES = 2000
_TAIL = 0.025
_WEIGHTS_AT_ONCE = 200_000
BINS = 10
_MOST_EXACT, _STEPS = 300, 600


@with_fields_in_help
class Estimate(Record):
    """A figure with its uncertainty."""

    value: float
    """The figure on the data as they are."""
    ci: tuple[float, float]
    """The ends of its 95% confidence interval."""

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        return f"{self.value:{spec}} [{self.ci[0]:{spec}}, {self.ci[1]:{spec}}]"

    def __str__(self) -> str:
        return format(self)


def columns_of(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    """The figure and the ends of its interval, as a table has them."""
    values = (estimate.value, *estimate.ci) if estimate else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


@with_fields_in_help
class Difference(Estimate):
    """One figure less another, measured on the same items."""

    p_value: float
    """Two-sided, from a paired test of the hypothesis that there is no difference."""


def wilson(successes: int, total: int) -> Estimate:
    """A proportion with Wilson's score interval, which stays honest at 0 and 1."""
    if not 0 <= successes <= total or total == 0:
        raise InputError(f"{successes} of {total} is not a proportion.")
    z = NormalDist().inv_cdf(1 - _TAIL)
    centre = (successes + z**2 / 2) / (total + z**2)
    half = z * math.sqrt(successes * (total - successes) / total + z**2 / 4) / (total + z**2)
    low = 0.0 if successes == 0 else centre - half
    high = 1.0 if successes == total else centre + half
    return Estimate(value=successes / total, ci=(low, high))


def mean(values: ArrayLike) -> Statistic:
    """The mean of a value for each item, as a statistic."""
    column = np.asarray(values, dtype=np.float64)
    return lambda weights: weights @ column / weights.sum(axis=1)


class Bootstrap:
    """A seeded percentile bootstrap that draws whole clusters. Every statistic sees the same draws.

    Args:
        clusters: The cluster of each item, such as its case; `range(n)` for independent items.
    """

    def __init__(self, clusters: Iterable[Hashable], *, seed: int = 0, resamples: int = RESAMPLES) -> None:
        check_resampling(seed, resamples)
        numbers: dict[Hashable, int] = {}
        self._cluster = np.array([numbers.setdefault(name, len(numbers)) for name in clusters], dtype=np.intp)
        if not numbers:
            raise InputError("There is nothing to resample.")
        self.clusters = len(numbers)
        self._seed = seed
        self._resamples = resamples
        self._drawn: dict[Statistic, Floats] = {}

    def estimate(self, statistic: Statistic) -> Estimate:
        """The statistic and its interval. Resamples in which it is undefined do not count."""
        return Estimate(value=self._value(statistic), ci=interval(self.draws(statistic)))

    def difference(self, first: Statistic, second: Statistic) -> Difference:
        """The first statistic less the second, with the paired test of that difference."""
        return paired(self._value(first) - self._value(second), self.draws(first), self.draws(second))

    def by_cluster(self, values: Floats) -> Floats:
        """The sum of each cluster's values."""
        return np.asarray(np.bincount(self._cluster, weights=values), dtype=np.float64)

    def is_defined(self, statistic: Statistic) -> bool:
        return not math.isnan(self._value(statistic))

    def undefined_share(self, statistic: Statistic) -> float:
        return float(np.isnan(self.draws(statistic)).mean())

    def _value(self, statistic: Statistic) -> float:
        with np.errstate(invalid="ignore", divide="ignore"):
            return float(statistic(np.ones((1, len(self._cluster))))[0])

    def draws(self, statistic: Statistic) -> Floats:
        """The statistic in each resample."""
        if statistic not in self._drawn:
            with np.errstate(invalid="ignore", divide="ignore"):
                self._drawn[statistic] = np.concatenate([statistic(weights) for weights in self._weights()])
        return self._drawn[statistic]

    def _weights(self) -> Iterator[Floats]:
        random = np.random.default_rng(self._seed)
        step = max(1, _WEIGHTS_AT_ONCE // len(self._cluster))
        for done in range(0, self._resamples, step):
            rows = min(step, self._resamples - done)
            picks = random.integers(self.clusters, size=(rows, self.clusters))
            picks += np.arange(rows)[:, None] * self.clusters
            counts = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
            yield counts[:, self._cluster].astype(np.float64)


def paired(value: float, first: Floats, second: Floats) -> Difference:
    """A difference with its interval and test, from two figures in the same resamples."""
    # Rounded so that two equal statistics do not differ by the noise of floating point.
    gaps = np.round(first - second, 12)
    gaps = gaps[~np.isnan(gaps)]
    rarer_side = min(int((gaps <= 0).sum()), int((gaps >= 0).sum()))
    return Difference(
        value=value, ci=interval(gaps), p_value=min(1.0, 2 * (rarer_side + 1) / (len(gaps) + 1))
    )


class Figure:
    """One figure of one system. `values` has a row for each repeat and a column for each case."""

    def __init__(
        self, values: Floats, of_repeat: Callable[[Floats], Statistic] = mean, *, is_share: bool = False
    ) -> None:
        self._by_case = values.mean(axis=0)
        self._is_hit_or_miss = is_share and bool(np.isin(self._by_case, (0, 1)).all())
        self._is_mean = of_repeat is mean
        self._repeats = [of_repeat(row) for row in values]
        self._statistic: Statistic = lambda weights: np.mean([one(weights) for one in self._repeats], axis=0)
        self._each = [float(one(np.ones((1, len(self._by_case))))[0]) for one in self._repeats]
        self.value = float(np.mean(self._each))

    def spread(self) -> float:
        return stdev(self._each)

    def estimate(self, bootstrap: Bootstrap) -> Estimate:
        # Resampling would give a share of 0 or 1 an interval of no width.
        if self._is_hit_or_miss:
            return wilson(int(self._by_case.sum()), len(self._by_case))
        return bootstrap.estimate(self._statistic)

    def less(self, other: "Figure", bootstrap: Bootstrap) -> Difference:
        difference = bootstrap.difference(self._statistic, other._statistic)
        if self._is_mean:
            gaps = bootstrap.by_cluster(self._by_case - other._by_case)
            return difference.model_copy(update={"p_value": permutation_p(gaps)})
        unlike = ~np.isclose(self._by_case, other._by_case, rtol=0, atol=1e-12)
        floor = least_p(int(unlike.reshape(len(unlike), -1).any(axis=1).sum()))
        return difference.model_copy(update={"p_value": max(difference.p_value, floor)})


def permutation_p(gaps: Floats) -> float:
    """How often the gaps would add up to as much if each had its sign by chance. Two-sided."""
    gaps = gaps[np.abs(gaps) > 1e-12]
    if not len(gaps) or np.allclose(np.abs(gaps), abs(gaps[0])):
        return mcnemar(int(sum(gaps > 0)), int(sum(gaps < 0)))
    if len(gaps) > _MOST_EXACT:
        return math.erfc(abs(gaps.sum()) / math.sqrt(2 * np.square(gaps).sum()))
    # In whole steps, the chance of every possible sum can be worked out, however small it is.
    steps = np.rint(np.abs(gaps) / np.abs(gaps).max() * _STEPS).astype(int)
    chances = np.ones(1)
    for step in steps:
        chances = (np.pad(chances, (0, step)) + np.pad(chances, (step, 0))) / 2
    return min(1.0, 2 * float(chances[: min(steps[gaps > 0].sum(), steps[gaps < 0].sum()) + 1].sum()))


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, corrected by Holm's method for the number of them."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[place]))
        corrected[place] = highest
    return corrected


def holm_by_figure(tests: Sequence[Mapping[str, Difference]]) -> list[dict[str, float]]:
    """Each system's corrected p-values. The systems' tests of one figure are a family."""
    corrected = {
        name: iter(holm([own[name].p_value for own in tests if name in own]))
        for name in {name for own in tests for name in own}
    }
    return [{name: next(corrected[name]) for name in own} for own in tests]


def least_p(unlike: int) -> float:
    """Resampling is too sure when few cases differ: d of them all lean one way by chance 2 in 2^d."""
    return min(1.0, 2.0 ** (1 - unlike))


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value, from how many cases each of two systems alone got right."""
    unlike = only_first + only_second
    tail = sum(math.comb(unlike, n) for n in range(min(only_first, only_second) + 1))
    return min(1.0, 2 * tail / (1 << unlike))


def check_resampling(seed: int, resamples: int) -> None:
    """Refuse settings that `Bootstrap` cannot use, for callers with costly work to do before it."""
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    if not 100 <= resamples <= 1_000_000:
        raise InputError(f"The number of resamples must be from 100 to 1,000,000, not {resamples}.")


def interval(draws: Floats) -> tuple[float, float]:
    defined = draws[~np.isnan(draws)]
    if not len(defined):
        raise InputError("The figure is undefined in every resample, so it has no interval.")
    low, high = np.quantile(defined, [_TAIL, 1 - _TAIL])
    return float(low), float(high)


def bin_of(probabilities: ArrayLike) -> NDArray[np.intp]:
    """Of ten bins of equal width, counted from 0: [0, 0.1], (0.1, 0.2] and so on."""
    # Rounded so that the noise of floating point does not lift a value on an edge into the next bin.
    tops = np.ceil(np.round(np.multiply(probabilities, BINS), 9))
    return np.asarray(np.clip(tops - 1, 0, BINS - 1), dtype=np.intp)


def ece(probabilities: ArrayLike, outcomes: ArrayLike) -> Statistic:
    """Expected calibration error: each bin's gap between stated and observed, weighted by its cases.

    Noise raises it on small sets, and its interval more so.
    """
    stated = np.asarray(probabilities, dtype=np.float64)
    gaps: Floats = np.zeros((len(stated), BINS))
    gaps[np.arange(len(stated)), bin_of(stated)] = stated - np.asarray(outcomes, dtype=np.float64)
    return lambda weights: np.abs(weights @ gaps).sum(axis=1) / weights.sum(axis=1)


def brier(probabilities: ArrayLike, outcomes: ArrayLike) -> Statistic:
    """The mean squared gap between each probability and its outcome, 1 or 0."""
    return mean((np.asarray(probabilities, dtype=np.float64) - np.asarray(outcomes, dtype=np.float64)) ** 2)
