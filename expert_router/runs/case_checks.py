"""What is refused or warned of in a list of cases, before anything is sent."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from expert_router.core.case import Case, Stage, evidence_of
from expert_router.core.errors import InputError
from expert_router.core.settings import Settings
from expert_router.experts.modalities import modalities_of
from expert_router.files.images import check_image
from expert_router.files.tables import listed
from expert_router.llm.transport import Transport
from expert_router.runs.as_run import as_run
from expert_router.runs.case_runner import PanelSpec
from expert_router.runs.identifiers import warn_of_identifiers
from expert_router.runs.outcome_checks import check_task_cases, warn_of_unmeasured
from expert_router.runs.setting_checks import (
    warn_of_cases_without_rounds,
    warn_of_same_requests,
)
from expert_router.runs.strategies import voters


def checked_cases(
    cases: Iterable[Case], panel: PanelSpec, transports: Mapping[str, Transport], has_image_models: bool
) -> list[Case]:
    cases, settings = list(cases), panel.spec
    _refuse_unusable(cases)
    check_task_cases(cases, settings, panel.own, panel.tuning)
    _check_left_out(cases, settings)
    warn_of_unmeasured(cases, settings)
    if settings.one_stage and any(case.record for case in cases):
        raise InputError("An admission is decided at three times, so it cannot be run with one_stage.")
    if settings.gatekeeper_model and any(case.record for case in cases):
        raise InputError("An admission's own tables answer its requests, so leave out gatekeeper_model.")
    for case in cases if settings.images else ():
        refuse_unusable_images(case.stages, f"Case {case.id}")
    unseen = [case.id for case in cases if any(not item.text for item in evidence_of(case))]
    if unseen and not (settings.images or has_image_models):
        warnings.warn(
            f"Case {unseen[0]} has an image without text, which nobody sees while images are off.",
            stacklevel=4,
        )
    _check_votes_fit_cap(settings, cases)
    warn_of_same_requests(settings, transports)
    warn_of_cases_without_rounds(settings, panel.tools, cases)
    warn_of_identifiers({case.id: evidence_of(case) for case in cases}, transports)
    return cases


def _refuse_unusable(cases: Sequence[Case]) -> None:
    if not cases:
        raise InputError("There are no cases to run.")
    if strangers := [case for case in cases if not isinstance(case, Case)]:
        raise InputError(
            f"Cases come from load_cases() or Case(), but one is a {type(strangers[0]).__name__}. "
            "Pass a path, dicts or a data frame through load_cases() first."
        )
    if repeated := [case_id for case_id, count in Counter(case.id for case in cases).items() if count > 1]:
        raise InputError(f"More than one case has the id {repeated[0]!r}.")


def _check_left_out(cases: Sequence[Case], settings: Settings) -> None:
    if not settings.leave_out:
        return
    present = {item.modality: None for case in cases for item in evidence_of(case)}
    if absent := [name for name in settings.leave_out if name not in present]:
        warnings.warn(
            f"No case has evidence of the modality {listed(absent)}, so leaving it out changes nothing. They "
            f"have {listed(list(present))}.",
            stacklevel=5,
        )
    if {*modalities_of(item for case in cases for item in evidence_of(case))} <= {*settings.leave_out}:
        raise InputError("leave_out names every modality of these cases, so no evidence would be left.")


def refuse_unusable_images(stages: Sequence[Stage], where: str) -> None:
    """Every image is tried before the first call is paid for."""
    for image in dict.fromkeys(item.image for stage in stages for item in stage.evidence if item.image):
        try:
            check_image(image)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None


def _check_votes_fit_cap(settings: Settings, cases: Sequence[Case]) -> None:
    cap = settings.max_calls_per_case or 0
    for case in cases if cap else ():
        if (needed := len(voters(as_run(case, settings).stages, settings))) > cap:
            raise InputError(f"max_calls_per_case is {cap}, but the vote on case {case.id} needs {needed}.")


def warn_of_fitted_cases(hashes: Collection[str], panel: PanelSpec) -> None:
    spec, tuning = panel.spec, panel.tuning
    for path, fitted in ((spec.routing, tuning.routing), (spec.calibration, tuning.calibration)):
        if fitted and (seen := len({*hashes} & {*fitted.cases})):
            warnings.warn(
                f"{path} was fitted on {seen} of these {len(hashes)} cases, so the run's figures "
                "will be too good. Measure it on other cases.",
                stacklevel=5,
            )
