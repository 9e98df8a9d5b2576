"""Fitting a calibration to the risks of a finished run."""

import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from expert_router.core.errors import InputError, StorageError, on_os_error
from expert_router.core.opinion import Opinion
from expert_router.core.results import Result
from expert_router.eval.calibration_curve import Curve, fit_curve
from expert_router.eval.risk import ranking
from expert_router.experts.modalities import modalities_of
from expert_router.runs.calibration_file import CalibrationFile, calibrated_settings, read_calibration
from expert_router.runs.folder import write_record
from expert_router.runs.run import Run, opened_run
from expert_router.runs.strategies import STRATEGIES
from expert_router.tasks.outcome import mean_risk

FEWEST_OF_EACH, _ENOUGH_OF_EACH = 10, 100
_LEAST_WEIGHT = 0.01


def _votes(result: Result) -> tuple[Opinion, ...]:
    return next(stage.opinions for stage in reversed(result.stages) if stage.opinions)


def _modality_aurocs(votes: Sequence[Sequence[Opinion]], happened: Sequence[bool]) -> dict[str, float]:
    pairs = defaultdict[str, list[tuple[float, bool]]](list)
    for opinions, is_event in zip(votes, happened, strict=True):
        for opinion in opinions:
            pairs[opinion.expert].append((opinion.risk or 0.0, is_event))
    tables = {name: np.array(listed) for name, listed in pairs.items()}
    return {
        name: max(round(float(ranking(*table.T)(np.ones((1, len(table))))[0, 0]), 4), _LEAST_WEIGHT)
        for name, table in tables.items()
        if np.ptp(table[:, 1])
    }


def _curve(run: Run, risks: Sequence[float], happened: Sequence[bool]) -> Curve:
    if curve := fit_curve(risks, happened):
        return curve
    raise InputError(f"In {run.path}, higher risks do not go with the outcome, so they cannot be calibrated.")


def calibrate(run: Run | str | os.PathLike[str], out: str | os.PathLike[str]) -> Path:
    """Fit a calibration to an outcome run, with no model call, and write it to a file for `calibration=`.

    The run should be of dev cases, with at least 10 that had the outcome and 10 that did not. One of the
    strategy vote also gives the weights of weighted-vote. Returns the file's path.

    Args:
        run: A run that predicts an outcome, or its folder.
        out: A new JSON file, or a calibration to replace.

    Raises:
        InputError: The run predicts no outcome, or has too few cases of either answer.
    """
    run, path = opened_run(run), Path(out).expanduser()
    settings = run.info.settings
    if not settings.task:
        raise InputError(f"{run.path} is a run of diagnoses. Only the risks of an outcome are calibrated.")
    if path.exists():
        _refuse_to_replace(path)
    known = [r for r in run.results if r.risk is not None and r.outcome and r.outcome.happened is not None]
    happened = [bool(result.outcome and result.outcome.happened) for result in known]
    if (rarer := min(sum(happened), len(known) - sum(happened))) < FEWEST_OF_EACH:
        raise InputError(
            f"A calibration needs at least {FEWEST_OF_EACH} cases with the outcome and as many without. "
            f"{run.path} has {sum(happened):,} and {len(known) - sum(happened):,}."
        )
    if rarer < _ENOUGH_OF_EACH:
        warnings.warn(
            f"The calibration is rough: the outcome happened in {sum(happened):,} of {len(known):,} cases, "
            f"and a close fit takes about {_ENOUGH_OF_EACH} with it and as many without.",
            stacklevel=2,
        )
    weights: dict[str, float] = {}
    given = (r.risk if r.uncalibrated_risk is None else r.uncalibrated_risk for r in known)
    risks = {settings.strategy: [risk or 0.0 for risk in given]}
    if STRATEGIES[settings.strategy].votes:
        votes = list(map(_votes, known))
        weights = _modality_aurocs(votes, happened)
        risks = {
            "vote": [mean_risk(opinions, {}) for opinions in votes],
            "weighted-vote": [mean_risk(opinions, weights) for opinions in votes],
        }
    fitted = CalibrationFile(
        task=settings.task,
        settings=calibrated_settings(settings),
        risk_source=Counter(result.risk_source for result in known).most_common(1)[0][0],
        modalities=modalities_of(item for r in known for stage in r.stages for item in stage.evidence),
        curves={strategy: _curve(run, listed, happened) for strategy, listed in risks.items()},
        weights=weights,
        cases=tuple(run.info.known_cases[result.case_id] for result in known),
    )
    with on_os_error(StorageError, f"Cannot write {path}"):
        write_record(path, fitted)
    return path


def _refuse_to_replace(path: Path) -> None:
    try:
        read_calibration(path)
    except InputError:
        raise InputError(f"{path} holds something else, which would be lost. Name another file.") from None
