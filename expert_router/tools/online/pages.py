"""A long text in pages, and the places in it that hold a phrase."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

PAGE_CHARACTERS = 3300
_AROUND = 170
_PLAIN = str.maketrans("\n‐‑–—−‘’“”İ", " -----''\"\"i")
"""One for one, so that places stay as they are. In lower case, İ would be two characters."""


@dataclass(frozen=True)
class Occurrence:
    page: int
    passage: str


def clipped(text: str, most: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1].rstrip()}…"


def pages_of(text: str) -> list[str]:
    """Joined, they are the text. Each ends with a line, a sentence or a word if it can."""
    pages, start = [], 0
    while len(text) - start > PAGE_CHARACTERS:
        least, most = start + PAGE_CHARACTERS * 3 // 4, start + PAGE_CHARACTERS
        ends = (text.rfind(mark, least, most) + len(mark) for mark in ("\n", ". ", " "))
        end = next((end for end in ends if end > least), most)
        pages.append(text[start:end])
        start = end
    return [*pages, text[start:]]


def places_of(phrase: str, text: str, most: int) -> tuple[list[Occurrence], list[int]]:
    """The first `most` passages that hold the phrase, and the numbers of all the pages that do."""
    wanted, plain = " ".join(phrase.translate(_PLAIN).lower().split()), text.translate(_PLAIN).lower()
    page_ends = list(accumulate(map(len, pages_of(text))))
    places: list[Occurrence] = []
    numbers: dict[int, None] = {}
    shown_to, at = 0, plain.find(wanted) if wanted else -1
    while at >= 0:
        page, end = bisect_right(page_ends, at) + 1, at + len(wanted)
        numbers[page] = None
        if end > shown_to and len(places) < most:
            shown_to = end + _AROUND
            places.append(Occurrence(page, " ".join(text[max(at - _AROUND, 0) : shown_to].split())))
        at = plain.find(wanted, end)
    return places, list(numbers)
