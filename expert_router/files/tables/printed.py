"""A table that is set for reading, and its Markdown."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# Marks that mean something within a line, in CommonMark, GitHub's dialect or Pandoc's.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~^$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_OPENS_A_BLOCK = re.compile(r"\d{1,9}(?=[.)])|(?=[-+#=:])")


class Cell(NamedTuple):
    value: str
    interval: str = ""

    def __str__(self) -> str:
        return f"{self.value} {self.interval}".strip()


class ColumnGroup(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    remark: str = ""

    @property
    def full_title(self) -> str:
        return f"{self.title} ({self.remark})" if self.title and self.remark else self.title or self.remark


class PrintedTable(NamedTuple):
    caption: str
    corner: str
    """The heading of the rows' names."""
    names: Sequence[str]
    groups: Sequence[ColumnGroup]

    def cells(self, row: int) -> list[Cell]:
        return [cell for group in self.groups for cell in group.rows[row]]

    @property
    def flat_headings(self) -> list[str]:
        """For a form with one row of headings. A group's remark stands over its first column."""
        titled = (
            ": ".join(filter(None, [group.title if place else group.full_title, heading]))
            for group in self.groups
            for place, heading in enumerate(group.headings)
        )
        return [self.corner, *titled]

    @property
    def flat_rows(self) -> list[list[str]]:
        return [[name, *map(str, self.cells(row))] for row, name in enumerate(self.names)]


def one_line(text: str) -> str:
    return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in " ".join(text.split()))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def _paragraph(text: str) -> str:
    line = _escaped(text)
    return f"{opening[0]}\\{line[opening.end() :]}" if (opening := _OPENS_A_BLOCK.match(line)) else line


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def as_markdown(tables: Sequence[PrintedTable], notes: Sequence[str]) -> str:
    blocks = []
    for table in tables:
        lines = [_line(map(_escaped, table.flat_headings)), _line([":--", *["--:"] * len(table.cells(0))])]
        # An interval is ours, and brackets with no address after them are no link.
        lines += [
            _line([_escaped(name), *(f"{_escaped(c.value)} {c.interval}".strip() for c in table.cells(row))])
            for row, name in enumerate(table.names)
        ]
        blocks += [_paragraph(table.caption), "\n".join(lines)]
    return "\n\n".join([*blocks, *map(_paragraph, notes)]) + "\n"
