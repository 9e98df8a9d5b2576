"""The `score` command."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from expert_router.cli import options
from expert_router.report.text import plain

if TYPE_CHECKING:
    from expert_router.eval.scoring import Score


def score(
    source: options.Pairs,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON for each pair, with its facts.")
    ] = False,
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
    """Score predictions against their references with ClinFEScore."""
    from expert_router.eval.pairs import read_pairs
    from expert_router.eval.scoring.scorer import shared_scorer

    scorer = shared_scorer(encoder, entailment, model, api_base, options.named_params(param))
    if source.expanduser().is_dir():
        from expert_router.runs.sheets import score_run

        options.refuse(
            "a run folder",
            {"--split": split, "--column": column, "--worksheet": worksheet, "--encoding": encoding},
        )
        scores = score_run(source, scorer=scorer)
    else:
        pairs = read_pairs(
            source, split=split, columns=options.named_columns(column), worksheet=worksheet, encoding=encoding
        )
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
