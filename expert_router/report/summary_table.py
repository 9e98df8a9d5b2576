"""A run's figures as tables for the terminal."""

from collections.abc import Iterator, Mapping

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column, Table

from expert_router.report.text import plain
from expert_router.report.wording import MEASURES, leading_measures
from expert_router.runs.outcome_words import outcome_heading, outcome_key, outcome_notes, outcome_tables
from expert_router.runs.risk_figures import OutcomeFigures
from expert_router.runs.summary import (
    TOP_HEADINGS,
    Figures,
    Summary,
    accuracy_by_step,
    aid_lines,
    percentages,
)

_KEY = (
    "Correct: the same diagnosis or a more specific one, with nothing contradicted.\n"
    "Exact concept: the same disease as the reference, not a subtype or a parent.\n"
    "Fused: a stage's opinions merged, before any conclusion."
)


def _table(title: str, *headings: str) -> Table:
    return Table(title, *(Column(h, justify="right") for h in headings), box=box.SIMPLE_HEAD, pad_edge=False)


def _accuracy_table(title: str, groups: dict[str, Figures]) -> Table:
    table = _table(title, *TOP_HEADINGS)
    for name, figures in groups.items():
        table.add_row(plain(f"{name} ({figures.cases})", "bold"))
        for step, accuracy in accuracy_by_step(figures)[title]:
            table.add_row(plain(f"  {step}"), *percentages(accuracy))
    return table


def _score_table(groups: dict[str, Figures]) -> Table:
    table = _table("ClinFEScore", "correct", "partly", "not scored", "mean F1")
    for name, f in groups.items():
        rest = f"{f.partly:.1%}", str(f.not_scored), f"{f.clinfescore:.3f}"
        table.add_row(plain(f"{name} ({f.cases})"), plain(f"{f.correct:.1%}", "bold"), *rest)
    return table


def _measures_table(title: str, values: dict[str, float]) -> Table:
    table = _table(title, "mean")
    for name, value in values.items():
        table.add_row(name.replace("_", " "), f"{value:,.3f}")
    return table


def _totals_table(summary: Summary, versions: Mapping[str, str]) -> Table:
    totals = Table(box=box.SIMPLE, show_header=False, pad_edge=False)
    totals.add_row("cases", str(summary.cases))
    totals.add_row("failed", str(summary.failed))
    if summary.incomplete:
        totals.add_row("incomplete (an expert is missing)", str(summary.incomplete))
    if summary.expert_failures:
        totals.add_row("experts that gave no opinion", str(summary.expert_failures))
    totals.add_row("experts per stage", f"{summary.experts_per_stage:.1f}")
    totals.add_row("distinct experts per case", f"{summary.distinct_experts:.1f}")
    totals.add_row("model calls per case", f"{summary.calls_per_case:.1f}")
    totals.add_row("tokens per case", f"{summary.tokens_per_case:,.0f}")
    for name in ("library", "lessons"):
        for source in filter(None, versions.get(name, "").split("; ")):
            without_digest = source.rpartition(", ")[0]
            totals.add_row(name, plain(without_digest or source))
    for label, text in aid_lines(summary):
        totals.add_row(label, plain(text))
    if summary.paid.calls or summary.usage.calls:
        totals.add_row(
            "requests sent, in all tries", f"{summary.paid.calls:,} ({summary.paid.retries:,} retries)"
        )
        totals.add_row("replies from the cache", f"{summary.usage.cached:,}")
        totals.add_row("paid", "unknown" if summary.paid.cost is None else f"${summary.paid.cost:,.4f}")
    return totals


def _outcome_parts(outcome: OutcomeFigures, totals: Table) -> Iterator[RenderableType]:
    yield plain(outcome_heading(outcome.task, outcome.cases, outcome.events), "bold")
    for (corner, *headings), rows in outcome_tables(outcome):
        figures = (Column(heading, justify="right", no_wrap=True) for heading in headings)
        table = Table(Column(corner, overflow="fold"), *figures, box=None, pad_edge=False, header_style="dim")
        for row in rows:
            table.add_row(*map(plain, row))
        yield from (plain(""), table)
    yield totals
    yield from map(plain, outcome_notes(outcome))
    if key := outcome_key(outcome):
        yield plain(key, "dim")


def summary_tables(summary: Summary, versions: Mapping[str, str] | None = None) -> Group:
    totals, leading = _totals_table(summary, versions or {}), leading_measures(summary.stage_scores)
    if summary.outcome:
        return Group(*_outcome_parts(summary.outcome, totals))
    means = {
        "over all stages": {name: summary.stage_scores[name] for name in leading},
        "against each stage's reference": {n: v for n, v in summary.stage_scores.items() if n not in leading},
        "seeking": summary.process,
    }
    measures = [_measures_table(title, values) for title, values in means.items() if values]
    key = [plain(f"{name}: {MEASURES[name]}", "dim") for name in leading]
    if summary.figures is None and measures:
        return Group(*measures, totals, *key)
    if summary.figures is None:
        return Group(totals, plain("No case has a reference, so there is no accuracy to report."))
    groups = {"cases with a reference": summary.figures, **summary.subsets}
    by_stage = [_accuracy_table(title, groups) for title in accuracy_by_step(summary.figures)]
    diagnosis = [_score_table(groups), *by_stage]
    if leading:
        return Group(
            *measures, plain("The final diagnosis, by name:"), *diagnosis, totals, *key, plain(_KEY, "dim")
        )
    return Group(*diagnosis, *measures, totals, plain(_KEY, "dim"))
