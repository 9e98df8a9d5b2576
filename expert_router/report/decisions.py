"""A stage's decisions beside the true ones, paired as they were for its score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from scipy.optimize import linear_sum_assignment

from expert_router.core.case import Decision, DecisionKind
from expert_router.core.results import Result
from expert_router.eval.scoring.score import OutcomeKind
from expert_router.eval.scoring.scorer import shared_scorer
from expert_router.runs.grades import Grade
from expert_router.tasks.decision_f1 import decision_credits
from expert_router.tasks.diagnosis import list_credits


@dataclass(frozen=True)
class ShownDecision:
    name: str
    codes: str


@dataclass(frozen=True)
class DecisionRow:
    kind: OutcomeKind
    made: ShownDecision | None
    true: ShownDecision | None
    credit: float


@dataclass(frozen=True)
class PairedDecisions:
    """Those of one kind at one stage."""

    kind: DecisionKind
    score: str
    """The score with its sum, or why there is none."""
    rows: list[DecisionRow]
    has_truth: bool
    """False if the stage has no reference, so that no decision can be called extra."""


def _shown(decision: Decision) -> ShownDecision:
    codes = ", ".join(f"ICD-{code.replace(':', ' ', 1)}" if ":" in code else code for code in decision.codes)
    return ShownDecision(f"{decision.action or ''} {decision.name}".strip(), codes)


def _rows(kind: DecisionKind, made: Sequence[Decision], true: Sequence[Decision]) -> list[DecisionRow]:
    pairs = []
    if made and true:
        table = (
            list_credits([d.name for d in made], [d.name for d in true], shared_scorer())
            if kind == "plan"
            else decision_credits(made, true)
        )
        places = zip(*linear_sum_assignment(table, maximize=True), strict=True)
        pairs = [(float(table[r, c]), int(r), int(c)) for r, c in places if table[r, c]]
    rows, columns = {row for _, row, _ in pairs}, {column for _, _, column in pairs}
    return [
        *(
            DecisionRow("matched" if credit == 1 else "partial", _shown(made[r]), _shown(true[c]), credit)
            for credit, r, c in sorted(pairs, key=lambda pair: -pair[0])
        ),
        *(DecisionRow("missed", None, _shown(d), 0) for n, d in enumerate(true) if n not in columns),
        *(DecisionRow("extra", _shown(d), None, 0) for n, d in enumerate(made) if n not in rows),
    ]


def _score(kind: DecisionKind, rows: Sequence[DecisionRow], stored: float | None) -> str:
    made, true = sum(bool(row.made) for row in rows), sum(bool(row.true) for row in rows)
    credit = sum(row.credit for row in rows)
    if not true:
        return "Not scored, since the reference has none at this stage."
    if stored is None:
        return "Not scored, since knowledge experts give no plan." if kind == "plan" else "Not scored."
    if kind == "plan":
        name, value = "Score", credit / true
        working = f"{round(credit, 3):g} credit / {true} true. Only the panel's first {true} can earn credit."
    else:
        name, value = "F1", 2 * credit / (made + true)
        working = f"2 * {round(credit, 3):g} credit / ({made} decided + {true} true)"
    if abs(value - stored) > 0.001:
        return f"{name} {stored:.3f} when the run was scored. Today's pairing gives {value:.3f} = {working}"
    return f"{name} {stored:.3f} = {working}"


def paired_decisions(result: Result, grade: Grade, number: int) -> list[PairedDecisions]:
    """Those of a stage, counted from 1."""
    reference = next(iter(result.stage_references[number - 1 :]), None)
    sides, paired = (result.stages[number - 1].decisions, reference.decisions if reference else ()), []
    for kind in get_args(DecisionKind):
        made, true = ([decision for decision in side if decision.kind == kind] for side in sides)
        if rows := _rows(kind, made, true):
            stored = grade.stage_scores.get(f"{kind}{' F1' * (kind != 'plan')}, stage {number}")
            paired.append(PairedDecisions(kind, _score(kind, rows, stored), rows, reference is not None))
    return paired
