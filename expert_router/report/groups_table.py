"""Accuracy group by group, for the terminal."""

from collections.abc import Mapping, Sequence

from rich.table import Column, Table

from expert_router.eval.risk import TITLES
from expert_router.report.text import plain
from expert_router.runs.comparison.paper import estimate_cell
from expert_router.runs.groups import Group
from expert_router.runs.outcome_groups import OutcomeGroup


def _cells(group: Group | OutcomeGroup) -> dict[str, object]:
    if isinstance(group, Group):
        correct = estimate_cell(group.correct, is_share=True)
        return {
            "cases": f"{group.cases:,}",
            "correct, %": correct,
            "F1": estimate_cell(group.clinfescore).value,
        }
    counts = {"cases": f"{group.cases:,}", "events": f"{group.events:,}"}
    figures = {title: estimate_cell(getattr(group, name)) for name, title in TITLES.items()}
    return counts | {title: cell if title == "AUROC" else cell.value for title, cell in figures.items()}


def groups_table(key: str, runs: Mapping[str, Sequence[Group | OutcomeGroup]]) -> Table:
    """With several runs, each group has a line for each."""
    names = [Column(plain(key), overflow="fold"), *[Column("run", overflow="fold")] * (len(runs) > 1)]
    headings = _cells(next(iter(runs.values()))[0])
    figures = [Column(heading, justify="right", no_wrap=True) for heading in headings]
    table = Table(*names, *figures, box=None, pad_edge=False, header_style="dim")
    lines: dict[str, list[list[object]]] = {}
    for run, groups in runs.items():
        for group in groups:
            lines.setdefault(group.name, []).append([*[run] * (len(runs) > 1), *_cells(group).values()])
    for name, rows in lines.items():
        for place, row in enumerate(rows):
            table.add_row(plain("" if place else name), *map(plain, row))
    return table
