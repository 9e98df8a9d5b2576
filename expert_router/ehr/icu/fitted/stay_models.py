"""The fitted models, as they answer for one stay."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from expert_router.core.case import Evidence
from expert_router.core.errors import InputError
from expert_router.core.opinion import Opinion
from expert_router.ehr.icu.derangement import derangement
from expert_router.ehr.icu.fitted.curves import EXPERTS, GENERALIST, Scale, ranks, terms
from expert_router.ehr.icu.fitted.features import features
from expert_router.ehr.icu.fitted.grounds import grounds
from expert_router.ehr.icu.fitted.weights import (
    BOOSTING,
    LOGISTIC,
    Weights,
    linear,
    panel_terms,
    severity_scores,
    severity_terms,
)
from expert_router.ehr.icu.hourly import Floats, HourlyStay, hourly_in
from expert_router.ehr.icu.measurements import ADMISSION, ORGAN_EXPERTS
from expert_router.ehr.icu.stay import SEVERITY_SCORES, STAGE_ENDS

_SUREST = 0.001
"""A stated risk of 0 or 1 would outweigh everyone else."""


class _Inputs(NamedTuple):
    stay: HourlyStay
    stage: int
    features: Floats
    ranks: Floats
    terms: Floats


def _log_odds(risk: float) -> float:
    return float(logit(min(max(risk, _SUREST), 1 - _SUREST)))


def _risk(log_odds: float | Floats) -> float:
    return round(float(expit(log_odds)), 6)


class StayModels:
    def __init__(self, scale: Scale, weights: Weights, leave_out: tuple[str, ...] = ()) -> None:
        self._scale, self._weights, self._leave_out = scale, weights, leave_out
        self._inputs = lru_cache(maxsize=64)(self._read)

    def _read(self, evidence: tuple[Evidence, ...]) -> _Inputs:
        stay = hourly_in(evidence).without(self._leave_out)
        stage = STAGE_ENDS.index(stay.hours)
        found = features([stay])[0]
        ramps = Scale(self._scale.knots[stage], self._scale.centres[stage]).ramps(found)
        return _Inputs(stay, stage, found, ranks(ramps), terms(ramps))

    def _answer(self, expert: str, inputs: _Inputs) -> tuple[float, Floats]:
        """Its log-odds, and each feature's effect on its curves."""
        weights, place = self._weights, (inputs.stage, EXPERTS.index(expert))
        effects = (weights.curves[place] * inputs.terms).sum(axis=1, dtype=float)
        answer = effects.sum() + weights.intercepts[place]
        if expert == GENERALIST:
            both = np.append(answer, weights.trees.predict(inputs.ranks[None]))
            answer = linear(weights.blend[inputs.stage], both)
        return float(answer), effects

    def opinion(self, expert: str, evidence: Iterable[Evidence]) -> Opinion:
        """`expert` is an organ expert, a modality or "generalist"."""
        if expert not in EXPERTS:
            raise InputError(
                f"No model is fitted for the expert {expert!r}. These have one: {', '.join(EXPERTS)}."
            )
        inputs = self._inputs(tuple(evidence))
        answer, effects = self._answer(expert, inputs)
        reasoning = grounds(effects, inputs.stay, inputs.features)
        return Opinion(expert=expert, risk=_risk(answer), risk_source="fitted", reasoning=reasoning)

    def fused(self, opinions: Iterable[Opinion], evidence: Iterable[Evidence]) -> float:
        """Any other than a fitted organ expert may have read everything, so it gets one equal share.

        With no risk among the opinions, this is the risk from the admission alone.
        """
        inputs = self._inputs(tuple(evidence))
        organs: dict[str, float] = {}
        others = []
        for opinion in opinions:
            if opinion.risk is None:
                continue
            if opinion.risk_source == "fitted" and opinion.expert in ORGAN_EXPERTS:
                organs[opinion.expert] = _log_odds(opinion.risk)
            else:
                others.append(_log_odds(opinion.risk))
        together, _ = self._answer(ADMISSION, inputs)
        if organs:
            answers = np.array([[organs.get(expert, np.nan) for expert in ORGAN_EXPERTS]])
            deranged = derangement(inputs.stay.table[None]).organs
            panel = panel_terms(answers, ~np.isnan(answers), np.array([together]), deranged)
            together = linear(self._weights.fusion[inputs.stage], panel)[0]
        shares = [together] * len(organs) + others
        return _risk(sum(shares) / len(shares) if shares else together)

    def conclusion(self, evidence: Iterable[Evidence], fused: float | None) -> tuple[float, str]:
        inputs = self._inputs(tuple(evidence))
        answer, effects = self._answer(GENERALIST, inputs)
        if fused is not None:
            answer += self._weights.panel_share[inputs.stage] * (_log_odds(fused) - answer)
        return _risk(answer), grounds(effects, inputs.stay, inputs.features)

    def baselines(self, evidence: Iterable[Evidence], metadata: Mapping[str, object]) -> dict[str, float]:
        weights, ranked = self._weights, self._inputs(tuple(evidence)).ranks
        answers = {}
        scores = severity_scores(metadata)
        if not np.isnan(scores).all():
            answers = dict(
                zip(SEVERITY_SCORES, map(linear, weights.severity, severity_terms(scores)), strict=True)
            )
        answers[LOGISTIC] = linear(weights.logistic, ranked)
        answers[BOOSTING] = weights.boosting.predict(ranked[None])[0]
        return {name: _risk(answer) for name, answer in answers.items()}
