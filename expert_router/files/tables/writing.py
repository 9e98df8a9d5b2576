"""Writing tables in which text never becomes a formula."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from expert_router.core.errors import InputError, on_os_error
from expert_router.files.storage import atomic_file
from expert_router.files.tables.delimited import FORMULA_START

XLSX_CELL_CHARACTERS = 32_767

Value = str | float | None

_UNWRITABLE = re.compile("[\0\ud800-\udfff]")
# XML cannot hold these characters, and a literal `_x0041_` would be taken for the escape of one.
_NEEDS_ESCAPE = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4})")
_LINE_POINTS, _MOST_POINTS = 15, 409


@dataclass(frozen=True)
class Layout:
    """How a workbook is presented. CSV has no place for any of it."""

    title: str = "Table"
    widths: Mapping[str, int] = field(default_factory=dict)
    """The width of columns in characters, by heading."""
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    instructions: Sequence[str] = ()
    """Paragraphs for a second worksheet."""


def write_table(
    path: str | Path, headings: Sequence[str], rows: Sequence[Sequence[Value]], layout: Layout | None = None
) -> None:
    """Write a `.csv`, `.tsv` or `.xlsx` file that `read_table` reads back unchanged."""
    file = Path(path).expanduser()
    grid = [[_writable(value) for value in row] for row in (headings, *rows)]
    match file.suffix.lower():
        case ".csv":
            data = _delimited(grid, ",")
        case ".tsv":
            data = _delimited(grid, "\t")
        case ".xlsx":
            data = _workbook(file, grid, layout or Layout())
        case _:
            raise InputError(f"{file}: the name must end in .xlsx, .csv or .tsv.")
    with on_os_error(InputError, f"{file} cannot be written"), atomic_file(file) as output:
        output.write(data)


def _writable(value: Value) -> Value:
    if not isinstance(value, str):
        return value
    return _UNWRITABLE.sub("\ufffd", value).replace("\r\n", "\n").replace("\r", "\n")


def _delimited(grid: Sequence[Sequence[Value]], delimiter: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [f"'{value}" if isinstance(value, str) and FORMULA_START.match(value) else value for value in row]
        for row in grid
    )
    # Without the byte-order mark Excel takes UTF-8 for the local code page.
    return text.getvalue().encode("utf-8-sig")


def _workbook(path: Path, grid: Sequence[Sequence[Value]], layout: Layout) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = layout.title
    _fill(path, sheet, grid, [layout.widths.get(str(heading), 20) for heading in grid[0]])
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = sheet.dimensions
    for position, cell in enumerate(sheet[1], 1):
        cell.font = Font(bold=True)
        if (choices := layout.choices.get(str(cell.value))) and len(grid) > 1:
            rule = DataValidation("list", f'"{",".join(choices)}"', allow_blank=True, showErrorMessage=True)
            rule.error = f"Choose one of: {', '.join(choices)}."
            letter = get_column_letter(position)
            rule.add(f"{letter}2:{letter}{len(grid)}")
            sheet.add_data_validation(rule)
    if layout.instructions:
        _fill(path, book.create_sheet("Instructions"), [[line] for line in layout.instructions], [110])
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def _fill(path: Path, sheet: Any, grid: Sequence[Sequence[Value]], widths: Sequence[int]) -> None:
    from openpyxl.styles import Alignment

    wrapped = Alignment(wrap_text=True, vertical="top")
    for number, row in enumerate(grid, 1):
        lines = 1
        for position, (value, width) in enumerate(zip(row, widths, strict=True), 1):
            cell = sheet.cell(number, position)
            cell.alignment = wrapped
            sheet.column_dimensions[cell.column_letter].width = width
            if not isinstance(value, str):
                cell.value = value
                continue
            escaped = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
            if len(escaped) > XLSX_CELL_CHARACTERS:
                raise InputError(
                    f"{path}, row {number}: "
                    f"an xlsx cell holds at most {XLSX_CELL_CHARACTERS:,} characters. Write CSV."
                )
            cell.value = escaped
            cell.data_type = "s"
            # Keeps the cell text even after someone edits it in Excel.
            cell.quotePrefix = bool(FORMULA_START.match(value))
            lines = max(lines, sum(len(line) // width + 1 for line in value.split("\n")))
        sheet.row_dimensions[number].height = min(_MOST_POINTS, _LINE_POINTS * lines + 3)
