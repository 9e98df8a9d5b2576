"""The `score` command, and the options that `correlate` shares with it."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from expert_router.cli.cases import FILES_PANEL, ColumnOption, WorksheetOption, named_columns
from expert_router.core.errors import InputError
from expert_router.report.text import plain

if TYPE_CHECKING:
    from expert_router.eval.scoring import Score

_SCORER = "The score"

Source = Annotated[
    Path,
    typer.Argument(
        metavar="PAIRS",
        help="A CSV, TSV, xlsx, JSON or JSON Lines file with the columns id, "
        "prediction and reference; or a run folder.",
        show_default=False,
    ),
]
EncoderOption = Annotated[
    str | None, typer.Option(help="Another sentence encoder, by name or folder.", rich_help_panel=_SCORER)
]
EntailmentOption = Annotated[
    str | None,
    typer.Option(help="An entailment model for long text, by name or folder.", rich_help_panel=_SCORER),
]
ModelOption = Annotated[
    str | None,
    typer.Option(help="A LiteLLM model that extracts and judges the facts.", rich_help_panel=_SCORER),
]
ApiBaseOption = Annotated[
    str | None, typer.Option(metavar="URL", help="The server of that model.", rich_help_panel=_SCORER)
]
SplitOption = Annotated[
    str | None,
    typer.Option(help="Only the rows with this value in the column split.", rich_help_panel=FILES_PANEL),
]


def score(
    source: Source,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON for each pair, with its facts.")
    ] = False,
    split: SplitOption = None,
    column: ColumnOption = None,
    worksheet: WorksheetOption = None,
    encoder: EncoderOption = None,
    entailment: EntailmentOption = None,
    model: ModelOption = None,
    api_base: ApiBaseOption = None,
) -> None:
    """Score predictions against their references with ClinFEScore."""
    from expert_router.eval.pairs import read_pairs
    from expert_router.eval.scoring.scorer import shared_scorer

    scorer = shared_scorer(encoder, entailment, model, api_base)
    if is_run(source):
        from expert_router.runs.sheets import score_run

        refuse_options("a run folder", {"--split": split, "--column": column, "--worksheet": worksheet})
        scores = score_run(source, scorer=scorer)
    else:
        pairs = read_pairs(source, split=split, columns=named_columns(column), worksheet=worksheet)
        scored = scorer.score_all([(pair.prediction, pair.reference) for pair in pairs])
        scores = {pair.id: result for pair, result in zip(pairs, scored, strict=True)}

    if as_json:
        for name, result in scores.items():
            typer.echo(json.dumps({"id": name, **result.model_dump(mode="json")}))
    else:
        _print_table(scores)
    for line in (*_totals(list(scores.values())), f"Signature: {scorer.signature}"):
        Console(stderr=as_json, soft_wrap=True).print(plain(line))
    if any(result.f1 is None for result in scores.values()):
        raise typer.Exit(1)


def is_run(source: Path) -> bool:
    """Whether the argument names a run folder rather than a table."""
    return source.expanduser().is_dir()


def refuse_options(source: str, options: Mapping[str, object]) -> None:
    """Refuse options that would otherwise be ignored for this kind of source."""
    if given := [name for name, value in options.items() if value]:
        raise InputError(f"{' and '.join(given)} cannot be used with {source}.")


def _print_table(scores: Mapping[str, "Score"]) -> None:
    from rich.table import Column, Table

    numbers = (Column(name, justify="right") for name in ("precision", "recall", "F1"))
    table = Table(Column("id", overflow="fold"), *numbers, "rank", "verdict", box=None, pad_edge=False)
    for name, result in scores.items():
        figures = (
            "-" if value is None else f"{value:.3f}" for value in (result.precision, result.recall, result.f1)
        )
        verdict = f"{result.verdict}. {result.note}" if result.f1 is None else result.verdict
        table.add_row(plain(name), *figures, str(result.rank or "-"), plain(verdict))
    Console().print(table, "")


def _totals(scores: Sequence["Score"]) -> list[str]:
    verdicts: Counter[str] = Counter(result.verdict for result in scores)
    counts = (
        f"{verdicts[verdict]:,} {verdict} ({verdicts[verdict] / len(scores):.1%})"
        for verdict in ("correct", "partly", "wrong", "not scored")
        if verdicts[verdict]
    )
    lines = [f"{len(scores):,} in all: {', '.join(counts) or 'nothing to score'}."]
    if scored := [result for result in scores if result.f1 is not None]:
        precision, recall, f1 = (
            fmean(getattr(result, name) for result in scored) for name in ("precision", "recall", "f1")
        )
        lines.append(
            f"Mean of the {len(scored):,} scored: precision {precision:.3f}, recall {recall:.3f}, "
            f"F1 {f1:.3f}."
        )
        if len(scored) < len(scores):
            lines.append(f"Mean F1 of all {len(scores):,}: {f1 * len(scored) / len(scores):.3f}.")
    return lines
