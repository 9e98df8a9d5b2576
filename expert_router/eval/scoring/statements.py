"""One thing that a text states, with all that matching needs to know about it."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from functools import lru_cache

from expert_router.eval.scoring.phrases import Phrase, PhrasedText
from expert_router.eval.scoring.score import Fact, Role
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.names import is_abbreviation
from expert_router.knowledge.ontology.sameness.qualifiers import Qualifiers, read_qualifiers
from expert_router.knowledge.ontology.sameness.thesaurus import load_thesaurus
from expert_router.knowledge.ontology.sameness.wordlists import FRAMING_WORDS, NOTHING_FOUND
from expert_router.text.negation import Span, Status
from expert_router.text.words import Word, key_set, split_words, stem, word_key

FRAMING_WEIGHT = 0.2
_CLINICAL_WEIGHT, _NORMAL_WEIGHT = 1.5, 0.4
NORMAL = word_key("normal")
_SAYS_NORMAL = key_set("normal unremarkable intact wnl")
_SAYS_ABNORMAL = key_set("abnormal abnormality pathology")
_RESPECTS = key_set("size appearance contour limits caliber")
"""In which respect something is normal."""
_IS_CLEAR = re.compile(r"\bclear\b(?! [a-z]+(?<!ly)\b)", re.IGNORECASE)
_PLACING = key_set("left right bilateral side sided both located lies involves affects")


@dataclass(frozen=True)
class FactWord:
    written: str
    root: str
    weight: float
    is_initials: bool
    concepts: frozenset[int]
    """The concepts whose name it is part of."""


_DENIAL = FactWord("normal", stem(NORMAL), 1e-6, False, frozenset())
"""To deny a finding is to call something normal."""


@lru_cache(64)
def _sorted_words(sentence: str) -> list[Word]:
    """A list without full stops is one sentence, which each of its many statements looks into."""
    return sorted(split_words(sentence))


@lru_cache(1_000)
def _first_word(sentence: str, root: str) -> str:
    words = _sorted_words(sentence)
    first, last = (
        find(words, root, key=lambda w: w.key[: len(root)]) for find in (bisect_left, bisect_right)
    )
    word = min(words[first:last], key=lambda w: w.start, default=None)
    return sentence[word.start : word.end].lower() if word else root


@dataclass(frozen=True)
class Statement:
    text: str
    span: Span
    role: Role
    status: Status
    in_relative: bool
    keys: tuple[str, ...]
    terms: tuple[FactWord, ...]
    surroundings: tuple[FactWord, ...]
    """The terms of its whole sentence."""
    sentence: str
    concept: int | None
    qualifiers: Qualifiers

    @property
    def is_denied(self) -> bool:
        return self.status == Status.ABSENT

    @property
    def is_doubted(self) -> bool:
        return self.status <= Status.UNLIKELY

    @property
    def says_normal(self) -> bool:
        """It calls something normal, or denies any abnormality of it."""
        return NORMAL in self.keys

    @property
    def is_negative(self) -> bool:
        """It reports that nothing is wrong."""
        return self.is_doubted or any(key in NOTHING_FOUND or key.startswith("non") for key in self.keys)

    @property
    def reports_nothing(self) -> bool:
        """It is a bare "none" or "unremarkable"."""
        return all(key in NOTHING_FOUND or key in FRAMING_WORDS or key == "non" for key in self.keys)

    def _as_written(self, key: str) -> str:
        """The word behind a qualifier's key, which may be only a root."""
        return _first_word(self.sentence, key) if len(key) > 3 and key.islower() else key

    def as_fact(self, weight: float, ontology: Ontology) -> Fact:
        certainties = {Status.POSSIBLE: "possible", Status.UNLIKELY: "unlikely"}
        return Fact.model_validate(
            {
                "text": self.text,
                "span": self.span,
                "role": self.role,
                "concept": None if self.concept is None else ontology.ids[self.concept],
                "polarity": "absent" if self.is_denied else "present",
                "certainty": certainties.get(self.status, "certain"),
                "qualifiers": {
                    kind: sorted(map(self._as_written, values)) for kind, values in self.qualifiers.items()
                },
                "weight": round(weight, 4),
            }
        )


class Statements:
    """The statements of a text: one for each phrase, and one for any span that is asked for."""

    def __init__(self, phrased: PhrasedText, ontology: Ontology) -> None:
        self._phrased, self._ontology = phrased, ontology
        self._drugs = load_thesaurus(ontology).drugs
        self._sentences = [phrased.text[start:end].strip() for start, end in phrased.context.sentences]
        alone = [self._of_phrase(phrase, "finding") for phrase in phrased.phrases]
        terms: list[list[FactWord]] = [[] for _ in self._sentences]
        for phrase, statement in zip(phrased.phrases, alone, strict=True):
            terms[phrase.sentence] += statement.terms
        self._by_sentence = [tuple(dict.fromkeys(own)) for own in terms]
        self.findings = _with_later_sides(
            [
                replace(statement, surroundings=self._by_sentence[phrase.sentence])
                for phrase, statement in zip(phrased.phrases, alone, strict=True)
            ]
        )

    def of_span(self, span: Span, role: Role, status: Status, concept: int | None = None) -> Statement:
        start, sentence = span[0], self._phrased.context.sentence_at(span[0])
        words = [
            word._replace(start=start + word.start, end=start + word.end)
            for word in split_words(self._phrased.text[slice(*span)])
        ]
        statement = self._of_phrase(Phrase(words, sentence, [], status), role, span)
        return replace(
            statement,
            surroundings=statement.terms + self._by_sentence[sentence],
            concept=statement.concept if concept is None else concept,
        )

    def _of_phrase(self, phrase: Phrase, role: Role, span: Span | None = None) -> Statement:
        phrased, span = self._phrased, span or phrase.span
        names = phrased.names_in(span)
        keys, status = [word.key for word in phrase.words], phrase.status
        is_clear = _IS_CLEAR.search(phrased.text, *span)
        normal = _SAYS_ABNORMAL if status == Status.ABSENT else _SAYS_NORMAL | {"clear" if is_clear else ""}
        if role == "finding" and not normal.isdisjoint(keys):
            keys, status = [NORMAL if key in normal else key for key in keys], Status.PRESENT
        terms: dict[str, FactWord] = {}
        says_normal = NORMAL in keys
        for key, (own, start, end) in zip(keys, phrase.words, strict=True):
            concepts = frozenset(c for name in phrased.names_in((start, end)) for c in name.concepts)
            weight = _CLINICAL_WEIGHT if concepts else FRAMING_WEIGHT if key in FRAMING_WORDS else 1.0
            weight = _NORMAL_WEIGHT if key == NORMAL else weight
            weight = FRAMING_WEIGHT if key in _RESPECTS and says_normal else weight
            # Polarity is matched apart, so "nonsmoker" is about smoking.
            written = phrased.text[start:end].lower().removeprefix("non" if len(key) > 6 else "")
            written = self._drugs.get(key, written if key == own else key)
            if key != "non" or len(keys) == 1:
                is_initials = is_abbreviation(phrased.text[start:end])
                root = stem(word_key(written))
                terms.setdefault(root, FactWord(written, root, weight, is_initials, concepts))
        if status == Status.ABSENT:
            terms.setdefault(_DENIAL.root, _DENIAL)
        for start, end in phrase.aliases:
            for key, first, last in split_words(phrased.text[start:end]):
                written = phrased.text[start + first : start + last].lower()
                terms.setdefault(stem(key), FactWord(written, stem(key), FRAMING_WEIGHT, False, frozenset()))
        return Statement(
            text=phrased.original[slice(*span)],
            span=span,
            role=role,
            status=status,
            in_relative=phrase.in_relative,
            keys=tuple(keys),
            terms=tuple(terms.values()),
            surroundings=(),
            sentence=self._sentences[phrase.sentence],
            concept=max(names, key=lambda n: n.span[1] - n.span[0]).concepts[0] if names else None,
            qualifiers=read_qualifiers(phrased.original[slice(*span)], keys, self._ontology),
        )


def _with_later_sides(statements: list[Statement]) -> list[Statement]:
    """ "It is on the left" and "the effusion is on the left" belong to the finding that they speak of."""
    kept: list[Statement] = []
    for statement in statements:
        subject = set(statement.keys) - _PLACING - FRAMING_WORDS
        spoken_of = [
            number
            for number in range(max(0, len(kept) - (6 if subject else 1)), len(kept))
            if "side" in statement.qualifiers
            and "side" not in kept[number].qualifiers
            and not (kept[number].is_negative or statement.is_negative)
            and subject <= set(kept[number].keys)
        ]
        if not spoken_of:
            kept.append(statement)
            continue
        earlier, sides = kept[spoken_of[-1]], statement.qualifiers["side"]
        added = tuple(term for term in statement.terms if word_key(term.written) in sides)
        kept[spoken_of[-1]] = replace(
            earlier,
            keys=earlier.keys + tuple(sorted(sides)),
            terms=earlier.terms + added,
            surroundings=earlier.surroundings + added,
            qualifiers=earlier.qualifiers | {"side": sides},
        )
    return kept


def once_each(statements: list[Statement], said: list[Statement]) -> list[Statement]:
    """Saying a thing again adds nothing. `said` is what has been counted already."""

    def identity(statement: Statement) -> object:
        wording = frozenset(term.root for term in statement.terms if term.weight > FRAMING_WEIGHT)
        return wording, statement.is_denied, statement.in_relative

    first = {identity(statement): statement for statement in reversed(said + statements)}
    return [statement for statement in statements if first[identity(statement)] is statement]
