"""The `report` command."""

from pathlib import Path
from typing import Annotated

import typer

from expert_router.cli.terminal import say

RunArgument = Annotated[Path, typer.Argument(metavar="DIR", help="A run folder, finished or not.")]


def report(folder: RunArgument) -> None:
    """Write DIR/report.html: a run's figures and every case's timeline, in one file for a browser."""
    from expert_router.report.html_file import write_report

    say(f"Wrote {write_report(folder)}. It holds the cases' text, so share it only as you would share them.")
