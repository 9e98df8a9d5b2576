"""What is refused or warned of in a list of cases, before anything is sent."""

import warnings
from collections.abc import Iterable, Mapping

from expert_router.core.case import Case, evidence_of
from expert_router.core.errors import InputError
from expert_router.llm.transport import Transport
from expert_router.runs.batch import refuse_unusable
from expert_router.runs.case_runner import PanelSpec
from expert_router.runs.identifiers import warn_of_identifiers
from expert_router.runs.images import refuse_unusable_images
from expert_router.runs.model_checks import (
    check_votes_fit_cap,
    warn_of_cases_without_rounds,
    warn_of_same_requests,
)
from expert_router.runs.outcome_checks import check_left_out, check_task_cases, warn_of_unmeasured


def checked_cases(
    cases: Iterable[Case], panel: PanelSpec, transports: Mapping[str, Transport], has_image_models: bool
) -> list[Case]:
    cases, settings = list(cases), panel.spec
    refuse_unusable(cases)
    check_task_cases(cases, settings, panel.own, panel.tuning)
    check_left_out(cases, settings)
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
    check_votes_fit_cap(settings, cases)
    warn_of_same_requests(settings, transports)
    warn_of_cases_without_rounds(settings, panel.tools, cases)
    warn_of_identifiers({case.id: evidence_of(case) for case in cases}, transports)
    return cases
