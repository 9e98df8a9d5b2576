"""How much each fact counts, where the reference has a diagnosis."""

from expert_router.eval.scoring.score import Role
from expert_router.knowledge.ontology.sameness.pairing import Pairs

Weights = dict[int, float]

ROLE_WEIGHTS: dict[Role, float] = {
    "diagnosis": 1.0,
    "cause": 0.4,
    "complication": 0.3,
    "context": 0.2,
    "stage": 0.2,
    "marker": 0.2,
    "alternative": 0.05,
    "plan": 0.05,
    "finding": 0.05,
}
SUPPORT: tuple[Role, ...] = ("alternative", "plan", "finding")
DETAIL_CAP = 1.0
"""The most that causes, complications, context, stage and markers weigh together, for each diagnosis."""
SUPPORT_CAP = 0.15
"""The same for alternatives, plan and findings, and for whatever a prediction adds."""
CHECKABLE_SUPPORT_CAP = 0.4
"""The same in a prediction whose reference has support: padding must cost more than it can win."""
CONFLICT_WEIGHT = 1.1
"""What the contradicted ones among those details weigh together. One is enough to put F1 under a half."""
AS_ALTERNATIVE = 0.3
"""The share of its credit that the reference's diagnosis earns when it is only considered."""


def _capped(weights: Weights, cap: float) -> Weights:
    scale = min(1.0, cap / sum(weights.values())) if weights else 1.0
    return {number: weight * scale for number, weight in weights.items()}


def weigh(ours: dict[int, Role], theirs: dict[int, Role], pairs: Pairs) -> tuple[Weights, Weights]:
    """The weights of the prediction's facts and the reference's, by their numbers."""
    guesses, diagnoses = (list(side.values()).count("diagnosis") for side in (ours, theirs))
    wanted = {number: ROLE_WEIGHTS[role] for number, role in theirs.items()}
    support = {n: weight for n, weight in wanted.items() if theirs[n] in SUPPORT}
    details = {n: weight for n, weight in wanted.items() if n not in support and theirs[n] != "diagnosis"}
    wanted |= _capped(support, SUPPORT_CAP * diagnoses) | _capped(details, DETAIL_CAP * diagnoses)
    conflicts = [c for (_, c), pair in pairs.items() if c in details and pair.relation == "contradiction"]
    agreeing = sum(
        wanted[c] for (_, c), pair in pairs.items() if c not in conflicts and theirs[c] != "diagnosis"
    )
    wanted |= dict.fromkeys(conflicts, CONFLICT_WEIGHT * (diagnoses + agreeing) / max(1, len(conflicts)))

    stated = {row: wanted[column] for row, column in pairs if column in details}
    stated |= {row: 1.0 for row, role in ours.items() if role == "diagnosis" and row not in stated}
    added = {row: ROLE_WEIGHTS["finding"] for row in ours if row not in stated}
    cap = CHECKABLE_SUPPORT_CAP if support else SUPPORT_CAP
    return stated | _capped(added, cap * max(guesses, 1)), wanted
