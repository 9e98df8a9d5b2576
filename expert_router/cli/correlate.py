"""The `correlate` command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from rich.console import Console
from rich.table import Column, Table

from expert_router.cli import options
from expert_router.cli.terminal import say
from expert_router.core.case import accepted_names
from expert_router.core.errors import InputError
from expert_router.report.text import plain

if TYPE_CHECKING:
    from expert_router.eval.agreement import Agreement, Grading

_LABELS, _STATISTICS = "Labels", "Statistics"
_COEFFICIENTS = {"spearman": "Spearman", "pearson": "Pearson", "kendall": "Kendall", "auroc": "AUROC"}
_EXCERPT = 120


def correlate(
    source: options.Pairs,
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
    grading = None
    if source.expanduser().is_dir():
        from expert_router.runs.sheets import correlate_run

        options.refuse("a run folder", {"--split": split, "--compare": compare})
        if not labels:
            raise InputError(
                f"A run holds no labels. Export it with `expert-router sheet {source} --out grades.xlsx`, "
                "and pass the graded sheet as --labels."
            )
        grading = correlate_run(source, labels, correct_from=correct_from, **choices)
        agreement = grading.agreement
    else:
        options.refuse("a table of pairs", {"--correct-from": correct_from})
        agreement = correlate_pairs(source, labels or None, split=split, compare=compare or (), **choices)

    if as_json:
        typer.echo(json.dumps(_as_json(agreement, grading)))
    else:
        _print(agreement, grading)
    if plot and agreement:
        plot_agreement(agreement, plot)
        say(f"Wrote {plot}.")
    elif plot:
        say(f"Did not write {plot}: there is no correlation to draw.")


def _as_json(agreement: "Agreement | None", grading: "Grading | None") -> dict[str, Any]:
    figures: dict[str, Any] = {"n": 0, **dict.fromkeys(_COEFFICIENTS), "notes": []}
    if agreement:
        figures |= agreement.model_dump(mode="json")
    if grading:
        figures |= grading.model_dump(mode="json", exclude={"agreement"}) | {
            "notes": [*grading.notes, *figures["notes"]]
        }
    return figures


def _print(agreement: "Agreement | None", grading: "Grading | None") -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    if grading and grading.accuracy:
        console.print(f"Clinician-verified accuracy: {grading.accuracy:.1%}", style="bold")
        console.print(
            f"{grading.correct:,} correct of {grading.counted:,}, of which {len(grading.failed):,} failed. "
            f"{len(grading.ungraded):,} more are ungraded.\n"
        )
    if not agreement:
        return
    console.print(f"ClinFEScore {agreement.measure} against {agreement.n:,} labels", style="bold")
    console.print(
        f"95% intervals from resampling {agreement.cases:,} cases; {len(agreement.left_out):,} items left "
        "out."
    )
    if agreement.scale:
        console.print(plain(f"Scale, from 0: {' < '.join(agreement.scale)}"))
    console.print("", _figures(agreement))
    if raters := agreement.raters:
        console.print(
            f"\nCeiling: {len(raters.names)} raters on {raters.n:,} items, each against the rest",
            style="bold",
        )
        console.print(f"Spearman {raters.spearman:.2f}, Pearson {raters.pearson:.2f}")
        console.print(f"Krippendorff's alpha {raters.alpha:.2f}")
        if raters.score_spearman:
            console.print(f"ClinFEScore in a rater's place: Spearman {raters.score_spearman:.2f}")
    if agreement.worst:
        console.print("\nWorst disagreements", style="bold")
        console.print(_worst(agreement))
    console.print(plain(f"\nSignature: {agreement.signature}"), soft_wrap=True)


def _table(*headings: str) -> Table:
    return Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)


def _figures(agreement: "Agreement") -> Table:
    table = _table("", "score", "value [95% interval]", "ClinFEScore's lead", "p")
    for key, title in _COEFFICIENTS.items():
        if own := getattr(agreement, key):
            table.add_row(title, "ClinFEScore", f"{own:.2f}", style="bold")
            for name, baseline in agreement.baselines.items():
                lead = baseline.lead[key]
                p_value = f"{lead.p_value:.3f}" if lead.p_value >= 0.001 else "<0.001"
                table.add_row("", plain(name), f"{getattr(baseline, key):.2f}", f"{lead:+.2f}", p_value)
    return table


def _worst(agreement: "Agreement") -> Table:
    table = _table("id", "score", "label", "prediction", "reference")
    for point in agreement.worst:
        label = (
            agreement.scale[int(point.label)]
            if agreement.scale and point.label.is_integer()
            else f"{point.label:.3g}"
        )
        reference = " || ".join(accepted_names(point.reference))
        texts = (point.id, f"{point.score:.2f}", label, _excerpt(point.prediction), _excerpt(reference))
        table.add_row(*map(plain, texts))
    return table


def _excerpt(text: str | None) -> str:
    line = " ".join((text or "").split())
    return line if len(line) <= _EXCERPT else f"{line[: _EXCERPT - 1]}…"
