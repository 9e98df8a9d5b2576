"""Tables in Excel workbooks.

Hidden and filtered rows are read. A formula gives its saved value, and a merged cell counts only in its first
row and column.
"""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from expert_router.core.errors import InputError
from expert_router.files.decoding import MAX_BYTES
from expert_router.files.tables.header import assemble, is_header, no_header
from expert_router.files.tables.model import (
    MAX_TITLE_ROWS,
    Cell,
    Column,
    Table,
    Unreadable,
    check_size,
    heading_key,
    listed,
    tidy,
)

MAX_CELLS = 20_000_000
_ESCAPE = re.compile(r"_x(?![dD][89a-fA-F])([0-9a-fA-F]{4})_")
_FRACTION = re.compile(r"[0０][.,．]\d+")
_LITERAL = re.compile(r'"[^"]*+"?|[\\_*].')
"""In a number's format: what is only printed beside it."""


def read_workbook(
    path: Path, columns: Sequence[Column], worksheet: str | None, encoding: str | None
) -> Table:
    """The table on the named worksheet, or on the only visible one that has the wanted columns."""
    from openpyxl import load_workbook

    try:
        _refuse_old_or_oversized(path)
        with path.open("rb") as first, path.open("rb") as second, warnings.catch_warnings():
            # It warns of styles and extensions that it skips; none of them holds a value.
            warnings.filterwarnings("ignore", module="openpyxl")
            values = load_workbook(first, read_only=True, data_only=True)
            formulas = load_workbook(second, read_only=True)
            return _read(path, values, formulas, columns, worksheet)
    except InputError:
        raise
    # openpyxl has no error of its own for a damaged workbook, and fails with almost any of Python's.
    except Exception as error:
        raise InputError(
            f"{path} is not a readable xlsx workbook ({error}). Save it again as xlsx or CSV."
        ) from error


def _refuse_old_or_oversized(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            raise InputError(
                f"{path} is an old (.xls) or password-protected workbook. Save it as plain xlsx or CSV."
            )
    # zipfile never inflates a member past the size it declares, so the declared sizes can be trusted.
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise InputError(
                f"{path} unpacks to over the limit of {MAX_BYTES // 2**20} MiB. Split the workbook."
            )


def _read(path: Path, values: Any, formulas: Any, columns: Sequence[Column], worksheet: str | None) -> Table:
    titles = _titles(path, values.worksheets, worksheet)
    tables, seen = {}, []
    for title in titles:
        source = f"{path}, worksheet {title!r}" if len(values.worksheets) > 1 else str(path)
        rows = _rows(source, values[title], formulas[title])
        for _, _, cells in islice(rows, MAX_TITLE_ROWS + 1):
            seen.append(cells)
            if is_header(cells, columns):
                tables[title] = (source, cells, rows)
                break
    if not tables:
        raise no_header(str(path), seen, columns)
    if len(tables) > 1:
        raise InputError(
            f"{path}: the worksheets {listed(tables)} all have the columns. Choose one with --worksheet."
        )
    [(source, header, rows)] = tables.values()
    return assemble(source, header, rows, columns)


def _titles(path: Path, sheets: Sequence[Any], wanted: str | None) -> list[str]:
    if wanted is None:
        return [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]
    titles = [sheet.title for sheet in sheets]
    alike = [title for title in titles if heading_key(title) == heading_key(wanted)]
    matches = [wanted] if wanted in titles else alike
    if not matches:
        raise InputError(f"{path} has no worksheet {wanted!r}. It has {listed(titles)}.")
    return matches


def _rows(source: str, values: Any, formulas: Any) -> Iterator[tuple[int, str, list[Cell]]]:
    # Some programs declare a range smaller than what they wrote, which would hide rows.
    values.reset_dimensions()
    formulas.reset_dimensions()
    count = spanned = characters = 0
    for number, (shown, typed) in enumerate(zip(values.iter_rows(), formulas.iter_rows(), strict=True), 1):
        where = f"{source}, row {number}"
        cells = [_cell(cell, written) for cell, written in zip(shown, typed, strict=True)]
        spanned += len(cells) or 1
        # A workbook stores repeated text once, so its size does not bound the table's.
        characters += sum(len(cell) for cell in cells if isinstance(cell, str))
        if spanned > MAX_CELLS or characters > MAX_BYTES:
            raise InputError(
                f"{where}: over the limit of {MAX_CELLS:,} cells or {MAX_BYTES // 2**20} MiB of text. "
                "Split the workbook."
            )
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            check_size(where, count, cells)
            count += 1
            yield number, where, cells


def _cell(cell: Any, written: Any) -> Cell:
    value = cell.value
    if value is None:
        if written.data_type == "f" and cell.data_type != "str":
            return Unreadable("a formula that was never calculated. Open the workbook and save it again.")
        return ""
    if cell.data_type == "e":
        return Unreadable(f"the cell shows the error {value}. Mend or clear it.")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _number(value, cell.number_format or "")
    if isinstance(value, datetime.datetime):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), str(value))
    if _is_percentage(cell.number_format or "") and _FRACTION.fullmatch(text.strip()):
        return Unreadable(f"{text.strip()} is text in a cell for percentages. Write it with its % sign.")
    return tidy(text.replace("\r\n", "\n").replace("\r", "\n"))


def _is_percentage(shown_as: str) -> bool:
    return "%" in shown_as and "%" in _LITERAL.sub("", shown_as)


def _number(value: float, shown_as: str) -> Cell:
    if _is_percentage(shown_as):
        return f"{value * 100:.12g}%"
    if not float(value).is_integer():
        return repr(value)
    if abs(value) >= 10**15:
        return Unreadable(
            "a number of over 15 digits, which a spreadsheet rounds. Format the column as text."
        )
    return str(int(value)).zfill(len(shown_as) if re.fullmatch("0+", shown_as) else 0)
