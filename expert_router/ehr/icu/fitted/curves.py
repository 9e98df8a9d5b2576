"""Features on a common scale, and the linear models over it."""

import warnings
from typing import NamedTuple

import numpy as np

from expert_router.ehr.icu.fitted.features import FEATURES
from expert_router.ehr.icu.hourly import Floats
from expert_router.ehr.icu.measurements import MODALITIES, ORGAN_EXPERTS

GENERALIST = "generalist"
EXPERTS = (*ORGAN_EXPERTS, *MODALITIES, GENERALIST)

_QUANTILES = (0.005, 0.1, 0.5, 0.9, 0.995)
_RAMP_HEIGHTS = np.array([0.7, 1, 1, 0.7], dtype=np.float32)
_CONTEXT = (("GCS", "last"), ("unit", "surgical"))
CONTEXT = [[feature[:2] for feature in FEATURES].index(each) for each in _CONTEXT]
"""The features that change what the others mean to the generalist."""


class Scale(NamedTuple):
    """Cuts each feature into ramps between its quantiles, so that a weight for each makes a bent line."""

    knots: Floats
    centres: Floats

    @classmethod
    def of(cls, features: Floats) -> "Scale":
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # A feature that no stay has.
            knots = np.nanquantile(features, _QUANTILES, axis=0).T
            return cls(knots, np.nanmean(_ramps(features, knots), axis=0))

    def ramps(self, features: Floats) -> Floats:
        """By stay, feature and ramp. 0 is the average, which is also what an unknown value gets."""
        return np.nan_to_num(_ramps(features, self.knots) - self.centres).astype(np.float32)


def _ramps(features: Floats, knots: Floats) -> Floats:
    widths = np.diff(knots)
    rise: Floats = (features[..., None] - knots[:, :-1]) / np.where(widths > 0, widths, np.inf)
    return rise.clip(0, 1)


def ranks(ramps: Floats) -> Floats:
    """One number for each feature, which rises with it and has no outliers."""
    ranked: Floats = (ramps * _RAMP_HEIGHTS).sum(axis=-1)
    return ranked


def terms(ramps: Floats) -> Floats:
    """By stay and feature: its ramps, then its products with the context."""
    ranked = ranks(ramps)
    return np.concatenate([ramps, ranked[..., None] * ranked[..., None, CONTEXT]], axis=-1)
