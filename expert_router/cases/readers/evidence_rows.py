"""A case whose rows are each a piece of evidence."""

import re
from collections.abc import Sequence
from typing import Any

from expert_router.cases.readers.alternatives import ALTERNATIVES, read_reference
from expert_router.cases.readers.answers import (
    conclusion_heading_rank,
    reference_heading_rank,
)
from expert_router.cases.readers.case_rows import RowReader, is_of_dates
from expert_router.cases.readers.cell_images import images_in
from expert_router.cases.readers.cells import SODIUM, text_of
from expert_router.cases.readers.finding_columns import BESIDE_A_VALUE
from expert_router.cases.readers.headings import words_of
from expert_router.cases.readers.outcome_text import is_ending, is_of_others
from expert_router.cases.readers.sections import DEMOGRAPHICS, Section
from expert_router.cases.readers.stage_order import NUMBER, in_order, serial_as_date
from expert_router.core.case import QUESTION
from expert_router.core.errors import InputError
from expert_router.files.tables import Row, heading_key

_BEFORE_ZERO = re.compile(r"(?<![\w.])[-−]\d")


def case_of_rows(case_id: str, rows: Sequence[Row], reader: RowReader) -> dict[str, Any]:
    fields, loaded = reader.columns.fields, reader.loaded
    by_stage: dict[str, tuple[str, list[Row]]] = {}
    answers: dict[int, list[str]] = {}
    conclusions: dict[int, tuple[str, str]] = {}
    stage_heading = fields.get("stage") or fields.get("modality")
    for row in rows:
        stage, modality = _stage_of(row, reader), text_of(row, fields.get("modality"))
        value, finding = text_of(row, fields.get("value")), _finding(row, reader)
        if "value" in fields and finding and not row.text(fields["value"]):
            loaded.doubt("no_value", "a finding has no value beside it, so it reads as present", case_id)
        if value and not finding:
            loaded.doubt("no_value", "a value has no name beside it (pandas reads NA as missing)", case_id)
        if telling := next(filter(loaded.gives_away, (modality, stage, finding if value else "")), None):
            if (rank := reference_heading_rank(telling)) is not None and "reference" not in fields:
                loaded.used[f"rows of {telling}"] = "reference"
                answers.setdefault(rank, []).append(value or row.text(fields.get("text")))
                continue
            loaded.withhold(f"rows of {telling}")
            if (rank := conclusion_heading_rank(telling)) is not None and (value or finding):
                conclusions[rank] = (telling, value or finding)
        elif loaded.outcome_names and is_ending(value) and not is_of_others(f"{modality} {finding}"):
            loaded.withhold(f"rows of {finding or value}")
        elif stage or stage_heading is None:
            name = _counted(stage or "1")
            key = name if NUMBER.fullmatch(name) else words_of(name) + "-" * bool(_BEFORE_ZERO.search(name))
            by_stage.setdefault(key, (name, []))[1].append(row)
        else:
            raise InputError(
                f"{row.where}: the stage, in column {stage_heading!r}, is blank. "
                "Fill it in, and unmerge its cell if it is merged."
            )

    case = {"stages": _stages(case_id, dict(by_stage.values()), _unit(stage_heading or ""), reader)}
    own = reader.fields(case_id, rows)
    if answers:
        own["reference"] = read_reference(ALTERNATIVES.join(answers[min(answers)]), rows[0].where)
    elif conclusions and "reference" not in own and "reference" not in fields:
        own["reference"] = reader.concluded(case_id, *conclusions[min(conclusions)], rows[0].where)
    return case | own


def _stages(case_id: str, named: dict[str, list[Row]], unit: str, reader: RowReader) -> list[dict[str, Any]]:
    if (words := [name for name in named if not NUMBER.fullmatch(name)]) and len(words) < len(named):
        raise InputError(
            f"{named[words[0]][0].where}: the stage {words[0][:60]!r} is not a number, as the case's others "
            "are, so its place is unknown. Number all of the stages, or none."
        )
    if (order := in_order(list(named))) is None:
        finding = (
            "the stages keep the order of their rows, as their days or dates are unclear (write 2024-01-28)"
        )
        reader.loaded.doubt("unsure_order", finding, case_id)
    said: set[tuple[str, str]] = set()
    return [
        {
            "name": f"{unit} {name}" if NUMBER.fullmatch(name) else name,
            "evidence": [item for row in named[name] for item in _pieces(row, reader, said)],
        }
        for name in order or named
    ]


def _stage_of(row: Row, reader: RowReader) -> str:
    fields = reader.columns.fields
    heading = fields.get("stage") or fields.get("modality")
    stage = text_of(row, heading)
    if len(stage) > 3:
        stage = serial_as_date(stage, is_a_date=is_of_dates(heading))
    return f"{stage} {text_of(row, fields.get('time'))}".strip() if stage else ""


def _finding(row: Row, reader: RowReader) -> str:
    """Beside a value, 'NA' in any letter case is a test."""
    fields = reader.columns.fields
    is_sodium = row.text(fields.get("text")).casefold() == SODIUM.casefold() and text_of(
        row, fields.get("value")
    )
    return SODIUM if is_sodium else text_of(row, fields.get("text"))


def _pieces(row: Row, reader: RowReader, said: set[tuple[str, str]]) -> list[dict[str, Any]]:
    pieces, fields = [], reader.columns.fields
    for heading, section in reader.columns.evidence.items():
        # What holds for the whole case is usually copied down all of its rows.
        if section.modality not in (DEMOGRAPHICS, QUESTION) or (heading, row.text(heading)) not in said:
            said.add((heading, row.text(heading)))
            pieces += reader.evidence(row, heading, section)
    modality, named = (text_of(row, fields.get(key)) for key in ("modality", "image"))
    if "value" in fields or "unit" in fields or "text" not in fields:
        own = [{"modality": modality, "text": _with_value(_finding(row, reader), row, reader)}]
    else:
        own = reader.evidence(row, fields["text"], Section("", modality))
    first, *more = images_in(named, "imaging", reader.folder, is_for_images=True) or [named]
    if "image" in own[0]:
        more.insert(0, first)
    else:
        own[0]["image"] = first
    return [*pieces, *own, *({"modality": modality, "image": image} for image in more)]


def _with_value(finding: str, row: Row, reader: RowReader) -> str:
    heading, unit = reader.columns.fields.get("value"), text_of(row, reader.columns.fields.get("unit"))
    # Beside a finding, a dash or 'NA' is kept: without it the finding would read as present.
    value = text_of(row, heading) or (row.text(heading) if finding else "")
    if is_of_dates(finding):
        value = serial_as_date(value, is_a_date=True)
    text = f"{finding.rstrip(':')}: {value}" if finding and value else finding or value
    if text and not (unit == "%" and text.endswith("%")):
        text = f"{text} {unit}".strip()
    flag, usual, low, high = (text_of(row, reader.columns.fields.get(key)) for key in BESIDE_A_VALUE)
    usual = usual or (f"{low}-{high}" if low and high else f">{low}" if low else high and f"<{high}")
    remarks = "; ".join(
        filter(None, [flag if any(map(str.isalpha, flag)) else "", usual and f"reference {usual}"])
    )
    return f"{text} ({remarks})" if value and remarks else text


def _counted(stage: str) -> str:
    """`01`, `1` and `1.0` are one stage."""
    return f"{float(stage.replace(',', '.')):.12g}" if NUMBER.fullmatch(stage) else stage


def _unit(heading: str) -> str:
    return heading_key(heading) if heading_key(heading) in ("day", "visit", "round") else "stage"
