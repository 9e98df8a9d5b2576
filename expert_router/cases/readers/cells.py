"""From the text of a cell to a part of a case."""

import json
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from expert_router.cases.readers.alternatives import read_list, read_reference
from expert_router.cases.readers.coded import CodedFinding, coded_evidence, ids_in, label_of, named_reference
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.sections import Section, as_label
from expert_router.core.errors import InputError
from expert_router.files.nesting import check_nesting, nested_too_deeply
from expert_router.files.tables import Row

# Not "none", which under 'Medications' is a finding.
_MISSING = {"-", "–", "—", "na", "n/a", "#n/a", "nan", ".nan", "<na>", "null", "\\n"}
SODIUM = "Na"
_ERRORS = {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!"}
_DEV = {"train", "training", "val", "valid", "validation", "development"}


def text_of(row: Row, heading: str | None) -> str:
    """The cell, or nothing where it only marks a missing value."""
    text = row.text(heading)
    if text in _ERRORS:
        raise InputError(
            f"{row.where}, column {heading!r}: the cell shows the error {text}. Mend or clear it."
        )
    return "" if is_missing(text) else unicodedata.normalize("NFC", text)


def is_missing(text: str) -> bool:
    return text.casefold() in _MISSING and text != SODIUM


def filled_cells(rows: Iterable[Row], heading: str) -> list[str]:
    """The cells of a column that may never be read, so that an error in one is no fault."""
    cells = (row.cells.get(heading) for row in rows)
    return [c for c in cells if isinstance(c, str) and c and not is_missing(c) and c not in _ERRORS]


def case_field(key: str, text: str, where: str) -> object:
    """The value of `reference`, `split`, `flags` or `source`."""
    if key == "reference":
        return named_reference(read_reference(text, where))
    if key == "flags":
        return read_list(text, where)
    return "dev" if key == "split" and text.casefold() in _DEV else text


def evidence_in(text: str, section: Section, where: str, loaded: LoadedCases) -> list[dict[str, Any]]:
    """The cell as evidence. A list or an object becomes a line a finding, and so do HPO's ids."""
    if any(name.upper().startswith("HP") for name in ids_in(text)):
        findings = [CodedFinding(name, f"{label_of(name)}.") for name in ids_in(text)]
        if not section.label:
            return coded_evidence(section.modality, findings)
        # Under a label such as 'Family history' they are not simply the patient's findings.
        text = ", ".join(label_of(finding.id) for finding in findings)
    if text.startswith(("[", "{")):
        try:
            value = json.loads(text, parse_float=str, parse_int=str)
        except RecursionError:
            raise nested_too_deeply(where) from None
        except ValueError:
            value = text
        check_nesting(value, where)
        text = "\n".join(_lines((), value, loaded))
    return [{"modality": section.modality, "text": section.labelled(text)}]


def _lines(keys: tuple[str, ...], value: object, loaded: LoadedCases) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            if loaded.gives_away(key):
                loaded.withhold(key)
            else:
                yield from _lines((*keys, as_label(key)), inner, loaded)
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        # The keys of one item belong together: a test's name, its value and its unit.
        yield from filter(None, ("; ".join(_lines(keys, item, loaded)) for item in value))
    elif isinstance(value, list):
        for item in value:
            yield from _lines(keys, item, loaded)
    elif value not in (None, ""):
        text = ("yes" if value else "no") if isinstance(value, bool) else str(value)
        yield f"{', '.join(keys)}: {text}" if keys else text
