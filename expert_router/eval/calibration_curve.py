"""Platt's calibration: a straight line from the log-odds that were given to those that were seen."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import ConfigDict, Field
from scipy.optimize import minimize
from scipy.special import expit, logit

from expert_router.core.records import Record

_NEAREST_TO_CERTAIN = 1e-9


def _log_odds(risks: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(logit(np.clip(risks, _NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN)))


class Curve(Record):
    """A calibration. It keeps the order of the risks."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    slope: float = Field(gt=0)
    """Below 1, the risks were too sure."""
    intercept: float
    """The log-odds that a risk of 50% becomes."""

    def at(self, risk: float) -> float:
        return float(expit(self.slope * _log_odds(risk) + self.intercept))


def fit_curve(risks: Sequence[float], happened: Sequence[bool]) -> Curve | None:
    """None if higher risks did not go with the outcome."""
    odds, is_event = _log_odds(risks), np.asarray(happened)
    events, others = is_event.sum(), (~is_event).sum()
    # Platt's targets keep the slope finite where the risks part the outcomes perfectly.
    targets = np.where(is_event, (events + 1) / (events + 2), 1 / (others + 2))
    design = np.column_stack([odds, np.ones(len(odds))])

    def loss(line: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        fitted = design @ line
        return float(np.sum(np.logaddexp(0, fitted) - targets * fitted)), design.T @ (expit(fitted) - targets)

    slope, intercept = minimize(loss, np.zeros(2), jac=True).x
    return Curve(slope=slope, intercept=intercept) if slope > 0 and np.ptp(odds) else None
