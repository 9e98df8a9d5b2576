"""The tables for a paper: a row for each arm, and the sets of cases side by side."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from expert_router.eval.statistics import Estimate
from expert_router.files.tables.printed import Cell, ColumnGroup, PrintedTable
from expert_router.runs.comparison.rows import Sets

if TYPE_CHECKING:
    from expert_router.runs.comparison.model import Arm, Comparison

_Columns = dict[str, Callable[["Arm"], Cell]]
_ABSENT = Cell("-")


def p_words(p_value: float | None) -> str:
    return "" if p_value is None else "<0.001" if p_value < 0.0005 else f"{p_value:.3f}"


def cost_words(cost: float | None) -> str:
    return "unknown" if cost is None else "<$0.0001" if 0 < cost < 0.0001 else f"${cost:,.4f}"


def estimate_cell(estimate: Estimate | None, *, is_share: bool = False, sign: str = "") -> Cell:
    """A share is in percent. Resampling cases that are all alike gives no interval."""
    if estimate is None:
        return Cell("") if sign else _ABSENT
    value, low, high = (
        f"{number:{sign}z.1%}"[:-1] if is_share else f"{number:{sign}z.3f}"
        for number in (estimate.value, *estimate.ci)
    )
    return Cell(value, f"[{low}, {high}]" if estimate.ci[1] - estimate.ci[0] > 1e-9 else "")


def figure_of(arm: "Arm", name: str) -> Estimate | None:
    found: Estimate | None = arm.measures.get(name) or getattr(arm, name, None)
    return found


def task_measures(comparison: "Comparison") -> list[str]:
    """The scores against stages' own references, as means over the stages."""
    names = dict.fromkeys(name for arm in comparison.arms for name in arm.measures)
    return [name for name in names if ", stage" not in name and not name.startswith("seeking")]


def arm_names(sets: Sets) -> list[str]:
    return list(dict.fromkeys(arm.name for comparison in sets.values() for arm in comparison.arms))


def _value(name: str, arm: "Arm") -> Cell:
    return estimate_cell(figure_of(arm, name), is_share=name == "correct")


def _p(name: str, arm: "Arm") -> Cell:
    return Cell(p_words(arm.p_holm.get(name)))


def _accuracy(comparison: "Comparison") -> _Columns:
    columns: _Columns = {
        "correct, %": partial(_value, "correct"),
        "difference": lambda arm: estimate_cell(arm.differences.get("correct"), is_share=True, sign="+"),
        "p": partial(_p, "correct"),
    }
    return columns if comparison.graded else {}


def _score(comparison: "Comparison") -> _Columns:
    parts = {"precision": "precision", "recall": "recall", "F1": "clinfescore"}
    columns: _Columns = {heading: partial(_value, name) for heading, name in parts.items()}
    return columns | {"p (F1)": partial(_p, "clinfescore")} if comparison.graded else {}


def _stage_scores(comparison: "Comparison") -> _Columns:
    return {
        heading: partial(cell, name)
        for name in task_measures(comparison)
        for heading, cell in ((name, _value), (f"p ({name})", _p))
    }


def _spent(_: "Comparison") -> _Columns:
    return {
        "experts": lambda arm: Cell(f"{arm.experts_per_stage:.1f}"),
        "calls": lambda arm: Cell(f"{arm.calls:.1f}"),
        "tokens": lambda arm: Cell("unknown" if arm.tokens is None else f"{arm.tokens:,.0f}"),
        "cost": lambda arm: Cell(cost_words(arm.cost)),
    }


def paper_tables(sets: Sets) -> list[PrintedTable]:
    kinds = [
        ("Accuracy: the share of cases whose diagnosis is correct.", _accuracy, "correct"),
        ("ClinFEScore of the conclusion.", _score, "clinfescore"),
        ("Scores against each stage's own reference.", _stage_scores, None),
    ]
    tables = [
        _table(f"{title} {_test_words(sets, figure)}".strip(), sets, columns, is_tested=True)
        for title, columns, figure in kinds
    ]
    spent = "What was spent: experts a stage, and model calls, tokens and US dollars a case."
    return [table for table in (*tables, _table(spent, sets, _spent, is_tested=False)) if table.groups]


def _baselines(sets: Sets) -> dict[str, str]:
    return {arm.name: arm.against for c in sets.values() for arm in c.arms if arm.against is not None}


def _test_words(sets: Sets, figure: str | None) -> str:
    intervals = "Brackets hold 95% intervals."
    if not (baselines := {*_baselines(sets).values()}):
        return intervals
    against = baselines.pop() if len(baselines) == 1 else "the arm numbered under vs."
    tests = sum(figure in arm.differences for comparison in sets.values() for arm in comparison.arms)
    family = "the tests of its figure" if figure is None else f"{tests:,} tests"
    corrected = f", and p is corrected for {family} by Holm's method" * (tests != 1)
    return f"{intervals} Tests are paired by case against {against}{corrected}."


def _table(
    caption: str, sets: Sets, columns_of: Callable[["Comparison"], _Columns], *, is_tested: bool
) -> PrintedTable:
    names, baselines = arm_names(sets), _baselines(sets)
    is_numbered = len({*baselines.values()}) > 1
    repeats = {arm.name: arm.repeats for comparison in sets.values() for arm in comparison.arms}
    labels = [
        f"{number}. " * is_numbered + name + f" ({repeats[name]} repeats)" * (repeats[name] > 1)
        for number, name in enumerate(names, 1)
    ]
    groups = []
    for title, comparison in sets.items():
        columns = columns_of(comparison)
        size = comparison.graded if columns_of in (_accuracy, _score) else comparison.cases
        if columns:
            cells = list(_cells(comparison, names, columns))
            groups.append(ColumnGroup(title, [*columns], cells, f"n = {size:,}"))
    if groups and is_numbered and is_tested:
        numbers = [[Cell(str(names.index(baselines[n]) + 1) if n in baselines else "")] for n in names]
        groups.insert(0, ColumnGroup("", ["vs."], numbers))
    return PrintedTable(caption, "arm", labels, groups)


def _cells(comparison: "Comparison", names: Sequence[str], columns: _Columns) -> Iterator[list[Cell]]:
    arms = {arm.name: arm for arm in comparison.arms}
    for name in names:
        yield [cell(arms[name]) if name in arms else _ABSENT for cell in columns.values()]


def paper_notes(sets: Sets) -> list[str]:
    """Each once, with the names of its sets unless it holds for all."""
    holders: dict[str, list[str]] = {}
    for name, comparison in sets.items():
        left_out = f"Left out for the flag {' or '.join(comparison.without)}: {comparison.left_out:,}."
        for note in [left_out] * bool(comparison.without) + [*comparison.notes]:
            holders.setdefault(note, []).append(name)
    notes = [
        note if len(names) == len(sets) else f"{', '.join(names)}: {note}" for note, names in holders.items()
    ]
    signatures = dict.fromkeys(c.score_signature for c in sets.values() if c.graded)
    return notes + [f"Signature: {signature}" for signature in signatures]
