"""The learning algorithms and their settings, all chosen by cross-validation on set A."""

import numpy as np
from scipy.special import expit, logit
from sklearn import config_context
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import ExtraTreeRegressor

from expert_router.ehr.icu.fitted.curves import CONTEXT, EXPERTS, GENERALIST
from expert_router.ehr.icu.fitted.features import FEATURES, Feature
from expert_router.ehr.icu.fitted.trees import Trees
from expert_router.ehr.icu.hourly import Floats
from expert_router.ehr.icu.measurements import ADMISSION, ORGAN_EXPERTS

SEED = 0
_RAMPS = 4


def logistic(terms: Floats, target: Floats, freedom: float = 10) -> Floats:
    """A ridge logistic regression: its coefficients, then its intercept. A target may be a fraction."""
    coefficients = np.zeros(terms.shape[1] + 1)
    coefficients[-1] = logit(target.mean())
    varying = np.flatnonzero(np.ptp(terms, axis=0))
    if varying.size:
        yes, no = np.flatnonzero(target > 0), np.flatnonzero(target < 1)
        small = varying.size < 60
        model = LogisticRegression(
            C=freedom, solver="newton-cholesky" if small else "lbfgs", tol=3e-4, max_iter=500
        )
        rows = terms[:, varying][np.r_[yes, no]].astype(float if small else np.float32)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            model.fit(rows, np.repeat([1, 0], [len(yes), len(no)]), np.r_[target[yes], 1 - target[no]])
        coefficients[varying], coefficients[-1] = model.coef_[0], model.intercept_[0]
    return coefficients


def _reach(expert: str, feature: Feature) -> list[float]:
    """How large each term's weight is expected to be. With 0, the expert does not see it."""
    size = 2 if feature.modality == ADMISSION or feature.statistic == "last" else 1
    if expert == GENERALIST:
        return [size] * _RAMPS + [0.4 * size] * len(CONTEXT)
    shared = expert in ORGAN_EXPERTS and feature.modality == ADMISSION
    return [1.4 * size * (shared or expert in (feature.expert, feature.modality))] * _RAMPS + [0] * len(
        CONTEXT
    )


_REACH = np.array([[_reach(expert, feature) for feature in FEATURES] for expert in EXPERTS], dtype=np.float32)


def curves(terms: Floats, target: Floats) -> tuple[Floats, Floats]:
    """Every expert's weights, by feature and term, and its intercept."""
    weights, intercepts = np.zeros(_REACH.shape), np.zeros(len(EXPERTS))
    for expert, reach in enumerate(_REACH):
        seen = reach > 0
        fitted = logistic(terms[:, seen] * reach[seen], target, 0.012)
        weights[expert][seen], intercepts[expert] = fitted[:-1] * reach[seen], fitted[-1]
    return weights, intercepts


def random_boosting(ranks: Floats, target: Floats, rounds: int = 250, rate: float = 0.04) -> Trees:
    """Newton boosting of trees with random thresholds, which are smoother and quicker than the best ones."""
    random = np.random.RandomState(SEED)
    start = float(logit(target.mean()))
    log_odds, trees = np.full(len(target), start), []
    by_column = np.asfortranarray(ranks)
    for _ in range(rounds):
        risk = expit(log_odds)
        curvature = risk * (1 - risk) + 0.02
        drawn = random.random(len(target)) < 0.5
        tree = ExtraTreeRegressor(max_depth=7, max_features=30, min_samples_leaf=10, random_state=random)
        with config_context(skip_parameter_validation=True):
            tree.fit(by_column, (target - risk) / curvature, curvature * drawn, check_input=False)
        log_odds += rate * tree.predict(ranks, check_input=False)
        trees.append(tree)
    return Trees.exported(trees, rate, start)


def plain_logistic(ranks: Floats, happened: Floats) -> Floats:
    return logistic(ranks, happened, 0.01)


def plain_boosting(ranks: Floats, happened: Floats, rounds: int = 200) -> GradientBoostingClassifier:
    return GradientBoostingClassifier(
        n_estimators=rounds,
        learning_rate=0.04,
        max_depth=4,
        subsample=0.5,
        max_features="sqrt",
        min_samples_leaf=20,
        random_state=SEED,
    ).fit(ranks, happened)


def exported(model: GradientBoostingClassifier) -> Trees:
    return Trees.exported(model.estimators_[:, 0], model.learning_rate, logit(model.init_.class_prior_[1]))
