"""Accuracy group by group, for the terminal."""

from collections.abc import Mapping, Sequence

from rich.table import Column, Table

from expert_router.report.text import plain
from expert_router.runs.comparison.paper import estimate_cell
from expert_router.runs.groups import Group


def groups_table(key: str, runs: Mapping[str, Sequence[Group]]) -> Table:
    """With several runs, each group has a line for each."""
    names = [Column(plain(key), overflow="fold"), *[Column("run", overflow="fold")] * (len(runs) > 1)]
    figures = [Column(heading, justify="right", no_wrap=True) for heading in ("cases", "correct, %", "F1")]
    table = Table(*names, *figures, box=None, pad_edge=False, header_style="dim")
    lines: dict[str, list[list[object]]] = {}
    for run, groups in runs.items():
        for group in groups:
            cells = [estimate_cell(group.correct, is_share=True), estimate_cell(group.clinfescore).value]
            lines.setdefault(group.name, []).append([*[run] * (len(runs) > 1), f"{group.cases:,}", *cells])
    for name, rows in lines.items():
        for place, row in enumerate(rows):
            table.add_row(plain("" if place else name), *map(plain, row))
    return table
