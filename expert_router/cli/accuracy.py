"""The `accuracy` command."""

from pathlib import Path
from typing import Annotated

import typer

from expert_router.cli.terminal import say


def accuracy(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Run folders.")],
    by: Annotated[
        str, typer.Option(metavar="KEY", help="A key of the cases' metadata, or the reference's specialty.")
    ] = "specialty",
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the rows as .csv, .tsv or .xlsx.")
    ] = None,
) -> None:
    """Split the accuracy of runs by the cases' metadata, or by the specialty of their references."""
    from rich.console import Console

    from expert_router.files.rows import write_rows
    from expert_router.report.groups_table import groups_table
    from expert_router.runs import load_run
    from expert_router.runs.comparison.checks import check_tasks
    from expert_router.runs.comparison.pairing import unique_names

    runs = [load_run(folder) for folder in folders]
    check_tasks(runs)
    groups = {name: run.accuracy_by(by) for name, run in zip(unique_names(runs), runs, strict=True)}
    Console().print(groups_table(by, groups))
    if out:
        write_rows([{"run": name} | group.as_row() for name in groups for group in groups[name]], out)
        say(f"Wrote {out}.")
