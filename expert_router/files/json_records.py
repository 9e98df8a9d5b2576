"""The records of a JSON or JSON Lines file, each with the line that it starts on."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from expert_router.core.errors import InputError
from expert_router.files.decoding import read_text
from expert_router.files.nesting import check_nesting, nested_too_deeply

# Files joined with `cat` keep their byte-order marks between records.
_NEXT_MARK = re.compile(r"[^\s\ufeff]")
# What people write by mistake, where `json` only says that it expected something else.
_MISTAKES = {
    ("```",): "remove the Markdown fence (```) around the JSON",
    ("//", "/*", "#"): "JSON has no comments",
    ("'", "“", "”", "‘"): 'JSON needs straight double quotes (")',
}


def read_records(path: Path, encoding: str | None = None) -> Iterator[tuple[int, Any]]:
    """Yield `(line, value)` for values that follow one another, or for the items of an array."""
    return records_of(read_text(path, encoding), path)


def records_of(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    line, start, end = 1, 0, 0
    array_line: int | None = None
    after_value = False
    while mark := _NEXT_MARK.search(text, end):
        line += text.count("\n", start, mark.start())
        start, end = mark.span()
        if mark[0] == "," and after_value:
            after_value = False
        elif mark[0] == ("]" if array_line else "["):
            array_line, after_value = None if array_line else line, False
        elif array_line and after_value:
            raise InputError(
                f"{path}, line {line}: not valid JSON: expected ',' or ']' after an item of the array."
            )
        else:
            value, end = _value_at(text, start, f"{path}, line {line}")
            after_value = True
            yield line, value
    if array_line:
        raise InputError(
            f"{path}, line {line}: the array from line {array_line} is never closed. Is the file cut short?"
        )


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} appears twice in one object, so a value would be lost")
    return record


# Records taken from a data frame have NaN in their empty cells.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_unique_keys, parse_constant=lambda name: None if name == "NaN" else float(name)
)


def _value_at(text: str, start: int, where: str) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        place = f"column {error.colno}" + (
            f" of line {error.lineno}" if "\n" in text[start : error.pos] else ""
        )
        raise InputError(f"{where}: not valid JSON at {place}: {_cause(error)}.") from None
    except RecursionError:
        raise nested_too_deeply(where) from None
    except ValueError as error:
        raise InputError(f"{where}: {error}.") from None
    check_nesting(value, where)
    return value, end


def _cause(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].lstrip(" \t")
    if not rest.strip() or error.msg.startswith("Unterminated"):
        return "the file ends inside a record. It may be cut short"
    if error.msg.startswith("Invalid control"):
        return r"a quote is not closed, or text holds a raw line break or tab (write \n or \t)"
    if before.endswith(",") and rest.startswith(("}", "]")):
        return "remove the comma before the closing bracket"
    causes = (cause for start, cause in _MISTAKES.items() if rest.startswith(start))
    return next(causes, error.msg[0].lower() + error.msg[1:])
