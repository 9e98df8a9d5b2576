"""All that the knowledge base takes from a case's evidence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from expert_router.knowledge.ontology.measurements import is_female, stated_age
from expert_router.knowledge.ontology.recognition import Kind, Mention, Recognizer
from expert_router.text.negation import Status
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
    r"\brul\w+ out|exclu|negative|no (?:\w+ )?(?:evidence|signs?|variant|mutation)"
    r"|not (?:have|confirm|support)",
    re.IGNORECASE,
)
_OPENING = 600


@dataclass(frozen=True)
class Passage:
    text: str
    mentions: tuple[Mention, ...]
    affirmed: tuple[tuple[str, ...], ...]
    """Sentence by sentence, the stems of the words that are said of the patient and not denied."""
    concluding: frozenset[Mention]
    """Mentions in sentences that draw a conclusion."""
    earlier: frozenset[Mention]
    """Mentions in sentences about the past."""
    excluded: frozenset[Mention]
    """Denied mentions in sentences that rule something out, rather than merely not report it."""
    suggests_recessive: bool


def read_passage(recognizer: Recognizer, text: str, age: float | None) -> Passage:
    found, context = recognizer.read(text, age)
    mentions = [mention for mention in found if mention.concepts]
    affirmed: list[list[str]] = [[] for _ in context.sentences]
    for key, start, end in split_words(text):
        if context.status(start, end) >= Status.POSSIBLE and not context.in_relative(start):
            affirmed[context.sentence_at(start)].append(stem(key))

    def in_sentences(pattern: re.Pattern[str]) -> frozenset[Mention]:
        cued = {context.sentence_at(match.start()) for match in pattern.finditer(text)}
        return frozenset(mention for mention in mentions if context.sentence_at(mention.span[0]) in cued)

    return Passage(
        text,
        tuple(mentions),
        tuple(map(tuple, affirmed)),
        in_sentences(_CONCLUDING),
        in_sentences(_EARLIER),
        frozenset(m for m in in_sentences(_EXCLUDING) if m.status == Status.ABSENT and not m.in_relative),
        any(context.status(*match.span()) > Status.ABSENT for match in _RELATED_PARENTS.finditer(text)),
    )


def opening(texts: Sequence[str]) -> str:
    """The start of a case, where an age or a sex is the patient's own."""
    return " ".join(texts)[:_OPENING]


@dataclass(frozen=True)
class ReadEvidence:
    passages: tuple[Passage, ...]

    @cached_property
    def age(self) -> float | None:
        return stated_age(opening([passage.text for passage in self.passages]))

    @cached_property
    def female(self) -> bool | None:
        return is_female(opening([passage.text for passage in self.passages]))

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
        return {f: number for f, number in self._findings(Status.ABSENT).items() if f not in self.present}
