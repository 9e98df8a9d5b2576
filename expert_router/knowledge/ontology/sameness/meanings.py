"""What one name says: its words, the known names among them, and all that these imply."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.names import is_abbreviation
from expert_router.knowledge.ontology.sameness import wordlists
from expert_router.knowledge.ontology.sameness.qualifiers import is_type_mark, organism_words
from expert_router.knowledge.ontology.sameness.roots import names_an_illness, root
from expert_router.knowledge.ontology.sameness.thesaurus import load_thesaurus, site_key
from expert_router.knowledge.ontology.sameness.wording import Wording, is_known, read_wording
from expert_router.text.words import bag_key, key_set, split_words, word_keys

WordKind = Literal["core", "site", "agent", "code", "descriptor"]
"""An agent is an organism or a drug. A code is a number, a letter or a gene."""
Sense = int | str
"""A concept of the ontology, a MeSH heading, or a site."""

_UNSAID = (
    wordlists.KIND_OF_THING | wordlists.FUNCTION_WORDS | wordlists.LINKING_WORDS | wordlists.PART_OF_BODY
) - key_set("infection t e g")
_INFECTION = frozenset([root("infection")])
_WITHIN = re.compile(r"^(?:intra|peri|sub|retro|para)(?=\w{5})")
_MOST_WORDS, _LONGEST_NAME, _MOST_SENSES = 40, 7, 4


class NameWord(NamedTuple):
    key: str
    written: str
    kind: WordKind
    rarity: float
    """From 0 for a word in every disease's name to 1 for a word in none."""
    is_initials: bool
    is_spelt_right: bool
    """Some vocabulary has it, so it is no slip of the pen."""


class KnownName(NamedTuple):
    roots: frozenset[str]
    senses: frozenset[Sense]
    """What these words name."""
    filed_under: frozenset[Sense]
    """MeSH headings that list these words, and may be broader."""


class _Entry(NamedTuple):
    """What the vocabularies have for a run of words."""

    roots: frozenset[str]
    concepts: list[int]
    headings: list[str]
    exact_headings: set[str]
    site: str


class _Concept(NamedTuple):
    twins: frozenset[Sense]
    """Itself, in each vocabulary."""
    above: frozenset[Sense]
    implied: frozenset[str]
    defined: frozenset[str]


@dataclass(frozen=True, eq=False)
class NameMeaning:
    wording: Wording
    words: dict[str, NameWord]
    """By root, without the words that tell nothing."""
    names: tuple[KnownName, ...]
    above: frozenset[Sense]
    """What its known names are, and are kinds or parts of."""
    implied: frozenset[str]
    """The roots in other names of its disease, and in the names of that disease's families."""
    defined: frozenset[str]
    """The roots in its disease's definition."""
    heads: frozenset[str]
    """The roots that say which illness it is."""
    is_illness: bool
    is_sign: bool
    """HPO lists it among the things that diseases cause."""

    @property
    def text(self) -> str:
        return self.wording.text

    @property
    def is_whole(self) -> bool:
        """Whether Mondo has the name, but for descriptors."""
        rest = (self.words.get(root(key)) for key in self.wording.rest)
        return bool(self.wording.concepts) and all(not word or word.kind == "descriptor" for word in rest)

    @property
    def telling(self) -> list[NameWord]:
        return [word for word in self.words.values() if word.kind != "descriptor"]

    def has(self, kind: WordKind) -> bool:
        return any(word.kind == kind for word in self.words.values())


class NameMeanings:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self.thesaurus = load_thesaurus(ontology)
        self._counts = Counter(" ".join(ontology.diseases.exact).split())
        self.of = lru_cache(20_000)(self._read)
        self._concept = lru_cache(20_000)(self._read_concept)

    def _root(self, key: str) -> str:
        return root(self.thesaurus.drugs.get(key, key))

    def _roots(self, texts: Sequence[str]) -> frozenset[str]:
        return frozenset(self._root(key) for text in texts for key in word_keys(text))

    def _exact_headings(self, keys: Sequence[str]) -> set[str]:
        bag = bag_key(keys)
        return {heading for heading in self.thesaurus.headings(keys) if bag_key(word_keys(heading)) == bag}

    def _read_concept(self, concept: int) -> _Concept:
        ontology, keys = self.ontology, word_keys(self.ontology.labels[concept])
        twins = {concept, *ontology.diseases.of_keys(keys)[:1], *ontology.findings.of_keys(keys)[:1]}
        ancestors = {ancestor for twin in twins for ancestor in ontology.ancestors(twin)}
        headings = self._broader_headings(self.thesaurus.headings(keys))
        # Synonyms with a comma come from a catalogue of genes, and often name a subtype.
        synonyms = [name for twin in twins for name in ontology.synonyms[twin] if "," not in name]
        return _Concept(
            frozenset(twins | self._exact_headings(keys)),
            frozenset([*ancestors, *headings]),
            self._roots([*synonyms, *headings, *(ontology.labels[a] for a in ancestors)]),
            self._roots([ontology.definitions[concept]]),
        )

    def _kind(self, key: str, written: str, organisms: frozenset[str]) -> WordKind:
        if key in wordlists.DESCRIPTORS:
            return "descriptor"
        if key in organisms or key in self.thesaurus.drugs:
            return "agent"
        if is_type_mark(key) or (
            written in self.ontology.genes and written not in self.ontology.diseases.abbreviations
        ):
            return "code"
        is_site = any(site_key([form]) in self.thesaurus.sites for form in (key, _WITHIN.sub("", key)))
        return "site" if is_site and not names_an_illness(key) else "core"

    def _words(self, text: str) -> list[NameWord]:
        words = split_words(text)[:_MOST_WORDS]
        organisms = organism_words(text, [word.key for word in words], self.ontology)
        found = []
        for key, start, end in words:
            written = text[start:end]
            rarity = 1 - math.log1p(self._counts[key]) / math.log(len(self.ontology.diseases.exact))
            is_in_ontology = is_known(key, self.ontology)
            is_word = len(key) > 4 and is_in_ontology
            is_initials = (
                len(written) > 1 and is_abbreviation(written) and not is_word and not is_type_mark(key)
            )
            is_spelt_right = is_in_ontology or key in self.thesaurus.words or key in self.thesaurus.drugs
            kind = self._kind(key, written, organisms)
            found.append(NameWord(key, written, kind, rarity, is_initials, is_spelt_right))
        return found

    def _look_up(self, words: Sequence[NameWord]) -> Iterator[_Entry]:
        """Every run of words that some vocabulary has."""
        diseases, findings = self.ontology.diseases, self.ontology.findings
        plain = [word for word in words if word.kind != "descriptor"]
        runs = dict.fromkeys(
            tuple(sequence[first:end])
            for sequence in (words, plain)
            for first in range(len(sequence))
            for end in range(first + 1, min(first + _LONGEST_NAME, len(sequence)) + 1)
        )
        for run in runs:
            keys = [word.key for word in run]
            roots = frozenset(self._root(w.key) for w in run if w.key not in _UNSAID)
            if all(word.key in _UNSAID or word.kind == "descriptor" for word in run):
                continue
            concepts = diseases.of_keys(keys) + findings.of_keys(keys)
            if len(run) == 1 and run[0].is_initials:
                concepts += diseases.abbreviations.get(run[0].written, [])[:_MOST_SENSES]
                concepts += findings.abbreviations.get(run[0].written, [])[:1]
            is_site = not any(map(names_an_illness, keys)) and site_key(keys) in self.thesaurus.sites
            headings = self.thesaurus.headings(keys)
            if concepts or headings or is_site:
                yield _Entry(roots, concepts, headings, self._exact_headings(keys), site_key(keys) * is_site)

    def _known_name(self, entry: _Entry) -> KnownName:
        senses = [sense for concept in entry.concepts for sense in self._concept(concept).twins]
        return KnownName(
            entry.roots,
            frozenset([*senses, *entry.exact_headings, *([f"site:{entry.site}"] if entry.site else [])]),
            frozenset([*entry.headings, *self._filed_with(entry)]),
        )

    def _filed_with(self, entry: _Entry) -> list[int]:
        """Mondo's diseases of the same names as its MeSH headings."""
        return [concept for heading in entry.headings for concept in self.ontology.diseases.of(heading)[:1]]

    def _broader_headings(self, headings: Sequence[str]) -> list[str]:
        return [above for heading in headings for above in self.thesaurus.headings_above[heading]]

    def _above(self, entry: _Entry) -> Iterator[Sense]:
        for concept in entry.concepts or self._filed_with(entry):
            yield from self._concept(concept).above
        yield from self._broader_headings(entry.headings)
        yield from (f"site:{whole}" for whole in self.thesaurus.sites.get(entry.site, ()))

    def _read(self, text: str) -> NameMeaning:
        named, spoken = read_wording(text, self.ontology), self._words(text)
        told = [word for word in spoken if word.key not in _UNSAID] or spoken
        words = {self._root(word.key): word for word in told}
        entries = list(self._look_up(spoken))
        if named.concepts:
            roots = frozenset(words) - set(map(self._root, named.rest))
            entries.append(_Entry(roots, list(named.concepts[:_MOST_SENSES]), [], set(), ""))
        illnesses = [entry for entry in entries if entry.concepts or entry.headings]
        longest = [entry for entry in illnesses if not any(entry.roots < e.roots for e in illnesses)]
        concepts = [concept for entry in longest for concept in entry.concepts or self._filed_with(entry)]
        implied = self._roots(self._broader_headings([h for entry in longest for h in entry.headings]))
        if any(word.kind == "agent" and word.key not in self.thesaurus.drugs for word in told):
            implied |= _INFECTION
        core = [own for own, word in words.items() if word.kind == "core" and word.key not in _UNSAID]
        heads = [r for r in core if names_an_illness(words[r].key) or any(e.roots == {r} for e in illnesses)]
        is_measurement = any(word.written.isdigit() for word in told)
        return NameMeaning(
            wording=named,
            words=words,
            names=tuple(map(self._known_name, entries)),
            above=frozenset(sense for entry in entries for sense in self._above(entry)),
            implied=implied.union(*(self._concept(concept).implied for concept in concepts)),
            defined=frozenset[str]().union(*(self._concept(concept).defined for concept in concepts)),
            heads=frozenset(heads or core[-1:]),
            is_illness=bool(illnesses)
            or any(names_an_illness(word.key) for word in spoken)
            or (any(word.is_initials and word.kind == "core" for word in told) and not is_measurement),
            is_sign=any(concept >= self.ontology.disease_count for concept in concepts),
        )
