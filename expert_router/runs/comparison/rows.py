"""Comparisons as flat rows: one for each set of cases and arm."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

from expert_router.core.records import FlatRow
from expert_router.eval.risk import FIGURES
from expert_router.eval.statistics import columns_of
from expert_router.tools.table import published

if TYPE_CHECKING:
    from expert_router.runs.comparison.model import Arm, Comparison

Sets = Mapping[str, "Comparison"]
"""By the name of their set of cases, which is empty outside a study."""

_OWN_COLUMNS = ("model", "strategy", "top_k")
_SPENT = ("experts_per_stage", "consultations", "calls", "tokens", "cost")
_FURTHER = ("correct_top_5", "correct_top_10", "top_1", "top_5", "top_10", "ece", "brier")


def table_rows(sets: Sets) -> list[FlatRow]:
    return [
        ({"set": name} if name else {}) | (_risk_row if comparison.task else _row)(arm, comparison)
        for name, comparison in sets.items()
        for arm in comparison.arms + comparison.baselines
    ]


def setting_words(settings: Mapping[str, object]) -> str:
    return " ".join(
        f"{name}={value if isinstance(value, str) else json.dumps(value)}" for name, value in settings.items()
    )


def _test(arm: "Arm", figure: str, column: str) -> FlatRow:
    difference = arm.differences.get(figure)
    return {
        **columns_of(f"{column}_difference", difference),
        f"{column}_p": difference.p_value if difference else None,
        f"{column}_p_holm": arm.p_holm.get(figure),
    }


def _row(arm: "Arm", comparison: "Comparison") -> FlatRow:
    row: FlatRow = {
        "arm": arm.name,
        **{name: getattr(arm, name) for name in _OWN_COLUMNS},
        "cases": comparison.cases,
        "graded": comparison.graded,
        "repeats": arm.repeats,
        "failed": arm.failed,
        **columns_of("correct", arm.correct),
        **columns_of("precision", arm.precision),
        **columns_of("recall", arm.recall),
        **columns_of("f1", arm.clinfescore),
        "against": arm.against,
        **_test(arm, "correct", "correct"),
        **_test(arm, "clinfescore", "f1"),
        **{name: getattr(arm, name) for name in _SPENT},
    }
    for name in _FURTHER:
        row |= columns_of(name, getattr(arm, name))
    for name, estimate in arm.measures.items():
        row |= columns_of(name, estimate) | _test(arm, name, name)
    return row | {"other_settings": _other_settings(arm), "signature": comparison.score_signature}


def _risk_row(arm: "Arm", comparison: "Comparison") -> FlatRow:
    is_run = bool(arm.runs)
    row: FlatRow = {
        "task": comparison.task,
        "arm": arm.name,
        **{name: getattr(arm, name) for name in _OWN_COLUMNS},
        "cases": comparison.cases,
        "graded": comparison.graded - (0 if is_run else arm.failed),
        "events": comparison.events if is_run or not arm.failed else None,
        "repeats": arm.repeats if is_run else None,
        "failed": arm.failed if is_run else None,
    }
    for name in FIGURES:
        row |= columns_of(name, getattr(arm, name))
    row["against"] = arm.against
    for name in FIGURES:
        row |= _test(arm, name, name)
    row |= {name: getattr(arm, name) if is_run else None for name in _SPENT}
    return row | {"other_settings": _other_settings(arm)}


def _other_settings(arm: "Arm") -> str:
    # A table is published, and a server's address may be private.
    others = {n: v for n, v in arm.settings.items() if n not in _OWN_COLUMNS and not n.endswith("api_base")}
    if isinstance(tools := others.get("tools"), list):
        others["tools"] = [published(str(entry)) for entry in tools]
    return setting_words(others)
