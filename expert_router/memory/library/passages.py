"""Cutting a document into passages of a readable size, each under its headings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_MOST_CHARACTERS = 1500
_HEADING = re.compile(r"^(#{1,6}) +(\S[^\n]*)", re.MULTILINE)


class DocumentPassage(NamedTuple):
    start: int
    end: int
    headings: tuple[str, ...]
    """Those that it stands under, the nearest first."""


def passages_of(text: str) -> Iterator[DocumentPassage]:
    above: dict[int, str] = {}
    start = 0
    for heading in (*_HEADING.finditer(text), None):
        for span in _pieces(text, start, heading.start() if heading else len(text)):
            yield DocumentPassage(*span, tuple(reversed(above.values())))
        if heading:
            level, start = len(heading[1]), heading.end()
            above = {higher: words for higher, words in above.items() if higher < level} | {level: heading[2]}


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Each ends with a paragraph if it can, or else with a sentence or a word."""
    while start < end:
        stop = min(start + _MOST_CHARACTERS, end)
        breaks = (text.rfind(mark, start + _MOST_CHARACTERS // 3, stop) + 1 for mark in ("\n", ". ", " "))
        stop = next(filter(None, breaks), stop) if stop < end else stop
        if text[start:stop].strip():
            yield start, stop
        start = stop
