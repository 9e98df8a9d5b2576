"""Setting the facts of a prediction against those of its reference."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from expert_router.eval.scoring.arithmetic import CHECKABLE_SUPPORT_CAP, SUPPORT_CAP, role_weights
from expert_router.eval.scoring.diagnoses import OTHER_DETAIL, DiagnosisMatcher
from expert_router.eval.scoring.facts import Statement
from expert_router.eval.scoring.findings import FindingMatcher
from expert_router.eval.scoring.pairing import Likeness, Pairs, one_to_one
from expert_router.eval.scoring.score import Match, Role, Unmatched
from expert_router.knowledge.context import Status

Refiner = Callable[[Sequence[Statement], Sequence[Statement], Pairs], Pairs]
"""Revises the credit of paired findings."""

_CREDIT_AS: dict[Role, float] = {"diagnosis": 1.0, "cause": 0.9, "complication": 0.6, "alternative": 0.3}
"""The share of its credit that the reference's diagnosis earns when it is named in another role."""
_HEDGED, _DOUBTED = 0.9, 0.15
_DENIED_WEIGHT = 0.8
_LENGTH_POWER = 0.5


def has_diagnosis(statements: Sequence[Statement]) -> bool:
    return any(statement.role == "diagnosis" for statement in statements)


def clinical_weight(statement: Statement) -> float:
    """In a text without a diagnosis, a fact weighs more for more, and more clinical, words."""
    return float(sum(term.weight for term in statement.terms) ** _LENGTH_POWER) * (
        _DENIED_WEIGHT if statement.is_denied else 1.0
    )


@dataclass(frozen=True)
class Comparer:
    diagnoses: DiagnosisMatcher
    findings: FindingMatcher
    refine: Refiner | None = None

    def compare(
        self, predicted: list[Statement], reference: list[Statement]
    ) -> tuple[list[Match], list[Unmatched], list[Unmatched]]:
        """The paired facts, the missed ones and the extra ones."""
        if has_diagnosis(reference):
            pairs = self._pair_diagnoses(predicted, reference)
            predicted = _recast(predicted, reference, pairs)
            pairs |= self._pair_support(predicted, reference, pairs)
            checkable = any(statement.role == "finding" for statement in reference)
            own = role_weights(
                [s.role for s in predicted], CHECKABLE_SUPPORT_CAP if checkable else SUPPORT_CAP
            )
            wanted = role_weights([s.role for s in reference], SUPPORT_CAP)
        else:
            pairs = self._pair_findings(predicted, reference)
            own, wanted = list(map(clinical_weight, predicted)), list(map(clinical_weight, reference))
        ours, theirs = (
            [
                statement.as_fact(weight, self.findings.ontology)
                for statement, weight in zip(*side, strict=True)
            ]
            for side in ((predicted, own), (reference, wanted))
        )
        matches = [
            Match(
                prediction=ours[row],
                reference=theirs[column],
                relation=likeness.relation,
                precision=round(likeness.precision, 4),
                recall=round(likeness.recall, 4),
                reason=likeness.reason,
            )
            for (row, column), likeness in sorted(pairs.items(), key=lambda pair: pair[0][1])
        ]
        rows, columns = {row for row, _ in pairs}, {column for _, column in pairs}
        return (
            matches,
            [
                Unmatched(fact=f, reason="the prediction has nothing like it")
                for n, f in enumerate(theirs)
                if n not in columns
            ],
            [
                Unmatched(fact=f, reason="the reference has nothing like it")
                for n, f in enumerate(ours)
                if n not in rows
            ],
        )

    def _pair_findings(self, predicted: Sequence[Statement], reference: Sequence[Statement]) -> Pairs:
        pairs = one_to_one(self.findings.candidates(predicted, reference))
        return self.refine(predicted, reference, pairs) if self.refine else pairs

    def _pair_diagnoses(self, predicted: list[Statement], reference: list[Statement]) -> Pairs:
        candidates = {
            (row, column): _in_role(self.diagnoses.compare(one, other), one, other)
            for row, one in enumerate(predicted)
            for column, other in enumerate(reference)
            if one.namings and not one.in_relative and other.role in ("diagnosis", "cause", "complication")
        }
        pairs = one_to_one({place: likeness for place, likeness in candidates.items() if likeness})
        return _with_rival_causes(pairs, predicted, reference)

    def _pair_support(self, predicted: list[Statement], reference: list[Statement], paired: Pairs) -> Pairs:
        """Findings earn credit only as far as the diagnosis does: anyone can copy them from the case."""
        earned = [
            pair.recall for (_, column), pair in paired.items() if reference[column].role == "diagnosis"
        ]
        gate = max(earned, default=0.0)
        note = "" if gate == 1 else f", counted at {gate:.0%} like the diagnosis"
        support: Pairs = {}
        for roles in (("alternative",), ("cause", "complication", "finding")):
            rows, columns = (
                [
                    n
                    for n, s in enumerate(side)
                    if s.role in roles and n not in {place[axis] for place in paired}
                ]
                for axis, side in enumerate((predicted, reference))
            )
            pairs = self._pair_findings([predicted[n] for n in rows], [reference[n] for n in columns])
            for (row, column), pair in pairs.items():
                support[rows[row], columns[column]] = replace(
                    pair,
                    precision=pair.precision * gate,
                    recall=pair.recall * gate,
                    reason=pair.reason + note,
                )
        return support


def _in_role(likeness: Likeness, predicted: Statement, reference: Statement) -> Likeness | None:
    """The likeness of two names, less what is lost by not committing to it."""
    is_minor = predicted.role != "diagnosis" or reference.role != "diagnosis"
    if is_minor and max(likeness.recall, likeness.affinity) <= OTHER_DETAIL:
        return None
    if likeness.relation == "contradiction" or reference.role != "diagnosis":
        return likeness
    share, reason = _CREDIT_AS.get(predicted.role, 0.0), f"named only as {predicted.role}"
    if predicted.status == Status.UNLIKELY:
        share, reason = _DOUBTED, "called unlikely"
    elif predicted.role == "diagnosis":
        if predicted.status >= reference.status or predicted.status != Status.POSSIBLE:
            return likeness
        share, reason = _HEDGED, "hedged"
    relation = "related" if share < _HEDGED else likeness.relation
    return Likeness.mutual(relation, likeness.recall * share, f"{likeness.reason}; {reason}")


def _with_rival_causes(pairs: Pairs, predicted: list[Statement], reference: list[Statement]) -> Pairs:
    """A diagnosis that each text puts down to a different cause is not the same diagnosis."""
    causes = [{n for n, s in enumerate(side) if s.role == "cause"} for side in (predicted, reference)]
    shared = any(
        pair.recall and (row in causes[0] or column in causes[1]) for (row, column), pair in pairs.items()
    )
    if shared or not all(causes):
        return pairs
    return {
        place: Likeness.mutual("conflict", min(pair.recall, OTHER_DETAIL), "another cause")
        if pair.recall
        else pair
        for place, pair in pairs.items()
    }


def _recast(predicted: list[Statement], reference: list[Statement], pairs: Pairs) -> list[Statement]:
    """In "X due to Y" against "Y", Y is the diagnosis being offered and X follows from it."""
    rows = {
        row for (row, column), pair in pairs.items() if reference[column].role == "diagnosis" and pair.recall
    }
    promoted = {row for row in rows if predicted[row].role in ("cause", "complication")}
    if not promoted:
        return predicted
    return [
        replace(
            s,
            role="diagnosis"
            if n in promoted
            else "complication"
            if s.role == "diagnosis" and n not in rows
            else s.role,
        )
        for n, s in enumerate(predicted)
    ]
