"""Choosing the threshold from the replayed outcomes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

from expert_router.routing.weights import shipped_weights
from expert_router.runs.fitting.observed import ObservedCase
from expert_router.runs.fitting.replay import first_answer

FOR_MODELS = (0.0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.96, 0.98, 1.0)
FOR_KNOWLEDGE = (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 1.0)
_MAY_LOSE = 0.01
"""The share of cases that a cheaper threshold may get wrong beyond the best one."""
_FEWEST_TO_DOUBT = 5


def least_trusted(cases: Sequence[ObservedCase]) -> float:
    """The lowest threshold that doubts a confidence at which unchecked answers were too often wrong.

    A run that took such answers at their word cannot show what a second expert would have added.
    """
    unchecked = np.array([first_answer(case) for case in cases if not case.had_chair]).reshape(-1, 2)
    if len(unchecked) < _FEWEST_TO_DOUBT:
        return 0.0
    stated, place, counts = np.unique(unchecked[:, 0], return_inverse=True, return_counts=True)
    calibrated = isotonic_regression(np.bincount(place, unchecked[:, 1]) / counts, weights=counts).x
    doubted = calibrated < shipped_weights().threshold
    if counts[doubted].sum() < _FEWEST_TO_DOUBT:
        return 0.0
    return min((limit for limit in FOR_MODELS if limit > stated[doubted].max()), default=1.0)


def choose_threshold(
    cases: Sequence[ObservedCase], correct: NDArray[np.bool_], calls: NDArray[np.int_]
) -> int:
    """The place of the cheapest threshold that is about as accurate as the best.

    Ties stay near the shipped one. The tables have a row for each case and a column for each threshold.
    """
    shipped, for_models = shipped_weights(), cases[0].top_k.for_models
    tried, usual = (
        (FOR_MODELS, shipped.threshold) if for_models else (FOR_KNOWLEDGE, shipped.worth_another_expert)
    )
    floor = least_trusted(cases) if for_models else 0.0
    allowed = [place for place, limit in enumerate(tried) if limit >= floor]
    accuracy, spent = correct.mean(axis=0), calls.sum(axis=0)
    good = [place for place in allowed if accuracy[place] > accuracy[allowed].max() - _MAY_LOSE]
    return min(good, key=lambda place: (spent[place], abs(tried[place] - usual)))
