"""From the text of a cell to a part of a case."""

import json
import re
import unicodedata
from collections.abc import Iterator

from expert_router.cases.readers.alternatives import read_list, read_reference
from expert_router.cases.readers.answers import looks_like_answer
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.sections import Section, as_label
from expert_router.cases.readers.validation import URL
from expert_router.core.errors import InputError
from expert_router.files.nesting import check_nesting, nested_too_deeply
from expert_router.files.tables import Row

# Not "none", which under 'Medications' is a finding.
_MISSING = {"-", "–", "—", "na", "n/a", "#n/a", "nan", ".nan", "<na>", "null", "\\n"}
_ERRORS = {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!"}
_PICTURE = re.compile(r".*\.(?:png|jpe?g|gif|webp|bmp|tiff?)", re.IGNORECASE)
_DEV = {"train", "training", "val", "valid", "validation", "development"}


def text_of(row: Row, heading: str | None) -> str:
    """The cell, or nothing where it only marks a missing value."""
    text = row.text(heading)
    if text in _ERRORS:
        raise InputError(
            f"{row.where}, column {heading!r}: the cell shows the error {text}. Mend or clear it."
        )
    return "" if text.casefold() in _MISSING else unicodedata.normalize("NFC", text)


def case_field(key: str, text: str, where: str) -> object:
    """The value of `reference`, `split`, `flags` or `source`."""
    if key == "reference":
        return read_reference(text, where)
    if key == "flags":
        return read_list(text, where)
    return "dev" if key == "split" and text.casefold() in _DEV else text


def evidence_in(text: str, section: Section, where: str, loaded: LoadedCases) -> dict[str, str]:
    """The cell as evidence. A list or an object becomes a line a finding."""
    if section.modality == "imaging" and len(text.split("\n")) == 1 and _is_image(text):
        return {"modality": section.modality, "image": text}
    if text.startswith(("[", "{")):
        try:
            value = json.loads(text, parse_float=str, parse_int=str)
        except RecursionError:
            raise nested_too_deeply(where) from None
        except ValueError:
            value = text
        check_nesting(value, where)
        text = "\n".join(_lines((), value, loaded))
    return {"modality": section.modality, "text": section.labelled(text)}


def _is_image(text: str) -> bool:
    is_link = bool(URL.match(text)) and " " not in text
    return is_link or bool(_PICTURE.fullmatch(text) and len(text.split()) <= 4)


def _lines(keys: tuple[str, ...], value: object, loaded: LoadedCases) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            if looks_like_answer(key):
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
