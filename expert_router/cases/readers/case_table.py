"""Cases in a table: a row a case, or a row a piece of evidence."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from expert_router.cases.readers.alternatives import ALTERNATIVES, read_reference
from expert_router.cases.readers.answers import looks_like_answer, reference_heading_rank, words_of
from expert_router.cases.readers.case_columns import CaseColumns, case_columns, case_header
from expert_router.cases.readers.cells import case_field, evidence_in, text_of
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.sections import DEMOGRAPHICS, Section, as_label, is_numbered, section_of
from expert_router.core.case import QUESTION
from expert_router.core.errors import InputError
from expert_router.files.tables import Row, Table, heading_key, read_table

_CASE_FIELDS = ("reference", "split", "flags", "source")
_YES_OR_NO = {"0": "no", "0.0": "no", "false": "no", "1": "yes", "1.0": "yes", "true": "yes"}
_ADVICE = (
    'Add one to the evidence with --stage "tests+=HEADING", '
    "or name an id or a reference with --column KEY=HEADING."
)
_ALL_OTHERS = " Without the +, --stage drops every column that it does not name."


NUMBER = re.compile(r"-?\d{1,9}(?:[.,]\d{1,9})?(?:[eE]\+?0\d)?")

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T][\d:.]+)?")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_LIKE_A_DATE = re.compile(rf"\d[./-]\d+[./-]\d|^\d\d?/\d|\d\W*{_MONTH}\b|\b{_MONTH}\W+\d", re.IGNORECASE)
# Not dateutil: it reads 01/02/2024 month first and 28/01/2024 day first, in one column.
_DAYS = (
    *("%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
)
_FORMATS = (*_DAYS, *(day.replace("%Y", "%y") for day in _DAYS), "%Y/%m/%d", "%Y.%m.%d", "%b %Y", "%B %Y")


def in_order(stages: Sequence[str]) -> list[str] | None:
    """Numbers and dates sorted, and other names as they come. None for dates whose order cannot be told."""
    if all(map(NUMBER.fullmatch, stages)):
        return sorted(stages, key=float)
    if len(stages) == 1 or all(map(_ISO_DATE.fullmatch, stages)):
        return sorted(stages)
    counts = {name: found.order for name in stages if (found := section_of(name)) and is_numbered(found)}
    if len(counts) == len(stages):
        return sorted(stages, key=counts.__getitem__)
    if not any(map(_LIKE_A_DATE.search, stages)):
        return list(stages)
    orders = {order for form in _FORMATS if (order := _by_date(stages, form))}
    return list(orders.pop()) if len(orders) == 1 else None


def _by_date(stages: Sequence[str], form: str) -> tuple[str, ...]:
    """The stages in order of time, or none if one is not written in this form."""

    def date(stage: str) -> datetime:
        time = ("", " %H:%M", " %H:%M:%S")[min(stage.count(":"), 2)]
        return datetime.strptime(stage.replace(",", ""), form + time)

    try:
        return tuple(sorted(stages, key=date))
    except ValueError:
        return ()


def read_table_file(path: Path, options: ReadOptions) -> LoadedCases:
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        options.refuse_unless("--column", "--stage", source=f"{path}, which is not a workbook")
    table = read_table(path, case_header(options), worksheet=options.worksheet, encoding=options.encoding)
    return cases_of_table(table, options, path.parent)


def cases_of_table(table: Table, options: ReadOptions, folder: Path | None) -> LoadedCases:
    """The cases of a table that was read with `case_header`."""
    columns = case_columns(table, options)
    loaded = _account_of(table, columns)
    if options.stages:
        loaded.remedy = "With --stage, only the columns that it names are evidence."
    table, columns = _with_yes_and_no(table, columns, loaded)
    if columns.row_is_evidence:
        by_case: dict[str, list[Row]] = {}
        for row in table.rows:
            by_case.setdefault(_id(row, table, columns), []).append(row)
        for name, rows in by_case.items():
            loaded.add({"id": name, **_case_of_rows(name, rows, columns, loaded)}, rows[0].where, folder)
        return loaded
    for position, row in enumerate(table.rows, 1):
        name = _id(row, table, columns) if "id" in columns.fields else str(position)
        stages: dict[str, list[dict[str, str]]] = {}
        for heading, section in columns.evidence.items():
            stages.setdefault(section.stage, []).append(_evidence(row, heading, section, loaded))
        listed_stages = [{"name": stage, "evidence": evidence} for stage, evidence in stages.items()]
        loaded.add({"id": name, "stages": listed_stages, **_fields([row], columns)}, row.where, folder)
    return loaded


def _account_of(table: Table, columns: CaseColumns) -> LoadedCases:
    loaded = LoadedCases(
        f"a table with a row for each {'piece of evidence' if columns.row_is_evidence else 'case'}"
    )
    loaded.used = {heading: key for key, heading in columns.fields.items()} | {
        heading: f"evidence ({section.modality})" if columns.row_is_evidence else section.description
        for heading, section in columns.evidence.items()
    }
    loaded.leave_out(heading for heading in table.headings if heading not in loaded.used)
    loaded.ignored.update(f"column {position} (no heading)" for position in table.unnamed)
    loaded.remedy = _ADVICE + ("" if columns.row_is_evidence else _ALL_OTHERS)
    return loaded


def _with_yes_and_no(table: Table, columns: CaseColumns, loaded: LoadedCases) -> tuple[Table, CaseColumns]:
    """Put columns of 0 and 1 into words, since a finding beside a 0 would pass for present."""
    findings = [name for name, section in columns.evidence.items() if section.modality != DEMOGRAPHICS]
    if "value" in columns.fields and "unit" not in columns.fields:
        findings.append(columns.fields["value"])
    rows, evidence = list(table.rows), dict(columns.evidence)
    for name in findings:
        texts = {text_of(row, name).casefold() for row in rows} - {""}
        if not texts or texts - _YES_OR_NO.keys():
            continue
        loaded.used[name] += ", with 0 as no and 1 as yes"
        if name in evidence:
            evidence[name] = replace(evidence[name], label=evidence[name].label or as_label(name))
        for at, row in enumerate(rows):
            if word := _YES_OR_NO.get(row.text(name).casefold()):
                rows[at] = replace(row, cells={**row.cells, name: word})
    return replace(table, rows=tuple(rows)), replace(columns, evidence=evidence)


def _id(row: Row, table: Table, columns: CaseColumns) -> str:
    name = row.text(columns.fields["id"])
    if words_of(name) in ("total", "totals", "grand total", "sum", "mean", "average"):
        raise InputError(f"{row.where}: the row {name!r} seems to sum up the others. Remove it.")
    if name:
        return name
    cause = (
        "If the header takes two rows, make it one, with a heading for each column."
        if row is table.rows[0]
        else "If its cell is merged with the one above, unmerge them and write the id in every row."
    )
    raise InputError(
        f"{row.where}: the id, in column {columns.fields['id']!r}, is blank. {cause} "
        "Otherwise fill it in, or remove the row if it is a note or a total."
    )


def _evidence(row: Row, heading: str, section: Section, loaded: LoadedCases) -> dict[str, str]:
    return evidence_in(text_of(row, heading), section, f"{row.where}, column {heading!r}", loaded)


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


def _case_of_rows(
    case_id: str, rows: Sequence[Row], columns: CaseColumns, loaded: LoadedCases
) -> dict[str, Any]:
    by_stage: dict[str, list[Row]] = {}
    answers: dict[int, list[str]] = {}
    stage_heading = columns.fields.get("stage") or columns.fields.get("modality")
    value_heading = columns.fields.get("value")
    for row in rows:
        stage, modality = text_of(row, stage_heading), text_of(row, columns.fields.get("modality"))
        value = text_of(row, value_heading)
        finding = text_of(row, columns.fields["text"])
        if value_heading and finding and not row.text(value_heading):
            loaded.doubt("no_value", "a finding has no value beside it, so it reads as present", case_id)
        if telling := next(filter(looks_like_answer, (modality, stage, finding if value else "")), None):
            if (rank := reference_heading_rank(telling)) is None or "reference" in columns.fields:
                loaded.withhold(f"rows of {telling}")
            else:
                loaded.used[f"rows of {telling}"] = "reference"
                answers.setdefault(rank, []).append(value or row.text(columns.fields["text"]))
        elif stage_heading is None:
            by_stage.setdefault("1", []).append(row)
        elif stage:
            key = _counted(stage) if NUMBER.fullmatch(stage) else words_of(stage)
            by_stage.setdefault(key, []).append(row)
        else:
            raise InputError(
                f"{row.where}: the stage, in column {stage_heading!r}, is blank. "
                "Fill it in, and unmerge its cell if it is merged."
            )

    said: set[tuple[str, str]] = set()
    named = {_counted(group[0].text(stage_heading) or "1"): group for group in by_stage.values()}
    if (words := [name for name in named if not NUMBER.fullmatch(name)]) and len(words) < len(named):
        raise InputError(
            f"{named[words[0]][0].where}: the stage {words[0][:60]!r} is not a number, as the case's others "
            "are, so its place is unknown. Number all of the stages, or none."
        )
    if (order := in_order(list(named))) is None:
        finding = "the stages keep the order of their rows, as their dates are unclear (write 2024-01-28)"
        loaded.doubt("unsure_order", finding, case_id)
    stages = [
        {
            "name": f"{_unit(stage_heading or '')} {name}" if NUMBER.fullmatch(name) else name,
            "evidence": [item for row in named[name] for item in _pieces(row, columns, loaded, said)],
        }
        for name in order or named
    ]
    case: dict[str, Any] = {"stages": stages}
    if answers:
        case["reference"] = read_reference(ALTERNATIVES.join(answers[min(answers)]), rows[0].where)
    return case | _fields(rows, columns)


def _pieces(
    row: Row, columns: CaseColumns, loaded: LoadedCases, said: set[tuple[str, str]]
) -> list[dict[str, str]]:
    pieces = []
    for heading, section in columns.evidence.items():
        # What holds for the whole case is usually copied down all of its rows.
        if section.modality not in (DEMOGRAPHICS, QUESTION) or (heading, row.text(heading)) not in said:
            said.add((heading, row.text(heading)))
            pieces.append(_evidence(row, heading, section, loaded))
    modality, image = (text_of(row, columns.fields.get(key)) for key in ("modality", "image"))
    own = _evidence(row, columns.fields["text"], Section("", modality), loaded)
    if "text" in own:
        own["text"] = _with_value(own["text"], row, columns)
    return [*pieces, {"image": image} | own]


def _with_value(finding: str, row: Row, columns: CaseColumns) -> str:
    heading = columns.fields.get("value")
    # Beside a finding, a dash or 'NA' is kept: without it the finding would read as present.
    value = text_of(row, heading) or (row.text(heading) if finding else "")
    text = f"{finding.rstrip(':')}: {value}" if finding and value else finding or value
    return f"{text} {text_of(row, columns.fields.get('unit'))}".strip() if text else ""


def _counted(stage: str) -> str:
    """`01`, `1` and `1.0` are one stage."""
    return f"{float(stage.replace(',', '.')):.12g}" if NUMBER.fullmatch(stage) else stage


def _unit(heading: str) -> str:
    return heading_key(heading) if heading_key(heading) in ("day", "visit", "round") else "stage"
