"""Scoring what a panel held and decided at a stage against that stage's own reference."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.optimize import linear_sum_assignment

from expert_router.core.case import Decision, StageReference
from expert_router.eval.scoring import Scorer
from expert_router.tasks.decision_f1 import decision_f1


def list_score(answers: Sequence[str], references: Sequence[str], scorer: Scorer) -> float:
    """The mean ClinFEScore of the references, paired one to one with as many of the first answers."""
    answers = answers[: len(references)]
    scores = [score.f1 or 0.0 for score in scorer.score_all(product(answers, references))]
    table = np.reshape(scores, (len(answers), len(references)))
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(references))


def round_scores(
    differential: Sequence[str],
    decisions: Sequence[Decision],
    reference: StageReference,
    scorer: Scorer,
) -> dict[str, float]:
    """A score for each part that the reference has."""
    scores = {}
    if reference.diagnosis:
        scores["diagnosis"] = list_score(differential, [reference.diagnosis], scorer)
    if reference.differential:
        scores["differential"] = list_score(
            differential[bool(reference.diagnosis) :], reference.differential, scorer
        )
    plan = [step.name for step in reference.decisions if step.kind == "plan"]
    if plan:
        scores["plan"] = list_score([step.name for step in decisions if step.kind == "plan"], plan, scorer)
    for kind in ("diagnosis", "procedure", "medication"):
        if true := [decision for decision in reference.decisions if decision.kind == kind]:
            scores[f"{kind} F1"] = decision_f1(
                [decision for decision in decisions if decision.kind == kind], true
            )
    return scores
