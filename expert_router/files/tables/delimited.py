"""Tables in delimited text: CSV, TSV and what spreadsheets save under those names."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from expert_router.core.errors import InputError
from expert_router.files.decoding import read_text
from expert_router.files.tables.header import assemble, is_header, no_header
from expert_router.files.tables.model import MAX_COLUMNS, MAX_TITLE_ROWS, Column, Table, check_size, tidy

FORMULA_START = re.compile(r"'*\s*[=+\-@＝＋－＠]")
"""Text that is written behind an apostrophe, so that a spreadsheet does not run it."""

_DELIMITERS = ",;\t|"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)


def read_delimited(
    path: Path, columns: Sequence[Column], worksheet: str | None, encoding: str | None
) -> Table:
    """The table under the first row that some delimiter splits into the wanted columns."""
    text, delimiters = read_text(path, encoding), _DELIMITERS
    if declared := _DECLARED.match(text):
        text, delimiters = text[declared.end() - 1 :], declared[1]
    headers, seen = [], []
    for delimiter in delimiters:
        for line, _, cells in islice(_records(text, delimiter, path, lenient=True), MAX_TITLE_ROWS + 1):
            seen.append(cells)
            if is_header(cells, columns):
                headers.append((len(cells) == 1, line, -len(cells), delimiter, cells))
                break
    if not headers:
        raise no_header(str(path), seen, columns)
    _, line, _, delimiter, header = min(headers, key=lambda found: found[:3])
    records = _records(text.split("\n", line - 1)[-1], delimiter, path, line=line)
    body = list(islice(records, 1, None))
    _refuse_ragged(path, header, body, delimiter)
    rows = ((at, _where(path, at, row), cells) for at, row, cells in body)
    return assemble(str(path), header, rows, columns)


def _where(path: Path, line: int, row: int) -> str:
    return f"{path}, line {line}" + (f" (row {row} in a spreadsheet)" if row != line else "")


def _records(
    text: str, delimiter: str, path: Path, *, line: int = 1, lenient: bool = False
) -> Iterator[tuple[int, int, list[str]]]:
    """Each row that is not blank, after its first line and its row, which differ once a cell has a break.

    The `csv` module is not used: it either swallows the rows after an unclosed quote or refuses
    `"classic" migraine`, and its limit on a cell's length is global to the process.
    """
    mark = re.escape(delimiter)
    field = re.compile(rf'(?: *"((?:[^"]++|"")*+)" *|([^{mark}\n]*+))({mark}|\n|\Z)')
    cells: list[str] = []
    start, row, rows = line, line, 0
    for match in field.finditer(text):
        quoted, bare, ending = match.groups()
        if not lenient and bare and bare.lstrip(" ").startswith('"') and bare.count('"') % 2:
            raise InputError(
                f"{path}, line {line}: "
                f"the quote that opens {bare[:40]!r} is not closed at the end of a cell. "
                'Close it, and double any quote inside the cell ("").'
            )
        cells.append(_unguarded(tidy(bare if quoted is None else quoted.replace('""', '"'))))
        line += match[0].count("\n")
        if ending == delimiter and len(cells) <= MAX_COLUMNS:
            continue
        if any(cells):
            if not lenient:
                check_size(f"{path}, line {start}", rows, cells)
            rows += 1
            yield start, row, cells
        cells, start, row = [], line, row + 1


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA_START.match(cell) else cell


def _refuse_ragged(
    path: Path, header: Sequence[str], body: Sequence[tuple[int, int, list[str]]], delimiter: str
) -> None:
    named = max(index for index, name in enumerate(header) if name) + 1
    # Some programs end every row with a delimiter. One longer row among the rest has shifted instead.
    alike = len({len(cells) for *_, cells in body}) == 1
    for line, _, cells in body:
        padded = alike and len(cells) >= named and not any(cells[named:])
        if len(cells) == len(header) or len(cells) == named or padded:
            continue
        remedy = (
            f"Put double quotes around text or numbers that hold {delimiter!r}."
            if len(cells) > len(header)
            else "Is the row cut short, or does a cell hold a line break without double quotes around it?"
            " If it is a footer, remove it."
        )
        raise InputError(
            f"{path}, line {line}: the header has {len(header)} cells and this row has {len(cells)}. {remedy}"
        )
