"""A run's figures as tables for the terminal."""

from collections.abc import Iterable, Iterator, Mapping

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
    figures = (Column(heading, justify="right", no_wrap=True) for heading in headings)
    return Table(title, *figures, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)


def _spaced(*parts: RenderableType) -> Iterator[RenderableType]:
    for part in parts:
        yield from (part, "")


def _side_by_side(cells: Iterable[str]) -> str:
    return " ".join(cell.rjust(len("100.0%")) for cell in cells)


def _accuracy_table(groups: dict[str, Figures]) -> Table:
    titles = accuracy_by_step(next(iter(groups.values())))
    table = _table("", *(f"{title}\n{_side_by_side(TOP_HEADINGS)}" for title in titles))
    for name, figures in groups.items():
        if len(groups) > 1:
            table.add_row(plain(f"{name} ({figures.cases})", "bold"))
        for row in zip(*accuracy_by_step(figures).values(), strict=True):
            step = "  " * (len(groups) > 1) + row[0][0]
            table.add_row(plain(step), *(_side_by_side(percentages(accuracy)) for _, accuracy in row))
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
    totals = Table(box=None, show_header=False, pad_edge=False)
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
    yield from (plain(""), totals, plain(""))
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
        return Group(*_spaced(*measures, totals), *key)
    if summary.figures is None:
        return Group(*_spaced(totals), plain("No case has a reference, so there is no accuracy to report."))
    groups = {"cases with a reference": summary.figures, **summary.subsets}
    diagnosis = [_score_table(groups), _accuracy_table(groups)]
    if leading:
        tables: list[RenderableType] = [*measures, plain("The final diagnosis, by name:"), *diagnosis]
        return Group(*_spaced(*tables, totals), *key, plain(_KEY, "dim"))
    return Group(*_spaced(*diagnosis, *measures, totals), plain(_KEY, "dim"))
