"""The ROC and calibration curves of the panel and the baselines, as plain data for the page's script."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from expert_router.eval.risk import calibration_bins, roc_points
from expert_router.eval.statistics import BINS, Floats, bin_of, wilson
from expert_router.runs.cohort import baseline_risks, filled, predictions, with_known_outcome
from expert_router.runs.grades import Grade

_GRID = 500
"""Finer than a screen shows a chart."""


def risk_curves(grades: Sequence[Grade]) -> dict[str, Any] | None:
    """Over the same cases and risks as the run's figures. None if the panel has no figures."""
    known = with_known_outcome(grades)
    given = predictions(known)
    if all(prediction.risk is None for prediction in given):
        return None
    outcomes = np.array([prediction.happened for prediction in given], dtype=np.float64)
    return {
        "panel": _curves(filled([prediction.risk for prediction in given]), outcomes),
        "baselines": {name: _curves(risks, outcomes) for name, risks in baseline_risks(known).items()},
    }


def _curves(risks: Floats, outcomes: Floats) -> dict[str, Any]:
    kept = ~np.isnan(risks)
    return {
        "roc": _thinned(roc_points(risks[kept], outcomes[kept])),
        "bins": [
            {
                "range": [(int(bin_of(held.risk)) + end) / BINS for end in (0, 1)],
                "cases": held.cases,
                "risk": held.risk,
                "observed": wilson(held.events, held.cases).model_dump(),
            }
            for held in calibration_bins(risks[kept], outcomes[kept])
        ],
    }


def _thinned(points: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    return list(dict.fromkeys((round(x * _GRID) / _GRID, round(y * _GRID) / _GRID) for x, y in points))
