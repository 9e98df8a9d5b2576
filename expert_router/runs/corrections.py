"""References that were corrected after a run. The results on disk stay as they were written."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime

from expert_router.core.case import Case, Reference, accepted_names, names_reference
from expert_router.core.records import Record, with_fields_in_help
from expert_router.core.results import NAMES_ANSWER, Result

CORRECTIONS_FORMAT = 1


@with_fields_in_help
class Correction(Record):
    """A change to one case's reference, made after the case was run."""

    case_id: str
    """The case."""
    was: Reference | None
    """Its reference until then."""
    now: Reference | None
    """Its reference from then on."""
    when: datetime
    """When the change was recorded."""
    reason: str = ""
    """Why, in the user's words."""


class CorrectionsFile(Record):
    format: int = CORRECTIONS_FORMAT
    corrections: tuple[Correction, ...] = ()


def latest(corrections: Iterable[Correction]) -> dict[str, Correction]:
    return {correction.case_id: correction for correction in sorted(corrections, key=lambda c: c.when)}


def is_same_reference(one: Reference | None, other: Reference | None) -> bool:
    return {*accepted_names(one)} == {*accepted_names(other)}


def changes(
    results: Iterable[Result], wanted: Mapping[str, tuple[Reference | None, str]]
) -> tuple[Correction, ...]:
    """`wanted` has a reference and a reason, by case id. Those that change nothing are left out."""
    when = datetime.now(UTC)
    return tuple(
        Correction(case_id=result.case_id, was=result.reference, now=given[0], when=when, reason=given[1])
        for result in results
        if (given := wanted.get(result.case_id)) and not is_same_reference(given[0], result.reference)
    )


def corrected(result: Result, correction: Correction | None) -> Result:
    if correction is None or result.reference == correction.now:
        return result
    flags = tuple(flag for flag in result.flags if flag != NAMES_ANSWER)
    is_named = names_reference((item for stage in result.stages for item in stage.evidence), correction.now)
    return result.model_copy(
        update={"reference": correction.now, "flags": flags + (NAMES_ANSWER,) * is_named}
    )


def as_first_run(cases: Iterable[Case], corrections: Sequence[Correction]) -> list[Case]:
    """A run knows its cases by their first references, and takes them with any that it has had since."""
    history: dict[str, list[Reference | None]] = {}
    for correction in corrections:
        history.setdefault(correction.case_id, [correction.was]).append(correction.now)
    return [
        case.model_copy(update={"reference": history[case.id][0]})
        if any(is_same_reference(case.reference, reference) for reference in history.get(case.id, ()))
        else case
        for case in cases
    ]
