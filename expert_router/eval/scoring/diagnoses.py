"""How alike two diagnoses are: by the ontology where it speaks, and by their words where it is silent."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from rapidfuzz.distance import OSA

from expert_router.eval.scoring.facts import Statement
from expert_router.eval.scoring.naming import (
    Naming,
    interchangeable_words,
    is_known,
    slips_allowed,
    telling_words,
)
from expert_router.eval.scoring.pairing import Likeness
from expert_router.eval.scoring.qualifiers import (
    SIDE_OR_ACUITY,
    Qualifiers,
    differing,
    opposition,
    read_qualifiers,
)
from expert_router.eval.scoring.similarity import Similarity, ramp
from expert_router.knowledge.names import is_abbreviation
from expert_router.knowledge.ontology import Ontology
from expert_router.knowledge.words import name_key, stem, word_keys

SAME_WORDS, MORE_DETAIL, LESS_DETAIL = 0.95, 0.85, 0.75
SUBTYPE, PARENT, SIBLING, OTHER_DETAIL = 0.8, 0.7, 0.3, 0.45
_MOST_BY_EMBEDDING, _MOST_IF_DISTINCT = 0.9, 0.2
_LARGEST_SIBLING_FAMILY = 250
_SYNONYMS_TRIED = 12
_SYNONYMOUS_WORDS = 0.78
_ABOUT_THE_SAME_THING = 0.15
_BLOCKING = ("type", "organism", "gene")
_UNRELATED = Likeness.mutual("related", 0.0, "unrelated")


def _best(options: Iterable[Likeness]) -> Likeness:
    return max(options, key=lambda likeness: likeness.recall, default=_UNRELATED)


@dataclass(frozen=True)
class DiagnosisMatcher:
    ontology: Ontology
    similarity: Similarity

    def compare(self, predicted: Statement, reference: Statement) -> Likeness:
        likeness = _best(
            self._compare_names(one, other)
            for (own_place, one), (other_place, other) in product(
                enumerate(predicted.namings), enumerate(reference.namings)
            )
            # Two asides, such as "(viral)", say nothing of whether the diseases are one.
            if not (own_place and other_place)
            or (one.concepts and other.concepts and not one.rest | other.rest)
        )
        if predicted.is_denied != reference.is_denied:
            is_about_it = (
                likeness.relation in ("same", "similar", "parent") and likeness.recall > OTHER_DETAIL
            )
            return Likeness.contradiction("one denies it", likeness.recall) if is_about_it else _UNRELATED
        is_same = likeness.relation == "same"
        one, other = predicted.namings[0], reference.namings[0]
        if likeness.recall < _ABOUT_THE_SAME_THING and not one.telling & other.telling:
            opposed = opposition(one.keys, other.keys)
            return Likeness.contradiction(opposed, SIBLING) if opposed else likeness
        (own_keys, own), (other_keys, others) = self._details(predicted), self._details(reference)
        # Two names of one disease may hold different numbers, so only details outside them can differ.
        kinds = differing(predicted.qualifiers, reference.qualifiers) if is_same else differing(own, others)
        if is_same and not one.rest and not other.rest:
            kinds = [
                kind for kind in kinds if kind in ("organism", "gene") and self._is_added(kind, predicted)
            ]
        affinity = max(likeness.recall, SIBLING)
        if not is_same and (opposed := opposition(one.keys, other.keys) or opposition(own_keys, other_keys)):
            return Likeness.contradiction(opposed, affinity)
        if (predicted.details or reference.details) and (opposed := _opposed_details(predicted, reference)):
            return Likeness.contradiction(opposed, affinity)
        if blocking := [kind for kind in kinds if kind in _BLOCKING]:
            return Likeness.contradiction(f"another {blocking[0]}", affinity)
        if kinds:
            return Likeness.mutual("conflict", min(likeness.recall, OTHER_DETAIL), f"another {kinds[0]}")
        return likeness

    def _is_added(self, kind: str, statement: Statement) -> bool:
        return kind not in read_qualifiers(statement.text, statement.keys, self.ontology)

    def _details(self, statement: Statement) -> tuple[list[str], Qualifiers]:
        """Its words and qualifiers, with those that an eponym or an abbreviation implies."""
        name = statement.namings[0]
        label = self.ontology.labels[name.concepts[0]] if len(name.concepts) == 1 else ""
        keys = word_keys(label)
        return [*name.keys, *keys], read_qualifiers(label, keys, self.ontology) | statement.qualifiers

    def _compare_names(self, predicted: Naming, reference: Naming) -> Likeness:
        if "".join(predicted.keys) == "".join(reference.keys):
            return Likeness.mutual("same", 1.0, "the same name")
        by_ontology = _best(
            self._compare_concepts(*concepts, predicted, reference)
            for concepts in product(predicted.concepts, reference.concepts)
        )
        if by_ontology.relation == "same":
            return by_ontology
        if self._abbreviates(predicted, reference) or self._abbreviates(reference, predicted):
            return Likeness.mutual("same", SAME_WORDS, "its initials")
        if is_abbreviation(predicted.text) and is_abbreviation(reference.text):
            return by_ontology
        by_words = self._compare_words(predicted, reference)
        if not predicted.concepts or not reference.concepts or predicted.rest or reference.rest:
            return _best([by_ontology, by_words])
        if by_ontology.relation != "related":
            return by_ontology
        # Mondo knows both and keeps them apart, though it does not link every "X Y" to its "Y".
        if by_words.relation in ("subtype", "parent"):
            return Likeness.mutual(by_words.relation, by_words.recall * PARENT, by_words.reason)
        credit = by_ontology.recall + _MOST_IF_DISTINCT * by_words.recall * (1 - by_ontology.recall)
        return Likeness.mutual(
            "related", credit, by_ontology.reason if by_ontology.recall else "a similar name"
        )

    def _abbreviates(self, short: Naming, long: Naming) -> bool:
        """By its initials or, if Mondo lacks the abbreviation, with more letters of the words too."""
        letters, words = short.text.lower(), [key for key in long.keys if telling_words([key])]
        if len(short.keys) != 1 or not 2 <= len(letters) <= 7 or is_abbreviation(long.text):
            return False
        if letters in {"".join(key[0] for key in keys) for keys in (long.keys, words)}:
            return True
        spelling = "".join(
            re.escape(word[0]) + "".join(f"{re.escape(c)}?" for c in word[1:20]) for word in words
        )
        if short.concepts or not is_abbreviation(short.text) or not re.fullmatch(spelling, letters):
            return False
        return len(words) > 1 or self.similarity.cosines([letters], [long.text.lower()])[0, 0] >= 0.5

    def _narrowness(self, concept: int) -> float:
        """1 for a disease with few subtypes, falling for a class that covers hundreds."""
        return 1 - 0.85 * ramp(math.log(self.ontology.sizes[concept]), math.log(40), math.log(3000))

    def _compare_concepts(self, one: int, other: int, predicted: Naming, reference: Naming) -> Likeness:
        above_one, above_other = self.ontology.ancestors(one), self.ontology.ancestors(other)
        labels = self.ontology.labels
        own, wanted = (
            self._unshared(predicted.rest, reference.telling),
            self._unshared(reference.rest, predicted.telling),
        )
        if one == other:
            if (own or wanted) and own | wanted <= SIDE_OR_ACUITY:
                return Likeness.mutual("similar", _MOST_BY_EMBEDDING, "only one gives a side or an acuity")
            if own and wanted:
                return Likeness.mutual(
                    "related", OTHER_DETAIL * self._narrowness(one), f"another kind of {labels[one]}"
                )
            if own:
                return Likeness.mutual("subtype", MORE_DETAIL * self._narrowness(one), "it adds detail")
            if wanted:
                return Likeness.mutual("parent", LESS_DETAIL * self._narrowness(one), "it leaves out detail")
            return Likeness.mutual("same", 1.0, f"both are {labels[one]}")
        if other in above_one:
            credit = (OTHER_DETAIL if wanted else SUBTYPE) * self._narrowness(other)
            return Likeness.mutual("related" if wanted else "subtype", credit, f"a kind of {labels[other]}")
        if one in above_other:
            credit = (OTHER_DETAIL if own else PARENT) * self._narrowness(one)
            return Likeness.mutual(
                "related" if own else "parent", credit, f"the reference is a kind of {labels[one]}"
            )
        for defined, name in ((one, reference), (other, predicted)):
            if f" {' '.join(name.keys)} " in f" {name_key(self.ontology.definitions[defined])} ":
                return Likeness.mutual("related", SIBLING, f"the definition of {labels[defined]} names it")
        shared = [c for c, distance in above_one.items() if distance + above_other.get(c, 9) <= 3]
        family = min(shared, key=self.ontology.sizes.__getitem__, default=None)
        if family is None or self.ontology.sizes[family] > _LARGEST_SIBLING_FAMILY:
            return _UNRELATED
        return Likeness.mutual(
            "related", SIBLING * self._narrowness(family), f"both are kinds of {labels[family]}"
        )

    def _unshared(self, words: frozenset[str], others: frozenset[str]) -> frozenset[str]:
        return frozenset(word for word in words if not any(self._same_word(word, other) for other in others))

    def _same_word(self, one: str, other: str) -> bool:
        if stem(one) == stem(other) and one.endswith("itis") == other.endswith("itis"):
            return True
        if other in interchangeable_words(self.ontology).get(one, ()):
            return True
        is_slip = OSA.distance(one, other) <= min(slips_allowed(one), slips_allowed(other))
        both_real = is_known(one, self.ontology) and is_known(other, self.ontology)
        return is_slip and not both_real and not opposition([one], [other])

    def _wordings(self, name: Naming) -> list[str]:
        """Its own words and, if all of it is a known disease, that disease's other names."""
        if name.rest or len(name.concepts) != 1:
            return [name.text]
        known = [self.ontology.labels[name.concepts[0]], *self.ontology.synonyms[name.concepts[0]]]
        return [name.text, *sorted((n for n in known if not is_abbreviation(n)), key=len)[:_SYNONYMS_TRIED]]

    def _compare_words(self, predicted: Naming, reference: Naming) -> Likeness:
        options = [(predicted.text, other) for other in self._wordings(reference)]
        options += [(other, reference.text) for other in self._wordings(predicted)[1:]]
        worded = [(p, r, telling_words(word_keys(p)), telling_words(word_keys(r))) for p, r in options]
        unshared = [
            (self._unshared(a, b), self._unshared(b, a), len(a) + len(b), p, r)
            for p, r, a, b in worded
            if a and b
        ]
        if not unshared:
            return _UNRELATED
        own, wanted, size, one, other = min(
            unshared, key=lambda option: len(option[0] | option[1]) / option[2]
        )
        shared = (size - len(own) - len(wanted)) / 2
        if not own and not wanted:
            return Likeness.mutual("same", SAME_WORDS, "the same words")
        cosine = float(self.similarity.cosines([one.lower()], [other.lower()])[0, 0])
        if not own or not wanted:
            credit = (MORE_DETAIL if own else LESS_DETAIL) * ramp(cosine, 0.25, 0.75)
            return Likeness.mutual(
                "subtype" if own else "parent", credit, f"it {'adds' if own else 'leaves out'} words"
            )
        credit = _MOST_BY_EMBEDDING * ramp(cosine, 0.45, 0.9)
        # Shared words make a cosine high, so what decides is whether the other words mean the same.
        rests = [_written(text, keys) for text, keys in ((one, own), (other, wanted))]
        if (self.similarity.cosines(rests[:1], rests[1:])[0, 0] if shared else cosine) >= _SYNONYMOUS_WORDS:
            return Likeness.mutual("similar", credit, f"near in meaning (cosine {cosine:.2f})")
        return Likeness.mutual(
            "related", credit * OTHER_DETAIL / _MOST_BY_EMBEDDING, f"partly alike (cosine {cosine:.2f})"
        )


def _written(text: str, keys: frozenset[str]) -> str:
    return " ".join(
        word for word in text.lower().replace("-", " ").split() if telling_words(word_keys(word)) & keys
    )


def _opposed_details(one: Statement, other: Statement) -> str | None:
    """Details clash if they say opposite things of one subject, or are nothing but opposite words."""
    is_one_subject = set(one.details) & set(other.details) or max(len(one.details), len(other.details)) == 1
    return opposition(one.keys + one.details, other.keys + other.details) if is_one_subject else None
