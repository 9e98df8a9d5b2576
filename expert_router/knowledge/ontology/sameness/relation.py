"""The one answer to "is this the same diagnosis?"."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import product
from typing import Literal

from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness.causes import cause_objection
from expert_router.knowledge.ontology.sameness.covering import abbreviated, is_short_for
from expert_router.knowledge.ontology.sameness.evidence import PairEvidence, kinship
from expert_router.knowledge.ontology.sameness.likeness import (
    BY_INITIALS,
    OTHER_DETAIL,
    PARENT,
    SIBLING,
    UNRELATED,
    NameInContext,
    NameMatcher,
)
from expert_router.knowledge.ontology.sameness.meanings import NameMeaning, NameMeanings
from expert_router.knowledge.ontology.sameness.pairing import IN_FULL, Likeness, Pairs, one_to_one
from expert_router.knowledge.ontology.sameness.parts import Diagnosis, Part, read_diagnosis
from expert_router.knowledge.ontology.sameness.qualifiers import OPPOSITE_WORDS
from expert_router.knowledge.ontology.sameness.tumours import compare_tumour_facts
from expert_router.text.encoder import DEFAULT_ENCODER, load_encoder
from expert_router.text.negation import Status
from expert_router.text.similarity import Similarity, ramp

DiagnosisRelation = Literal["same", "more specific", "more general", "related", "contradicted", "unrelated"]

_CREDIT_AS = {"diagnosis": 1.0, "cause": 0.95, "complication": 0.9, "context": 0.7}
"""The share of its credit that the reference's diagnosis earns in each role."""
_HEDGED = 0.95
_WHOLE_SHARE, _WHOLE_COSINES = 0.5, (0.3, 0.85)
_RELATED_FROM = 0.25
_MOST_NAMED_BEFORE = 2

_Options = dict[tuple[int, int], list[Likeness | PairEvidence]]


@dataclass(frozen=True)
class DiagnosisMatch:
    """What a predicted diagnosis is to a reference."""

    relation: DiagnosisRelation
    pairs: Pairs = field(default_factory=dict)
    """By the numbers of the two statements' parts."""
    leading: frozenset[int] = frozenset()
    """The reference's parts that stand for its diagnosis."""
    near: Pairs = field(default_factory=dict)
    """Every pair of parts that is at all alike, chosen or not."""
    tumour_pairs: Pairs = field(default_factory=dict)
    is_guessing: bool = False

    @property
    def is_right(self) -> bool:
        return self.relation in ("same", "more specific")


def _merit(likeness: Likeness) -> tuple[bool, float]:
    return likeness.relation in IN_FULL, max(likeness.recall, likeness.affinity * OTHER_DETAIL)


class Sameness:
    """Relates diagnoses as people and models write them, with brackets, causes and complications."""

    def __init__(self, ontology: Ontology, similarity: Similarity) -> None:
        self.meanings, self.similarity = NameMeanings(ontology), similarity
        self.names = NameMatcher(ontology, similarity)
        self.read = lru_cache(5_000)(self._read)
        self.options = lru_cache(5_000)(self._options)

    def relate(self, prediction: str, reference: str) -> DiagnosisRelation:
        return self.compare(self.read(prediction), self.read(reference)).relation

    def _read(self, text: str) -> Diagnosis:
        return read_diagnosis(text, self.meanings)

    def prepare(self, pairs: Iterable[tuple[Diagnosis, Diagnosis]]) -> None:
        """Embed in one batch what comparing these will need."""
        texts = []
        for prediction, reference in pairs:
            options = [option for listed in self.options(prediction, reference).values() for option in listed]
            if weighed := [option for option in options if isinstance(option, PairEvidence)]:
                texts += [prediction.text, reference.text, *(text for o in weighed for text in o.texts)]
        self.similarity.prepare(texts)

    def may_be_right(self, prediction: Diagnosis, reference: Diagnosis) -> bool:
        """False if no embedding could make it so, which is far quicker to tell."""
        return any(
            self.names.may_be_one(option) if isinstance(option, PairEvidence) else option.relation in IN_FULL
            for listed in self.options(prediction, reference).values()
            for option in listed
        )

    def _softened(self, pairs: Pairs, prediction: Diagnosis, reference: Diagnosis) -> Pairs:
        """Where weights called two names related, the likeness of the whole statements has half the say."""
        softened = {}
        for (row, column), pair in pairs.items():
            if pair.relation == "related" and isinstance(
                self.options(prediction, reference)[row, column][0], PairEvidence
            ):
                cosine = float(self.similarity.cosines([prediction.text], [reference.text])[0, 0])
                credit = (1 - _WHOLE_SHARE) * pair.recall + _WHOLE_SHARE * PARENT * ramp(
                    cosine, *_WHOLE_COSINES
                )
                if prediction.parts[row].name.is_whole and reference.parts[column].name.is_whole:
                    credit = min(credit, max(pair.recall, SIBLING))
                pair = Likeness.mutual("related", round(credit * 20) / 20, pair.reason)
            if pair.relation != "related" or pair.recall >= _RELATED_FROM:
                softened[row, column] = pair
        return softened

    def _names(self, part: Part) -> list[NameMeaning]:
        """An aside may name the family, as in "X (a lymphoma)". That is no other name for X."""
        return [part.name] + [
            alias
            for alias in part.names[1:]
            if kinship(alias, part.name, self.meanings.ontology)[0] != "above"
        ]

    def _offered_names(self, part: Part) -> list[NameMeaning]:
        """Initials after a known name stand for that name, whatever else they might mean."""
        name, *aliases = self._names(part)
        return [name, *(alias for alias in aliases if not (name.is_whole and is_short_for(alias, name)))]

    def _accepted_names(self, part: Part) -> list[NameMeaning]:
        name, *aliases = self._names(part)
        return [name, *(a for a in aliases if a.is_whole or len(a.words) > 1 or not a.wording.concepts)]

    def _abbreviates(self, short: Part, whole: Diagnosis, number: int) -> bool:
        """Whether `short` is the initials of a part and the next, as of a name with "with" inside it."""
        parts, words = whole.parts[number : number + 2], short.name.telling
        if len(words) != 1 or not words[0].is_initials or len(parts) < 2 or parts[1].role != "complication":
            return False
        spelt = abbreviated(words[0], self.meanings.of(" ".join(part.name.text for part in parts)))
        return all(part.name.wording.keys[-1] in spelt for part in parts)

    def _options(self, prediction: Diagnosis, reference: Diagnosis) -> _Options:
        def said(name: NameMeaning, part: Part, whole: Diagnosis) -> NameInContext:
            return NameInContext(name, part.details, whole.around(name))

        return {
            (row, column): [Likeness.mutual("same", BY_INITIALS, "its initials")]
            if self._abbreviates(ours, reference, column) or self._abbreviates(theirs, prediction, row)
            else [
                self.names.settle(said(one, ours, prediction), said(other, theirs, reference))
                for one, other in product(self._offered_names(ours), self._accepted_names(theirs))
            ]
            for (row, ours), (column, theirs) in product(
                enumerate(prediction.parts), enumerate(reference.parts)
            )
        }

    def _best(self, options: Sequence[Likeness | PairEvidence]) -> Likeness:
        """That the names themselves are at odds is not undone by an aside that both have."""
        weighed = [self.names.weigh(o) if isinstance(o, PairEvidence) else o for o in options]
        is_at_odds = weighed[0].relation == "conflict" or weighed[0].affinity > 0.5
        return weighed[0] if is_at_odds else max(weighed, key=_merit)

    def compare(self, prediction: Diagnosis, reference: Diagnosis) -> DiagnosisMatch:
        self.prepare([(prediction, reference)])
        ours, theirs = prediction.parts, reference.parts
        near = {
            (row, column): likeness
            for (row, column), options in self.options(prediction, reference).items()
            if (likeness := _with_polarity(self._best(options), ours[row], theirs[column])) != UNRELATED
        }
        leading = _leading(reference, near)
        denied = {c for (_, c), pair in near.items() if _is_denial(pair) and pair.affinity == 1}
        denied -= {c for (_, c), pair in near.items() if pair.relation == "same"}
        met = {c for (r, c), pair in near.items() if r == 0 and pair.relation in IN_FULL}
        pairs = one_to_one(
            {
                (r, c): _in_role(likeness, r, ours, theirs[c], leads_with_another=bool(met - {c}))
                for (r, c), likeness in near.items()
                if c in leading and (c not in denied or _is_denial(likeness))
            }
        )
        pairs = self._softened(pairs, prediction, reference)
        rows = {row for row, _ in pairs}
        pairs |= one_to_one(
            {
                (row, column): likeness
                for (row, column), likeness in near.items()
                if row not in rows
                and column not in leading
                and (
                    (likeness.recall > OTHER_DETAIL and likeness.relation != "related")
                    or _is_denial(likeness)
                    or _is_opposite(likeness)
                )
            }
        )
        if objection := cause_objection(prediction, reference, near, self.meanings.ontology):
            pairs |= {
                place: replace(
                    objection,
                    precision=min(objection.precision, pair.precision),
                    recall=min(objection.recall, pair.recall),
                )
                for place, pair in pairs.items()
                if place[1] in leading and pair.recall > objection.recall
            }
        tumour_pairs = compare_tumour_facts(prediction.tumour_facts, reference.tumour_facts)
        is_guessing = _is_guessing(ours, near)
        relation = _overall(pairs, leading, tumour_pairs, is_guessing)
        return DiagnosisMatch(relation, pairs, leading, near, tumour_pairs, is_guessing)


def _is_denial(likeness: Likeness) -> bool:
    return likeness.reason == "one denies it"


def _is_opposite(likeness: Likeness) -> bool:
    return likeness.reason == OPPOSITE_WORDS and likeness.affinity > 0.5


def _with_polarity(likeness: Likeness, ours: Part, theirs: Part) -> Likeness:
    if ours.is_denied == theirs.is_denied:
        return UNRELATED if ours.is_denied and likeness.relation not in IN_FULL else likeness
    # To deny a family is to deny its members, and not the other way round.
    reaching = ("same", "similar", "parent" if ours.is_denied else "subtype")
    is_about_it = likeness.relation in reaching and likeness.recall > OTHER_DETAIL
    return Likeness.contradiction("one denies it", likeness.recall) if is_about_it else UNRELATED


def _leading(reference: Diagnosis, near: Pairs) -> frozenset[int]:
    """The reference's diagnoses. Of "X or Y" either will do, and of "X due to a disease Y", Y will."""
    theirs = reference.parts
    best = [
        max((_merit(pair) for (_, column), pair in near.items() if column == n), default=(False, 0.0))
        for n in range(len(theirs))
    ]
    diagnoses = [
        n for n, part in enumerate(theirs) if part.role == "diagnosis" and (n == 0 or not part.is_denied)
    ]
    if options := [n for n in diagnoses if theirs[n].is_guess]:
        diagnoses = [n for n in diagnoses if n not in options or n == max(options, key=best.__getitem__)]
    causes = [
        n
        for n, part in enumerate(theirs)
        if part.role == "cause" and best[n][0] and part.name.is_illness and not part.name.has("agent")
    ]
    is_denied = any(
        _is_denial(pair) or pair.affinity > 0.5 or pair.relation == "conflict"
        for (_, column), pair in near.items()
        if column in diagnoses
    )
    # Metastases are named for where they are, and their primary is the diagnosis.
    is_met = all(best[n][0] and "metasta" not in theirs[n].name.text.lower() for n in diagnoses)
    if causes and not is_denied and not is_met:
        return frozenset(causes[:1])
    return frozenset(diagnoses)


def _in_role(
    likeness: Likeness, row: int, ours: list[Part], theirs: Part, *, leads_with_another: bool
) -> Likeness:
    """The likeness of two names, less what is lost by not putting the name first."""
    part = ours[row]
    if leads_with_another and part.role == "context":
        # It has two parts of the reference, and only ties them together in another way.
        part = replace(part, role="complication")
    if likeness.relation == "contradiction":
        return (
            likeness
            if part.role == "diagnosis" or _is_denial(likeness)
            else replace(likeness, affinity=likeness.affinity / 4)
        )
    share, note = _CREDIT_AS[part.role], "" if part.role == "diagnosis" else f"; given as a {part.role}"
    if part.status == Status.POSSIBLE and theirs.status == Status.PRESENT:
        share, note = share * _HEDGED, f"{note}; hedged"
    before = sum(other.name.is_whole and not other.is_denied for other in ours[:row])
    is_incidental = part.role != "diagnosis" and (
        part.role == "context"
        or before > _MOST_NAMED_BEFORE
        or (part.role == "complication" and part.status == Status.POSSIBLE)
    )
    if is_incidental or (
        part.role != "diagnosis" and (likeness.relation not in IN_FULL or likeness.leaves_out)
    ):
        return Likeness.mutual("related", likeness.recall * _CREDIT_AS["context"], likeness.reason + note)
    return Likeness.mutual(likeness.relation, likeness.recall * share, likeness.reason + note)


def _is_guessing(ours: list[Part], near: Pairs) -> bool:
    """Whether it puts forward a diagnosis besides the reference's. One known consequence may be added."""
    met = {
        row
        for (row, _), likeness in near.items()
        if likeness.relation in (*IN_FULL, "parent") and likeness.recall > OTHER_DETAIL
    }
    affirmed = [(row, part) for row, part in enumerate(ours) if not part.is_denied]
    if any(part.is_guess and row in met for row, part in affirmed) and any(
        part.is_guess and row not in met for row, part in affirmed
    ):
        return True
    others = [(row, part) for row, part in affirmed if part.role == "diagnosis" and row not in met]
    if not any(part.role == "diagnosis" and row in met for row, part in affirmed):
        is_listed = any(
            part.is_listed and ours[row - 1].role == "diagnosis" and part.name.is_whole
            for row, part in affirmed
            if row in met
        )
        return is_listed or len(others) > 2 or any(part.is_guess or part.is_listed for _, part in others)
    # Two diseases that are given one cause or setting are both meant.
    are_tied = affirmed[-1][1].role in ("cause", "context")
    return len(others) > 1 or any(
        part.is_listed or (not are_tied and (row == 0 or (part.name.is_whole and not part.name.is_sign)))
        for row, part in others
    )


def _overall(
    pairs: Pairs, leading: frozenset[int], tumour_pairs: Pairs, is_guessing: bool
) -> DiagnosisRelation:
    main = [pair for (_, column), pair in pairs.items() if column in leading]
    relations = {pair.relation for pair in main}
    credit = max((pair.recall for pair in main), default=0.0)
    others = [*pairs.values(), *tumour_pairs.values()]
    if relations & {"conflict", "contradiction"} or (
        credit > OTHER_DETAIL and any(p.relation == "contradiction" for p in others)
    ):
        return "contradicted"
    if main and not is_guessing and relations <= {*IN_FULL, "parent"}:
        if "parent" in relations or len(main) < len(leading):
            return "more general"
        return "more specific" if "subtype" in relations else "same"
    return "related" if credit >= _RELATED_FROM else "unrelated"


@cache
def load_sameness(ontology: Ontology, encoder: str = DEFAULT_ENCODER) -> Sameness:
    return Sameness(ontology, Similarity(load_encoder(encoder)))
