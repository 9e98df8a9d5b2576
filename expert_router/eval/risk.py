"""How well risks foretell a yes-or-no outcome: AUROC, AUPRC, the Brier score and ECE.

AUROC and AUPRC judge only the order of the risks. ECE judges only their size, and is 0 if everyone is given
the right share, so it is read beside AUROC. AUPRC and Brier depend on how common the outcome is, so they do
not compare between sets of cases.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from expert_router.eval.statistics import Floats, Statistic, bin_of, brier, ece

RANKING = ("auroc", "auprc")
"""The figures that need cases both with and without the outcome."""
FIGURES = (*RANKING, "brier", "ece")
TITLES = dict(zip(FIGURES, ("AUROC", "AUPRC", "Brier", "ECE"), strict=True))


class CalibrationBin(NamedTuple):
    risk: float
    """The mean of the risks in it."""
    observed: float
    """The share of its cases in which the outcome happened."""
    cases: int
    events: int


def _running_totals(weights: Floats) -> Floats:
    """Column i holds the sum of the first i weights."""
    totals = np.zeros((len(weights), weights.shape[1] + 1))
    np.cumsum(weights, axis=1, out=totals[:, 1:])
    return totals


def ranking(risks: ArrayLike, outcomes: ArrayLike) -> Statistic:
    """A column for AUROC, in which a tie counts half, and one for AUPRC as average precision.

    The cases are sorted once, so that each resample takes time in proportion to their number.
    """
    # Rounded so that the noise of floating point does not break a tie.
    keys, happened = -np.round(np.asarray(risks, dtype=np.float64), 12), np.asarray(outcomes, dtype=bool)
    order = np.argsort(keys, kind="stable")
    events, others = order[happened[order]], order[~happened[order]]
    others_above = np.searchsorted(keys[others], keys[events], side="left")
    others_down_to = np.searchsorted(keys[others], keys[events], side="right")
    events_down_to = np.searchsorted(keys[events], keys[events], side="right")

    def statistic(weights: Floats) -> Floats:
        own = weights.take(events, axis=1)
        true, false = _running_totals(own), _running_totals(weights.take(others, axis=1))
        found, alarms = true[:, events_down_to], false[:, others_down_to]
        outranked = (own * (false[:, others_above] + alarms)).sum(axis=1) / 2
        precisions = np.divide(found, found + alarms, out=np.zeros_like(found), where=found > 0)
        pairs = true[:, -1] * false[:, -1]
        with np.errstate(invalid="ignore", divide="ignore"):
            both = np.column_stack([1 - outranked / pairs, (own * precisions).sum(axis=1) / true[:, -1]])
        return np.where(pairs[:, None] > 0, both, np.nan)

    return statistic


def risk_statistic(risks: Floats, outcomes: Floats) -> Statistic:
    """A column for each of `FIGURES`. A case whose risk is NaN is left out."""
    kept = np.flatnonzero(~np.isnan(risks))
    parts = [figure(risks[kept], outcomes[kept]) for figure in (ranking, brier, ece)]

    def statistic(weights: Floats) -> Floats:
        own = weights if len(kept) == len(risks) else weights.take(kept, axis=1)
        return np.column_stack([part(own) for part in parts])

    return statistic


def roc_points(risks: ArrayLike, outcomes: ArrayLike) -> list[tuple[float, float]]:
    """The false and true positive rates at each distinct risk, from (0, 0). Empty without both outcomes."""
    happened = np.asarray(outcomes, dtype=bool)
    if happened.all() or not happened.any():
        return []
    _, place = np.unique(-np.round(np.asarray(risks, dtype=np.float64), 12), return_inverse=True)
    false, true = (np.bincount(place, weights=kind).cumsum() / kind.sum() for kind in (~happened, happened))
    return [(0.0, 0.0), *zip(false.tolist(), true.tolist(), strict=True)]


def calibration_bins(risks: ArrayLike, outcomes: ArrayLike) -> list[CalibrationBin]:
    """Those of ECE's bins that hold a case, the lowest first."""
    stated, happened = np.asarray(risks, dtype=np.float64), np.asarray(outcomes, dtype=bool)
    bins = bin_of(stated)
    return [
        CalibrationBin(
            float(stated[held].mean()),
            float(happened[held].mean()),
            int(held.sum()),
            int(happened[held].sum()),
        )
        for held in (bins == number for number in np.unique(bins))
    ]
