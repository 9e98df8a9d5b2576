"""An outcome run's figures as plain tables and sentences, for the terminal and for notebooks."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from expert_router.eval.risk import RANKING, TITLES
from expert_router.runs.comparison.paper import estimate_cell, p_words
from expert_router.runs.risk_figures import BaselineFigures, OutcomeFigures, RiskFigures

_FEW = 30


class WordTable(NamedTuple):
    headings: list[str]
    rows: list[list[str]]


def outcome_heading(task: str, cases: int, events: int) -> str:
    if not cases:
        return f"{task}: no case has a known outcome, so the risks cannot be measured."
    share = f"{events:,} of {cases:,} case{'s' * (cases != 1)} with a known outcome ({events / cases:.1%})"
    return f"{task}: it happened in {share}."


def _beside_baselines(outcome: OutcomeFigures, names: tuple[str, ...]) -> WordTable:
    systems = [("panel", outcome.panel), ("before calibration", outcome.uncalibrated)]
    is_tested = any(baseline.p_holm for baseline in outcome.baselines.values())

    def cells(figures: RiskFigures, name: str) -> list[str]:
        p_value = figures.p_holm.get(name) if isinstance(figures, BaselineFigures) else None
        return [str(estimate_cell(getattr(figures, name))), *[p_words(p_value)] * is_tested]

    return WordTable(
        ["", *(heading for name in names for heading in [TITLES[name], *["p"] * is_tested])],
        [
            [label, *(cell for name in names for cell in cells(figures, name))]
            for label, figures in [*systems, *outcome.baselines.items()]
            if figures and getattr(figures, names[0])
        ],
    )


def _by_stage(outcome: OutcomeFigures) -> WordTable:
    rows = []
    for stage in outcome.stages if len(outcome.stages) > 1 else ():
        if stage.figures:
            first, *rest = (estimate_cell(getattr(stage.figures, name)) for name in TITLES)
            rows.append([stage.name, f"{stage.answered:,}", str(first), *(cell.value for cell in rest)])
    return WordTable(["by stage (fused)", "risks", *TITLES.values()], rows)


def outcome_tables(outcome: OutcomeFigures) -> list[WordTable]:
    tables = [_beside_baselines(outcome, RANKING), _beside_baselines(outcome, ("brier", "ece"))]
    return [table for table in (*tables, _by_stage(outcome)) if table.rows]


def source_words(sources: Mapping[str, int]) -> str:
    return ", ".join(f"{source} {count:,}" for source, count in sources.items())


def is_mixed(sources: Mapping[str, int]) -> bool:
    return len(sources) > 1 or "mixed" in sources


def on_the_events(cases: int, events: int) -> Iterator[str]:
    if cases and events in (0, cases):
        yield "AUROC and AUPRC need cases both with and without the outcome."
    if cases and min(events, cases - events) < _FEW:
        kind = "with" if events <= cases - events else "without"
        yield f"With fewer than {_FEW} cases {kind} the outcome, the intervals are too narrow."


def on_partial_baselines(counts: Mapping[str, int], cases: int) -> Iterator[str]:
    if partial := ", ".join(f"{name} {count:,}" for name, count in counts.items() if count < cases):
        yield f"A baseline is measured and tested only on the cases that it has a risk for: {partial}."


def outcome_notes(outcome: OutcomeFigures) -> Iterator[str]:
    """What a reader should know before trusting the figures."""
    if outcome.sources:
        yield f"Sources of the risks: {source_words(outcome.sources)}."
    if is_mixed(outcome.sources):
        yield "The sources are mixed, and risks from different sources may not be on one scale."
    if outcome.failed and outcome.panel:
        yield f"Failed cases: {outcome.failed:,}. Each counts with the mean risk of the answered cases."
    elif outcome.failed:
        yield "Every case with a known outcome failed, so the panel has no figures."
    if len(outcome.stages) > 1 and any(
        0 < s.answered < outcome.cases - outcome.failed for s in outcome.stages
    ):
        yield "A case that had no risk yet at a stage counts there with the mean of the others."
    yield from on_partial_baselines({name: b.cases for name, b in outcome.baselines.items()}, outcome.cases)
    yield from on_the_events(outcome.cases, outcome.events)


def outcome_key(outcome: OutcomeFigures) -> str:
    if not (outcome.panel or outcome.baselines):
        return ""
    tests = sum(bool(baseline.p_holm) for baseline in outcome.baselines.values())
    corrected = ", after Holm's correction" * (tests > 1)
    key = "Brackets hold 95% intervals. For Brier and ECE, lower is better."
    return key + f"\np tests the panel against that row, case by case{corrected}." * bool(tests)
