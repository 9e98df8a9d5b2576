"""A case's risk over time and its conclusion, for the terminal."""

from collections.abc import Iterable, Iterator

from rich.console import RenderableType
from rich.table import Column, Table

from expert_router.core import display
from expert_router.core.results import Result
from expert_router.report.risk_course import risk_course
from expert_router.report.terminal_layout import heading, labelled
from expert_router.report.text import plain
from expert_router.report.wording import risk_line


def course_lines(result: Result) -> Iterator[RenderableType]:
    def cells(risks: Iterable[float | None]) -> list[str]:
        return ["-" if risk is None else display.risk(risk) for risk in risks]

    if not (course := risk_course(result)).experts:
        return
    stages = (Column(plain(name), justify="right", overflow="fold") for name in course.stages)
    table = Table(Column(overflow="fold"), *stages, box=None, pad_edge=False, header_style="dim")
    for expert, risks in course.experts:
        table.add_row(plain(expert), *cells(risks))
    table.add_row("fused", *cells(course.fused), style="bold")
    yield from heading("Risk over time")
    yield table


def prediction_lines(result: Result) -> Iterator[RenderableType]:
    outcome = result.outcome
    yield labelled(
        [
            ("question", outcome.question if outcome else ""),
            ("risk", plain(risk_line(result), "bold")),
            ("conclusion", result.conclusion),
            ("outcome", display.happened(outcome.happened if outcome else None)),
            *((f"risk by {name}", display.risk(risk)) for name, risk in result.baselines.items()),
        ]
    )
