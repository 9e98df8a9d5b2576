"""The curves and groups in the report of a run that predicts an outcome, as plain data for its script."""

from collections.abc import Iterable, Mapping

import numpy as np

from expert_router.eval.risk import calibration_bins, roc_points
from expert_router.eval.statistics import BINS, Floats, bin_of, wilson
from expert_router.report.overview import Data
from expert_router.runs.cohort import baseline_risks, filled, predictions, with_known_outcome
from expert_router.runs.outcome_groups import outcome_groups
from expert_router.runs.outcome_words import is_mixed, on_the_events
from expert_router.runs.risk_figures import OutcomeFigures
from expert_router.runs.run import Run

_MOST_GROUPS = 12
"""Among more, such as the values of a severity score, most have too few events for an AUROC."""
_GRID = 500
"""Finer than a screen shows a chart."""


def risk_overview(
    run: Run, outcome: OutcomeFigures | None, metadata: Mapping[str, Mapping[str, str]]
) -> Data | None:
    """The curves are over the same cases and risks as the figures. None if the panel has no figures."""
    if outcome is None or outcome.panel is None:
        return None
    known = with_known_outcome(run.grades)
    given = predictions(known)
    outcomes = np.array([prediction.happened for prediction in given], dtype=np.float64)
    return {
        "panel": _curves(filled([prediction.risk for prediction in given]), outcomes),
        "baselines": {name: _curves(risks, outcomes) for name, risks in baseline_risks(known).items()},
        "groupings": [
            (key, [group.model_dump() for group in outcome_groups(known, values)])
            for key, values in _groupings(metadata).items()
        ],
        "warnings": list(on_the_events(outcome.cases, outcome.events)),
        "is_mixed": is_mixed(outcome.sources),
    }


def _groupings(metadata: Mapping[str, Mapping[str, str]]) -> dict[str, dict[str, str]]:
    """From each case's metadata by its id, to each case's value under the keys that make a few groups."""
    keys = dict.fromkeys(key for own in metadata.values() for key in own)
    return {
        key: {case_id: own[key] for case_id, own in metadata.items() if key in own}
        for key in keys
        if 1 < len({own.get(key) for own in metadata.values()}) <= _MOST_GROUPS
    }


def _curves(risks: Floats, outcomes: Floats) -> Data:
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
