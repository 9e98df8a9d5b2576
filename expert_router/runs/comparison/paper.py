"""The tables for a paper: a row for each arm, and the sets of cases side by side."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from expert_router.eval.risk import TITLES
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


def _rows(comparison: "Comparison") -> tuple["Arm", ...]:
    return (*comparison.arms, *comparison.baselines)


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


def _risks(comparison: "Comparison") -> _Columns:
    return {title: partial(_value, name) for name, title in TITLES.items() if comparison.graded}


def _gap(name: str, arm: "Arm") -> Cell:
    return estimate_cell(arm.differences.get(name), sign="+")


def _risk_tests(comparison: "Comparison") -> _Columns:
    return {
        heading: partial(cell, name)
        for name, title in TITLES.items()
        if any(name in row.differences for row in _rows(comparison))
        for heading, cell in ((title, _gap), (f"p ({title})", _p))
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
    diagnosed = {name: comparison for name, comparison in sets.items() if not comparison.task}
    tables = [
        _table(f"{title} {_test_words(diagnosed, figure)}".strip(), diagnosed, columns, is_tested=True)
        for title, columns, figure in kinds
    ]
    tables += _outcome_tables({name: comparison for name, comparison in sets.items() if comparison.task})
    spent = "What was spent: experts a stage, and model calls, tokens and US dollars a case."
    return [table for table in (*tables, _table(spent, sets, _spent, is_tested=False)) if table.groups]


def _outcome_tables(sets: Sets) -> list[PrintedTable]:
    tasks = " and ".join(dict.fromkeys(str(comparison.task) for comparison in sets.values()))
    figures = f"Predicting {tasks}. For Brier and ECE, lower is better. Brackets hold 95% intervals."
    tests = f"Differences: each row less the arm that it is tested against. {_test_words(sets, None)}"
    return [_table(figures, sets, _risks, is_tested=False), _table(tests, sets, _risk_tests, is_tested=True)]


def _pairs(sets: Sets) -> set[tuple[str, str]]:
    """Each row's name, with that of the arm that it is tested against."""
    return {(row.name, row.against) for c in sets.values() for row in _rows(c) if row.against is not None}


def _test_words(sets: Sets, figure: str | None) -> str:
    intervals = "Brackets hold 95% intervals."
    if not (baselines := {against for _, against in _pairs(sets)}):
        return intervals
    against = baselines.pop() if len(baselines) == 1 else "the arm numbered under vs."
    tests = sum(figure in arm.differences for comparison in sets.values() for arm in comparison.arms)
    family = "the tests of its figure" if figure is None else f"{tests:,} tests"
    corrected = f", and p is corrected for {family} by Holm's method" * (tests != 1)
    return f"{intervals} Tests are paired by case against {against}{corrected}."


def _table(
    caption: str, sets: Sets, columns_of: Callable[["Comparison"], _Columns], *, is_tested: bool
) -> PrintedTable:
    names, pairs = arm_names(sets), _pairs(sets)
    if columns_of is not _spent:
        names = list(dict.fromkeys([*names, *(row.name for c in sets.values() for row in c.baselines)]))
    is_numbered = len({against for _, against in pairs}) > 1
    # In sets of different tasks, one name may be tested against different arms.
    is_alike = len(baselines := dict(pairs)) == len(pairs)
    repeats = {arm.name: arm.repeats for comparison in sets.values() for arm in _rows(comparison)}

    def number_of(against: str | None) -> Cell:
        return Cell("" if against is None else str(names.index(against) + 1))

    labels = [
        f"{number}. " * is_numbered + name + f" ({repeats[name]} repeats)" * (repeats[name] > 1)
        for number, name in enumerate(names, 1)
    ]
    groups = []
    for title, comparison in sets.items():
        columns = columns_of(comparison)
        size = f"n = {comparison.cases if columns_of in (_stage_scores, _spent) else comparison.graded:,}"
        size += f", {comparison.events:,} with the outcome" if columns_of is _risks else ""
        if columns and is_tested and not is_alike:
            columns = {"vs.": lambda arm: number_of(arm.against), **columns}
        if columns:
            groups.append(ColumnGroup(title, [*columns], list(_cells(comparison, names, columns)), size))
    if groups and is_numbered and is_tested and is_alike:
        groups.insert(0, ColumnGroup("", ["vs."], [[number_of(baselines.get(name))] for name in names]))
    return PrintedTable(caption, "arm", labels, groups)


def _cells(comparison: "Comparison", names: Sequence[str], columns: _Columns) -> Iterator[list[Cell]]:
    arms = {arm.name: arm for arm in _rows(comparison)}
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
    signatures = dict.fromkeys(c.score_signature for c in sets.values() if c.graded and not c.task)
    return notes + [f"Signature: {signature}" for signature in signatures]
