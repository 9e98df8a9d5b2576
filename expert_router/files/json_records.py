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
_GAP = re.compile(r"[\s\ufeff]*")


def read_records(path: Path) -> Iterator[tuple[int, Any]]:
    """Yield `(line, value)` for values that follow one another, or for the items of an array."""
    cursor = _Cursor(read_text(path), path)
    while not cursor.at_end():
        if cursor.take("["):
            yield from _array_items(cursor)
        else:
            yield cursor.value()
            cursor.take(",")


def _array_items(cursor: "_Cursor") -> Iterator[tuple[int, Any]]:
    opened = cursor.line
    separated = True
    while not cursor.take("]"):
        if cursor.at_end():
            raise cursor.error(f"the array from line {opened} is never closed. Is the file cut short?")
        if not separated:
            raise cursor.error("not valid JSON: expected ',' or ']' after an item of the array.")
        yield cursor.value()
        separated = cursor.take(",")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} appears twice in one object, so a value would be lost")
    return record


def _constant(name: str) -> float | None:
    # Records taken from a data frame have NaN in their empty cells.
    return None if name == "NaN" else float(name)


_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys, parse_constant=_constant)


class _Cursor:
    """A place in the text, always past any white space."""

    def __init__(self, text: str, path: Path) -> None:
        self._text = text
        self._path = path
        self._offset = 0
        self.line = 1
        self._move_to(0)

    def at_end(self) -> bool:
        return self._offset == len(self._text)

    def take(self, symbol: str) -> bool:
        found = self._text.startswith(symbol, self._offset)
        if found:
            self._move_to(self._offset + len(symbol))
        return found

    def value(self) -> tuple[int, Any]:
        line = self.line
        try:
            value, end = _DECODER.raw_decode(self._text, self._offset)
        except json.JSONDecodeError as error:
            where = f"column {error.colno}" + ("" if error.lineno == line else f" of line {error.lineno}")
            raise self.error(f"not valid JSON at {where}: {self._explain(error)}.") from None
        except RecursionError:
            raise nested_too_deeply(f"{self._path}, line {line}") from None
        except ValueError as error:
            raise self.error(f"{error}.") from None
        check_nesting(value, f"{self._path}, line {line}")
        self._move_to(end)
        return line, value

    def error(self, cause: str) -> InputError:
        return InputError(f"{self._path}, line {self.line}: {cause}")

    def _explain(self, error: json.JSONDecodeError) -> str:
        rest = self._text[error.pos :].lstrip(" \t")
        if not rest.strip() or error.msg.startswith("Unterminated"):
            return "the file ends inside a record. It may be cut short"
        if error.msg.startswith("Invalid control"):
            return r"a quote is not closed, or text holds a raw line break or tab (write \n or \t)"
        if rest.startswith("```"):
            return "remove the Markdown fence (```) around the JSON"
        if rest.startswith(("//", "/*", "#")):
            return "JSON has no comments"
        if rest.startswith(("'", "“", "”", "‘")):
            return 'JSON needs straight double quotes (")'
        if rest.startswith(("}", "]")) and self._text[: error.pos].rstrip().endswith(","):
            return "remove the comma before the closing bracket"
        return error.msg[0].lower() + error.msg[1:]

    def _move_to(self, offset: int) -> None:
        gap = _GAP.match(self._text, offset)
        end = gap.end() if gap else offset
        self.line += self._text.count("\n", self._offset, end)
        self._offset = end
