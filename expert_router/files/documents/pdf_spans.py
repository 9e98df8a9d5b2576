"""From the scraps of text that a PDF draws to the stretches that a reader sees as one."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from expert_router.files.documents.model import plain

BULLET = re.compile(r"[-–•◦▪■●○*·o☐☒]|\d{1,2}[.)]")

# As shares of the font's size.
_WORD_GAP, _CELL_GAP, _BULLET_GAP = 0.15, 0.9, 3
_UNSPACED_GAP = 0.22
"""On a page that draws the spaces between its words, a gap without one parts two cells."""
_MOST_RULES_IN_A_GAP = 500


class Span(NamedTuple):
    """Text on one baseline. The y axis points up."""

    text: str
    x: float
    end: float
    y: float
    size: float
    bold: str = ""
    """As much of its start as is bold."""


def is_level(one: Span, other: Span) -> bool:
    return abs(one.y - other.y) < 0.6 * max(one.size, other.size)


def joined_spans(scraps: Sequence[Span], rules: Sequence[tuple[float, float, float]]) -> list[Span]:
    """Scraps are joined up to a wide gap or an upright rule."""
    rules = sorted(rules)
    groups: list[list[Span]] = []
    is_bullet = is_spaced = False
    draws_spaces = sum(scrap.text == " " for scrap in scraps) > len(scraps) / 20
    for scrap in scraps:
        if not scrap.text.strip():
            is_spaced = is_spaced or bool(scrap.text)
            continue
        last = groups[-1][-1] if groups else None
        if (
            last
            and scrap.text == last.text
            and abs(scrap.x - last.x) + abs(scrap.y - last.y) < scrap.size / 12
        ):
            continue  # Printed twice, to look bold.
        gap = (scrap.x - last.end) / (max(scrap.size, last.size) or 1) if last else 0
        is_beside = last is not None and is_level(scrap, last) and gap > -1
        widest = _BULLET_GAP if is_bullet else _UNSPACED_GAP if draws_spaces and not is_spaced else _CELL_GAP
        if last and is_beside and gap < widest and not (gap > _WORD_GAP and _is_ruled(last, scrap, rules)):
            is_raised = scrap.y - last.y > 0.2 * last.size and scrap.size < 0.9 * last.size
            # Or 10 to the 9th would read as 109.
            mark = "^" if is_raised and scrap.text[0].isdecimal() else " " * (is_spaced or gap > _WORD_GAP)
            groups[-1].append(scrap._replace(text=mark + scrap.text))
            is_bullet = False
        else:
            groups.append([scrap])
            is_bullet = not is_beside and bool(BULLET.fullmatch(plain(scrap.text).strip()))
        is_spaced = False
    return [span for span in map(_as_one, groups) if span.text]


def _is_ruled(left: Span, right: Span, rules: Sequence[tuple[float, float, float]]) -> bool:
    first = bisect(rules, (left.end + 0.3,))
    last = min(bisect(rules, (right.x - 0.3,)), first + _MOST_RULES_IN_A_GAP)
    return any(bottom <= right.y <= top for _, bottom, top in rules[first:last])


def _as_one(scraps: list[Span]) -> Span:
    def text_of(some: Iterator[Span] | list[Span]) -> str:
        return re.sub(r"[^\S\n]+", " ", plain("".join(scrap.text for scrap in some))).strip()

    largest = max(scraps, key=lambda scrap: scrap.size)
    bold = text_of(takewhile(lambda scrap: scrap.bold, scraps))
    return Span(text_of(scraps), scraps[0].x, scraps[-1].end, largest.y, largest.size, bold)


def visual_lines(spans: Sequence[Span]) -> list[list[Span]]:
    """From top to bottom and from left to right, whatever the order of drawing."""
    lines: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: -span.y):
        if lines and is_level(span, lines[-1][0]):
            lines[-1].append(span)
        else:
            lines.append([span])
    return [sorted(line, key=lambda span: span.x) for line in lines]
