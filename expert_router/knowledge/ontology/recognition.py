"""Findings, diseases and genes in free text, each with what the text says about it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import Literal

from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.measurements import abnormal_measurements
from expert_router.knowledge.ontology.names import Names, is_abbreviation
from expert_router.text.negation import CueScopes, Span, Status
from expert_router.text.words import Word, key_set, loosen, split_words, stem

Kind = Literal["finding", "disease", "abbreviation", "gene", "protein"]

_LONGEST_NAME = 12
_WIDEST_GAP = 3
_BREAK = re.compile(r"[,;:()\n]|\.\s")
_HARD_BREAK = re.compile(r"[;\n]|\w\w\.\s")
_CLAUSE_BREAK = re.compile(r"[;\n]|[.,]\s|\b(?:but|with|without|no|not|normal)\b")
_FILLER = key_set("circulating concentration level serum plasma count morphology activity was were is are")
_HAS_ADJECTIVE = ("ia", "osis", "ism", "y")
"""One-word findings that are also written as "anemic", "cyanotic" or "microcephalic"."""
_OTHER_FLUIDS = frozenset(map(stem, key_set("urine csf")))
_JOINERS = key_set("and or with without")
_SYMBOL = re.compile(r"(?<![\w-])[A-Z][A-Za-z0-9]{1,9}(?:-[A-Z0-9]{1,4})?(?!\w)")
_GENETIC = re.compile(
    r"mutat|variant|variation|zygous|\bgenes?\b|deletion|duplication|\b[cp]\.\s?\(?\w|exon|allele|repeat exp",
    re.IGNORECASE,
)
_RESULT = re.compile(r"identif|reveal|show|detect|found|confirm|zygous|\b[cp]\.|positive|pathogenic|carr")


@dataclass(frozen=True)
class Mention:
    kind: Kind
    concepts: tuple[int, ...]
    """For a gene, or a protein (a gene's symbol where no variant is reported), the diseases it causes."""
    span: Span
    status: Status
    in_relative: bool


def _named(text: str, run: Sequence[Word], names: Names) -> list[int] | None:
    """Words in another order name a concept only if no punctuation parts them."""
    gaps = [(left.end, right.start) for left, right in pairwise(run)]
    if any(_HARD_BREAK.search(text, start - 2, end) for start, end in gaps):
        return None
    keys = [word.key for word in run]
    if _JOINERS.isdisjoint((keys[0], keys[-1])) and not any(_BREAK.search(text, *gap) for gap in gaps):
        return names.of_keys(keys)
    return names.exact.get(" ".join(keys))


def named_spans(text: str, words: Sequence[Word], names: Names) -> Iterator[tuple[list[int], int, int]]:
    """Each run of words that is a name and lies inside no longer one: concepts, first word, end word."""
    codes, covered = [names.word_codes.get(loosen(word.key)) for word in words], 0
    for first in range(len(words)):
        longest, total = None, 0
        for last in range(first, min(first + _LONGEST_NAME, len(words))):
            if (code := codes[last]) is None:
                break
            total += code
            if total in names.codes and (concepts := _named(text, words[first : last + 1], names)):
                longest = (concepts, first, last + 1)
        if longest and longest[2] > covered:
            covered = longest[2]
            yield longest


def _by_direction(clause: list[Word]) -> Iterator[list[Word]]:
    """In "potassium is low and renin is high", each side of the "and" keeps its own direction."""
    start = 0
    for place, word in enumerate(clause):
        sides = clause[start:place], clause[place:]
        if word.key == "and" and all(any(loosen(w.key) in ("high", "low") for w in side) for side in sides):
            yield sides[0]
            start = place + 1
    yield clause[start:]


class Recognizer:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology

    def read(self, text: str, age: float | None = None) -> tuple[list[Mention], CueScopes]:
        """Everything that `text` names, in order, and the reach of its cues."""
        ontology, words = self._ontology, split_words(text)
        tables: list[tuple[Kind, Names]] = [("finding", ontology.findings), ("disease", ontology.diseases)]
        found = [
            (kind, concepts, (words[first].start, words[end - 1].end))
            for kind, names in tables
            for concepts, first, end in named_spans(text, words, names)
        ]
        context = CueScopes(text, [span for _, _, span in found])
        found += self._symbols(text, context)
        named = {concept for _, concepts, _ in found for concept in concepts}
        found += [("finding", [c], span) for c, span in self._scattered(text, words) if c not in named]
        found += [("finding", ontology.findings.of(n), span) for n, span in abnormal_measurements(text, age)]
        mentions = [
            Mention(kind, tuple(concepts), span, context.status(*span), context.in_relative(span[0]))
            for kind, concepts, span in found
        ]
        return sorted(mentions, key=lambda mention: mention.span), context

    def _symbols(self, text: str, context: CueScopes) -> Iterator[tuple[Kind, list[int], Span]]:
        """Gene symbols in sentences that report a variant, and abbreviated diseases elsewhere."""
        genes, abbreviations = self._ontology.genes, self._ontology.diseases.abbreviations
        for start, end in context.sentences:
            is_genetic = _GENETIC.search(text, start, end)
            for symbol in _SYMBOL.finditer(text, start, end):
                name, span = symbol[0], symbol.span()
                if gene := genes.get(name) or genes.get(name.split("-")[0]):
                    is_variant = is_genetic and (
                        _RESULT.search(text, start, end) or _GENETIC.search(text, span[1], span[1] + 12)
                    )
                    yield "gene" if is_variant else "protein", gene, span
                if not (is_genetic and gene) and is_abbreviation(name) and name in abbreviations:
                    yield "abbreviation", abbreviations[name], span

    @cached_property
    def _bags(self) -> dict[str, list[tuple[frozenset[str], list[int]]]]:
        """The telling words of each finding's names, filed under the rarest of them."""
        loose = self._ontology.findings.loose
        counts = Counter(stem(key) for bag in loose for key in bag.split())
        filed = defaultdict(list)
        for bag, concepts in loose.items():
            keys = frozenset(stem(key) for key in bag.split() if key not in _FILLER)
            if 2 <= len(keys) <= 5 or (keys and bag.endswith(_HAS_ADJECTIVE) and " " not in bag):
                filed[min(keys, key=lambda key: (counts[key], key))].append((keys, concepts))
        return dict(filed)

    def _scattered(self, text: str, words: Sequence[Word]) -> Iterator[tuple[int, Span]]:
        """Findings whose words stand near each other in one clause: "the liver was clearly enlarged"."""
        breaks = iter([*(match.start() for match in _CLAUSE_BREAK.finditer(text)), len(text)])
        clause_end, clauses = -1, list[list[Word]]()
        for word in words:
            while word.start >= clause_end:
                clause_end = next(breaks)
                clauses.append([])
            if word.key not in _FILLER:
                clauses[-1].append(word)
        for clause in chain.from_iterable(map(_by_direction, clauses)):
            places = {stem(word.key): place for place, word in enumerate(clause)}
            for key in places:
                for keys, concepts in self._bags.get(key, ()):
                    if keys <= places.keys():
                        first, last = min(places[k] for k in keys), max(places[k] for k in keys)
                        fluids = {stem(word.key) for word in clause[max(first - 1, 0) : last]} & _OTHER_FLUIDS
                        if last - first < len(keys) + _WIDEST_GAP and fluids <= keys:
                            yield from ((c, (clause[first].start, clause[last].end)) for c in concepts)
