"""Setting the facts of a prediction against those of its reference."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from expert_router.eval.scoring.arithmetic import Tally
from expert_router.eval.scoring.facts import Alternative, Facts
from expert_router.eval.scoring.findings import FindingMatcher
from expert_router.eval.scoring.score import Role
from expert_router.eval.scoring.statements import Statement
from expert_router.eval.scoring.weighting import AS_ALTERNATIVE
from expert_router.knowledge.ontology.sameness import Sameness
from expert_router.knowledge.ontology.sameness.causes import share_said
from expert_router.knowledge.ontology.sameness.likeness import OTHER_DETAIL
from expert_router.knowledge.ontology.sameness.pairing import Likeness, Pairs, one_to_one
from expert_router.knowledge.ontology.sameness.parts import Diagnosis
from expert_router.knowledge.ontology.sameness.relation import DiagnosisMatch

Refiner = Callable[[Sequence[Statement], Sequence[Statement], Pairs], Pairs]
"""Revises the credit of paired findings."""

_NORMAL_WEIGHT = 0.4
_LENGTH_POWER = 0.5
_PLAINLY_AT_ODDS, _NEARLY_ALL = 0.7, 0.8
_SUPPORT: list[tuple[Role, ...]] = [
    ("alternative",),
    ("plan",),
    ("cause", "complication", "context", "finding", "alternative"),
]


def clinical_weight(statement: Statement) -> float:
    """In a text without a diagnosis, a fact weighs more for more words, and less if nothing is wrong."""
    weight = float(sum(term.weight for term in statement.terms) ** _LENGTH_POWER)
    return weight * (_NORMAL_WEIGHT if statement.is_doubted or statement.says_normal else 1.0)


@dataclass(frozen=True)
class Comparer:
    sameness: Sameness
    findings: FindingMatcher
    refine: Refiner | None = None

    def compare(self, predicted: Facts, reference: Facts) -> Tally:
        ours, theirs = predicted.statements, reference.statements
        if reference.diagnosis is None:
            near = self.findings.candidates(ours, theirs)
            return _with_errors_in_full(
                self._tally(ours, theirs, self._chosen(ours, theirs, near), near, clinical_weight)
            )
        found = self.sameness.compare(predicted.diagnosis or Diagnosis([], [], []), reference.diagnosis)
        pairs, near = dict(found.pairs), dict(found.near)
        _recast(ours, theirs, found, predicted, reference)
        rank = 1 if found.is_right else self._pair_alternatives(predicted, reference, pairs, near)
        for (row, column), likeness in found.tumour_pairs.items():
            pairs[len(predicted.parts) + row, len(reference.parts) + column] = likeness
        said_within = self._said_within(predicted, reference, found, ours, theirs)
        for roles in _SUPPORT:
            self._pair_support(ours, theirs, roles, pairs, near, said_within)
        tally = self._tally(ours, theirs, pairs, near, lambda _: 1.0)
        return replace(tally, rank=rank, said_within=said_within)

    def _tally(
        self,
        ours: list[Statement],
        theirs: list[Statement],
        pairs: Pairs,
        near: Pairs,
        weigh: Callable[[Statement], float],
    ) -> Tally:
        stated, wanted = (
            [s.as_fact(weigh(s), self.findings.ontology) for s in side] for side in (ours, theirs)
        )
        return Tally(stated, wanted, pairs, near)

    def _chosen(self, ours: Sequence[Statement], theirs: Sequence[Statement], near: Pairs) -> Pairs:
        pairs = one_to_one(near)
        return self.refine(ours, theirs, pairs) if self.refine else pairs

    def _pair_alternatives(self, predicted: Facts, reference: Facts, pairs: Pairs, near: Pairs) -> int | None:
        """Looks for the reference among what the prediction only considers, and returns its rank there."""
        assert reference.diagnosis is not None
        first = len(predicted.parts) + len(predicted.tumour_facts)
        read = [self.sameness.read(other.text) for other in predicted.alternatives]
        self.sameness.prepare((diagnosis, reference.diagnosis) for diagnosis in read)
        for row, (other, diagnosis) in enumerate(zip(predicted.alternatives, read, strict=True), first):
            comparison = self.sameness.compare(diagnosis, reference.diagnosis)
            if not comparison.is_right:
                continue
            column, likeness = next(
                (c, p) for (_, c), p in comparison.pairs.items() if c in comparison.leading
            )
            near[row, column] = likeness = _in_passing(likeness, other)
            rivals = [place for place in pairs if place[1] == column]
            if all(pairs[p].relation == "related" and pairs[p].recall < AS_ALTERNATIVE for p in rivals):
                for place in rivals:
                    del pairs[place]
                pairs[row, column] = likeness
            return other.rank
        return None

    def _said_within(
        self,
        predicted: Facts,
        reference: Facts,
        found: DiagnosisMatch,
        ours: list[Statement],
        theirs: list[Statement],
    ) -> tuple[frozenset[int], frozenset[int]]:
        """Parts with no partner that the other diagnosis states in its name, as "viral X" does its cause."""

        def within(axis: int, own: Facts, other: Facts, statements: list[Statement]) -> frozenset[int]:
            if own.diagnosis is None or other.diagnosis is None:
                return frozenset()
            paired = {place[axis] for place in found.pairs}
            return frozenset(
                number
                for number, part in enumerate(own.diagnosis.parts)
                if number not in paired and statements[number].role != "diagnosis" and not part.is_denied
                if share_said(part, other.diagnosis, self.findings.ontology) == 1
            )

        if not any(pair.recall > OTHER_DETAIL for pair in found.pairs.values()):
            return frozenset(), frozenset()
        return within(0, predicted, reference, ours), within(1, reference, predicted, theirs)

    def _pair_support(
        self,
        ours: list[Statement],
        theirs: list[Statement],
        roles: tuple[Role, ...],
        pairs: Pairs,
        near: Pairs,
        said_within: tuple[frozenset[int], frozenset[int]],
    ) -> None:
        rows, columns = (
            [n for n, s in enumerate(side) if s.role in roles and n not in taken and s.terms]
            for axis, side in enumerate((ours, theirs))
            for taken in [{place[axis] for place in pairs} | said_within[axis]]
        )
        left, right = [ours[n] for n in rows], [theirs[n] for n in columns]
        candidates = {
            (row, column): pair
            for (row, column), pair in self.findings.candidates(left, right).items()
            if (left[row].role == "alternative") == (right[column].role == "alternative")
            or pair.recall > _NEARLY_ALL
        }
        near |= {(rows[row], columns[column]): pair for (row, column), pair in candidates.items()}
        for (row, column), pair in self._chosen(left, right, candidates).items():
            # A contradiction takes "correct" away, so a doubtful one is only a conflict.
            is_doubtful = pair.relation == "contradiction" and pair.affinity < _PLAINLY_AT_ODDS
            pairs[rows[row], columns[column]] = replace(pair, relation="conflict") if is_doubtful else pair


def _with_errors_in_full(tally: Tally) -> Tally:
    """To deny an abnormal finding is as grave as to invent one, so both facts weigh as the heavier."""
    ours, theirs = list(tally.ours), list(tally.theirs)
    for (row, column), pair in tally.pairs.items():
        if pair.relation == "contradiction":
            heavier = {"weight": max(ours[row].weight, theirs[column].weight)}
            ours[row], theirs[column] = (
                fact.model_copy(update=heavier) for fact in (ours[row], theirs[column])
            )
    return replace(tally, ours=ours, theirs=theirs)


def _in_passing(likeness: Likeness, other: Alternative) -> Likeness:
    if other.statement.is_denied:
        return Likeness.contradiction("one denies it", 1.0)
    how = f"ranked {other.rank}" if other.rank else "only considered"
    return Likeness.mutual("related", likeness.recall * AS_ALTERNATIVE, f"{likeness.reason}; {how}")


def _recast(
    ours: list[Statement], theirs: list[Statement], found: DiagnosisMatch, predicted: Facts, reference: Facts
) -> None:
    """Gives each part the role that it plays in this pair: against "Y", "X due to Y" offers Y, with X."""
    paired = {column for (_, column), pair in found.pairs.items() if pair.relation == "contradiction"}
    for column, statement in enumerate(reference.parts):
        if column in found.leading:
            theirs[column] = replace(statement, role="diagnosis")
        elif statement.role == "diagnosis" or (statement.role == "finding" and column in paired):
            theirs[column] = replace(statement, role="complication")
    offered = {row for row, column in found.pairs if column in found.leading}
    for row, part in enumerate(predicted.diagnosis.parts if predicted.diagnosis else []):
        if row in offered or (found.is_guessing and part.is_guess):
            ours[row] = replace(ours[row], role="diagnosis")
        elif part.role == "diagnosis" and offered and not found.is_guessing:
            ours[row] = replace(ours[row], role="complication")
