"""What a text says about the things it names: present, doubted or denied, and in whom."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from expert_router.text.cues import AFTER, BEFORE, CLAUSE_END, NOT_A_CUE, POINTS_TO, Places, words_pattern
from expert_router.text.cues import Span as Span
from expert_router.text.cues import Status as Status
from expert_router.text.sentences import sentences

Scope = tuple[int, int, Status]

_COMMA, _AND, _BRACKET, _CLOSING = (
    re.compile(","),
    re.compile(" and "),
    re.compile(r"[()]"),
    re.compile(r"\)"),
)
_NEAR = 200
_LIST_CLOSER = words_pattern(r"or|nor|and")
_TAKES_A_LIST = re.compile(
    r"den|negative|may|might|could|differ|ddx|altern|other|also|less|rul|exclu", re.IGNORECASE
)
_DENIES_A_VERB = words_pattern(r"not|never|cannot|\w+n['’]t")
_TAKES_AN_OBJECT = re.compile(
    r" (?:\w+ )?(?:ha[vd]|show|reveal|report|experienc|associat|accompan|exhibit|use)"
)
_PLURAL = words_pattern(r"are|were|have|all|both")
_RELATIVE = words_pattern(
    r"""
    family history|family members?|relatives?|(?:grand)?(?:mother|father|parent)(?:s|['’]s)?|siblings?
    brothers?|sisters?|aunts?|uncles?|cousins?|nephews?|nieces?|(?:his|her) (?:son|daughter|wife|husband)
    """
)
_AS_INFORMANT = re.compile(
    r"(?<!\s)\s++(?:\w++\s++)?(?:report|not(?:e|ic)|sa(?:y|id)|state|br(?:ing"
    r"|ought)|observ|describ|mention|den|complain)",
    re.IGNORECASE,
)
_AS_COMPANION = re.compile(r"\b(?:by|with|to|of|from|per)\s+(?:[\w-]+\s+){0,3}$", re.IGNORECASE)
_AS_AFFECTED = re.compile(r"\bin (?:his|her|the|an?|one|two) (?:\w+ )?$", re.IGNORECASE)
_BACK_TO_PATIENT = words_pattern(r"(?:the )?(?:patient|proband)(?!['’]s)|but|however")


def merged(spans: Iterable[Span]) -> Iterator[Span]:
    """The same characters in order, none of them twice."""
    reached = 0
    for start, end in sorted(spans):
        if max(start, reached) < end:
            yield max(start, reached), end
            reached = end


def hide(text: str, spans: Iterable[Span]) -> str:
    characters = list(text)
    for start, end in merged(spans):
        characters[start:end] = (c if c.isspace() or c in "()" else "_" for c in text[start:end])
    return "".join(characters)


def blank(text: str, spans: Iterable[Span]) -> str:
    """`text` at the same length, with spaces in place of the spans."""
    characters = list(text)
    for start, end in merged(spans):
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def end_of_words(text: str, position: int, spacing: str) -> int:
    """`position`, less the characters of `spacing` just before it."""
    near = text[max(0, position - _NEAR) : position]
    return position - len(near) + len(near.rstrip(spacing))


class Sentence:
    """How far a cue reaches in one sentence."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._places: dict[re.Pattern[str], Places] = {}

    def places(self, pattern: re.Pattern[str]) -> Places:
        if pattern not in self._places:
            self._places[pattern] = Places(pattern, self.text)
        return self._places[pattern]

    def clause_end(self, position: int) -> int:
        """Where the clause or the bracket that goes on at `position` ends."""
        end = len(self.text)
        for pattern in (CLAUSE_END, POINTS_TO):
            # "Does not suggest X" still denies X.
            stop = self.places(pattern).first_from(position)
            if stop and end_of_words(self.text, stop.start(), " \t\u00a0") > position:
                end = min(end, stop.start())
        bracket = self.places(_BRACKET).last_before(position)
        return self.places(_CLOSING).next_start(position, end) if bracket and bracket[0] == "(" else end

    def reach_forward(self, cue: re.Match[str]) -> Span:
        end = self.clause_end(cue.end())
        comma = self.places(_COMMA).next_start(cue.end() + 1, end)
        is_list = _TAKES_A_LIST.match(cue[0]) or self.places(_LIST_CLOSER).next_start(comma, end) < end
        if _DENIES_A_VERB.fullmatch(cue[0]) and not _TAKES_AN_OBJECT.match(self.text, cue.end()):
            is_list = False
        return cue.end(), end if is_list else comma

    @cached_property
    def _clause_starts(self) -> list[int]:
        return [0, *(stop.end() for stop in self.places(CLAUSE_END).matches if stop[0].lower() != "which")]

    def clause_start(self, position: int) -> int:
        return self._clause_starts[bisect_right(self._clause_starts, max(position, 0)) - 1]

    def reach_back(self, cue: re.Match[str]) -> Span:
        before = end_of_words(self.text, cue.start(), " ,(:-–—")
        # Nearby, the search must end at the cue: its verb starts no clause in "A, B, and C are absent".
        near = max(0, before - _NEAR)
        stops = (stop for stop in CLAUSE_END.finditer(self.text, near, before) if stop[0].lower() != "which")
        start = max([self.clause_start(near), *(stop.end() for stop in stops if stop.end() < before)])
        if not _PLURAL.search(cue[0]):
            listed = end_of_words(self.text, before - 5 * self.text.endswith("which", 0, before), " ,")
            last_and = self.places(_AND).last_before(listed)
            start = max(start, self.places(_COMMA).last_end(listed), last_and.start() + 1 if last_and else 0)
        return start, cue.start()


def _family_scope(sentence: str) -> Span | None:
    for relative in _RELATIVE.finditer(sentence):
        before = sentence[max(0, relative.start() - 60) : relative.start()]
        if _AS_AFFECTED.search(before):
            return 0, relative.end()
        is_bystander = _AS_INFORMANT.match(sentence, relative.end()) or _AS_COMPANION.search(before)
        if relative[0].lower().startswith("family") or not is_bystander:
            stop = _BACK_TO_PATIENT.search(sentence, relative.end())
            return relative.start(), stop.start() if stop else len(sentence)
    return None


class CueScopes:
    """The reach of every cue in a text. Words inside `names`, as in "migraine without aura", are no cues."""

    def __init__(self, text: str, names: Iterable[Span] = ()) -> None:
        self._hidden = hide(text, names)
        self.sentences = sentences(self._hidden)
        self.cues: list[Span] = []
        self._starts = [start for start, _ in self.sentences]
        self._statuses = bytearray([Status.PRESENT]) * len(text)
        self._of_relatives = bytearray(len(text))
        for start, end in self.sentences:
            self._read(self._hidden[start:end], start)

    def _read(self, text: str, offset: int) -> None:
        sentence = Sentence(text)
        scopes: list[Scope] = []
        unread = hide(text, (match.span() for match in NOT_A_CUE.finditer(text)))
        for reach, patterns in ((sentence.reach_back, AFTER), (sentence.reach_forward, BEFORE)):
            for status, pattern in patterns:
                if cues := list(pattern.finditer(unread)):
                    scopes += [(*reach(cue), status) for cue in cues]
                    self.cues += [(offset + cue.start(), offset + cue.end()) for cue in cues]
                    unread = hide(unread, (cue.span() for cue in cues))
        self._weaken(scopes, offset)
        if family := _family_scope(text):
            fill(self._of_relatives, [family], True, offset)

    def _weaken(self, scopes: Sequence[Scope], offset: int) -> None:
        for status in sorted({status for _, _, status in scopes}, reverse=True):
            fill(self._statuses, (scope[:2] for scope in scopes if scope[2] == status), status, offset)

    def sentence_at(self, position: int) -> int:
        """The number of the sentence that holds `position`."""
        return max(0, bisect_right(self._starts, position) - 1)

    def status(self, start: int, end: int) -> Status:
        """The weakest status that reaches any of the span, within the sentence where it starts."""
        if not self.sentences:
            return Status.PRESENT
        end = min(max(end, start + 1), self.sentences[self.sentence_at(start)][1])
        return Status(min(self._statuses[start:end], default=Status.PRESENT))

    def in_relative(self, position: int) -> bool:
        return any(self._of_relatives[position : position + 1])


def fill(marks: bytearray, spans: Iterable[Span], mark: int, offset: int = 0) -> None:
    for start, end in merged(spans):
        marks[offset + start : offset + end] = bytes([mark]) * (end - start)
