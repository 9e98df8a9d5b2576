"""The S, O, A and P of a SOAP note, told from the same letters in vital signs and mnemonics."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from expert_router.cases.readers.answers import conclusion_heading_rank
from expert_router.cases.readers.note_headings import INLINE, NESTED, PLAIN, Line, unmarked_line

_NAMES = {"S": "Subjective", "O": "Objective", "A": "Assessment", "P": "Plan"}
_SBAR = {"S": "Subjective", "B": "History", "A": "Assessment", "R": "Recommendation"}
_OPENING = re.compile(
    r"[\s*_>•(\[-]*+([A-Za-z])(?:[*_]{0,2}(?: ?[:：]| [-–—](?!\S)|$)|[)\].]:?(?!\S)|[/>-] |\t)[*_]{0,2}"
)
_INSIDE = re.compile(r"(?<=[\s.,;])\*{0,2}([A-Zoap]):\*{0,2}")
_NAMED_BY_LETTER = re.compile(
    r"\b(?:vitamin|vit|hepatitis|hep|influenza|flu|group|type|protein|class|grade|strep|child|figure"
    r"|panel) $",
    re.IGNORECASE,
)
_SURVEY = re.compile(r"ABC?D?E?|O?PQR?S?T?|SOCRAT?E?S?|S?AMPL?E?|(?:QA)+")
_PULSE = re.compile(r"\s*+(?:\d{2,3}(?! ?m[gl]\b|\d)|(?:ir)?regular\b)", re.IGNORECASE)
_AIRWAY = re.compile(r"\s*+(?:airway|patent|own|maintain|intubated|clear|talking|speaking)", re.IGNORECASE)


class _Letter(NamedTuple):
    letter: str
    line: int
    start: int
    end: int
    is_labelled: bool
    """Whether it is a capital with a colon, and no mere number of a list."""


def with_soap_headings(lines: Sequence[Line]) -> Iterator[Line]:
    found: defaultdict[int, list[tuple[_Letter, str]]] = defaultdict(list)
    for letter, name in _headings(lines):
        found[letter.line].append((letter, name))
    for number, line in enumerate(lines):
        if number not in found:
            yield line
            continue
        starts = [letter.start for letter, _ in found[number]]
        if starts[0]:
            opening = line.text[: starts[0]].rstrip()
            yield replace(unmarked_line(opening), level=line.level) if line.heading else Line(opening)
        for (letter, name), end in zip(found[number], [*starts[1:], len(line.text)], strict=True):
            rest = line.text[letter.end : end].strip(" \t,;*")
            level = line.level if line.is_marked else PLAIN + NESTED * (line.level > INLINE)
            yield Line(f"{name}: {rest}", name, level, rest, is_run_on=len(starts) > 1)


def _letters(lines: Sequence[Line]) -> Iterator[_Letter]:
    for number, line in enumerate(lines):
        if line.is_result:
            continue
        if first := _OPENING.match(line.text):
            yield _Letter(first[1].upper(), number, 0, first.end(), first[1].isupper() and ":" in first[0])
        for inside in _INSIDE.finditer(line.text, first.end() if first else 0):
            before = line.text[max(0, inside.start() - 12) : inside.start()]
            follows_s = first and first[1] == ("S" if inside[1].isupper() else "s")
            is_set_off = follows_s or (inside[1].isupper() and before.rstrip(" ")[-1:] in ".,;\t")
            if is_set_off and not _NAMED_BY_LETTER.search(before):
                yield _Letter(inside[1].upper(), number, *inside.span(), True)


def _headings(lines: Sequence[Line]) -> Iterator[tuple[_Letter, str]]:
    letters = list(_letters(lines))
    written = "".join(letter.letter for letter in letters)
    if written == "SBAR":
        yield from ((letter, _SBAR[letter.letter]) for letter in letters)
        return
    unmasked = _SURVEY.sub(lambda survey: " " * len(survey[0]), written)
    letters = [letter for letter, kept in zip(letters, unmasked, strict=True) if kept in _NAMES]
    is_soap = bool(re.match(r"[^S]*+S[^O]*+O|[^S]*+S[^A]*+A[^P]*+P|[^O]*+O[^A]*+A[^P]*+P", unmasked))
    judged = (at for at, line in enumerate(lines) if conclusion_heading_rank(line.heading) is not None)
    judged_at = next(judged, len(lines))
    is_judged = False
    for letter in letters:
        rest = lines[letter.line].text[letter.end : letter.end + 40]
        if letter.letter == "A":
            is_heading = (is_soap or letter.is_labelled) and not _AIRWAY.match(rest)
        elif letter.letter == "P":
            may_be_plan = is_soap or (letter.is_labelled and (is_judged or letter.line >= judged_at))
            is_heading = may_be_plan and (is_judged or not _PULSE.match(rest))
        else:
            is_heading = is_soap
        if is_heading:
            is_judged = letter.letter == "A"
            yield letter, _NAMES[letter.letter]
