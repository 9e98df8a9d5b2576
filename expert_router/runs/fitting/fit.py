"""The fit itself, with its cross-validation."""

import hashlib
import os
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from expert_router.core.errors import InputError, StorageError, on_os_error
from expert_router.eval.agreement.coefficients import auroc
from expert_router.eval.statistics import Bootstrap, Estimate, Figure, wilson
from expert_router.files.storage import atomic_file
from expert_router.routing.weights import RoutingFile, read_routing, shipped_weights
from expert_router.runs.fitting.observed import ObservedCase
from expert_router.runs.fitting.replay import first_answer, replay
from expert_router.runs.fitting.report import RoutingFit, Tradeoff
from expert_router.runs.fitting.signal_weights import fitted_weights, right_picks
from expert_router.runs.fitting.sources import check_runs, observed_cases
from expert_router.runs.fitting.thresholds import FOR_KNOWLEDGE, FOR_MODELS, choose_threshold
from expert_router.runs.run import AnyRun, Run, opened_runs

_FOLDS, _FEW = 5, 50
_MUCH_ESTIMATED = 0.2


def fit_routing(
    *runs: AnyRun | Sequence[AnyRun],
    out: str | os.PathLike[str] | None = None,
    profiles: str | os.PathLike[str] | None = None,
) -> RoutingFit:
    """Fit the router's weights and the threshold of `adaptive` to graded runs, with no model call.

    Fit on 50 or more cases, and measure on others. A sparse or dense run is best, since it holds the opinions
    and the chair that `adaptive` may or may not need. The fit suits only the model of its runs.

    Each case is replayed at each threshold from its stored opinions, and the cheapest threshold within one
    point of the best accuracy is chosen. All of it is cross-validated in five parts, by patient. Quote
    `chosen`, since the best of the `tradeoffs` is picked with hindsight. The file holds no text of a case.

    Args:
        runs: Runs or their folders, all with models or all with knowledge experts.
        out: The file to write, which is then given as `routing=`.
        profiles: The folder of profiles, if the runs had one.

    Raises:
        InputError: The runs cannot be fitted on, or `out` holds something other than a routing file.
    """
    opened, path = opened_runs(*runs), Path(out).expanduser() if out else None
    check_runs(opened)
    if path and path.exists():
        _check_replaceable(path)
    cases = list(observed_cases(opened, Path(profiles).expanduser() if profiles else None))
    if (groups := len({case.group for case in cases})) < _FOLDS:
        raise InputError(
            f"A fit needs at least {_FOLDS} graded cases or patients, and the runs hold {groups}."
        )
    fit = _fit(cases, opened)
    for warning in fit.warnings:
        warnings.warn(warning, stacklevel=2)
    if path:
        _write(fit, opened, path)
    return fit


def _check_replaceable(path: Path) -> None:
    try:
        read_routing(path)
    except InputError:
        raise InputError(f"{path} exists and is not a routing file. Name another file.") from None


def _write(fit: RoutingFit, runs: Sequence[Run], path: Path) -> None:
    table, limit = ("model_signals", "threshold") if fit.for_models else ("signals", "worth_another_expert")
    content = {
        table: fit.weights,
        limit: fit.chosen.threshold,
        "cases": sorted({digest for run in runs for digest in run.info.known_cases.values()}),
        "report": fit.model_dump(mode="json"),
    }
    text = RoutingFile.model_validate(content).model_dump_json(indent=1, include={"format", *content})
    with on_os_error(StorageError, f"Cannot write {path}"), atomic_file(path) as file:
        file.write(f"{text}\n".encode())


def _folds(cases: Sequence[ObservedCase]) -> NDArray[np.int_]:
    """By a hash, so that neither the runs' order nor a set's own decides them."""
    groups = sorted({case.group for case in cases}, key=lambda group: hashlib.sha256(group.encode()).digest())
    fold_of = {group: place % _FOLDS for place, group in enumerate(groups)}
    return np.array([fold_of[case.group] for case in cases])


def _share(picks: list[bool]) -> float | None:
    return float(np.mean(picks)) if picks else None


def _fit(cases: list[ObservedCase], runs: Sequence[Run]) -> RoutingFit:
    for_models, folds, shipped = cases[0].top_k.for_models, _folds(cases), shipped_weights()
    others = [[case for case, own in zip(cases, folds, strict=True) if own != fold] for fold in range(_FOLDS)]
    without = [fitted_weights(rest) for rest in others]
    held_out = [(case, without[fold]) for case, fold in zip(cases, folds, strict=True)]
    before = _share([pick for case in cases for pick in right_picks(case, shipped)])
    after = _share([pick for case, weights in held_out for pick in right_picks(case, weights)])
    is_better = (after or 0) > (before or 0)
    weights = fitted_weights(cases) if is_better else shipped

    tried = FOR_MODELS if for_models else FOR_KNOWLEDGE
    outcomes = [replay(case, own if is_better else shipped, tried) for case, own in held_out]
    correct, calls, estimated = (
        np.array([[getattr(outcome, name) for outcome in row] for row in outcomes])
        for name in ("is_correct", "calls", "is_estimated")
    )
    bootstrap, rows = Bootstrap(case.group for case in cases), np.arange(len(cases))

    def accuracy(is_correct: Sequence[bool] | NDArray[np.bool_]) -> Estimate:
        if len(set(is_correct)) == 1:
            # Resampling would give an interval of no width.
            return wilson(bootstrap.clusters * int(is_correct[0]), bootstrap.clusters)
        are_apart = bootstrap.clusters == len(cases)
        return Figure(np.array([is_correct], dtype=float), is_share=are_apart).estimate(bootstrap)

    def tradeoff(threshold: float, places: int | NDArray[np.int_]) -> Tradeoff:
        return Tradeoff(
            threshold=threshold,
            accuracy=accuracy(correct[rows, places]),
            calls=calls[rows, places].mean(),
            estimated=estimated[rows, places].mean(),
        )

    afresh = np.array(
        [choose_threshold(rest, correct[folds != n], calls[folds != n]) for n, rest in enumerate(others)]
    )
    chosen = tradeoff(tried[choose_threshold(cases, correct, calls)], afresh[folds])
    stated, right = np.array([first_answer(case) for case in cases]).T
    area = bootstrap.estimate(auroc(stated, right)) if 0 < right.mean() < 1 else None
    spent = [g.usage.calls if for_models else g.consultations for r in runs for g in r.grades if g.score]
    return RoutingFit(
        cases=len(cases),
        for_models=for_models,
        weights=weights.model_signals if for_models else weights.signals,
        shipped_picks=before,
        fitted_picks=after,
        tradeoffs=tuple(tradeoff(threshold, place) for place, threshold in enumerate(tried)),
        chosen=chosen,
        run_accuracy=accuracy([case.is_correct for case in cases]),
        run_calls=np.mean(spent),
        confidence_auroc=area,
        warnings=tuple(_doubts(runs, cases, area, chosen)),
    )


def _doubts(
    runs: Sequence[Run], cases: Sequence[ObservedCase], area: Estimate | None, chosen: Tradeoff
) -> Iterator[str]:
    if area is None:
        yield "The first expert was always right or always wrong, so its confidence predicts nothing here."
    elif area.ci[0] <= 0.5:
        yield (
            f"Confidence predicts nothing in these runs: its AUROC for a right answer is {area:.2f}, and "
            "0.5 is chance. No threshold can then find the wrong answers, so prefer sparse, or add cases."
        )
    if left_out := sum(grade.has_reference for run in runs for grade in run.grades) - len(cases):
        yield f"{left_out} results failed or were not scored. These figures leave them out."
    if (groups := len({case.group for case in cases})) < _FEW:
        yield f"There are only {groups} cases or patients, so the fit is rough. {_FEW} or more are advisable."
    if chosen.estimated > _MUCH_ESTIMATED:
        yield (
            f"At the chosen threshold, {chosen.estimated:.0%} of the cases need calls that these runs never "
            "made, so what those calls would add is unknown. A sparse or dense run holds more of them."
        )
    if len(models := sorted({str(run.info.settings.model) for run in runs})) > 1:
        yield f"The runs used different models ({', '.join(models)}), and a threshold suits only one."
