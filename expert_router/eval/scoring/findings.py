"""How alike two findings are: the share of each one's words that the other's words mean."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from expert_router.eval.scoring.statements import FactWord, Statement
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness.pairing import Likeness, Pairs
from expert_router.knowledge.ontology.sameness.qualifiers import differing, opposition
from expert_router.text.negation import Status
from expert_router.text.similarity import Similarity
from expert_router.text.words import key_set

Matrix = NDArray[np.float64]

# These were chosen on the dev splits of MTS-Dialog and K-QA.
_UNLIKE_WORDS, _ALIKE_WORDS = 0.3, 0.8
"""The cosines at which two words start to count as one, and fully do."""
_ELSEWHERE_IN_SENTENCE, _ELSEWHERE_IN_TEXT = 0.9, 0.8
"""The credit for a word that the partner lacks but its text has. Texts cut the same facts differently."""
_WEAKEST_MATCH = 0.1
_MOST_PARTNERS = 50
_BROADER_CONCEPT = 0.8
_CLEAR_OVERLAP, _MARGIN = 0.7, 0.15
_MOST_OF_IT, _ALL_OF_IT = 0.6, 0.99
_SAME_SUBJECT = 0.5
_OTHER_POLARITY = 0.7
_OTHER_DETAIL = 0.4
_SCALES = {
    scale: {key: number for number, step in enumerate(steps.split(",")) for key in key_set(step)}
    for scale, steps in {
        "severity": "mild mildly slight minimal, moderate moderately, severe severely marked markedly",
        "length of time": "minute, hour, day, week, month, year",
        "unit": "mm, cm",
        "relative": "mother mom, father dad, sister, brother, son, daughter",
        "state": "current active, former",
        "firmness": "soft, rigid hard",
    }.items()
}


class _FactWords:
    """The distinct terms of some facts, and which fact has which."""

    def __init__(self, statements: Sequence[Statement], similarity: Similarity) -> None:
        # The facts of a sentence share one tuple, which is as long as the text where there is no full stop.
        sentences = {id(statement.surroundings): statement.surroundings for statement in statements}
        self.terms = list(dict.fromkeys(term for terms in sentences.values() for term in terms))
        numbers = {term: number for number, term in enumerate(self.terms)}
        self.own = [sorted({numbers[term] for term in statement.terms}) for statement in statements]
        self.near = [[numbers[term] for term in terms] for terms in sentences.values()]
        places = {key: place for place, key in enumerate(sentences)}
        self.sentence_of = [places[id(statement.surroundings)] for statement in statements]
        rarities = np.array(similarity.rarities([term.written for term in self.terms]))
        weights = np.array([term.weight for term in self.terms]) * np.maximum(rarities, 0.1)
        self._needs = [weights[own] / weights[own].sum() for own in self.own]

    def shares(self, likeness: Matrix, partners: "_FactWords") -> tuple[Matrix, Matrix]:
        """For facts down and partners across: the share of the fact found in the partner, and in its text."""
        in_partner, in_sentence = (
            np.stack([likeness[:, members].max(axis=1) for members in sets], axis=1)
            for sets in (partners.own, partners.near)
        )
        nearby = np.maximum(in_partner, _ELSEWHERE_IN_SENTENCE * in_sentence[:, partners.sentence_of])
        anywhere = np.maximum(nearby, _ELSEWHERE_IN_TEXT * likeness.max(axis=1, keepdims=True))
        return self._weighed(in_partner), self._weighed(anywhere)

    def _weighed(self, found: Matrix) -> Matrix:
        return np.stack([needs @ found[own] for needs, own in zip(self._needs, self.own, strict=True)])


def _likeliest(overlap: Matrix) -> NDArray[np.bool_]:
    """The pairs worth judging. In two long tables of results, every fact is somewhat like every other."""
    chosen = np.zeros(overlap.shape, dtype=bool)
    for rows, marks in ((overlap, chosen), (overlap.T, chosen.T)):
        places = np.arange(rows.shape[1])
        for number, row in enumerate(rows):
            # Among equals the nearest in order, so that they do not all pick the same partners.
            distances = np.abs(places - number * len(row) / len(rows))
            marks[number, np.lexsort((distances, -row))[:_MOST_PARTNERS]] = True
    return chosen & (overlap >= _WEAKEST_MATCH)


@dataclass(frozen=True)
class FindingMatcher:
    ontology: Ontology
    similarity: Similarity

    def candidates(self, predicted: Sequence[Statement], reference: Sequence[Statement]) -> Pairs:
        if not predicted or not reference:
            return {}
        ours, theirs = _FactWords(predicted, self.similarity), _FactWords(reference, self.similarity)
        likeness = self._term_likeness(ours.terms, theirs.terms)
        direct_precision, precision = ours.shares(likeness, theirs)
        # A merely related word may bear out what is said, but hardly says what was wanted.
        direct_recall, recall = (m.T for m in theirs.shares(likeness.T**2, ours))
        overlap, mutual = (direct_precision + direct_recall) / 2, np.minimum(direct_precision, direct_recall)
        pairs = {
            (row, column): _likeness(
                predicted[row],
                reference[column],
                *(float(m[row, column]) for m in (precision, recall, mutual)),
            )
            for row, column in np.argwhere(_likeliest(overlap)).tolist()
        }
        for (row, column), pair in pairs.items():
            one, other = predicted[row], reference[column]
            subject = float((direct_precision if one.says_normal else direct_recall)[row, column])
            if subject >= _MOST_OF_IT and (_calls_normal(one, other) or _calls_normal(other, one)):
                pairs[row, column] = (
                    Likeness.contradiction("one calls it normal", subject)
                    if subject >= _CLEAR_OVERLAP
                    else _conflict(pair.precision, pair.recall, "only one calls it normal")
                )
            denied = float((direct_precision if one.is_denied else direct_recall)[row, column])
            if denied > _ALL_OF_IT and (_denies(one, other) or _denies(other, one)):
                pairs[row, column] = Likeness.contradiction("one denies it", _CLEAR_OVERLAP)
        # A fact that is plainly contradicted must not collect credit from a vaguer partner instead.
        at_odds = np.zeros(overlap.shape, dtype=bool)
        for place, pair in pairs.items():
            at_odds[place] = pair.relation == "conflict" or pair.affinity > 0
        clear = at_odds | (
            (direct_precision + _MARGIN >= (direct_precision * at_odds).max(axis=1, keepdims=True))
            & (direct_recall + _MARGIN >= (direct_recall * at_odds).max(axis=0, keepdims=True))
        )
        return {place: pair for place, pair in pairs.items() if clear[place]} | _both_empty(
            predicted, reference
        )

    def _term_likeness(self, ours: list[FactWord], theirs: list[FactWord]) -> Matrix:
        cosines = self.similarity.cosines([term.written for term in ours], [term.written for term in theirs])
        likeness = np.clip((cosines.astype(float) - _UNLIKE_WORDS) / (_ALIKE_WORDS - _UNLIKE_WORDS), 0, 1)
        # Initials one letter apart embed alike and mean different things.
        likeness[
            np.logical_and.outer(*([term.is_initials for term in terms] for terms in (ours, theirs)))
        ] = 0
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
        return np.asarray(likeness)

    def _with_parents(self, term: FactWord) -> set[int]:
        return {parent for concept in term.concepts for parent in self.ontology.parents[concept]}


def _denies(one: Statement, other: Statement) -> bool:
    return (
        one.is_denied and other.status >= Status.POSSIBLE and not other.is_negative and not other.in_relative
    )


def _calls_normal(one: Statement, other: Statement) -> bool:
    """Whether `one` calls normal a place where `other` finds something."""
    is_elsewhere = (
        differing(one.qualifiers, other.qualifiers) or one.qualifiers.keys() - other.qualifiers.keys()
    )
    # As the last of "normal liver and spleen" does.
    only_names_it = {term.root for term in other.terms} <= {term.root for term in one.terms}
    return one.says_normal and not (only_names_it or other.is_negative or is_elsewhere or one.reports_nothing)


def _both_empty(predicted: Sequence[Statement], reference: Sequence[Statement]) -> Pairs:
    """A bare "none" agrees with any statement that nothing was found."""
    if len(predicted) > 1 < len(reference):
        return {}
    return {
        (row, column): Likeness.mutual("similar", 1.0, "both report nothing")
        for row, one in enumerate(predicted)
        for column, other in enumerate(reference)
        if (one.reports_nothing and len(predicted) == 1 and other.is_negative)
        or (other.reports_nothing and len(reference) == 1 and one.is_negative)
    }


def _conflict(precision: float, recall: float, reason: str) -> Likeness:
    return Likeness("conflict", precision * _OTHER_DETAIL, recall * _OTHER_DETAIL, reason)


def _other_step(one: Statement, other: Statement) -> str | None:
    """The scale on which two facts stand at different steps. An encoder finds such words all but the same."""
    for scale, words in _SCALES.items():
        ours, theirs = ({words[key] for key in fact.keys if key in words} for fact in (one, other))
        if ours and theirs and ours.isdisjoint(theirs):
            return scale
    return None


def _likeness(one: Statement, other: Statement, precision: float, recall: float, overlap: float) -> Likeness:
    if one.is_doubted != other.is_doubted and one.is_negative != other.is_negative:
        if overlap >= _CLEAR_OVERLAP or (one.concept is not None and one.concept == other.concept):
            return Likeness.contradiction("one denies it", max(overlap, _CLEAR_OVERLAP))
        # In a long clause, a "not" seldom denies every word after it.
        precision, recall = precision * _OTHER_POLARITY, recall * _OTHER_POLARITY
    if overlap >= _SAME_SUBJECT:
        if opposed := opposition(one.keys, other.keys):
            return Likeness.contradiction(opposed, overlap)
        if scale := _other_step(one, other):
            return _conflict(precision, recall, f"another {scale}")
        if kinds := differing(one.qualifiers, other.qualifiers):
            kind = "number" if kinds[0] == "type" else kinds[0]
            return _conflict(precision, recall, f"another {kind}")
    if min(precision, recall) > 0.999:
        return Likeness.mutual("same", 1.0, "the same words or concepts")
    # People forgive added words more readily than missing ones.
    return Likeness("similar", precision**0.5, recall, f"it states {recall:.0%} of the reference's fact")
