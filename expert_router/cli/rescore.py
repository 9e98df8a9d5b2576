"""The `rescore` command."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from expert_router.cli import options
from expert_router.cli.terminal import say
from expert_router.core.display import either
from expert_router.report.text import plain

if TYPE_CHECKING:
    from expert_router.runs import Run
    from expert_router.runs.new_references import NewReferences

_CHANGES_SHOWN = 20


def rescore(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Run folders.")],
    references: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Corrections: a table of id, reference and optionally reason."),
    ] = None,
    cases: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="Or the run's own cases, with references corrected.")
    ] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why, for the run's record.")] = "",
    column: options.Column = None,
    stage: options.Stage = None,
    worksheet: options.Worksheet = None,
    encoding: options.Encoding = None,
    encoder: options.Encoder = None,
    entailment: options.Entailment = None,
    model: options.Model = None,
    api_base: options.ApiBase = None,
    param: options.Param = None,
) -> None:
    """Grade runs again, with corrected references or another score. The panel is asked nothing."""
    if not cases:
        reading = {"--column": column, "--stage": stage, "--worksheet": worksheet, "--encoding": encoding}
        options.refuse("anything but --cases", reading)
    options.refuse("--cases", {"--references": cases and references})
    options.refuse("unchanged references", {"--reason": reason and not (cases or references)})

    from expert_router.cases import load_cases
    from expert_router.eval.scoring.scorer import shared_scorer
    from expert_router.runs.run import load_run, require_diagnoses

    runs, score_settings = [load_run(folder) for folder in folders], (encoder, entailment, model, api_base)
    for run in runs:
        if cases or references:
            require_diagnoses(run, "it has no references to correct")
        if any(score_settings) or param:
            require_diagnoses(run, "it has no text for another score or a judge to read")
    scorer = (
        shared_scorer(*score_settings, options.named_params(param)) if any(score_settings) or param else None
    )
    columns, stages = options.named_columns(column), options.named_stages(stage)
    read = cases and load_cases(cases, columns=columns, stages=stages, worksheet=worksheet, encoding=encoding)
    given = read or references
    for run in _concerned(runs, given) if given else runs:
        before, known = _headline(run), len(run.corrections)
        run.rescore(scorer, references=given, reason=reason)
        print(plain(f"{run.path}: {before} before, and {_headline(run)} now."))
        made = run.corrections[known:]
        for change in made[:_CHANGES_SHOWN]:
            print(
                plain(f"  {change.case_id}: {either(change.was or 'none')} -> {either(change.now or 'none')}")
            )
        if cases or references:
            recorded = f"Corrected {len(made):,}, as {run.path / 'corrections.json'} records."
            say(recorded if made else "No reference differs from the run's.")


def _concerned(runs: list["Run"], given: "NewReferences") -> list["Run"]:
    """Those that have any of the cases. Every run is checked before one is changed."""
    from expert_router.runs.folder import RunFolder
    from expert_router.runs.new_references import NoSuchCasesError, wanted_references

    concerned, others = [], []
    for run in runs:
        try:
            with warnings.catch_warnings(action="ignore"):
                wanted_references(given, "", RunFolder(run.path))
            concerned.append(run)
        except NoSuchCasesError as error:
            others.append(error)
    if not concerned:
        raise others[0]
    for other in others:
        say(f"Warning: {other}", "yellow")
    return concerned


def _headline(run: "Run") -> str:
    if outcome := run.summary.outcome:
        auroc = outcome.panel and outcome.panel.auroc
        return f"AUROC {auroc.value:.3f} over {outcome.cases:,} cases" if auroc else "no AUROC"
    figures = run.summary.figures
    return f"{figures.correct:.1%} correct of {figures.cases:,}" if figures else "no accuracy"
