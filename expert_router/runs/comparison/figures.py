"""An arm's figures, kept case by case so that they can be resampled and paired."""

from collections.abc import Callable, Sequence

import numpy as np

from expert_router.eval.statistics import Figure, Floats, brier, ece
from expert_router.runs.grades import Grade, has_correct_ranks

Repeats = Sequence[Sequence[Grade]]
"""For each repeat of an arm, the grades of the same cases in the same order."""


def _table(repeats: Repeats, value: Callable[[Grade], float | tuple[float, float]]) -> Floats:
    return np.array([[value(grade) for grade in grades] for grades in repeats], dtype=np.float64)


def _within(repeats: Repeats, places: int, rank: Callable[[Grade], int | None]) -> Figure:
    return Figure(_table(repeats, lambda g: 1 <= (rank(g) or 0) <= places), is_share=True)


def _scored(repeats: Repeats, part: str) -> Figure:
    return Figure(_table(repeats, lambda g: getattr(g.score, part, None) or 0.0))


def forecast(grade: Grade) -> tuple[float, bool]:
    """The probability given to the diagnosis, and whether it was correct."""
    # No answer counts as a sure, wrong one. At probability 0 it would count as perfectly calibrated.
    return (1.0, False) if grade.confidence is None else (grade.confidence, grade.verdict == "correct")


def quality(repeats: Repeats) -> dict[str, Figure]:
    """For cases that have a reference."""
    forecasts = _table(repeats, forecast)
    depths = (5, 10) if all(map(has_correct_ranks, repeats)) else ()
    return {
        "correct": Figure(_table(repeats, lambda g: g.verdict == "correct"), is_share=True),
        **{f"correct_top_{places}": _within(repeats, places, lambda g: g.correct_rank) for places in depths},
        **{f"top_{places}": _within(repeats, places, lambda g: g.rank) for places in (1, 5, 10)},
        "clinfescore": _scored(repeats, "f1"),
        "precision": _scored(repeats, "precision"),
        "recall": _scored(repeats, "recall"),
        "ece": Figure(forecasts, lambda pairs: ece(pairs[:, 0], pairs[:, 1])),
        "brier": Figure(forecasts, lambda pairs: brier(pairs[:, 0], pairs[:, 1])),
    }


def spending(repeats: Repeats) -> dict[str, Figure]:
    """Tokens and cost are absent where they are unknown."""
    calls = _table(repeats, lambda g: g.usage.needed_calls)
    tokens = _table(repeats, lambda g: g.usage.prompt_tokens + g.usage.completion_tokens)
    figures = {"consultations": Figure(_table(repeats, lambda g: g.consultations)), "calls": Figure(calls)}
    if (tokens.any(axis=1) >= calls.any(axis=1)).all():
        figures["tokens"] = Figure(tokens)
    if all(grade.usage.cost is not None for grades in repeats for grade in grades):
        figures["cost"] = Figure(_table(repeats, lambda g: g.usage.cost or 0.0))
    return figures


def measures(repeats: Repeats) -> dict[str, tuple[tuple[str, ...], Figure]]:
    """Each stage score and process measure, with the ids of the cases that have it in every repeat."""
    by_case = {
        grades[0].case_id: [grade.measures for grade in grades] for grades in zip(*repeats, strict=True)
    }
    figures = {}
    for name in dict.fromkeys(name for values in by_case.values() for name in values[0]):
        ids = tuple(case_id for case_id, values in by_case.items() if all(name in each for each in values))
        is_partial_cost = name.endswith("cost") and len(ids) < len(by_case)
        if ids and not is_partial_cost:
            figures[name] = (ids, Figure(np.array([[each[name] for each in by_case[i]] for i in ids]).T))
    return figures
