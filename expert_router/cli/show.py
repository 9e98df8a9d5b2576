"""The `show` command."""

from typing import Annotated

import typer

from expert_router.cli.report import RunArgument


def show(
    folder: RunArgument, case_id: Annotated[str, typer.Argument(metavar="CASE_ID", help="One of its cases.")]
) -> None:
    """Print one case's timeline: evidence, routing, opinions, memory, the conclusion and its score."""
    from expert_router.report.case_view import show_case

    show_case(folder, case_id)
