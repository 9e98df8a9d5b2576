"""How well stated probabilities match what came true, as statistics that can be resampled."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from expert_router.eval.statistics import Floats, Statistic, mean

BINS = 10


def bin_of(probabilities: ArrayLike) -> NDArray[np.intp]:
    """Of ten bins of equal width, counted from 0: [0, 0.1], (0.1, 0.2] and so on."""
    # Rounded so that the noise of floating point does not lift a value on an edge into the next bin.
    tops = np.ceil(np.round(np.multiply(probabilities, BINS), 9))
    return np.asarray(np.clip(tops - 1, 0, BINS - 1), dtype=np.intp)


def ece(probabilities: ArrayLike, outcomes: ArrayLike) -> Statistic:
    """Expected calibration error."""
    stated = np.asarray(probabilities, dtype=np.float64)
    gaps: Floats = np.zeros((len(stated), BINS))
    gaps[np.arange(len(stated)), bin_of(stated)] = stated - np.asarray(outcomes, dtype=np.float64)
    return lambda weights: np.abs(weights @ gaps).sum(axis=1) / weights.sum(axis=1)


def brier(probabilities: ArrayLike, outcomes: ArrayLike) -> Statistic:
    """The mean squared gap between each probability and its outcome, 1 or 0."""
    return mean((np.asarray(probabilities, dtype=np.float64) - np.asarray(outcomes, dtype=np.float64)) ** 2)
