"""What a table is once read, whatever its format was, and the limits on its size."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from expert_router.core.errors import InputError

MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELL_CHARACTERS = 1_000_000
MAX_TITLE_ROWS = 50


def heading_key(name: str) -> str:
    """A column's name without letter case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name.strip()


@dataclass(frozen=True)
class Column:
    key: str
    names: tuple[str, ...]
    """The headings it goes by. Where a table has several of them, only the first name settles which."""
    required: bool = False
    family: re.Pattern[str] | None = None
    """Matches the `heading_key` of headings that may stand in for it, several at once."""
    option: str = ""
    """How the user names it on the command line, if not by `--column`."""

    def named_in(self, headings: Iterable[str]) -> list[str]:
        keys = [heading_key(name) for name in self.names]
        found = [heading for heading in headings if heading_key(heading) in keys]
        return [heading for heading in found if heading_key(heading) == keys[0]] or found

    def family_in(self, headings: Iterable[str]) -> list[str]:
        return [
            heading for heading in headings if self.family and self.family.fullmatch(heading_key(heading))
        ]

    def is_in(self, headings: Sequence[str]) -> bool:
        return bool(self.named_in(headings) or self.family_in(headings))


@dataclass(frozen=True)
class Unreadable:
    """A cell that has no usable value. It is an error only if its column is read."""

    cause: str


Cell = str | Unreadable


@dataclass(frozen=True)
class Row:
    number: int
    """Its row in a spreadsheet, or the line it starts on in a text file, from 1."""
    where: str
    """The file and the row, as a message names them."""
    cells: Mapping[str, Cell]

    def text(self, heading: str | None) -> str:
        """The cell without outer white space; empty where the table has no such column."""
        cell = "" if heading is None else self.cells.get(heading, "")
        if isinstance(cell, Unreadable):
            raise InputError(f"{self.where}, column {heading!r}: {cell.cause}")
        return cell


@dataclass(frozen=True)
class Table:
    source: str
    """The file, and the worksheet if it has several, as a message names them."""
    headings: tuple[str, ...]
    rows: tuple[Row, ...]
    """The rows that are not blank."""
    found: Mapping[str, str] = field(default_factory=dict)
    """The heading of each column that was looked for and found, by its key."""
    unnamed: tuple[int, ...] = ()
    """The positions, from 1, of columns that hold something but were skipped for want of a heading."""

    def text(self, row: Row, key: str) -> str:
        return row.text(self.found.get(key))


def check_size(where: str, rows: int, cells: Sequence[Cell]) -> None:
    """Refuse the row that takes a table past a limit."""
    if rows > MAX_ROWS:
        raise InputError(f"{where}: over the limit of {MAX_ROWS:,} rows. Split the file.")
    if len(cells) > MAX_COLUMNS:
        raise InputError(f"{where}: over the limit of {MAX_COLUMNS:,} columns.")
    if any(isinstance(cell, str) and len(cell) > MAX_CELL_CHARACTERS for cell in cells):
        raise InputError(f"{where}: a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters.")


def tidy(text: str) -> str:
    """Text without the white space and invisible marks that copying leaves around it."""
    return text.strip().strip("\ufeff\u200b\u200e\u200f\u2060").strip()


def listed(names: Iterable[str], most: int = 10) -> str:
    every = list(names)
    shown = ", ".join(repr(name if len(name) <= 60 else name[:59] + "…") for name in every[:most])
    return shown + and_more(len(every) - most)


def and_more(count: int) -> str:
    """The end of a list that was cut short by so many."""
    return f" and {count:,} more" if count > 0 else ""
