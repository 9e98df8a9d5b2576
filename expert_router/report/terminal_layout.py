"""The two shapes that a case's text takes in the terminal."""

from collections.abc import Iterable

from rich.console import RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Column, Table
from rich.text import Text

from expert_router.report.text import plain


def heading(title: str) -> list[RenderableType]:
    return ["", Rule(plain(title, "bold"), align="left", style="dim")]


def labelled(lines: Iterable[tuple[str, str | Text]], indent: int = 0) -> Padding:
    """Lines without text are left out."""
    table = Table.grid(Column(style="dim", overflow="fold"), Column(overflow="fold"), padding=(0, 2))
    for label, text in lines:
        if text:
            table.add_row(plain(label), text if isinstance(text, Text) else plain(text))
    return Padding(table, (0, 0, 0, indent), expand=False)
