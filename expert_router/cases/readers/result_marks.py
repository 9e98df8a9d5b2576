"""Results that a table gives as marks, put into words: 0 and 1, or + and -."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from expert_router.cases.readers.case_columns import CaseColumns
from expert_router.cases.readers.cells import text_of
from expert_router.cases.readers.headings import words_of
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.sections import DEMOGRAPHICS, as_label
from expert_router.files.tables import Row, Table

_YES_OR_NO = {"0": "no", "0.0": "no", "false": "no", "1": "yes", "1.0": "yes", "true": "yes"}
_SCALE = re.compile(r"\b(?:ecog|performance status|score|scale|grade|count|number of|parity|gravidity)\b")
_MINUS = re.compile(r"\(?[-−–—]\)?")
_PLUS = re.compile(r"\(?\+\)?")
_GRADED = re.compile(r"\(?(?:\+{2,4}|[1-4] ?\+)\)?")
_DOUBTFUL = re.compile(r"\(?(?:\+ ?/? ?[-−–]|±)\)?")


def with_marks_in_words(table: Table, columns: CaseColumns, loaded: LoadedCases) -> tuple[Table, CaseColumns]:
    """A finding beside a 0 would pass for present, and a negative result's dash for a blank."""
    findings = [name for name, section in columns.evidence.items() if section.modality != DEMOGRAPHICS]
    value, unit = columns.fields.get("value"), columns.fields.get("unit")
    rows, evidence = list(table.rows), dict(columns.evidence)
    for name in [*findings, *filter(None, [value])]:
        texts = {text_of(row, name).casefold() for row in rows} - {""}
        if (
            texts
            and texts <= _YES_OR_NO.keys()
            and not (name == value and unit)
            and not _SCALE.search(words_of(name))
        ):
            words = [_YES_OR_NO.get(row.text(name).casefold()) for row in rows]
            loaded.used[name] += ", with 0 as no and 1 as yes"
        elif any(_is_plus(_mark(row, name)) for row in rows):
            measured = _measured(rows, columns) if name == value else [False] * len(rows)
            words = [
                None if skip else _signed(_mark(r, name)) for r, skip in zip(rows, measured, strict=True)
            ]
            loaded.used[name] += ", with - as negative and + as positive"
        else:
            if name in evidence and not evidence[name].is_usual and _may_mean_negative(rows, name):
                sentence = f"a dash in {name!r} was read as a blank. If it is a result, write 'negative'."
                loaded.remarks.append(("unsure_dash", sentence))
            continue
        if name in evidence:
            evidence[name] = replace(evidence[name], label=evidence[name].label or as_label(name))
        rows = [
            replace(row, cells={**row.cells, name: word}) if word else row
            for row, word in zip(rows, words, strict=True)
        ]
    return replace(table, rows=tuple(rows)), replace(columns, evidence=evidence)


def _mark(row: Row, heading: str) -> str:
    return unicodedata.normalize("NFKC", row.text(heading))


def _is_plus(mark: str) -> bool:
    return any(pattern.fullmatch(mark) for pattern in (_PLUS, _GRADED, _DOUBTFUL))


def _signed(mark: str) -> str | None:
    said = {_MINUS: "negative", _PLUS: "positive", _GRADED: f"positive, {mark}", _DOUBTFUL: "equivocal"}
    return next((word for pattern, word in said.items() if pattern.fullmatch(mark)), None)


def _measured(rows: Sequence[Row], columns: CaseColumns) -> list[bool]:
    """For each row, whether it is a dash for a test that gives a number, and so for one that was not done."""
    name, value, unit = (columns.fields.get(key) for key in ("text", "value", "unit"))
    numeric = {
        row.text(name).casefold()
        for row in rows
        if text_of(row, unit) or (row.text(value)[:1].isdigit() and not _GRADED.fullmatch(row.text(value)))
    }
    return [row.text(name).casefold() in numeric and bool(_MINUS.fullmatch(row.text(value))) for row in rows]


def _may_mean_negative(rows: Sequence[Row], heading: str) -> bool:
    marks = {_mark(row, heading).casefold() for row in rows} - {""}
    others = {mark for mark in marks if not _MINUS.fullmatch(mark)}
    return others != marks and all(mark.startswith(("pos", "+ve", "reactive", "detected")) for mark in others)
