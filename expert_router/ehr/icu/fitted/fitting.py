"""Fits every model in folds, so that each stay has models that never saw it.

The first layer of a fold learns from the stays of the other folds. Its second layer, which calibrates and
combines, learns from those same stays, by the answers that they got when they were held out.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from expert_router.ehr.icu.derangement import DERANGED
from expert_router.ehr.icu.fitted import learners
from expert_router.ehr.icu.fitted.cohort import Cohort
from expert_router.ehr.icu.fitted.curves import EXPERTS, GENERALIST, Scale, ranks, terms
from expert_router.ehr.icu.fitted.fit import FOLDS, Fit
from expert_router.ehr.icu.fitted.trees import Trees
from expert_router.ehr.icu.fitted.weights import (
    BOOSTING,
    LOGISTIC,
    Weights,
    linear,
    panel_terms,
    severity_terms,
)
from expert_router.ehr.icu.hourly import Floats
from expert_router.ehr.icu.measurements import ADMISSION, ORGAN_EXPERTS
from expert_router.ehr.icu.stay import SEVERITY_SCORES, STAGE_ENDS
from expert_router.text.threads import one_blas_thread

_Mask = NDArray[np.bool_]
_ORGANS = len(ORGAN_EXPERTS)
_USUAL_PANEL = 3
_SHARES = np.linspace(0, 1, 21)
_STAGES = np.arange(len(STAGE_ENDS))
_CLOSENESS = 0.5 ** np.abs(_STAGES[:, None] - _STAGES)
_BORROWED = _CLOSENESS / _CLOSENESS.sum(axis=1, keepdims=True)
"""A stage's curves are averaged with those of the stages near it, which steadies them."""


class _FirstLayer(NamedTuple):
    curves: Floats
    intercepts: Floats
    logistic: Floats
    trees: Trees
    boosting: Trees


class _SecondLayer(NamedTuple):
    """Of one stage."""

    slopes: Floats
    shifts: Floats
    blend: Floats
    fusion: Floats
    panel_share: float
    answers: dict[str, Floats]


def _first_layer(ramps: Floats, target: Floats, happened: Floats, rounds: int) -> _FirstLayer:
    curves, intercepts = zip(*(learners.curves(terms(stage), target) for stage in ramps), strict=True)
    # Ranks mean much the same at every stage, so the trees of the last serve them all.
    ranked = ranks(ramps[-1])
    return _FirstLayer(
        np.tensordot(_BORROWED, np.array(curves), 1),
        _BORROWED @ np.array(intercepts),
        learners.plain_logistic(ranked, happened),
        learners.random_boosting(ranked, target, rounds),
        learners.exported(learners.plain_boosting(ranked, happened, rounds)),
    )


def _first_answers(layer: _FirstLayer, ramps: Floats) -> Floats:
    """By stage and stay: the answer of each expert's curves, then that of the trees."""
    return np.array(
        [
            np.column_stack(
                [
                    np.tensordot(terms(stage), curves, ((1, 2), (1, 2))) + shift,
                    layer.trees.predict(ranks(stage)),
                ]
            )
            for stage, curves, shift in zip(ramps, layer.curves, layer.intercepts, strict=True)
        ]
    )


def _places(scores: Floats) -> NDArray[np.intp]:
    return np.argsort(-scores, axis=1, kind="stable").argsort(axis=1)


def _routed(deranged: Floats, k: int) -> _Mask:
    places = _places(deranged)
    woken: _Mask = (places == 0) | ((places < k) & (deranged >= DERANGED))
    return woken


def _panels(deranged: Floats) -> list[_Mask]:
    """Those that the fusion learns from: the router's, everyone, and one drawn by lot."""
    random = np.random.default_rng(learners.SEED)
    drawn = _places(random.random(deranged.shape)) < random.integers(1, _ORGANS, (len(deranged), 1))
    return [*(_routed(deranged, k) for k in (1, _USUAL_PANEL, _ORGANS)), np.ones_like(drawn), drawn]


def _second_layer(first: Floats, deranged: Floats, happened: Floats, taught: _Mask) -> _SecondLayer:
    truth = happened[taught]
    slopes, shifts = np.array(
        [learners.logistic(first[taught, n, None], truth) for n in range(len(EXPERTS))]
    ).T
    experts = first[:, :-1] * slopes + shifts
    answers = dict(zip(EXPERTS, experts.T, strict=True))

    both = np.column_stack([answers[GENERALIST], first[:, -1]])
    blend = learners.logistic(both[taught], truth, 0.1)
    answers[GENERALIST] = linear(blend, both)

    panels = [
        panel_terms(experts[:, :_ORGANS], woken, answers[ADMISSION], deranged) for woken in _panels(deranged)
    ]
    fusion = learners.logistic(np.vstack([each[taught] for each in panels]), np.tile(truth, len(panels)), 0.1)
    routed = answers[f"panel of {_USUAL_PANEL}"] = linear(fusion, panels[1])
    answers[f"panel of {_ORGANS}"] = linear(fusion, panels[3])

    mixed = answers[GENERALIST] + _SHARES[:, None] * (routed - answers[GENERALIST])
    best = np.logaddexp(0, mixed[:, taught] * (1 - 2 * truth)).sum(axis=1).argmin()
    return _SecondLayer(slopes, shifts, blend, fusion, _SHARES[best], {"conclusion": mixed[best]} | answers)


def _weights(first: _FirstLayer, stages: list[_SecondLayer], severity: Floats) -> Weights:
    slopes, shifts, blend, fusion, share = map(np.array, zip(*(stage[:-1] for stage in stages), strict=True))
    curves = (first.curves * slopes[..., None, None]).astype(np.float32)
    intercepts = first.intercepts * slopes + shifts
    return Weights(
        curves, intercepts, blend, fusion, share, severity, first.logistic, first.trees, first.boosting
    )


def fit(cohort: Cohort, rounds: int = 200) -> Fit:
    """`rounds` is the number of trees in each boosted model."""
    with one_blas_thread():
        return _fit(cohort, rounds)


def _fit(cohort: Cohort, rounds: int) -> Fit:
    happened, known = cohort.happened, ~np.isnan(cohort.happened)
    fold_of = np.random.default_rng(learners.SEED).permutation(len(happened)) % FOLDS
    scales = [Scale.of(stage) for stage in cohort.features]
    ramps = np.array([scale.ramps(stage) for scale, stage in zip(scales, cohort.features, strict=True)])
    splits = [(known & (fold_of != fold), fold_of == fold) for fold in range(FOLDS)]

    layers = [
        _first_layer(ramps[:, some], cohort.nearness[some], happened[some], rounds) for some, _ in splits
    ]
    held_out = np.empty((*ramps.shape[:2], len(EXPERTS) + 1))
    for layer, (_, own) in zip(layers, splits, strict=True):
        held_out[:, own] = _first_answers(layer, ramps[:, own])

    folds = []
    answers: dict[str, Floats] = {}
    scores, ranked = severity_terms(cohort.severity.T), ranks(ramps[-1])
    for layer, (taught, own) in zip(layers, splits, strict=True):
        stages = [
            _second_layer(*stage, happened, taught)
            for stage in zip(held_out, cohort.derangement, strict=True)
        ]
        severity = np.array([learners.logistic(score[taught], happened[taught]) for score in scores])
        folds.append(_weights(layer, stages, severity))
        found = {name: answer[own] for name, answer in stages[-1].answers.items()}
        found |= dict(zip(SEVERITY_SCORES, map(linear, severity, scores[:, own]), strict=True))
        found |= {
            LOGISTIC: linear(layer.logistic, ranked[own]),
            BOOSTING: layer.boosting.predict(ranked[own]),
        }
        for name, answer in found.items():
            answers.setdefault(name, np.empty(len(happened)))[own] = answer

    return Fit(
        Scale(*map(np.array, zip(*scales, strict=True))),
        folds,
        dict(zip(cohort.ids, fold_of.tolist(), strict=True)),
        {
            name: round(float(roc_auc_score(happened[known], each[known])), 4)
            for name, each in answers.items()
        },
    )
