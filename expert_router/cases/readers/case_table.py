"""Cases in a table: a row a case, or a row a piece of evidence."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from expert_router.cases.identifiers import is_record_number_heading
from expert_router.cases.readers.answers import looks_like_answer
from expert_router.cases.readers.case_columns import (
    CaseColumns,
    case_columns,
    case_header,
    is_usual,
    time_column,
)
from expert_router.cases.readers.case_rows import RowReader
from expert_router.cases.readers.cells import filled_cells
from expert_router.cases.readers.evidence_rows import case_of_rows
from expert_router.cases.readers.layouts import layout_of
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.other_columns import flags_to_read, is_category, stage_flag
from expert_router.cases.readers.outcome_columns import OutcomeColumns, outcome_columns
from expert_router.cases.readers.outcome_doubts import doubt_separating
from expert_router.cases.readers.result_marks import with_marks_in_words
from expert_router.cases.readers.sections import section_of
from expert_router.core.errors import InputError
from expert_router.files.tables import Row, Table, listed, read_table
from expert_router.files.tables.totals import is_total

_ADVICE = (
    'Add one to the evidence with --stage "tests+=HEADING", '
    "or name an id or a reference with --column KEY=HEADING."
)
_ONE_ROW = "If the header takes two rows, make it one, with a heading for each column."
_ALL_OTHERS = " Without the +, --stage drops every column that it does not name."


def read_table_file(path: Path, options: ReadOptions) -> LoadedCases:
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        options.refuse_unless("--column", "--stage", source=f"{path}, which is not a workbook")
    table = read_table(path, case_header(options), worksheet=options.worksheet, encoding=options.encoding)
    return cases_of_table(table, options, path.parent)


def cases_of_table(table: Table, options: ReadOptions, folder: Path | None) -> LoadedCases:
    """The cases of a table that was read with `case_header`."""
    outcome_names = options.outcome_names
    outcome = outcome_columns(table, options, options.outcome) if options.outcome else None
    if outcome:
        table, options = outcome.taken_from(table, options)
    layout = layout_of(table.headings)
    columns = case_columns(table, options, layout)
    if table.unnamed and "id" not in columns.fields and _is_second_header(table.rows[0]):
        raise InputError(f"{table.rows[0].where} seems to be the second row of a header. {_ONE_ROW}")
    each = "piece of evidence" if columns.row_is_evidence else "case"
    loaded = LoadedCases(f"a table with a row for each {each}" + (f", as in {layout.name}" if layout else ""))
    loaded.used, loaded.outcome_names = _uses(columns), outcome_names
    if outcome:
        outcome.account_in(loaded)
    if when := time_column(table, table.headings):
        loaded.for_repeated_ids = f' If a row is one visit of a case, add --column "stage={when}".'
    if is_record_number_heading(ids := columns.fields.get("id", "")):
        sentence = f"the ids, in {ids!r}, are record numbers. No model sees them, but results keep them."
        loaded.cautions.append(("identifiers", sentence))
    if layout:
        table = layout.prepared(table, folder, loaded)
    table, columns = with_marks_in_words(table, columns, loaded)
    cases = _rows_of_each_case(table, columns)
    every = [rows for _, rows in cases]
    metadata = _account_for_other_columns(table, every, columns, options, loaded, outcome)
    if outcome:
        doubt_separating(loaded, outcome.separating(columns.evidence, every))
    metadata += [
        h for h, section in columns.evidence.items() if section.label == "Sex" and _is_metadata(h, every)
    ]
    reader = RowReader(columns, options, loaded, folder)
    for name, rows in cases:
        case = (
            case_of_rows(name, rows, reader)
            if columns.row_is_evidence
            else _case_of_row(name, rows[0], reader)
        )
        groups = {heading: cells[0] for heading in metadata if (cells := filled_cells(rows, heading))}
        if outcome:
            case["outcomes"] = outcome.outcomes(rows)
            outcome.doubt_answer(name, rows, loaded)
        loaded.add({"id": name, "metadata": groups, **case}, rows[0].where, folder)
    return loaded


def _is_second_header(row: Row) -> bool:
    cells = {cell for cell in row.cells.values() if isinstance(cell, str) and len(cell) > 2}
    return sum(map(is_usual, cells)) >= max(2, len(cells) / 2)


def _case_of_row(case_id: str, row: Row, reader: RowReader) -> dict[str, Any]:
    stages: dict[str, list[dict[str, Any]]] = {}
    for heading, section in reader.columns.evidence.items():
        stages.setdefault(section.stage, []).extend(reader.evidence(row, heading, section))
    staged = [{"name": stage, "evidence": evidence} for stage, evidence in stages.items()]
    return {"stages": staged, **reader.fields(case_id, [row])}


def _rows_of_each_case(table: Table, columns: CaseColumns) -> list[tuple[str, list[Row]]]:
    if "id" not in columns.fields:
        return [(str(position), [row]) for position, row in enumerate(table.rows, 1)]
    named = [(_id(row, table, columns), [row]) for row in table.rows]
    if not columns.row_is_evidence:
        return named
    by_case: dict[str, list[Row]] = {}
    for name, rows in named:
        by_case.setdefault(name, []).extend(rows)
    return list(by_case.items())


def _uses(columns: CaseColumns) -> dict[str, str]:
    uses = {heading: key for key, heading in columns.fields.items()}
    for heading, section in columns.evidence.items():
        uses[heading] = f"evidence ({section.modality})" if columns.row_is_evidence else section.description
    return uses | ({columns.conclusion: "reference"} if columns.conclusion else {})


def _account_for_other_columns(
    table: Table,
    cases: Sequence[Sequence[Row]],
    columns: CaseColumns,
    options: ReadOptions,
    loaded: LoadedCases,
    outcome: OutcomeColumns | None,
) -> list[str]:
    """Account for every column that is not read, and give the headings of those that become metadata."""
    others = {name: filled_cells(table.rows, name) for name in table.headings if name not in loaded.used}
    for name in [name for name in others if name in columns.withheld or looks_like_answer(name)]:
        loaded.withhold(name)
        del others[name]
    metadata = [name for name in others if not section_of(name) and _is_metadata(name, cases)]
    loaded.used |= dict.fromkeys(metadata, "metadata")
    if columns.article and columns.article in others:
        loaded.used[columns.article] = "article"
    if columns.patient and columns.patient in others:
        loaded.used.setdefault(columns.patient, "patient")
    loaded.ignored.update(others.keys() - loaded.used.keys())
    loaded.ignored.update(f"column {position} (no heading)" for position in table.unnamed)
    late = outcome.too_late(list(others), cases) if outcome else set()

    def offer(names: Sequence[str]) -> str:
        flags = (
            ""
            if options.stages
            else flags_to_read({name: others[name] for name in names if name not in late})
        )
        return f"To read those that look clinical, add: {flags}" if flags else ""

    advice = _ADVICE + ("" if columns.row_is_evidence else _ALL_OTHERS)
    if options.stages:
        advice = "With --stage, only the columns that it names are evidence."
    loaded.remedy = f"{advice} {offer([name for name in others if name not in metadata])}".strip()
    if metadata:
        first = None if options.stages else next((name for name in metadata if name not in late), None)
        example = f"To make one evidence, add: {stage_flag('history', first)}" if first else ""
        sentence = (
            f"kept {listed(metadata, 30)} as metadata, which no expert sees. {offer(metadata) or example}"
        )
        loaded.remarks.append(("metadata", sentence.strip()))
    return metadata


def _is_metadata(heading: str, cases: Sequence[Sequence[Row]]) -> bool:
    values = [set(filled_cells(rows, heading)) for rows in cases]
    is_constant = all(len(of_case) <= 1 for of_case in values)
    return is_constant and is_category(heading, [value for of_case in values for value in of_case])


def _id(row: Row, table: Table, columns: CaseColumns) -> str:
    name = row.text(columns.fields["id"])
    if is_total(name):
        raise InputError(f"{row.where}: the row {name!r} seems to sum up the others. Remove it.")
    if name:
        return name
    cause = (
        _ONE_ROW
        if row is table.rows[0]
        else "If its cell is merged with the one above, unmerge them and write the id in every row."
    )
    raise InputError(
        f"{row.where}: the id, in column {columns.fields['id']!r}, is blank. {cause} "
        "Otherwise fill it in, or remove the row if it is a note or a total."
    )
