"""The cases whose outcome is known, and the resampling by which any risks for them are measured."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from expert_router.eval.risk import FIGURES, RANKING, risk_statistic
from expert_router.eval.statistics import Bootstrap, Difference, Estimate, Floats, interval, least_p, paired
from expert_router.runs.grades import Grade, Prediction, in_id_order

_EVEN_ODDS = 0.5


def with_known_outcome(grades: Iterable[Grade]) -> list[Grade]:
    return in_id_order(
        grade for grade in grades if grade.prediction and grade.prediction.happened is not None
    )


def predictions(grades: Iterable[Grade]) -> list[Prediction]:
    return [grade.prediction for grade in grades if grade.prediction]


def filled(risks: Sequence[float | None]) -> Floats:
    """A missing risk becomes the mean of the others, which knows nothing of any outcome.

    That pulls AUROC towards 0.5. It can improve the Brier score and ECE of a poor panel, so those are read
    with the number of cases that failed.
    """
    given = [risk for risk in risks if risk is not None]
    stand_in = math.fsum(given) / len(given) if given else _EVEN_ODDS
    return np.array([stand_in if risk is None else risk for risk in risks])


def baseline_risks(grades: Sequence[Grade]) -> dict[str, Floats]:
    """NaN where a case has none. A stand-in would hold a baseline back and flatter the panel."""
    given = [prediction.baselines for prediction in predictions(grades)]
    names = dict.fromkeys(name for own in sorted(given, key=len, reverse=True) for name in own)
    return {name: np.array([own.get(name, np.nan) for own in given]) for name in names}


class MeasuredRisks(NamedTuple):
    """One system. The last axis of `each` and `draws` is that of `FIGURES`."""

    risks: Floats
    """A row for each repeat, and a column for each case."""
    each: Floats
    """The figures of each repeat."""
    draws: Floats
    """Their mean in each resample."""

    @property
    def values(self) -> dict[str, float]:
        """Those that are defined."""
        means = zip(FIGURES, self.each.mean(axis=0).tolist(), strict=True)
        return {name: value for name, value in means if not math.isnan(value)}

    @property
    def has_risk(self) -> np.ndarray:
        return np.asarray(~np.isnan(self.risks[0]))

    def draws_of(self, name: str) -> Floats:
        return self.draws[:, FIGURES.index(name)]

    def estimates(self) -> dict[str, Estimate]:
        estimates = {}
        for name, value in self.values.items():
            # Resampling adds noise, which raises ECE, so that nearly all of its draws can lie above it.
            low, high = interval(self.draws_of(name))
            estimates[name] = Estimate(value=value, ci=(min(low, value), max(high, value)))
        return estimates

    def spread(self) -> dict[str, float]:
        return {name: float(self.each[:, FIGURES.index(name)].std(ddof=1)) for name in self.values}


class ResampledCohort:
    """Every system sees the same resamples, and a patient's cases are drawn together."""

    def __init__(self, known: Sequence[Grade]) -> None:
        given = predictions(known)
        owners = [p.patient or number for number, p in enumerate(given)]
        numbers = {owner: number for number, owner in enumerate(dict.fromkeys(owners))}
        self._patients = np.array([numbers[owner] for owner in owners])
        self._bootstrap = Bootstrap(owners)
        self.outcomes: Floats = np.array([p.happened for p in given], dtype=np.float64)

    def measured(self, *repeats: Floats) -> MeasuredRisks:
        statistics = [risk_statistic(risks, self.outcomes) for risks in repeats]
        each = np.concatenate([one(np.ones((1, len(self.outcomes)))) for one in statistics])
        draws = self._bootstrap.draws(lambda weights: np.mean([one(weights) for one in statistics], axis=0))
        return MeasuredRisks(np.array(repeats), each, draws)

    def differences(self, first: MeasuredRisks, second: MeasuredRisks) -> dict[str, Difference]:
        """The first less the second, over the cases that both have a risk for."""
        shared = first.has_risk & second.has_risk
        first, second = self._only(shared, first), self._only(shared, second)
        unlike = shared & ~np.isclose(first.risks.mean(axis=0), second.risks.mean(axis=0), rtol=0, atol=1e-12)
        rarer = min(self._count(shared & (self.outcomes == outcome)) for outcome in (0, 1))
        tests = {}
        for name, value in first.values.items():
            test = paired(value - second.values[name], first.draws_of(name), second.draws_of(name))
            telling = min(self._count(unlike), rarer) if name in RANKING else self._count(unlike)
            p_value = max(_beyond_the_resamples(test, first, second, name), least_p(telling))
            tests[name] = test.model_copy(update={"p_value": p_value})
        return tests

    def _only(self, cases: np.ndarray, system: MeasuredRisks) -> MeasuredRisks:
        is_same = np.array_equal(cases, system.has_risk)
        return system if is_same else self.measured(*np.where(cases, system.risks, np.nan))

    def _count(self, cases: np.ndarray) -> int:
        return len(np.unique(self._patients[cases]))


def _beyond_the_resamples(test: Difference, first: MeasuredRisks, second: MeasuredRisks, name: str) -> float:
    """Counting resamples gives no p under 0.001, which a correction for 50 tests would lift over 0.05.

    So where no resample crosses zero, the normal approximation with their standard error may lower it.
    """
    gaps = first.draws_of(name) - second.draws_of(name)
    gaps = gaps[~np.isnan(gaps)]
    if gaps.min() <= 0 <= gaps.max() or not gaps.std():
        return test.p_value
    return min(test.p_value, math.erfc(abs(test.value) / float(gaps.std()) / math.sqrt(2)))
