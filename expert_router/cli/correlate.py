"""The `correlate` command."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from rich.console import Console

from expert_router.cli import options
from expert_router.cli.terminal import say
from expert_router.core.errors import InputError

if TYPE_CHECKING:
    from expert_router.eval.agreement import Agreement
    from expert_router.eval.agreement.systems import GradedRuns

_LABELS, _STATISTICS = "Labels", "Statistics"


def correlate(
    source: Annotated[
        list[Path],
        typer.Argument(
            metavar="PAIRS | RUN...",
            help="A CSV, TSV, xlsx, JSON or JSON Lines file with the columns id, prediction and reference; "
            "or one or more run folders, each of which is tested against the first.",
            show_default=False,
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    plot: Annotated[Path | None, typer.Option(help="Save a scatter plot as .png, .svg or .pdf.")] = None,
    labels: Annotated[
        list[Path] | None,
        typer.Option(
            help="A graded sheet, or a table of id and label. Repeat it for each grader.",
            rich_help_panel=_LABELS,
        ),
    ] = None,
    order: Annotated[
        str | None, typer.Option(help='Word labels, lowest first: "bad,so-so,fine".', rich_help_panel=_LABELS)
    ] = None,
    correct_from: Annotated[
        str | None,
        typer.Option(help="For a run: the lowest grade that counts as correct.", rich_help_panel=_LABELS),
    ] = None,
    measure: Annotated[
        Literal["f1", "precision", "recall"],
        typer.Option(help="Which figure of ClinFEScore to correlate.", rich_help_panel=_STATISTICS),
    ] = "f1",
    compare: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HEADING",
            help="A column of other scores to test against. Repeatable.",
            rich_help_panel=_STATISTICS,
        ),
    ] = None,
    baselines: Annotated[
        bool, typer.Option(help="Test against token F1, ROUGE-L and cosine.", rich_help_panel=_STATISTICS)
    ] = True,
    seed: Annotated[int, typer.Option(help="The seed of the bootstrap.", rich_help_panel=_STATISTICS)] = 0,
    resamples: Annotated[
        int, typer.Option(help="How many resamples it draws.", rich_help_panel=_STATISTICS)
    ] = 2000,
    split: options.Split = None,
    column: options.Column = None,
    worksheet: options.Worksheet = None,
    encoding: options.Encoding = None,
    encoder: options.Encoder = None,
    entailment: options.Entailment = None,
    model: options.Model = None,
    api_base: options.ApiBase = None,
    param: options.Param = None,
) -> None:
    """Measure how well ClinFEScore agrees with clinicians' labels, in a column label or in --labels."""
    from expert_router.eval.agreement import correlate_pairs
    from expert_router.eval.scoring.scorer import shared_scorer
    from expert_router.report.plotting import check_plot
    from expert_router.report.scatter import plot_agreement

    if plot:
        check_plot(plot)
    _refuse_outcome_runs(source)
    choices: dict[str, Any] = {
        "scorer": shared_scorer(encoder, entailment, model, api_base, options.named_params(param)),
        "measure": measure,
        "order": None if order is None else order.split(","),
        "baselines": baselines,
        "columns": options.named_columns(column),
        "worksheet": worksheet,
        "encoding": encoding,
        "seed": seed,
        "resamples": resamples,
    }
    graded = None
    if len(source) > 1 or source[0].expanduser().is_dir():
        from expert_router.runs.sheets import correlate_runs

        options.refuse("a run folder", {"--split": split, "--compare": compare})
        if files := [path for path in source if path.expanduser().is_file()]:
            raise InputError(
                f"{files[0]} is a file. Name one table of pairs, or run folders, and put --labels before "
                "each file of labels."
            )
        if not labels:
            export = shlex.join(["expert-router", "sheet", *map(str, source), "--out", "grades.xlsx"])
            raise InputError(
                f"A run holds no labels. Export it with `{export}`, and pass the graded sheet as --labels."
            )
        graded = correlate_runs(source, labels, correct_from=correct_from, **choices)
        agreement = graded.agreement
    else:
        options.refuse("a table of pairs", {"--correct-from": correct_from})
        agreement = correlate_pairs(source[0], labels or None, split=split, compare=compare or (), **choices)

    if as_json:
        typer.echo(json.dumps(_as_json(agreement, graded)))
    else:
        _print(agreement, graded)
    if plot and agreement:
        plot_agreement(agreement, plot)
        say(f"Wrote {plot}.")
    elif plot:
        say(f"Did not write {plot}: there is no correlation to draw.")


def _refuse_outcome_runs(source: list[Path]) -> None:
    """Before the score is loaded, and before anyone is sent to make a sheet."""
    for folder in (path for path in source if (path.expanduser() / "run.json").is_file()):
        from expert_router.runs.run import load_run, require_diagnoses

        require_diagnoses(load_run(folder), "clinicians have nothing in it to grade")


def _as_json(agreement: "Agreement | None", graded: "GradedRuns | None") -> dict[str, Any]:
    from expert_router.eval.agreement.results import COEFFICIENTS

    figures: dict[str, Any] = {"n": 0, **dict.fromkeys(COEFFICIENTS), "notes": []}
    if agreement:
        figures |= agreement.model_dump(mode="json")
    if graded:
        if len(graded.systems) == 1:
            figures |= graded.systems[0].model_dump(mode="json", exclude={"name", "paired"})
        figures |= graded.model_dump(mode="json", include={"systems", "questions"})
        figures["notes"] = [*graded.notes, *figures["notes"]]
    return figures


def _print(agreement: "Agreement | None", graded: "GradedRuns | None") -> None:
    from expert_router.report.grading_agreement import print_agreement
    from expert_router.report.grading_table import print_accuracies, print_question

    console = Console(highlight=False, markup=False, emoji=False)
    if graded:
        only = graded.systems[0]
        if len(graded.systems) > 1:
            print_accuracies(console, graded.systems)
        elif only.accuracy:
            console.print(f"Clinician-verified accuracy: {only.accuracy:.1%}", style="bold")
            console.print(
                f"{only.correct:,} correct of {only.counted:,}, of which {len(only.failed):,} failed. "
                f"{len(only.ungraded):,} more are ungraded."
            )
        for name, question in graded.questions.items():
            print_question(console, name, question)
        console.print()
    if agreement:
        print_agreement(console, agreement)
