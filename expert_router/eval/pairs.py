"""Pairs of a prediction and its reference, read from a table."""

import unicodedata
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from expert_router.cases.readers.alternatives import read_reference
from expert_router.core.case import Reference
from expert_router.core.errors import InputError
from expert_router.core.records import Record
from expert_router.eval.scoring.inputs import MAX_CHARACTERS
from expert_router.files.tables import Column, Row, Table, listed, read_table, renamed
from expert_router.files.tables.totals import is_total

ID = Column("id", ("id", "pair_id", "item_id", "sample_id", "example_id", "uid"))
CASE_ID = Column("case_id", ("case_id", "case_number", "case_no", "patient_id"))
SPLIT = Column("split", ("split",))
PREDICTION = Column(
    "prediction",
    (
        *("prediction", "output", "response", "candidate", "pred", "predicted", "predictions", "hypothesis"),
        *("model_output", "model_answer", "model_response", "model_diagnosis", "predicted_diagnosis"),
        *("generated", "conclusion"),
    ),
    required=True,
)
REFERENCE = Column(
    "reference",
    (
        *("reference", "ground_truth", "gold", "target", "ref", "references", "truth", "expected"),
        *("gold_standard", "reference_diagnosis", "final_diagnosis", "correct_diagnosis", "true_diagnosis"),
        "correct_answer",
    ),
    required=True,
)
PAIR_COLUMNS = (ID, CASE_ID, SPLIT, PREDICTION, REFERENCE)


class Pair(Record):
    id: str
    """Unique in its file. Without such a column: the case id if that is unique, or the row's number."""
    prediction: str
    """The text under test. It may be empty."""
    reference: Reference
    case_id: str | None = None
    """The case that it belongs to, where one case has several pairs."""
    split: str | None = None


def read_pairs(
    path: str | Path,
    *,
    split: str | None = None,
    columns: Mapping[str, str] | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
) -> list[Pair]:
    table = read_table(path, renamed(PAIR_COLUMNS, columns or {}), worksheet=worksheet, encoding=encoding)
    return in_split(pairs_of(table), split, table.source)


def pairs_of(table: Table) -> list[Pair]:
    """A pair for each row of a table that was read with `PAIR_COLUMNS`."""
    if len(table.rows) > 1 and not any(table.text(row, "prediction") for row in table.rows):
        warnings.warn(f"{table.source}: every prediction is blank. Is it the right column?", stacklevel=3)
    key = id_column(table)
    ids = unique_ids(table, key) if key else [str(row.number) for row in table.rows]
    if not key and _could_be_ids(table, first := table.headings[0]):
        warnings.warn(
            f"{table.source} has no id column, so each pair goes by its row in the file. "
            f'If {first!r} holds the ids, say so with --column "id={first}" (columns= in Python).',
            stacklevel=3,
        )
    return [
        Pair(
            id=name,
            prediction=_within_limit(_plain(table.text(row, "prediction")), row),
            reference=_reference(_plain(table.text(row, "reference")), row),
            case_id=table.text(row, "case_id") or None,
            split=table.text(row, "split") or None,
        )
        for name, row in zip(ids, table.rows, strict=True)
    ]


def _could_be_ids(table: Table, heading: str) -> bool:
    cells = {row.cells.get(heading) for row in table.rows} - {"", None}
    return heading not in table.found.values() and len(cells) == len(table.rows)


def id_column(table: Table) -> str | None:
    """The key of the column that tells the table's rows apart, if it has one."""
    if "id" in table.found:
        return "id"
    cases = {table.text(row, "case_id") for row in table.rows} - {""}
    return "case_id" if len(cases) == len(table.rows) else None


def unique_ids(table: Table, key: str) -> list[str]:
    """The ids in a column, refusing blanks and repeats."""
    first_rows: dict[str, Row] = {}
    repeats = []
    for row in table.rows:
        if not (name := table.text(row, key)):
            raise InputError(
                f"{row.where}: the id is blank. Fill it in, or remove the row if it is a note or a total."
            )
        if is_total(name) and not table.text(row, "prediction"):
            raise InputError(f"{row.where}: the row {name!r} seems to sum up the others. Remove it.")
        if first_rows.setdefault(name, row) is not row:
            repeats.append((name, row))
    if repeats:
        name, row = repeats[0]
        raise InputError(
            f"{row.where}: duplicate id {name!r}, "
            f"first used at {first_rows[name].where.rpartition(', ')[2]}. "
            f"Each row needs an id of its own; repeated: {listed(dict(repeats))}."
        )
    return list(first_rows)


def in_split(pairs: Sequence[Pair], split: str | None, source: str) -> list[Pair]:
    """The pairs of one split, in any letter case; all of them if `split` is None."""
    if split is None:
        return list(pairs)
    kept = [pair for pair in pairs if pair.split and pair.split.casefold() == split.casefold()]
    if not kept:
        known = sorted({pair.split for pair in pairs if pair.split})
        has = f"Its splits are {listed(known)}." if known else "It has no split column, or an empty one."
        raise InputError(f"{source} has no rows in the split {split!r}. {has}")
    if unassigned := [pair.id for pair in pairs if not pair.split]:
        warnings.warn(f"{source}: left out because their split is blank: {listed(unassigned)}.", stacklevel=3)
    return kept


def _plain(text: str) -> str:
    """Text that looks the same scores the same, however its accents and spaces are encoded."""
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def _within_limit(text: str, row: Row) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{row.where}: a text of {len(text):,} characters is over the limit of {MAX_CHARACTERS:,}."
        )
    return text


def _reference(text: str, row: Row) -> Reference:
    if reference := read_reference(text, row.where):
        return reference
    raise InputError(
        f"{row.where}: the reference is blank, so there is nothing to score against. "
        "Fill it in or remove the row."
    )
