"""The runs that are graded together, and whether an id means one case in all of them."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import Path

from expert_router.core.case import Reference
from expert_router.core.errors import InputError
from expert_router.core.results import OK, Result
from expert_router.files.tables import listed
from expert_router.runs.comparison.checks import check_distinct, evidence_differs
from expert_router.runs.corrections import is_same_reference
from expert_router.runs.run import Run, opened_runs, require_diagnoses

Runs = Run | str | Path | Sequence[Run | str | Path]


def gradable_runs(given: Runs) -> list[Run]:
    runs = opened_runs(given)
    if not runs:
        raise InputError("No run was given.")
    for run in runs:
        require_diagnoses(run, "clinicians have nothing in it to grade")
    for first, second in combinations(runs, 2):
        check_distinct(first, second)
        _check_same_cases(first, second)
    for run in runs:
        if len(run.results) < run.info.case_count:
            warnings.warn(
                f"{run.path} is unfinished: only {len(run.results):,} of its {run.info.case_count:,} "
                "cases have a result, and the rest are not counted.",
                stacklevel=3,
            )
    return runs


def answered(run: Run) -> list[Result]:
    return [result for result in run.results if result.status == OK]


def failed(run: Run) -> list[str]:
    return [result.case_id for result in run.results if result.status != OK]


def earlier_references(run: Run) -> dict[str, list[Reference | None]]:
    """By case id, for the cases whose reference was corrected."""
    earlier: dict[str, list[Reference | None]] = {}
    for correction in run.corrections:
        earlier.setdefault(correction.case_id, []).append(correction.was)
    return earlier


def unlike_references(first: Run, second: Run) -> list[str]:
    """The cases whose reference was corrected in just one of two runs."""
    return [
        ours.case_id
        for ours, theirs in _shared(first, second)
        if not is_same_reference(ours.reference, theirs.reference)
    ]


def _shared(first: Run, second: Run) -> Iterator[tuple[Result, Result]]:
    others = {result.case_id: result for result in second.results}
    return ((result, others[result.case_id]) for result in first.results if result.case_id in others)


def _check_same_cases(first: Run, second: Run) -> None:
    our_earlier, their_earlier = earlier_references(first), earlier_references(second)

    def is_one_case(ours: Result, theirs: Result) -> bool:
        name = ours.case_id
        hashes = first.info.known_cases.get(name), second.info.known_cases.get(name)
        if all(hashes) and hashes[0] == hashes[1]:
            return True
        # A hash covers the first reference, and has not been made alike in every format.
        is_corrected = name in our_earlier or name in their_earlier
        if all(hashes) and not is_corrected and first.info.format_version == second.info.format_version:
            return False
        return not evidence_differs(ours, theirs) and any(
            is_same_reference(one, other)
            for one in (ours.reference, *our_earlier.get(name, ()))
            for other in (theirs.reference, *their_earlier.get(name, ()))
        )

    if reused := [ours.case_id for ours, theirs in _shared(first, second) if not is_one_case(ours, theirs)]:
        raise InputError(
            f"{first.path} and {second.path} use the same ids for different cases: the evidence or the "
            f"reference differs in {listed(reused, 5)}. Run both on one list of cases, or grade them apart."
        )
