"""Rows as readable lines. The curated evidence and the tools' answers share them."""

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from expert_router.core.case import Evidence
from expert_router.ehr.database import RecordRow
from expert_router.knowledge.drugs import generic_name, written_name

_NOT_A_TREATMENT = re.compile(r"flush|dwell|catheter clearance", re.IGNORECASE)
_COMMENT_LENGTH = 120
_HIDDEN = ("subject_id", "itemid", "known_at")


RecordFact = dict[str, Any]
"""A `kind`, a `name`, and whatever else that kind has."""


class FactLine(str):
    """A line of text, with the facts that it states."""

    facts: tuple[RecordFact, ...] = ()


def stating(text: str, *facts: RecordFact) -> FactLine:
    line = FactLine(text)
    line.facts = facts
    return line


def as_evidence(lines: Sequence[str], modality: str, topic: str | None = None) -> Evidence:
    facts: list[Any] = [fact for line in lines if isinstance(line, FactLine) for fact in line.facts]
    return Evidence(
        modality=modality, topic=topic, text="\n".join(lines), data={"facts": facts} if facts else None
    )


def when(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M}"


def code_of(row: RecordRow) -> str:
    return f"{row['icd_version']}:{row['icd_code']}"


def is_treatment(prescription: RecordRow) -> bool:
    """Not a carrier fluid or a flush, and not an order that was cancelled before it began."""
    start, stop, drug = prescription["starttime"], prescription["stoptime"], prescription["drug"] or ""
    is_drug = prescription["drug_type"] != "BASE" and not _NOT_A_TREATMENT.search(drug) and generic_name(drug)
    return bool(is_drug and start and (stop is None or stop >= start))


def abnormality(result: RecordRow) -> str:
    value, low, high = result["valuenum"], result["ref_range_lower"], result["ref_range_upper"]
    if value is not None and low is not None and value < low:
        return "low"
    if value is not None and high is not None and value > high:
        return "high"
    return "abnormal" if result["flag"] == "abnormal" else ""


def lab_name(result: RecordRow) -> str:
    fluid = result["fluid"] if result["fluid"] not in (None, "Blood") else ""
    label = str(result["label"] or result["itemid"])
    return label if fluid.lower() in label.lower() else f"{label} in {fluid.lower()}"


def _words(*parts: object) -> str:
    return " ".join(" ".join(str(part).split()) for part in parts if part not in (None, "", "___"))


def _comment(row: RecordRow) -> str:
    return textwrap.shorten(_words(row["comments"]), _COMMENT_LENGTH, placeholder=" […]")


def _lab(row: RecordRow) -> str:
    number = row["valuenum"] if row["value"] in (None, "___") else row["value"]
    value = _words(number, row["valueuom"]) if number is not None else _comment(row)
    name = _words(abnormality(row).capitalize(), lab_name(row))
    text = f"{name}: {value or 'result not in the record'} ({when(row['charttime'])})"
    kind = f"{abnormality(row)} result".lstrip()
    return stating(
        text, {"kind": kind, "name": lab_name(row), "value": row["valuenum"], "unit": row["valueuom"]}
    )


def _culture(row: RecordRow) -> str:
    tested = _words(row["ab_name"], row["interpretation"])
    found = f"grew {row['org_name']}{f'; {tested}' if tested else ''}" if row["org_name"] else _comment(row)
    name = f"{_words(row['spec_type_desc'])}, {_words(row['test_name'])}"
    text = f"{name}: {found or 'result not in the record'} ({row['chartdate']:%Y-%m-%d})"
    return stating(text, {"kind": "organism", "name": row["org_name"]}) if row["org_name"] else text


def _prescription(row: RecordRow) -> str:
    dose = _words(row["dose_val_rx"], row["dose_unit_rx"], row["route"])
    ended = f" to {when(row['stoptime'])}" if row["stoptime"] else ", ongoing"
    text = f"Drug {_words(row['drug'])}: {dose} ({when(row['starttime'])}{ended})"
    return stating(
        text, {"kind": "drug", "name": generic_name(row["drug"] or ""), "ongoing": not row["stoptime"]}
    )


def _earlier(kind: str, row: RecordRow) -> str:
    title, code = row["long_title"] or "untitled", code_of(row)
    return stating(
        f"Earlier {kind}: {title} (ICD-{code})", {"kind": f"earlier {kind}", "name": title, "code": code}
    )


def any_row(row: RecordRow) -> str:
    cells = ((name, when(cell) if isinstance(cell, datetime) else cell) for name, cell in row.items())
    return "; ".join(
        f"{name} {_words(cell)}" for name, cell in cells if cell is not None and name not in _HIDDEN
    )


_LINES: dict[str, Callable[[RecordRow], str]] = {
    "labevents": _lab,
    "microbiologyevents": _culture,
    "prescriptions": _prescription,
    "diagnoses_icd": partial(_earlier, "diagnosis"),
    "procedures_icd": partial(_earlier, "procedure"),
    "procedureevents": lambda row: stating(
        f"Procedure {row['label']}: {_words(row['category'], when(row['starttime']))}",
        {"kind": "procedure", "name": row["label"]},
    ),
    "omr": lambda row: f"{row['result_name']}: {row['result_value']} ({row['chartdate']:%Y-%m-%d})",
}
_NAMES: dict[str, Callable[[RecordRow], object]] = {
    "labevents": lab_name,
    "microbiologyevents": lambda row: ", ".join(
        filter(None, (row["spec_type_desc"], row["test_name"], row["org_name"]))
    ),
    "prescriptions": lambda row: written_name(row["drug"] or ""),
    "diagnoses_icd": lambda row: row["long_title"] or code_of(row),
    "procedures_icd": lambda row: row["long_title"] or code_of(row),
}
_NAMING_COLUMNS = (
    "label",
    "medication",
    "result_name",
    "order_type",
    "description",
    "careunit",
    "curr_service",
)


def line(table: str, row: RecordRow) -> str:
    return _LINES.get(table, any_row)(row)


def name_of(table: str, row: RecordRow) -> str:
    """What the row is a record of: its test, drug, code and so on."""
    if table in _NAMES:
        return str(_NAMES[table](row))
    return next((str(row[column]) for column in _NAMING_COLUMNS if row.get(column)), table)


def latest(table: str, rows: Iterable[RecordRow]) -> list[RecordRow]:
    """Of rows that are oldest first, the last of each thing. An ongoing order outranks an ended one."""
    ordered = sorted(rows, key=lambda row: row["stoptime"] is None) if table == "prescriptions" else rows
    if table == "labevents":
        ordered = sorted(ordered, key=lambda row: row["charttime"])
    return list({name_of(table, row): row for row in ordered}.values())
