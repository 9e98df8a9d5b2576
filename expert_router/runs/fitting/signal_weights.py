"""Moving the signals' weights towards the experts who were right."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from expert_router.routing import conditional_logit
from expert_router.routing.signals import Signals
from expert_router.routing.weights import RouterWeights, shipped_weights
from expert_router.runs.fitting.observed import ObservedCase, ObservedStage

_PULL_TO_SHIPPED = 10.0
"""A few dozen cases should nudge the weights, and only hundreds should overturn them."""
_MOST = 100.0
_TAKEN = -1e4


def _choices(case: ObservedCase) -> Iterator[tuple[ObservedStage, Signals, list[int]]]:
    """Each pick that the weights decide and that mattered, with the experts picked before it."""
    ids = case.top_k.roster.ids
    for stage in case.stages:
        if not stage.right.any():
            continue
        if stage.outlook.opening is None:
            yield stage, stage.outlook.signals, []
        first = ids.index(next(iter(stage.opinions)))
        if not stage.right[first]:
            yield stage, (stage.after_first or stage.outlook).signals, [first]


def fitted_weights(cases: Sequence[ObservedCase]) -> RouterWeights:
    shipped = shipped_weights()
    table = "model_signals" if any(case.top_k.for_models for case in cases) else "signals"
    start: dict[str, float] = getattr(shipped, table)
    choices = [choice for case in cases for choice in _choices(case)]
    if not choices:
        return shipped
    features = np.array([[signals.columns(taken)[name] for name in start] for _, signals, taken in choices])
    features = features.transpose(0, 2, 1)
    offsets = features @ list(start.values())
    for row, (_, _, taken) in zip(offsets, choices, strict=True):
        row[taken] = _TAKEN
    right = np.array([stage.right for stage, _, _ in choices])
    # No weight may change its sign, so that the reasons given for a pick stay true.
    bounds = [(-weight, _MOST) if weight >= 0 else (-_MOST, -weight) for weight in start.values()]
    pull = np.full(len(start), _PULL_TO_SHIPPED)
    moves = conditional_logit.fit(features, right, offsets, np.ones(len(choices)), pull, bounds)
    moved = {name: round(start[name] + float(move), 2) + 0.0 for name, move in zip(start, moves, strict=True)}
    return shipped.model_copy(update={table: moved})


def right_picks(case: ObservedCase, weights: RouterWeights) -> list[bool]:
    """For each pick that the weights decide, whether these would make it a right expert."""
    router, ids = replace(case.top_k, weights=weights, k=1), case.top_k.roster.ids
    rankings = (
        (
            stage,
            router.rank(replace(stage.outlook, signals=signals, opening=None), ids, [ids[n] for n in taken]),
        )
        for stage, signals, taken in _choices(case)
    )
    return [bool(stage.right[ids.index(ranking.scores[0].expert)]) for stage, ranking in rankings]
