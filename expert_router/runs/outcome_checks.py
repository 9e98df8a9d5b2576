"""Cases that do not go with the outcome to be predicted."""

import warnings
from collections import Counter
from collections.abc import Sequence

from expert_router.core.case import USUAL_QUESTIONS, Case, evidence_of
from expert_router.core.errors import InputError
from expert_router.core.settings import Settings
from expert_router.ehr.icu.measurements import LABORATORY, MEASUREMENTS, VITALS
from expert_router.ehr.icu.stay import is_stay, stay_in
from expert_router.ehr.icu.stay_checks import check_stay_data
from expert_router.experts.modalities import modalities_of
from expert_router.files.tables import listed
from expert_router.runs.as_run import outcome_asked
from expert_router.runs.own_parts import OwnParts
from expert_router.runs.tuning import Tuning

_ALWAYS_MEASURED = {VITALS: "HR", LABORATORY: "Creatinine"}
_FEWEST_TO_TELL = 5


def warn_of_unmeasured(cases: Sequence[Case], settings: Settings) -> None:
    """The fitted models read a lack of measurements as a sign that none were needed."""
    stays = list(filter(is_stay, cases)) if settings.task in USUAL_QUESTIONS else []
    for modality, name in _ALWAYS_MEASURED.items() if len(stays) >= _FEWEST_TO_TELL else ():
        is_measured = any(name in stay_in(evidence_of(stay)).series for stay in stays)
        if not is_measured and modality not in settings.leave_out:
            warnings.warn(
                f"No stay has a {MEASUREMENTS[name].label}, so the supervised models will misjudge the "
                f"risks. Add --leave-out {modality} (leave_out=), and they are fitted without that modality.",
                stacklevel=5,
            )


def _outcome_names(cases: Sequence[Case]) -> str:
    return " or ".join(name for name, _ in Counter(n for case in cases for n in case.outcomes).most_common(5))


def check_task_cases(cases: Sequence[Case], settings: Settings, own: OwnParts, tuning: Tuning) -> None:
    names = _outcome_names(cases)
    if not (task := settings.task):
        if all(case.outcomes and not case.reference for case in cases):
            raise InputError(
                f"These cases have outcomes and no diagnosis. Name one with --task (task=): {names}."
            )
        return
    for case in cases:
        if case.record:
            raise InputError(
                f"Case {case.id} is a whole admission, whose later stages tell the outcome. Read the "
                f"intensive-care stays with load_cases(folder, task={task!r})."
            )
        if not outcome_asked(case, task).question:
            has = f"The cases have {names}." if names and task not in case.outcomes else "Give it one."
            raise InputError(f"Case {case.id} has no question for the outcome {task!r}. {has}")
        check_stay_data(case)
        has_fitted_models = task in USUAL_QUESTIONS and is_stay(case)
        if not (settings.model or own.experts or has_fitted_models):
            raise InputError(
                f"Case {case.id} needs a model (--model). With no key, only {' and '.join(USUAL_QUESTIONS)} "
                "can be predicted, and only from an intensive-care stay's measurements, not from text."
            )
        if settings.strategy == "weighted-vote" and not (tuning.calibration or has_fitted_models):
            raise InputError(
                "weighted-vote needs each modality's AUROC. Run vote on dev cases, calibrate that run, and "
                "give the file as --calibration (calibration=)."
            )
    _warn_of_mismatches(cases, settings, tuning)


def _warn_of_mismatches(cases: Sequence[Case], settings: Settings, tuning: Tuning) -> None:
    doubts = []
    if not any(settings.task in case.outcomes for case in cases):
        doubts.append(
            f"No case has the outcome {settings.task}, so no risk can be scored. If they come from a table, "
            f"read it with load_cases(source, task={settings.task!r}), which also withholds the "
            "columns that tell the outcome."
        )
    shown = modalities_of(item for case in cases for item in evidence_of(case))
    known = (*tuning.calibration.modalities, *settings.leave_out) if tuning.calibration else shown
    if new := [modality for modality in shown if modality not in known]:
        doubts.append(f"The calibration was fitted on cases without {listed(new)}, so it may not suit these.")
    if tuning.examples and is_stay(tuning.examples[0]) and not any(map(is_stay, cases)):
        doubts.append(
            "The examples are intensive-care stays, unlike these cases. Name others with --examples."
        )
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=6)
