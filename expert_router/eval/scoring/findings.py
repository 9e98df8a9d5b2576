"""How alike two findings are: the share of each one's words that the other's words mean."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from expert_router.eval.scoring.facts import Statement, Term
from expert_router.eval.scoring.pairing import Likeness, Pairs
from expert_router.eval.scoring.qualifiers import differing, opposition
from expert_router.eval.scoring.similarity import Similarity
from expert_router.eval.scoring.wordlists import NOTHING_FOUND
from expert_router.knowledge.ontology import Ontology

Matrix = NDArray[np.float64]

UNLIKE_WORDS, ALIKE_WORDS = 0.35, 0.8
"""The cosines at which two words start to count as one, and fully do."""
ELSEWHERE_IN_SENTENCE = 0.8
"""The credit for a word that stands in the partner's sentence but not in the partner."""
WEAKEST_MATCH = 0.15
_BROADER_CONCEPT = 0.8
_CLEAR_OVERLAP = 0.45
_OTHER_DETAIL = 0.4


def _shares(
    likeness: Matrix, needs: Matrix, own: NDArray[np.bool_], near: NDArray[np.bool_]
) -> tuple[Matrix, Matrix]:
    """For facts down and partners across: the share of the fact found in the partner, and in its sentence."""
    in_partner, in_sentence = (
        np.stack([likeness[:, members].max(axis=1) for members in sets], axis=1) for sets in (own, near)
    )
    return needs @ in_partner, needs @ np.maximum(in_partner, ELSEWHERE_IN_SENTENCE * in_sentence)


class _Terms:
    """The distinct terms of some facts, and which fact has which."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.terms = list(dict.fromkeys(term for statement in statements for term in statement.surroundings))
        numbers = {term: number for number, term in enumerate(self.terms)}
        self.own, self.near = np.zeros((2, len(statements), len(numbers)), dtype=bool)
        for row, statement in enumerate(statements):
            self.own[row, [numbers[term] for term in statement.terms]] = True
            self.near[row, [numbers[term] for term in statement.surroundings]] = True
        weights = self.own * np.array([term.weight for term in self.terms])
        self.needs = weights / weights.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class FindingMatcher:
    ontology: Ontology
    similarity: Similarity

    def candidates(self, predicted: Sequence[Statement], reference: Sequence[Statement]) -> Pairs:
        if not predicted or not reference:
            return {}
        ours, theirs = _Terms(predicted), _Terms(reference)
        likeness = self._term_likeness(ours.terms, theirs.terms)
        direct_precision, precision = _shares(likeness, ours.needs, theirs.own, theirs.near)
        direct_recall, recall = (m.T for m in _shares(likeness.T, theirs.needs, ours.own, ours.near))
        overlap = (direct_precision + direct_recall) / 2
        pairs = {
            (row, column): _judge(
                predicted[row],
                reference[column],
                *(float(m[row, column]) for m in (precision, recall, overlap)),
            )
            for row, column in np.argwhere((precision + recall) / 2 >= WEAKEST_MATCH).tolist()
        }
        return pairs | _both_empty(predicted, reference)

    def _term_likeness(self, ours: list[Term], theirs: list[Term]) -> Matrix:
        cosines = self.similarity.cosines([term.written for term in ours], [term.written for term in theirs])
        likeness = np.clip((cosines.astype(float) - UNLIKE_WORDS) / (ALIKE_WORDS - UNLIKE_WORDS), 0, 1)
        likeness[np.equal.outer([term.root for term in ours], [term.root for term in theirs])] = 1
        named = [
            [(n, t.concepts, self._with_parents(t)) for n, t in enumerate(terms) if t.concepts]
            for terms in (ours, theirs)
        ]
        for row, concepts, broader in named[0]:
            for column, other_concepts, other_broader in named[1]:
                if concepts & other_concepts:
                    likeness[row, column] = 1
                elif concepts & other_broader or other_concepts & broader:
                    likeness[row, column] = max(likeness[row, column], _BROADER_CONCEPT)
        return likeness

    def _with_parents(self, term: Term) -> set[int]:
        return {parent for concept in term.concepts for parent in self.ontology.parents[concept]}


def _is_negative(statement: Statement) -> bool:
    return (
        statement.is_denied
        or not NOTHING_FOUND.isdisjoint(statement.keys)
        or statement.keys[0].startswith("non")
    )


def _both_empty(predicted: Sequence[Statement], reference: Sequence[Statement]) -> Pairs:
    """A bare "none" agrees with any statement that nothing was found."""
    return {
        (row, column): Likeness.mutual("similar", 1.0, "both report nothing")
        for row, one in enumerate(predicted)
        for column, other in enumerate(reference)
        if (one.reports_nothing and len(predicted) == 1 and _is_negative(other))
        or (other.reports_nothing and len(reference) == 1 and _is_negative(one))
    }


def _judge(one: Statement, other: Statement, precision: float, recall: float, overlap: float) -> Likeness:
    if one.is_denied != other.is_denied and _is_negative(one) != _is_negative(other):
        return Likeness.contradiction("one denies it", overlap if overlap >= _CLEAR_OVERLAP else 0.0)
    if overlap >= _CLEAR_OVERLAP:
        if opposed := opposition(one.keys, other.keys):
            return Likeness.contradiction(opposed, overlap)
        if kinds := differing(one.qualifiers, other.qualifiers):
            kind = "number" if kinds[0] == "type" else kinds[0]
            return Likeness("conflict", precision * _OTHER_DETAIL, recall * _OTHER_DETAIL, f"another {kind}")
    if min(precision, recall) > 0.999:
        return Likeness.mutual("same", 1.0, "the same words or concepts")
    return Likeness("similar", precision, recall, f"it states {recall:.0%} of the reference's fact")
