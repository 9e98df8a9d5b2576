"""Cutting a line at the headings in the middle of it, as transcriptions and exports need."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

from expert_router.cases.readers.answers import (
    conclusion_heading_rank,
    looks_like_answer,
    reference_heading_rank,
)
from expert_router.cases.readers.headings import LONGEST_HEADING, words_of
from expert_router.cases.readers.note_headings import INLINE, NESTED, PLAIN, Line, bare_heading, unmarked_line
from expert_router.cases.readers.note_sections import known_section
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.sections import section_of
from expert_router.files.tables import heading_key

# A heading in capitals may lack its colon.
_HEADING_END = re.compile(
    r"(?<!\d)[:：](?!//)|[:：](?=\s)|(?<=[A-Z]{4})(?=[,.]| 1\.| [-–—] | [A-Z][a-z])"
    r"|(?:(?<=Imp)|(?<=Impression)|(?<=Assessment)|(?<=Diagnosis)|(?<=Dx)|(?<=Plan)) [-–—](?= )"
)
_LAST_PHRASE = re.compile(r".*([.!?;:：,|\t]|\s\s)", re.DOTALL)
_UNFINISHED = re.compile(r"\.[ ,]{1,3}([A-Z][A-Za-z /&]*)$")
_WORD_START = re.compile(r"(?<=\s)[*_]{0,2}[A-Z]")
# After these, a known word is the end of some longer phrase.
_JOINS_ON = re.compile(
    r"(?:\b(?:a|an|the|of|on|for|with|and|or|his|her|their|no|ct|mri|differential|secondary|other|additional"
    r"|past|previous|prior|nursing|discharge|referral|referring)|[&/])\s*$",
    re.IGNORECASE,
)
_PLAN = re.compile(
    r"(?:(?:treatment|management|care) )?plan(?: of care| treatment)?|differential(?: diagnos[ei]s)?|ddx"
)
# Transcriptions have a comma where each line once ended.
_TRANSCRIBED = re.compile(r"[A-Z]: ?,|\.,[A-Z]{3}")
_LOST_BREAK = re.compile(r"(?<=[.:]) {0,3},(?=\S)|,(?=\d{1,2}\. )")


class _Kind(Enum):
    ANSWER = "surely the heading of an answer"
    EVIDENCE = "surely a heading of evidence"
    LIKELY = "holds a word of a heading"
    UNKNOWN = "in capitals"


class _Heading(NamedTuple):
    start: int
    end: int
    words: str
    kind: _Kind


def cut_at_headings(lines: Iterable[Line], options: ReadOptions) -> Iterator[Line]:
    every = _with_headings_whole(lines)
    is_alone = sum(bool(line.text.strip()) for line in every) == 1
    named = set(map(heading_key, options.headings))
    for line in every:
        if line.is_marked or line.is_row or line.is_result or line.text.lstrip().startswith("|"):
            yield line
            continue
        headings = list(_headings(line.text, named))
        sure = sum(heading.kind in (_Kind.ANSWER, _Kind.EVIDENCE) for heading in headings)
        is_transcribed = bool(headings and _TRANSCRIBED.search(line.text))
        is_run_on = sure >= 2 or (is_alone and sure > 0) or is_transcribed
        cuts = [heading for heading in headings if is_run_on or _stands_out(heading)]
        if is_transcribed or any(heading.start for heading in cuts):
            yield from _pieces(line, cuts, is_transcribed)
        else:
            yield line


def _with_headings_whole(lines: Iterable[Line]) -> list[Line]:
    """A heading in the middle of a wrapped paragraph may be cut by the end of a line."""
    every: list[Line] = []
    for line in lines:
        above = every[-1] if every else Line("")
        start = _UNFINISHED.search(above.text[-LONGEST_HEADING:])
        is_plain = not (above.is_marked or above.is_row or line.is_row or line.is_result)
        is_labelled = line.text.startswith(f"{line.heading}:")
        if start and is_plain and is_labelled and _sure_kind(f"{start[1]} {line.heading}", set()):
            every[-1] = replace(
                above, text=above.text.removesuffix(start[1]).rstrip(), rest=above.rest.removesuffix(start[1])
            )
            line = unmarked_line(f"{start[1]} {line.text}")
        every.append(line)
    return every


def _stands_out(heading: _Heading) -> bool:
    """Whether it is a heading even in a line of prose."""
    is_shouted = heading.words.isupper() and len(heading.words) > 5
    is_telling = looks_like_answer(heading.words) and "diagnos" in heading.words.lower()
    return heading.kind is _Kind.ANSWER or is_telling or (is_shouted and heading.kind is not _Kind.UNKNOWN)


def _headings(text: str, named: set[str]) -> Iterator[_Heading]:
    first_letter = next((at for at, letter in enumerate(text) if letter.isalpha()), 0)
    taken = 0
    for end in _HEADING_END.finditer(text):
        start = max(taken - 1, end.start() - LONGEST_HEADING, 0)
        before = _LAST_PHRASE.match(text, start, end.start())
        start, mark = (before.end(), before[1]) if before else (start, "" if start else ".")
        found = _heading_in(text[start : end.start()], mark, bool(end[0]), named)
        if found:
            start += found.start
            yield found._replace(start=start if start > first_letter else 0, end=end.end())
            taken = end.end()


def _heading_in(phrase: str, mark: str, has_colon: bool, named: set[str]) -> _Heading | None:
    """The heading that a phrase is or ends with. `mark` is the punctuation before the phrase."""
    words = bare_heading(phrase)
    if not words or not words[0].isalpha():
        return _last_words(phrase, named) if has_colon else None
    kind = _sure_kind(words, named) if mark else None
    if not has_colon:
        return _Heading(0, 0, words, kind) if kind and words.isupper() and mark != ":" else None
    if kind and (words[0].isupper() or mark in ".\t"):
        return _Heading(0, 0, words, kind)
    is_uniform = (words.isupper() or words.istitle()) and not any(map(str.isdigit, words))
    if not (mark and is_uniform and mark != ":") and (last := _last_words(phrase, named)):
        return last
    if not mark or not words[0].isupper():
        return None
    if len(words.split()) <= (8 if words.isupper() else 4) and (
        looks_like_answer(words) or section_of(words)
    ):
        return _Heading(0, 0, words, _Kind.LIKELY)
    return _Heading(0, 0, words, _Kind.UNKNOWN) if words.isupper() and len(words) > 3 else None


def _last_words(phrase: str, named: set[str]) -> _Heading | None:
    """A heading with no punctuation before it, as where line breaks became spaces."""
    for word in _WORD_START.finditer(phrase):
        words, before = bare_heading(phrase[word.start() :]), phrase[: word.start()]
        kind = _sure_kind(words, named)
        if kind is None and words.isupper() and not before.isupper() and looks_like_answer(words):
            kind = _Kind.ANSWER if len(words) > 3 else None
        if kind and not _JOINS_ON.search(before):
            return _Heading(word.start(), 0, words, kind)
    return None


def _sure_kind(words: str, named: set[str]) -> _Kind | None:
    plain = words_of(words)
    # 'Reference:', 'Target:' and 'Label:' have other meanings in a sentence.
    is_diagnosis = reference_heading_rank(words) is not None and re.search("diagnos|dx", plain)
    if is_diagnosis or conclusion_heading_rank(words) is not None or _PLAN.fullmatch(plain):
        return _Kind.ANSWER
    return _Kind.EVIDENCE if known_section(words) or heading_key(words) in named else None


def _pieces(line: Line, headings: list[_Heading], is_transcribed: bool) -> Iterator[Line]:
    def tidy(text: str) -> str:
        text = _LOST_BREAK.sub("\n", text) if is_transcribed else text
        return "\n".join(part.strip(" \t,;|") for part in text.strip(" \t,;*_").split("\n")).strip()

    if not headings or headings[0].start:
        opening = unmarked_line(tidy(line.text[: headings[0].start] if headings else line.text))
        yield replace(opening, level=line.level) if opening.heading == line.heading else Line(opening.text)
    capitals = sum(heading.words.isupper() and len(heading.words) > 3 for heading in headings)
    level = INLINE + NESTED * (line.level > INLINE)
    ends = [*(heading.start for heading in headings[1:]), len(line.text)]
    for heading, end in zip(headings, ends, strict=False):
        rest = tidy(line.text[heading.end : end].removeprefix(". ")).removeprefix("- ")
        own = level + NESTED * (
            capitals >= 2 and not heading.words.isupper() and heading.kind is not _Kind.ANSWER
        )
        if not rest and heading.kind is _Kind.ANSWER:
            own -= INLINE - PLAIN
        yield Line(f"{heading.words}: {rest}".rstrip(), heading.words, own, rest, is_run_on=True)
