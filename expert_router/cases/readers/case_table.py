"""Cases in a table: a row a case, or a row a piece of evidence."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from expert_router.cases.model import QUESTION
from expert_router.cases.readers.answers import looks_like_answer, reference_rank, words_of
from expert_router.cases.readers.case_columns import CaseColumns, case_columns, case_header
from expert_router.cases.readers.cells import case_field, evidence_in, text_of
from expert_router.cases.readers.reading import Naming, Reading
from expert_router.cases.readers.sections import DEMOGRAPHICS, Section, is_numbered, section_of
from expert_router.cases.tables import Row, Table, name_key, read_table
from expert_router.cases.tables.alternatives import ALTERNATIVES, read_reference
from expert_router.errors import InputError

_CASE_FIELDS = ("reference", "split", "flags", "source")
_NUMBER = re.compile(r"-?\d{1,9}(?:[.,]\d{1,9})?(?:[eE]\+?0\d)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T][\d:.]+)?")


def read_table_file(path: Path, naming: Naming) -> Reading:
    """Read a CSV, TSV or xlsx file of cases."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        naming.refuse_unless("--column", "--stage", source=f"{path}, which is not a workbook")
    return cases_of_table(
        read_table(path, case_header(naming), worksheet=naming.worksheet), naming, path.parent
    )


def cases_of_table(table: Table, naming: Naming, folder: Path | None) -> Reading:
    """The cases of a table that was read with `case_header`."""
    columns = case_columns(table, naming)
    reading = _account_of(table, columns)
    if columns.row_is_evidence:
        by_case: dict[str, list[Row]] = {}
        for row in table.rows:
            by_case.setdefault(_id(row, columns), []).append(row)
        for name, rows in by_case.items():
            reading.add({"id": name, **_case_of_rows(rows, columns, reading)}, rows[0].where, folder)
        return reading
    for position, row in enumerate(table.rows, 1):
        name = _id(row, columns) if "id" in columns.fields else str(position)
        stages: dict[str, list[dict[str, str]]] = {}
        for heading, section in columns.evidence.items():
            stages.setdefault(section.stage, []).append(_evidence(row, heading, section, reading))
        listed_stages = [{"name": stage, "evidence": evidence} for stage, evidence in stages.items()]
        reading.add({"id": name, "stages": listed_stages, **_fields([row], columns)}, row.where, folder)
    return reading


def _account_of(table: Table, columns: CaseColumns) -> Reading:
    reading = Reading(
        f"a table with a row for each {'piece of evidence' if columns.row_is_evidence else 'case'}"
    )
    reading.used = {heading: key for key, heading in columns.fields.items()} | {
        heading: f"evidence ({section.modality})"
        + ("" if columns.row_is_evidence else f" in the stage {section.stage!r}")
        for heading, section in columns.evidence.items()
    }
    reading.leave_out(heading for heading in table.headings if heading not in reading.used)
    reading.ignored.update(f"column {position} (no heading)" for position in table.unnamed)
    reading.remedy = "Name columns with --column KEY=HEADING" + (
        "." if columns.row_is_evidence else ", and those of evidence with --stage HEADING."
    )
    return reading


def _id(row: Row, columns: CaseColumns) -> str:
    name = row.text(columns.fields["id"])
    if words_of(name) in ("total", "totals", "grand total", "sum", "mean", "average"):
        raise InputError(f"{row.where}: the row {name!r} seems to sum up the others. Remove it.")
    if name:
        return name
    raise InputError(
        f"{row.where}: the id, in column {columns.fields['id']!r}, is blank. "
        "Fill it in, or remove the row if it is a note or a total."
    )


def _evidence(row: Row, heading: str, section: Section, reading: Reading) -> dict[str, str]:
    return evidence_in(text_of(row, heading), section, f"{row.where}, column {heading!r}", reading)


def _fields(rows: Sequence[Row], columns: CaseColumns) -> dict[str, object]:
    """The fields of a case, each written once or the same in all of its rows."""
    fields: dict[str, object] = {}
    for key in _CASE_FIELDS:
        heading = columns.fields.get(key)
        written = {text: row for row in rows if (text := text_of(row, heading))}
        if len(written) > 1:
            (first, _), (other, row), *_ = written.items()
            if key == "source":
                fields[key] = "; ".join(written)
                continue
            raise InputError(
                f"{row.where}: the {key} is {other[:60]!r}, but {first[:60]!r} in another row of the same "
                "case. Write one, or give each case an id of its own."
            )
        for text, row in written.items():
            fields[key] = case_field(key, text, f"{row.where}, column {heading!r}")
    return fields


def _case_of_rows(rows: Sequence[Row], columns: CaseColumns, reading: Reading) -> dict[str, Any]:
    by_stage: dict[str, list[Row]] = {}
    answers: dict[int, list[str]] = {}
    stage_heading = columns.fields.get("stage") or columns.fields["modality"]
    for row in rows:
        stage, modality = text_of(row, stage_heading), text_of(row, columns.fields.get("modality"))
        if telling := next((name for name in (modality, stage) if looks_like_answer(name)), None):
            if (rank := reference_rank(telling)) is None or "reference" in columns.fields:
                reading.withheld.add(f"rows of {telling}")
            else:
                reading.used[f"rows of {telling}"] = "reference"
                answers.setdefault(rank, []).append(row.text(columns.fields["text"]))
        elif stage:
            by_stage.setdefault(_counted(stage) if _NUMBER.fullmatch(stage) else words_of(stage), []).append(
                row
            )
        else:
            raise InputError(f"{row.where}: the stage, in column {stage_heading!r}, is blank. Fill it in.")

    said: set[tuple[str, str]] = set()
    named = {_counted(group[0].text(stage_heading)): group for group in by_stage.values()}
    if (words := [name for name in named if not _NUMBER.fullmatch(name)]) and len(words) < len(named):
        raise InputError(
            f"{named[words[0]][0].where}: the stage {words[0][:60]!r} is not a number, as the case's others "
            "are, so its place is unknown. Number all of the stages, or none."
        )
    stages = [
        {
            "name": f"{_unit(stage_heading)} {name}" if _NUMBER.fullmatch(name) else name,
            "evidence": [item for row in named[name] for item in _pieces(row, columns, reading, said)],
        }
        for name in _in_order(list(named))
    ]
    answer = (
        {"reference": read_reference(ALTERNATIVES.join(answers[min(answers)]), rows[0].where)}
        if answers
        else {}
    )
    return {"stages": stages, **answer, **_fields(rows, columns)}


def _pieces(
    row: Row, columns: CaseColumns, reading: Reading, said: set[tuple[str, str]]
) -> list[dict[str, str]]:
    pieces = []
    for heading, section in columns.evidence.items():
        # What holds for the whole case is usually copied down all of its rows.
        if section.modality not in (DEMOGRAPHICS, QUESTION) or (heading, row.text(heading)) not in said:
            said.add((heading, row.text(heading)))
            pieces.append(_evidence(row, heading, section, reading))
    modality, image = (text_of(row, columns.fields.get(key)) for key in ("modality", "image"))
    own = _evidence(row, columns.fields["text"], Section("", modality), reading)
    return [*pieces, {"image": image} | own]


def _counted(stage: str) -> str:
    """`01`, `1` and `1.0` are one stage."""
    return f"{float(stage.replace(',', '.')):.12g}" if _NUMBER.fullmatch(stage) else stage


def _unit(heading: str) -> str:
    return name_key(heading) if name_key(heading) in ("day", "visit", "round") else "stage"


def _in_order(stages: list[str]) -> list[str]:
    """Numbers and ISO dates are sorted. Other names stay in the order of their first rows."""
    if all(map(_NUMBER.fullmatch, stages)):
        return sorted(stages, key=float)
    if all(map(_ISO_DATE.fullmatch, stages)):
        return sorted(stages)
    counts = {name: found.order for name in stages if (found := section_of(name)) and is_numbered(found)}
    return sorted(stages, key=counts.__getitem__) if len(counts) == len(stages) else stages
