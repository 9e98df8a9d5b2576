"""The `study` command."""

from pathlib import Path
from typing import Annotated

import typer

from expert_router.cli.terminal import say


def study(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A study file in TOML.")],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The study's folder. Run the same again to resume.")
    ],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Estimate calls, tokens and cost, and stop.")
    ] = False,
) -> None:
    """Run a grid of settings on sets of cases, and write the tables for a paper and a page of plots."""
    from expert_router.runs.comparison.paper import cost_words
    from expert_router.studies.running import run_study

    if dry_run:
        if run_study(file, out, dry_run=True).cost is None:
            say('For a cost, give the limits prices = { "MODEL" = [READ, WRITTEN] }, for a million tokens.')
        say(
            "An estimate, for replies of a usual length and no hidden reasoning. Requests that arms share "
            "are counted in each, and will be paid for once. Nothing was sent.",
            "dim",
        )
        return
    try:
        done = run_study(file, out)
    except KeyboardInterrupt:
        say("Interrupted. Run the same command to go on.")
        raise typer.Exit(130) from None
    if done.paid.calls:
        say(f"Requests sent, in all tries: {done.paid.calls:,}. Paid: {cost_words(done.paid.cost)}.")
    say(f"Wrote table.csv, table.md, table.tex and index.html in {done.path}")
    if failed := sum(arm.failed for comparison in done.sets.values() for arm in comparison.arms):
        say(f"Failed cases: {failed:,}. The reports say why. Run the same command to try them again.", "red")
        raise typer.Exit(1)
