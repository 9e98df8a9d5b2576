"""The `compare` command."""

from pathlib import Path
from typing import Annotated

import typer

from expert_router.cli.terminal import say
from expert_router.core.errors import InputError


def compare(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIR DIR...", help="Run folders. The others are tested against the first."),
    ],
    out: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Write the table as .csv, .tsv, .xlsx, .md or .tex. Repeatable."),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Print every figure, after the short table.")] = False,
    shared: Annotated[
        bool, typer.Option("--shared", help="Pair the cases that all the runs have, where they differ.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save a plot of quality against calls as .png, .svg or .pdf."),
    ] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="FLAG", help="Leave out cases with a flag, such as names_answer. Repeatable."),
    ] = None,
) -> None:
    """Compare runs of the same cases: quality, calibration and cost, with paired tests."""
    if len(folders) < 2:
        raise InputError("A comparison needs at least two run folders.")

    from rich.console import Console

    from expert_router.report.comparison_plot import nothing_to_draw, plot_comparison
    from expert_router.report.comparison_table import comparison_tables
    from expert_router.report.plotting import check_plot
    from expert_router.runs.comparison.exports import check_table_name
    from expert_router.runs.comparison.pairing import compare as compare_runs

    if plot:
        check_plot(plot)
    for file in out or ():
        check_table_name(file)
    comparison = compare_runs(*folders, without=without or (), shared=shared)
    if as_json:
        typer.echo(comparison.model_dump_json())
    else:
        Console().print(comparison_tables({"": comparison}, full=full))
    for file in out or ():
        comparison.write(file)
        say(f"Wrote {file}.")
    if not (as_json or full or out):
        say("--full prints every figure, and --out writes the table for a paper or a spreadsheet.", "dim")
    if plot and (lack := nothing_to_draw(comparison)):
        say(f"Did not write {plot}: {lack}.")
    elif plot:
        plot_comparison(comparison, plot)
        say(f"Wrote {plot}.")
