"""The `sheet` command."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from expert_router.cli.terminal import say


def sheet(
    run: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="One or more run folders.", show_default=False)
    ],
    out: Annotated[Path, typer.Option(help="A new .xlsx, .csv or .tsv file.", show_default=False)],
    question: Annotated[
        list[str] | None,
        typer.Option(
            help="Ask this too: plan, harm, or your own with its scale, lowest first: "
            '"clarity=poor,fair,good". Repeatable.',
            show_default=False,
        ),
    ] = None,
    seed: Annotated[int, typer.Option(help="Decides the order of the rows. Give each grader another.")] = 0,
) -> None:
    """Export runs as one shuffled, blinded sheet for clinicians to grade."""
    from expert_router.runs.sheets import export_sheet
    from expert_router.runs.sheets.questions import read_questions

    rows = export_sheet(run, out, questions=question or (), seed=seed)
    command = shlex.join(["expert-router", "correlate", *map(str, run), "--labels", str(out)])
    distinct = f"distinct answers of {len(run)} runs" if len(run) > 1 else "answers"
    further = "".join(f"and in the column {asked.heading}, " for asked in read_questions(question or ()))
    say(
        f"Wrote {rows:,} {distinct} to {out}. Have each graded correct, partly or wrong in the column grade, "
        f"{further}then run:\n  {command}"
    )
