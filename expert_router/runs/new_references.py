"""The references that a user gives to correct a run: a table, a mapping, or the cases themselves."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from expert_router.cases.readers.cells import case_field
from expert_router.core.case import Case, Reference
from expert_router.core.errors import InputError
from expert_router.eval.pairs import REFERENCE, unique_ids
from expert_router.files.tables import Column, listed, read_table
from expert_router.runs.folder import RunFolder
from expert_router.runs.info import case_hash

NewReferences = Mapping[str, str | Sequence[str] | None] | Iterable[Case] | str | os.PathLike[str]
Wanted = dict[str, tuple[Reference | None, str]]

_COLUMNS = (
    Column("id", ("case_id", "id", "case", "case_number", "case_no"), required=True),
    Column(
        "reference",
        ("corrected_reference", "new_reference", *REFERENCE.names, "diagnosis"),
        required=True,
    ),
    Column("reason", ("reason", "why", "comment")),
)


class NoSuchCasesError(InputError):
    """None of the references is for a case of this run."""


def wanted_references(given: NewReferences, reason: str, folder: RunFolder) -> Wanted:
    """A reference and a reason, for each of the run's finished cases that is given one."""
    if isinstance(given, str | os.PathLike):
        wanted = _from_table(Path(given), reason)
    elif isinstance(given, Mapping):
        wanted = {str(case_id): (_checked(case_id, new), reason) for case_id, new in given.items()}
    else:
        return _from_cases(list(given), reason, folder)
    finished = folder.recorded()
    if not wanted.keys() & finished.keys():
        raise NoSuchCasesError(
            f"None of the ids {listed(wanted, 3)} is a finished case of {folder.path}, "
            f"whose ids are such as {listed(list(finished)[:3])}."
        )
    if strangers := [case_id for case_id in wanted if case_id not in finished]:
        warnings.warn(
            f"Not corrected, as {folder.path} has no result for them: {listed(strangers)}.", stacklevel=3
        )
    return wanted


def _checked(case_id: object, reference: object) -> Reference | None:
    try:
        return Case.model_validate({"id": "any", "stages": ["any"], "reference": reference}).reference
    except ValueError as error:
        raise InputError(
            f"The new reference of {case_id!r} should be a text of usual length, a list of them, or None."
        ) from error


def _from_table(path: Path, reason: str) -> Wanted:
    table, wanted = read_table(path, _COLUMNS), {}
    for case_id, row in zip(unique_ids(table, "id"), table.rows, strict=True):
        if reference := case_field("reference", table.text(row, "reference"), row.where):
            wanted[case_id] = (_checked(case_id, reference), table.text(row, "reason") or reason)
    if not wanted:
        raise InputError(f"{table.source} has no reference in the column {table.found['reference']!r}.")
    return wanted


def _from_cases(cases: Sequence[Case], reason: str, folder: RunFolder) -> Wanted:
    if not all(isinstance(case, Case) for case in cases):
        raise InputError("references should be a table's path, a mapping from case ids, or cases.")
    known = folder.info().known_cases
    first = {result.case_id: result.reference for result in folder.results()}
    first |= {correction.case_id: correction.was for correction in reversed(folder.corrections())}
    if not (ours := [case for case in cases if case.id in first]):
        raise NoSuchCasesError(f"None of these cases is a finished case of {folder.path}.")
    if not any(case.reference for case in ours):
        raise InputError("None of these cases has a reference. Was its column read?")
    for case in ours:
        as_run = case.model_copy(update={"reference": first[case.id]})
        if known[case.id] not in (case_hash(as_run), case_hash(as_run, with_terms=False)):
            raise InputError(
                f"The evidence of {case.id!r} is not what {folder.path} was run on, so its answer would not "
                "stand. Read the cases with the same options, or run the changed ones in another folder."
            )
    return {case.id: (case.reference, reason) for case in ours}
