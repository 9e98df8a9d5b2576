"""The diagnosis in the text under a note's heading."""

import re
from typing import NamedTuple

from expert_router.cases.readers.note_headings import TABLE_RULE
from expert_router.cases.readers.note_statements import names_in, statements_in

PRINCIPAL = re.compile(r"(?:primary|principal|main|final|confirmed|definitive)(?: diagnosis)?", re.IGNORECASE)
LEAD_IN = re.compile(r"[^:]*\b(?:is|are|was|were|of|with|as follows)\s*:[\s*]*", re.IGNORECASE)

_LABELLED = re.compile(rf"\W*{PRINCIPAL.pattern}\s*(?:[:|]|$)([^|]*).*", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*+•>]|\d{1,2}[.)])\s+")
_EMPHASIS = re.compile(r"\*+|`|(?<![^\W_])_+|_+(?![^\W_])")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_PROSE = re.compile(r"\b(?:is|was|were|has|had|patient|see|we)\b", re.IGNORECASE)
_LONGEST_NAME, _SHORTEST_WRAPPED = 15, 5


class NoteReference(NamedTuple):
    text: str
    is_sure: bool
    """Whether it stood there as a name, rather than in a sentence or a table."""
    lines_left: int


def diagnosis_in(text: str) -> str:
    """The diagnosis in an assessment or a decision, without the plan.

    Where it seems to name none, this is its first statement. It is empty for a mere status, such as 'Died'.
    """
    return named_diagnosis(text) or next(iter(statements_in(_unmarked(text))), "")


def named_diagnosis(text: str) -> str:
    """The same, but empty where the passage only says what is to be done."""
    labels = (_LABELLED.fullmatch(line) for line in _unmarked(text).split("\n"))
    principal = next((label[1] for label in labels if label), "")
    return next(names_in(f"{principal}\n\n{_unmarked(text)}"), "")


def _unmarked(text: str) -> str:
    return _EMPHASIS.sub("", _LINK.sub(r"\1", text))


def reference_in(body: str) -> NoteReference:
    """The one marked as principal, or else the first: a list starts with it, and prose after it explains."""
    written = [line.strip() for line in body.split("\n") if line.strip()]
    lines = [_EMPHASIS.sub("", _LINK.sub(r"\1", _BULLET.sub("", line))).strip() for line in written]
    at = next((at for at, line in enumerate(lines) if _LABELLED.fullmatch(line)), 0)
    if label := _LABELLED.fullmatch(lines[at]):
        lines[at] = label[1].strip()
    elif lead_in := LEAD_IN.match(lines[at]):
        lines[at] = lines[at][lead_in.end() :]
    if not lines[at] and at + 1 < len(lines):
        at += 1

    if not label and at + 2 < len(lines) and TABLE_RULE.fullmatch(lines[at + 1]):
        return NoteReference(lines[at + 2].strip("| ").partition("|")[0].strip(), False, len(lines) - at - 3)
    text, end = lines[at], at + 1
    while end < len(lines) and not _BULLET.match(written[end]) and _runs_on(text, lines[end]):
        text, end = f"{text} {lines[end]}", end + 1
    following = written[end] if end < len(lines) else ""
    may_run_on = (following[:1].islower() and not text.endswith(".")) or bool(TABLE_RULE.fullmatch(following))
    is_name = len(text.split()) <= _LONGEST_NAME and not _PROSE.search(text) and not re.search(r"[|:]", text)
    is_sure = (is_name or "||" in text) and end == at + 1 and not may_run_on
    return NoteReference(text, is_sure, len(lines) - end + (at if label and at > 1 else 0))


def _runs_on(text: str, following: str) -> bool:
    is_open = _SHORTEST_WRAPPED <= len(text.split()) <= 100 and not text.endswith((".", "!", "?"))
    return is_open and (following[:1].islower() or bool(_PROSE.search(text)))
