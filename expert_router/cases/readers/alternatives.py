"""Several accepted answers in one cell."""

import ast
import json
import re

from expert_router.core.case import MAX_REFERENCE_CHARACTERS, Reference, accepted_names
from expert_router.core.errors import InputError

ALTERNATIVES = "||"

_OPENS_LIKE_A_LIST = re.compile(r"""\[\s*(?:["'\]{\[]|null\b)""")


def written_reference(reference: Reference | None) -> str:
    """As one would write it in a cell; empty if there is none."""
    return f" {ALTERNATIVES} ".join(accepted_names(reference))


def read_reference(text: str, where: str) -> Reference | None:
    """The one answer in a cell, or its alternatives, or None if it has neither letters nor digits."""
    if len(text) > MAX_REFERENCE_CHARACTERS:
        raise InputError(
            f"{where}: a text of {len(text):,} characters is over the limit of {MAX_REFERENCE_CHARACTERS:,}."
        )
    names = read_list(text, where)
    return names[0] if len(names) == 1 else names or None


def read_list(text: str, where: str) -> tuple[str, ...]:
    """The distinct items of a cell, separated by `||` or written as a list."""
    parts = _list_in(text, where)
    if parts is None:
        parts = text.split(ALTERNATIVES)
    return tuple(dict.fromkeys(part.strip() for part in parts if any(map(str.isalnum, part))))


def _list_in(text: str, where: str) -> list[str] | None:
    """The items of a JSON list, or of a Python one, which is how a data frame writes it to CSV."""
    if not (_OPENS_LIKE_A_LIST.match(text) or text.startswith('{"')):
        return None
    for parse in (json.loads, ast.literal_eval):
        try:
            value = parse(text)
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            continue
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return value
        raise InputError(f"{where}: the cell must be text or a list of texts, not {text[:60]!r}.")
    return None
