"""Denial, doubt and family in clinical notes, which add shorthand, forms and lists to the cues of prose."""

from collections.abc import Iterable, Iterator

from expert_router.text.answers import answers
from expert_router.text.cues import Span, Status
from expert_router.text.family import family_blocks, family_scopes, other_peoples_scopes
from expert_router.text.layout import blocks, lines_of
from expert_router.text.negation import CueScopes, Scope, fill, merged
from expert_router.text.note_cues import (
    AFTER_IN_A_NOTE,
    BEFORE_IN_A_NOTE,
    FREE_OF,
    NO_CUE_IN_A_NOTE,
    QUERY_MARK,
    VERSUS,
)
from expert_router.text.note_lists import LISTS
from expert_router.text.note_reach import NoteSentence, reach_back, reach_forward, stands_alone
from expert_router.text.note_unstated import unstated_blocks, unstated_scopes


class NoteScopes(CueScopes):
    """`text` must have been made `plain`."""

    def __init__(self, text: str, names: Iterable[Span] = ()) -> None:
        self._written = text
        self._unstated = bytearray(len(text))
        self._answered: list[Span] = []
        super().__init__(text.replace("_", " "), names)
        lines = lines_of(self._hidden)
        fill(self._of_relatives, family_blocks(self._hidden, lines), True)
        fill(self._unstated, unstated_blocks(lines), True)
        as_answered = bytes(self._statuses)
        for opens, ends, status in LISTS:
            for start, end in blocks(lines, opens, ends):
                self._statuses[start:end] = bytes(min(own, status) for own in as_answered[start:end])
        for start, end in self._answered:
            self._statuses[start:end] = as_answered[start:end]

    def _cued(self, sentence: NoteSentence, unread: str, offset: int) -> Iterator[Scope]:
        for patterns in (AFTER_IN_A_NOTE, BEFORE_IN_A_NOTE):
            if patterns is BEFORE_IN_A_NOTE:
                fill(self._unstated, unstated_scopes(sentence, unread), True, offset)
            for status, pattern in patterns:
                if cues := list(pattern.finditer(unread)):
                    for cue in cues:
                        is_after = patterns is AFTER_IN_A_NOTE
                        span = reach_back(sentence, cue) if is_after else reach_forward(sentence, cue)
                        yield *span, status
                    unread = _masked(unread, (cue.span() for cue in cues))
        for cue in QUERY_MARK.finditer(unread):
            yield *reach_forward(sentence, cue), Status.POSSIBLE
        for cue in VERSUS.finditer(sentence.text):
            yield cue.start() - 1, cue.start(), Status.POSSIBLE
        for cue in FREE_OF.finditer(sentence.text):
            yield cue.start() - 1, cue.start(), Status.ABSENT

    def _read(self, text: str, offset: int) -> None:
        sentence = NoteSentence(text, self._written[offset : offset + len(text)])
        given = answers(sentence)
        taken = [
            *(answer.cue for answer in given),
            *(match.span() for match in NO_CUE_IN_A_NOTE.finditer(text)),
        ]
        self._weaken(list(self._cued(sentence, _masked(text, taken), offset)), offset)
        for _, (start, end), status in given:
            if status is None:
                fill(self._unstated, [(start, end)], True, offset)
            elif status != Status.PRESENT or stands_alone(sentence, start, end):
                fill(self._statuses, [(start, end)], status, offset)
                self._answered.append((offset + start, offset + end))
        fill(self._of_relatives, family_scopes(sentence), True, offset)
        fill(self._unstated, other_peoples_scopes(sentence), True, offset)

    def is_stated(self, position: int) -> bool:
        """False for what is only feared, prevented or asked about, and for what a stranger has."""
        return not self._unstated[position]


def _masked(text: str, spans: Iterable[Span]) -> str:
    """Cues that have been read are hidden as names are, but must not pass for names."""
    characters = list(text)
    for start, end in merged(spans):
        characters[start:end] = "0" * (end - start)
    return "".join(characters)
