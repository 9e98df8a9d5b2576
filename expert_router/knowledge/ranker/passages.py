"""All that the knowledge base takes from a case's evidence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from expert_router.core.case import Evidence, Term
from expert_router.core.tool_call import IMAGE_MODEL
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.reading.lexicon import Lexicon, load_lexicon
from expert_router.knowledge.reading.mentions import Kind, Mention, read_mentions
from expert_router.knowledge.reading.patient import is_female, stated_age
from expert_router.text.negation import Status, blank
from expert_router.text.words import split_words, stem

_CONCLUDING = re.compile(
    r"diagnos|consistent with|compatible with|suggest|confirm|indicat"
    r"|characteristic|typical|suspect|biops|histo[lp]",
    re.IGNORECASE,
)
_EARLIER = re.compile(
    r"(?<!day )(?<!week )(?<!month )(?<!year )history|previous|prior|known|ago\b", re.IGNORECASE
)
_RELATED_PARENTS = re.compile(r"(?<!non)(?<!non-)(?<!non )consanguin|first.cousin|homozygo", re.IGNORECASE)
_EXCLUDING = re.compile(
    r"\brul\w+ out|exclu|negative|\bno (?:\w+ )?(?:evidence|signs?|variant|mutation)"
    r"|not (?:have|confirm|support)",
    re.IGNORECASE,
)
_PASSAGES_KEPT = 1024

Source = str | tuple[str, tuple[Term, ...], bool]
"""The text of a piece of evidence, with any coded findings, and whether an image model wrote it."""


def as_source(item: Evidence) -> Source:
    is_guess = item.modality == IMAGE_MODEL
    return (item.text, item.terms, is_guess) if item.terms or is_guess else item.text


@dataclass(frozen=True)
class Passage:
    text: str
    mentions: tuple[Mention, ...]
    affirmed: tuple[tuple[str, ...], ...]
    """Sentence by sentence, the stems of the words that are said of the patient and not denied."""
    looked_for: tuple[str, ...]
    """The stems of the words that are denied, less the names of diseases and genes."""
    of_relatives: tuple[str, ...]
    """The stems of the words that are affirmed of a relative."""
    concluding: frozenset[Mention]
    """Mentions in sentences that draw a conclusion."""
    earlier: frozenset[Mention]
    """Mentions in sentences about the past."""
    excluded: frozenset[Mention]
    """Denied mentions in sentences that rule something out, rather than merely not report it."""
    suggests_recessive: bool
    is_guess: bool = False
    """An image model wrote it. What it says that it found counts, and its other words do not."""


def read_passage(lexicon: Lexicon, text: str, age: float | None, terms: Sequence[Term] = ()) -> Passage:
    found, context = read_mentions(lexicon, text, age, terms)
    # What a relative does not have says nothing of the patient.
    mentions = [m for m in found if m.concepts and not (m.in_relative and m.status < Status.POSSIBLE)]
    signs = {m.span for m in found if m.kind == "finding"}
    denied = [m.span for m in found if m.status < Status.POSSIBLE and (terms or m.span not in signs)]
    looked_for, of_relatives = [], []
    affirmed: list[list[str]] = [[] for _ in context.sentences]
    for key, start, end in split_words(blank(text, denied)):
        if context.status(start, end) < Status.POSSIBLE:
            looked_for.append(stem(key))
        elif context.in_relative(start):
            of_relatives.append(stem(key))
        elif affirmed:
            affirmed[context.sentence_at(start)].append(stem(key))

    def in_sentences(pattern: re.Pattern[str]) -> frozenset[Mention]:
        cued = {context.sentence_at(match.start()) for match in pattern.finditer(text)}
        return frozenset(mention for mention in mentions if context.sentence_at(mention.span[0]) in cued)

    return Passage(
        text,
        tuple(mentions),
        tuple(map(tuple, affirmed)),
        tuple(looked_for),
        tuple(of_relatives),
        in_sentences(_CONCLUDING),
        in_sentences(_EARLIER),
        frozenset(m for m in in_sentences(_EXCLUDING) if m.status == Status.ABSENT and not m.in_relative),
        any(context.status(*match.span()) > Status.ABSENT for match in _RELATED_PARENTS.finditer(text)),
    )


@dataclass(frozen=True)
class ReadEvidence:
    passages: tuple[Passage, ...]

    @cached_property
    def age(self) -> float | None:
        return stated_age([passage.text for passage in self.passages])

    @cached_property
    def female(self) -> bool | None:
        return is_female([passage.text for passage in self.passages])

    @cached_property
    def latest(self) -> int:
        """The number of the last passage that no image model wrote, or -1."""
        return max((n for n, passage in enumerate(self.passages) if not passage.is_guess), default=-1)

    def mentions(self, *kinds: Kind) -> Iterator[tuple[int, Mention]]:
        """Each mention of these kinds, with the number of its passage."""
        for number, passage in enumerate(self.passages):
            yield from ((number, mention) for mention in passage.mentions if mention.kind in kinds)

    def _findings(self, *statuses: Status) -> dict[int, int]:
        found: dict[int, int] = {}
        for number, mention in self.mentions("finding"):
            if mention.status in statuses and not mention.in_relative:
                found.setdefault(mention.concepts[0], number)
        return found

    @cached_property
    def present(self) -> dict[int, int]:
        """The patient's findings, each with the first passage that reports it."""
        return self._findings(Status.PRESENT, Status.POSSIBLE)

    @cached_property
    def absent(self) -> dict[int, int]:
        """The findings that are denied and nowhere affirmed."""
        denied = self._findings(Status.ABSENT, Status.UNLIKELY)
        return {finding: number for finding, number in denied.items() if finding not in self.present}


class EvidenceReader:
    def __init__(self, ontology: Ontology) -> None:
        self._lexicon = load_lexicon(ontology)
        # The earlier evidence is read again at each stage.
        self._passage = lru_cache(_PASSAGES_KEPT)(self._read_passage)

    def _read_passage(self, text: str, terms: tuple[Term, ...], is_guess: bool, age: float | None) -> Passage:
        passage = read_passage(self._lexicon, text, age, terms)
        if not is_guess:
            return passage
        # A writer denies what came to mind, which the ranker takes as a hint. A model scores all its labels.
        found = tuple(mention for mention in passage.mentions if mention.status >= Status.POSSIBLE)
        return replace(passage, mentions=found, affirmed=(), looked_for=(), is_guess=True)

    def read(self, sources: Sequence[Source]) -> ReadEvidence:
        parts = [(source, (), False) if isinstance(source, str) else source for source in sources]
        age = stated_age([text for text, _, _ in parts])
        return ReadEvidence(tuple(self._passage(*part, age) for part in parts))
