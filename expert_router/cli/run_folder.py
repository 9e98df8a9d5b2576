"""The commands that show a run folder, or write it in another form."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from expert_router.cli.terminal import say

RunArgument = Annotated[Path, typer.Argument(metavar="DIR", help="A run folder, finished or not.")]


def report(
    folder: RunArgument,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write this .html file, not DIR/report.html.")
    ] = None,
    prompts: Annotated[
        bool, typer.Option(help="Include each call's prompt, raw reply and reasoning.")
    ] = True,
) -> None:
    """Write DIR/report.html: a run's figures and every case's timeline, in one file for a browser."""
    from expert_router.report.html_file import write_report

    holds = (
        "It holds the cases' text and any prompts and raw replies (--no-prompts leaves those out)"
        if prompts
        else "It has no prompts or raw replies, but it still holds the cases' text"
    )
    file = write_report(folder, path=out, prompts=prompts)
    say(f"Wrote {file}. {holds}, so share it only as you would share the cases.")


def show(
    folder: RunArgument,
    case_id: Annotated[str, typer.Argument(metavar="CASE_ID", help="One of its cases.")],
    prompts: Annotated[
        bool, typer.Option("--prompts", help="Print each call's prompt, raw reply and reasoning too.")
    ] = False,
) -> None:
    """Print one case's timeline: evidence, routing, opinions, memory, the conclusion and its score."""
    from expert_router.report.case_view import show_case

    show_case(folder, case_id, prompts=prompts)


def export(
    folder: RunArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where train.jsonl and test.jsonl go.")],
    min_score: Annotated[
        float | None, typer.Option(metavar="X", help="Keep only the cases that reach it.")
    ] = None,
    score: Annotated[
        str, typer.Option(metavar="NAME", help='Or a stage score, such as "diagnosis F1".')
    ] = "clinfescore",
    test_share: Annotated[float, typer.Option(metavar="X", help="About this share goes to test.")] = 0.2,
    split_by: Annotated[Literal["patient", "case"], typer.Option(help="What stays on one side.")] = "patient",
) -> None:
    """Write a run's cases as conversations with tool calls, for fine-tuning."""
    from expert_router.runs.trajectories import export_trajectories

    counts = export_trajectories(
        folder, out, min_score=min_score, score=score, test_share=test_share, split_by=split_by
    )
    say(f"Wrote {counts['train']:,} cases to train.jsonl and {counts['test']:,} to test.jsonl, in {out}.")
