"""The curves and groups in the report of a run that predicts an outcome, as plain data for its script."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from expert_router.eval.risk import calibration_bins, roc_points
from expert_router.eval.statistics import BINS, Floats, bin_of, wilson
from expert_router.report.overview import Data
from expert_router.runs.cohort import baseline_risks, filled, predictions, with_known_outcome
from expert_router.runs.outcome_groups import outcome_by
from expert_router.runs.outcome_words import is_mixed, on_the_events
from expert_router.runs.risk_figures import OutcomeFigures
from expert_router.runs.run import Run

_MOST_GROUPS = 12
"""Among more, such as the values of a severity score, most have too few events for an AUROC."""
_GRID = 500
"""Finer than a screen shows a chart."""


def risk_overview(
    run: Run, outcome: OutcomeFigures | None, metadata: Sequence[Mapping[str, str]]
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
            (key, [group.model_dump() for group in outcome_by(run, key)]) for key in _grouping_keys(metadata)
        ],
        "warnings": list(on_the_events(outcome.cases, outcome.events)),
        "is_mixed": is_mixed(outcome.sources),
    }


def _grouping_keys(metadata: Sequence[Mapping[str, str]]) -> list[str]:
    keys = dict.fromkeys(key for own in metadata for key in own)
    return [key for key in keys if 1 < len({own.get(key) for own in metadata}) <= _MOST_GROUPS]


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
