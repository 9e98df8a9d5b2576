"""Cutting a text into phrases, each of which states at most one thing."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from expert_router.eval.scoring.markup import prose
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.recognition import named_spans
from expert_router.knowledge.ontology.sameness.qualifiers import only_qualifies
from expert_router.knowledge.ontology.sameness.wordlists import FRAMING_WORDS, FUNCTION_WORDS, NOTHING_FOUND
from expert_router.text.negation import CueScopes, Span, Status, hide
from expert_router.text.words import Word, key_set, split_words

_SEPARATOR = re.compile(
    r"""[;:|•]|,(?!\d{3})|\s[-–+&]\s|—|(?<=[a-z]{3})\s?/\s?(?=[a-z]{3})|\([^()]*\)|[()]
    |\b(?:and|or|but|plus|versus|vs|as\ well\ as|because|given|based\ on|although|whereas|which|who|that
    |including|such\ as|rather\ than|instead\ of|not|without|due\ to|secondary\ to
    |(?:caused|induced|complicated|supported)\ by|(?:associated\ )?with|in\ the\ (?:setting|context)\ of
    |leading\ to|resulting\ (?:in|from)|causing|(?:presenting|manifesting)\ as|diagnos[ie]s
    |mimic(?:s|king)|masquerading|misdiagnosed|mistaken
    |most\ (?:likely|probabl[ey])|suggest(?:s|ive)?|indicat(?:es?|ive)|points?\ to|confirm(?:s|ing)?)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_COPULAS = key_set("is are was were")
_LONGEST_ALIAS = 8


@dataclass
class Phrase:
    words: list[Word]
    """Its words, less cues and function words."""
    sentence: int
    aliases: list[Span] = field(default_factory=list)
    """Other names for it, given in brackets."""
    status: Status = Status.PRESENT
    in_relative: bool = False

    @property
    def span(self) -> Span:
        return self.words[0].start, self.words[-1].end


@dataclass(frozen=True)
class Name:
    concepts: list[int]
    span: Span


class PhrasedText:
    def __init__(self, original: str, ontology: Ontology) -> None:
        self.original = original
        self.text = text = prose(original)
        words = split_words(text)
        # "The heart is enlarged" names what "enlarged heart" does.
        unlinked = [word for word in words if word.key not in _COPULAS]
        self.diseases, self.findings = (
            [Name(found, (run[a].start, run[b - 1].end)) for found, a, b in named_spans(text, run, names)]
            for names, run in ((ontology.diseases, words), (ontology.findings, unlinked))
        )
        if words and (whole := ontology.diseases.of_keys([word.key for word in words])):
            self.diseases = [Name(whole, (words[0].start, words[-1].end))]
        named = [name.span for name in self.diseases + self.findings]
        self._names_at = defaultdict[int, list[Name]](list)
        for name in self.findings + self.diseases:
            for place in range(*name.span):
                self._names_at[place].append(name)
        self.context = CueScopes(text, named)
        self.unnamed = hide(text, named)
        self._uncued = hide(text, self.context.cues)
        self._word_at = {word.start: word for word in words}
        self.phrases: list[Phrase] = []
        for number, span in enumerate(self.context.sentences):
            self._cut(number, *span)
        if words and not self.phrases:
            self.phrases.append(Phrase(words, self.context.sentence_at(words[0].start)))

    def _is_named(self, word: Word) -> bool:
        return self.unnamed[word.start] == "_"

    def _stating(self, start: int, end: int) -> list[Word]:
        """The words of a span, or none if they only frame a fact."""
        kept = [
            word
            for position in range(start, end)
            if (word := self._word_at.get(position))
            and (self._uncued[position] != "_" or word.key in NOTHING_FOUND)
            and (word.key not in FUNCTION_WORDS or (self._is_named(word) and word.key not in _COPULAS))
            and self.text[word.start : word.end + 1] != "I "
        ]
        return kept if any(self._is_named(word) or word.key not in FRAMING_WORDS for word in kept) else []

    def _cut(self, sentence: int, start: int, end: int) -> None:
        for separator in _SEPARATOR.finditer(self.unnamed, start, end):
            self._add(sentence, start, separator.start())
            start = separator.end()
            if separator[0].startswith("(") and not self._add_alias(sentence, separator):
                self._cut(sentence, separator.start() + 1, separator.end() - 1)
        self._add(sentence, start, end)

    def _previous(self, sentence: int, position: int, between: str) -> Phrase | None:
        """The last phrase, if only the characters of `between` part it from `position`."""
        last = self.phrases[-1] if self.phrases and self.phrases[-1].sentence == sentence else None
        if last is None or self.text[max([last.span, *last.aliases[-1:]])[1] : position].strip(between):
            return None
        return last

    def _add_alias(self, sentence: int, bracket: re.Match[str]) -> bool:
        words = self._stating(*bracket.span())
        if not 0 < len(words) <= _LONGEST_ALIAS or only_qualifies(words):
            return False
        if not (named := self._previous(sentence, bracket.start(), " )")):
            return False
        span = (words[0].start, words[-1].end)
        if _SEPARATOR.search(self.unnamed, bracket.start() + 1, bracket.end() - 1) or (
            self.context.status(*span) != named.status
        ):
            return False
        named.aliases.append(span)
        return True

    def _add(self, sentence: int, start: int, end: int) -> None:
        words = self._stating(start, end)
        if not words:
            return
        status = self.context.status(words[0].start, words[-1].end)
        last = self._previous(sentence, start, " ,()-–")
        continues = last and last.aliases and self.text[start - 1] == ")"
        if (
            last
            and last.status == status
            and (continues or only_qualifies(words) or only_qualifies(last.words))
        ):
            last.words += words
        else:
            self.phrases.append(Phrase(words, sentence, [], status, self.context.in_relative(words[0].start)))

    def names_in(self, span: Span) -> list[Name]:
        """The findings and diseases that overlap a span."""
        return list(
            {id(name): name for place in range(*span) for name in self._names_at.get(place, ())}.values()
        )
