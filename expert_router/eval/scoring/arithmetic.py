"""From weighted facts and their credit to precision, recall, F1 and a verdict."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from expert_router.eval.scoring.score import Match, Role, Score, Unmatched, Verdict

_ROLE_WEIGHTS: dict[Role, float] = {
    "diagnosis": 1.0,
    "cause": 0.4,
    "complication": 0.3,
    "alternative": 0.1,
    "finding": 0.05,
}
SUPPORT_CAP = 0.15
"""The most that findings and alternatives weigh together, as a share of the diagnoses' weight."""
CHECKABLE_SUPPORT_CAP = 0.4
"""The same in a prediction whose reference has findings: padding must cost more than it can win."""


@dataclass(frozen=True)
class Thresholds:
    correct: float
    partly: float


@cache
def shipped_thresholds() -> Thresholds:
    return Thresholds(**json.loads(files(__package__).joinpath("thresholds.json").read_text("utf-8")))


def role_weights(roles: Sequence[Role], support_cap: float) -> list[float]:
    """The weights of the facts of a text that is scored on its diagnosis."""
    weights = [_ROLE_WEIGHTS[role] for role in roles]
    is_support = [role in ("alternative", "finding") for role in roles]
    support = sum(weight for weight, supports in zip(weights, is_support, strict=True) if supports)
    scale = min(1.0, support_cap * max(roles.count("diagnosis"), 1) / support) if support else 1.0
    return [
        weight * scale if supports else weight for weight, supports in zip(weights, is_support, strict=True)
    ]


def may_be_correct(matches: Sequence[Match], unpaired: Sequence[Unmatched]) -> bool:
    """Whether every diagnosis on either side is matched in full, and no finding is at odds."""
    by_diagnosis = [match for match in matches if match.reference.role == "diagnosis"]
    if not by_diagnosis:
        return all(match.relation not in ("conflict", "contradiction") for match in matches)
    return all(item.fact.role != "diagnosis" for item in unpaired) and all(
        match.relation in ("same", "similar", "subtype") for match in by_diagnosis
    )


def total(
    pairs: Sequence[Match],
    missed: Sequence[Unmatched],
    extra: Sequence[Unmatched],
    reference: str,
    signature: str,
) -> Score:
    stated = sum(match.prediction.weight for match in pairs) + sum(item.fact.weight for item in extra)
    wanted = sum(match.reference.weight for match in pairs) + sum(item.fact.weight for item in missed)
    precision = sum(match.prediction.weight * match.precision for match in pairs) / stated if stated else 0.0
    recall = sum(match.reference.weight * match.recall for match in pairs) / wanted if wanted else 0.0
    f1 = round(2 * precision * recall / (precision + recall), 4) if precision and recall else 0.0
    thresholds = shipped_thresholds()
    verdict: Verdict = "partly" if f1 >= thresholds.partly else "wrong"
    if f1 >= thresholds.correct and may_be_correct(pairs, [*missed, *extra]):
        verdict = "correct"
    return Score(
        precision=round(precision, 4),
        recall=round(recall, 4),
        f1=f1,
        verdict=verdict,
        matches=tuple(match for match in pairs if match.relation != "contradiction"),
        missed=tuple(missed),
        extra=tuple(extra),
        contradicted=tuple(match for match in pairs if match.relation == "contradiction"),
        reference=reference,
        signature=signature,
    )
