"""A comparison as tables for the terminal. Arms are rows, so that any number fit in 80 columns."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Column, Table

from expert_router.eval.risk import TITLES
from expert_router.report.text import plain
from expert_router.runs.comparison.model import SCORE_TITLES, SHARE_TITLES, Arm, Comparison
from expert_router.runs.comparison.paper import (
    cost_words,
    estimate_cell,
    figure_of,
    p_words,
    paper_notes,
    task_measures,
)
from expert_router.runs.comparison.rows import Sets, setting_words
from expert_router.runs.outcome_words import outcome_heading


def comparison_tables(sets: Sets, *, full: bool = False) -> Group:
    """A short table for each set of cases. In `full`, a table for each figure follows."""
    parts = [part for name, comparison in sets.items() for part in _parts(name, comparison, full)]
    return Group(*parts, plain(_key(sets)), *(plain(note, "dim") for note in paper_notes(sets)))


def _key(sets: Sets) -> str:
    arms = [arm for comparison in sets.values() for arm in comparison.arms + comparison.baselines]
    baselines = {arm.against for arm in arms if arm.against is not None}
    against = min(baselines) if len(baselines) == 1 else "the arm numbered under vs."
    corrected = ", and p is corrected by Holm's method" * (sum(bool(arm.differences) for arm in arms) > 1)
    tests = f" Tests are paired by case against {against}{corrected}." * bool(baselines)
    if all(comparison.task for comparison in sets.values()):
        return (
            f"Brackets hold 95% intervals.{tests} For Brier and ECE, lower is better. Spending is per case."
        )
    return f"Brackets hold 95% intervals.{tests} Calls and cost are per case."


def _parts(name: str, comparison: Comparison, full: bool) -> Iterator[RenderableType]:
    arms, cases = (
        comparison.arms,
        f"{comparison.cases:,} case{'s' * (comparison.cases != 1)}, {comparison.graded:,} with a reference",
    )
    if comparison.task:
        yield plain(
            outcome_heading(name or comparison.task, comparison.graded, comparison.events or 0), "bold"
        )
    else:
        yield plain(f"{name}: {cases}" if name else cases, "bold")
    yield from (_short_table(comparison), plain(""))
    if not full:
        return
    yield _arms_table(arms)
    for figure, title in (SHARE_TITLES | SCORE_TITLES).items():
        if (any if comparison.task else all)(getattr(arm, figure) for arm in arms):
            yield plain(f"\n{title}{', %' if figure in SHARE_TITLES else ''}", "bold")
            yield _quality_table(arms + comparison.baselines, figure)
    if any(arm.measures for arm in arms):
        yield plain("\nStage scores and process measures", "bold")
        yield _measures_table(arms)
    yield plain("\nSpent per case", "bold")
    yield from (_spending_table(arms), plain(""))
    if any(arm.spread for arm in arms):
        yield plain("SD is the spread between repeats.")


def _short_table(comparison: Comparison) -> Table:
    """It leads with the share correct or AUROC or, where no case is graded, with the task's own measures."""
    arms = comparison.arms + comparison.baselines
    names = [arm.name for arm in arms]
    figures = TITLES if comparison.task else {"correct": "correct, %", "clinfescore": "F1"}
    figures = figures if comparison.graded else {}
    figures = figures or {name: name.replace(" ", "\n") for name in task_measures(comparison)}
    is_numbered, is_paid = len({arm.against for arm in arms}) > 2, any(arm.calls for arm in arms)
    columns: dict[str, list[str]] = {}
    for place, (figure, heading) in enumerate(figures.items()):
        cells = [estimate_cell(figure_of(arm, figure), is_share=figure == "correct") for arm in arms]
        columns[heading] = [cell.value if place else str(cell) for cell in cells]
        if place == 0 and len(arms) > 1:
            if is_numbered:
                columns["vs."] = [str(names.index(arm.against) + 1) if arm.against else "" for arm in arms]
            if not comparison.task:
                gaps = (arm.differences.get(figure) for arm in arms)
                columns["diff."] = [
                    estimate_cell(gap, is_share=figure == "correct", sign="+").value for gap in gaps
                ]
            columns["p"] = [p_words(arm.p_holm.get(figure)) for arm in arms]
    if comparison.task:
        # Four figures leave room for one more column in 80.
        heading, spent = ("calls", "calls") if is_paid else ("consul-\ntations", "consultations")
        columns[heading] = [f"{getattr(arm, spent):.1f}" if arm.runs else "" for arm in arms]
    elif is_paid:
        columns |= {"calls": [f"{a.calls:.1f}" for a in arms], "cost": [cost_words(a.cost) for a in arms]}
    else:
        columns["consultations"] = [f"{arm.consultations:.1f}" for arm in arms]
    table = _table(*columns, no_wrap=True)
    for place, name in enumerate(names):
        label = f"{place + 1}. " * is_numbered + name
        table.add_row(plain(label), *(plain(cells[place]) for cells in columns.values()))
    return table


def _table(*headings: str, no_wrap: bool = False) -> Table:
    columns = (Column(heading, justify="right", overflow="fold", no_wrap=no_wrap) for heading in headings)
    return Table(Column("arm", overflow="fold"), *columns, box=None, pad_edge=False, header_style="dim")


def _arms_table(arms: tuple[Arm, ...]) -> Table:
    table = _table("repeats", "failed")
    table.add_column("settings", overflow="fold")
    for arm in arms:
        own, first = arm.settings | arm.versions, arms[0].settings | arms[0].versions
        shown = {key: value for key, value in own.items() if arm is arms[0] or value != first[key]}
        same = "" if arm is arms[0] else "as the first"
        table.add_row(
            plain(arm.name), str(arm.repeats), f"{arm.failed:,}", plain(setting_words(shown) or same)
        )
    return table


def _tested(arm: Arm, name: str) -> list[str]:
    difference = estimate_cell(arm.differences.get(name), is_share=name in SHARE_TITLES, sign="+")
    return [str(difference), p_words(arm.p_holm[name])] if name in arm.differences else []


def _quality_table(arms: tuple[Arm, ...], name: str) -> Table:
    scale, spec = (100, ".1f") if name in SHARE_TITLES else (1, ".3f")
    has_repeats = any(arm.spread for arm in arms)
    table = _table("value", *["SD"] * has_repeats, *["difference", "p"] * (len(arms) > 1), no_wrap=True)
    for arm in arms:
        cells = [str(estimate_cell(getattr(arm, name), is_share=name in SHARE_TITLES))]
        if has_repeats:
            cells.append(f"{arm.spread[name] * scale:{spec}}" if name in arm.spread else "")
        table.add_row(*map(plain, [arm.name, *cells, *_tested(arm, name)]))
    return table


def _measures_table(arms: tuple[Arm, ...]) -> Table:
    table = _table("value", "difference", "p")
    for name in dict.fromkeys(name for arm in arms for name in arm.measures):
        table.add_row(plain(name.replace("_", " "), "bold"))
        for arm in (arm for arm in arms if name in arm.measures):
            table.add_row(
                *map(plain, [f"  {arm.name}", estimate_cell(arm.measures[name]), *_tested(arm, name)])
            )
    return table


def _spending_table(arms: tuple[Arm, ...]) -> Table:
    table = _table("experts\na stage", "consul-\ntations", "calls", "tokens", "cost", "seconds", no_wrap=True)
    for arm in arms:
        table.add_row(
            plain(arm.name),
            f"{arm.experts_per_stage:.1f}",
            f"{arm.consultations:.1f}",
            f"{arm.calls:.1f}",
            "unknown" if arm.tokens is None else f"{arm.tokens:,.0f}",
            cost_words(arm.cost),
            f"{arm.seconds:,.2f}",
        )
    return table
