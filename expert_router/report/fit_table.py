"""A fit of the router, for the terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Column, Table

from expert_router.report.text import plain
from expert_router.runs.fitting.report import RoutingFit, Tradeoff


def fit_tables(fit: RoutingFit) -> Group:
    return Group(*_parts(fit))


def _cells(row: Tradeoff) -> tuple[str, ...]:
    return f"{row.accuracy:.1%}", f"{row.calls:.2f}", f"{row.estimated:.0%}"


def _parts(fit: RoutingFit) -> Iterator[RenderableType]:
    yield plain(
        f"Accuracy against calls for adaptive, cross-validated on {fit.cases:,} graded results", "bold"
    )
    headings = ("accuracy [95% CI]", f"{'calls' if fit.for_models else 'consultations'} a case", "estimated")
    columns = (Column(heading, justify="right") for heading in headings)
    table = Table("threshold", *columns, box=None, pad_edge=False, header_style="dim")
    for row in fit.tradeoffs:
        table.add_row(f"{row.threshold:g}", *_cells(row))
    table.add_row(f"chosen: {fit.chosen.threshold:g}", *_cells(fit.chosen), style="bold")
    table.add_row("the runs as they were", f"{fit.run_accuracy:.1%}", f"{fit.run_calls:.2f}", "")
    yield table
    yield plain(
        "\nThe chosen row is the one to quote, since its threshold was picked without the cases that it is "
        "tested on. An estimated case needed a call that the runs never made."
    )
    if fit.confidence_auroc:
        yield plain(
            f"The first expert's confidence has an AUROC of {fit.confidence_auroc:.2f} for being right."
        )
    if fit.shipped_picks is None or fit.fitted_picks is None:
        yield plain("No pick in these runs depended on the weights, so the shipped ones are kept.")
        return
    kept = "fitted" if fit.fitted_picks > fit.shipped_picks else "shipped"
    yield plain(
        f"A right expert was picked {fit.shipped_picks:.1%} of the time with the shipped weights and "
        f"{fit.fitted_picks:.1%} with fitted ones, so the {kept} ones are kept."
    )
