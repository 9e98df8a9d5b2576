"""Findings that are ticked off, as in "Rash: no", "jaundice (-)", "[ ] fever" and "+cough"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from expert_router.text.cues import Span, Status
from expert_router.text.negation import Sentence, end_of_words

_NO = (
    r"no|none|nil|never|neg(?:ative)?|absent|denie[sd]|false|n|-ve|[-–—]|✗|✘"
    r"|ø|not (?:present|seen|detected|found"
    r"|noted|reported|observed|elicited)|(?:none|nil) (?:seen|noted|reported|found|detected|known)|normal"
    r"|no (?:evidence|history)|unremarkable|--|neg(?:ative)? (?:hx|history)|nk[df]?a"
    r"|0(?:(?:/| out of )10(?![^.;_]{0,40}[1-9]0?/10))?"
)
_YES = r"yes|y|pos(?:itive)?|present|true|\+ve|\+{1,4}|[1-4]\+|✓|✔"
_PERHAPS = r"\?|¿|possibl[ey]|maybe|suspected|unsure|uncertain|equivocal|±|\+/-"
_UNASKED = (
    r"unknown|n/a|pending|not (?:known|assessed|tested|done|asked|examined|specified|recorded|available)"
)
_ANY = rf"(?:(?P<unasked>{_UNASKED})|(?P<perhaps>{_PERHAPS})|(?P<yes>{_YES})|(?P<no>{_NO}))"
_CLOSED = r"(?=\s*+(?:[.,;!|)(/]|$)(?!\d)|\s++(?:[-–—]\s|(?:and|but|on|at|today|bilaterally)\b))"
_NEXT_LABEL = r"(?=\s++[^\W\d][\w ]{0,30}+[:=])"
_NEXT_NAME = r"(?=\s++_)"

_AFTER_A_SEPARATOR = re.compile(
    rf"(?:[:=|\t]|(?<=[\w\s])[-–—](?=\s)|(?<=_)[-–—](?=no|yes|nil)|(?<=\s)\s)[ *]{{0,80}}+{_ANY}"
    rf"(?:{_CLOSED}|{_NEXT_LABEL})",
    re.IGNORECASE,
)
_AFTER_A_NAME = re.compile(
    rf"(?<=_)(?:\s{{1,3}}(?!(?:n|y|normal)\b)|(?=[-+–?±]))(?!-\s*+[_\w])(?:(?:is|was|are|were)\s)?{_ANY}"
    rf"(?:{_CLOSED}|(?:(?<=neg)|(?<=ve)|(?<=pos)|(?<=_[+-])|(?<=\+\+)){_NEXT_NAME})",
    re.IGNORECASE,
)
_MARK = re.compile(
    r"[(\[]\s?(?:(?P<no>[-–—]|-ve|neg(?:ative)?|no|absent|nil|denied)|(?P<perhaps>\?|±|\+/-)"
    r"|(?P<yes>\+{1,4}|\+ve|pos(?:itive)?|yes|present|x|✓|✔))\s?[)\]]"
    r"|(?P<empty>\[\s?\]|\(\s\)|[☐□✗✘])|[☑☒■✓✔]",
    re.IGNORECASE,
)
_SIGN = re.compile(r"(?<![^\s,;:])(?:(?P<no>[-–]|[ø∅°])|\+)\s?(?=_)", re.IGNORECASE)
_CHOSEN = re.compile(r"\s?(?:(?P<no>no)|yes)\b(?!\s_)", re.IGNORECASE)
_ITEM_EDGE = re.compile(r"[,;|]|\b(?:but|with|who|has|had|have)\b", re.IGNORECASE)
_LABEL_EDGE = re.compile(r"[,;|]|\bbut\b", re.IGNORECASE)
_OPEN_LIST = re.compile(r"(?:_[_ ]{0,40}+,\s){1,8}(?:_[_ ]{0,40}+)?(?:or|and)\s[_ ]{1,40}+$")
_FOR_ALL = re.compile(r"[:–—-]\s{0,4}(?:denied|none)", re.IGNORECASE)
_ONLY_NAMES = re.compile(r"(?:^|:)\s{0,4}+(?:_[_ ]{0,40}+,\s){1,8}[\w ]{1,30}+$")
_SPACING = " \t*:"
_NEAR = 200


class FormAnswer(NamedTuple):
    cue: Span
    scope: Span
    status: Status | None
    """None if the question is left open."""


def _status(answer: re.Match[str]) -> Status | None:
    said = {name for name, words in answer.groupdict().items() if words}
    if "unasked" in said:
        return None
    return (
        Status.POSSIBLE if "perhaps" in said else Status.ABSENT if said & {"no", "empty"} else Status.PRESENT
    )


def _marks_lead(text: str, first: re.Match[str]) -> bool:
    """Whether marks stand before what they mark, as in "(+) fever (-) rash"."""
    before = text[: first.start()].rstrip(" \t*-•")
    follows = text[first.end() : first.end() + 3].strip()[:1]
    return (follows.isalpha() or follows == "_") and (not before or before[-1] != "_") and before[-2:] != "_:"


def _leading(sentence: Sentence, marks: list[re.Match[str]]) -> Iterator[FormAnswer]:
    limits = [*(mark.start() for mark in marks[1:]), len(sentence.text)]
    for mark, limit in zip(marks, limits, strict=False):
        end = min(limit, sentence.clause_end(mark.end()))
        if mark.re is _SIGN:
            end = sentence.places(_ITEM_EDGE).next_start(mark.end(), end)
        yield FormAnswer(mark.span(), (mark.end(), end), _status(mark))


def _trailing(sentence: Sentence, found: list[re.Match[str]]) -> Iterator[FormAnswer]:
    text, reached, last = sentence.text, 0, 0
    for answer in sorted(found, key=lambda answer: (answer.start(), -answer.end())):
        if answer.start() < reached:
            continue
        status, end = _status(answer), answer.end()
        words_end = end_of_words(text, answer.start(), _SPACING + "|")
        edge = _LABEL_EDGE if answer.re is _AFTER_A_SEPARATOR else _ITEM_EDGE
        start = max(reached, sentence.places(edge).last_end(words_end))
        for items in (_OPEN_LIST, _ONLY_NAMES) if _FOR_ALL.search(answer[0]) else (_OPEN_LIST,):
            if listed := items.search(text, max(reached, words_end - _NEAR), words_end):
                start = min(start, listed.start())
        if answer.re is _MARK and (chosen := _CHOSEN.match(text, end)):
            # "Rash: [ ] yes [x] no" is answered by the box that is ticked.
            start, end = last if start >= words_end else start, chosen.end()
            last, reached = start, end
            scope = (start, answer.start() if status == Status.PRESENT else start)
            yield FormAnswer((answer.start(), end), scope, _status(chosen))
            continue
        reached = end
        yield FormAnswer(answer.span(), (start, answer.start()), status)


def answers(sentence: Sentence) -> list[FormAnswer]:
    """Names in the sentence must be hidden behind underscores."""
    text = sentence.text
    marks = list(_MARK.finditer(text))
    trailing = [*_AFTER_A_SEPARATOR.finditer(text), *_AFTER_A_NAME.finditer(text)]
    if marks and _marks_lead(text, marks[0]) and not _CHOSEN.match(text, marks[0].end()):
        return [*_trailing(sentence, trailing), *_leading(sentence, marks)]
    signs = list(_SIGN.finditer(text))
    # A dash is also a bullet or a pause, so it denies only beside a plus, or when it touches a later name.
    if not any(sign[0].startswith("+") for sign in signs) or len(signs) == 1:
        signs = [s for s in signs if s[0][0] not in "-–" or (len(s[0]) == 1 and s.start() > 3)]
    signs = [s for s in signs if not text.endswith("_ ", 0, s.start()) or len(s[0]) == 1]
    return [*_trailing(sentence, trailing + marks), *_leading(sentence, signs)]
