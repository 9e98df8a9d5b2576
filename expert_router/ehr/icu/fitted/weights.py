"""What a fit produces, and the terms that its last layer weighs. Every answer is in log-odds."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from expert_router.ehr.icu.derangement import DERANGED
from expert_router.ehr.icu.fitted.trees import Trees
from expert_router.ehr.icu.hourly import Floats, number
from expert_router.ehr.icu.stay import SEVERITY_SCORES

LOGISTIC, BOOSTING = "logistic regression", "gradient boosting"


class Weights(NamedTuple):
    """The models of one fold. In a list of coefficients, the intercept comes last."""

    curves: Floats
    """By stage, expert, feature and term. They are calibrated."""
    intercepts: Floats
    """By stage and expert."""
    blend: Floats
    """By stage: the generalist's coefficients for its curves and its trees."""
    fusion: Floats
    """By stage: the coefficients of `panel_terms`."""
    panel_share: Floats
    """By stage: the part of the conclusion that is the panel's."""
    severity: Floats
    """By severity score: the coefficients of `severity_terms`."""
    logistic: Floats
    trees: Trees
    boosting: Trees

    @classmethod
    def mean(cls, folds: Sequence["Weights"]) -> "Weights":
        parts: list[Any] = [
            Trees.joined(each, 1 / len(folds)) if isinstance(each[0], Trees) else np.mean(each, axis=0)
            for each in zip(*folds, strict=True)
        ]
        return cls(*parts)


def linear(coefficients: Floats, terms: Floats) -> Floats:
    answers: Floats = (terms * coefficients[:-1]).sum(axis=-1) + coefficients[-1]
    return answers


def panel_terms(organs: Floats, woken: NDArray[np.bool_], admission: Floats, deranged: Floats) -> Floats:
    """Every organ expert knows the admission, so that counts once, and each adds what it found beyond it.

    Silence means most when the router chose it, so each kind of panel has coefficients of its own.
    """
    worst_asleep = np.where(woken, 0, deranged).max(axis=1)
    everyone = np.asarray(woken.all(axis=1))
    routed = ~everyone & (np.where(woken, deranged, np.inf).min(axis=1) >= worst_asleep)
    kinds = (
        everyone,
        ~everyone & ~routed,
        routed & (worst_asleep >= DERANGED),
        routed & (worst_asleep < DERANGED),
    )
    added = np.where(woken, organs - admission[:, None], 0)
    total, size = added.sum(axis=1), woken.sum(axis=1)
    shared = np.column_stack([np.ones(len(added)), admission, total, total / size, 1 / size])
    by_kind: list[Floats] = [shared * kind[:, None] for kind in kinds]
    return np.hstack([shared[:, 1:], *by_kind, added, added * everyone[:, None], woken.astype(float)])


def severity_scores(metadata: Mapping[str, object]) -> Floats:
    scores = np.array([number(metadata.get(name)) for name in SEVERITY_SCORES])
    return np.where(scores >= 0, scores, np.nan)


def severity_terms(scores: Floats) -> Floats:
    return np.stack([np.nan_to_num(scores), np.isnan(scores)], axis=-1)
