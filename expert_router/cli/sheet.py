"""The `sheet` command."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from expert_router.cli.terminal import say


def sheet(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.", show_default=False)],
    out: Annotated[Path, typer.Option(help="A new .xlsx, .csv or .tsv file.", show_default=False)],
    seed: Annotated[int, typer.Option(help="Decides the order of the rows. Give each grader another.")] = 0,
) -> None:
    """Export a run as a shuffled, blinded sheet for clinicians to grade."""
    from expert_router.runs.sheets import export_sheet

    rows = export_sheet(run, out, seed=seed)
    command = shlex.join(["expert-router", "correlate", str(run), "--labels", str(out)])
    say(
        f"Wrote {rows:,} answers to {out}. Have each graded correct, partly or wrong in the column grade, "
        f"then run:\n  {command}"
    )
