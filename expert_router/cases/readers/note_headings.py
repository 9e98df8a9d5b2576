"""Cutting a text or Markdown note at whatever may be a heading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

PLAIN, INLINE = 7, 8
"""The levels below Markdown's six: a line of its own, and a label before text on the same line."""

TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+")

# Not markdown-it-py: it misses a "## Diagnosis" on the line after "</details>", and any "##Diagnosis".
_MARKDOWN = re.compile(r" {0,3}(#{1,6})(?![#\d])\s*(\S.*)")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,})\s*")
_RULE = re.compile(r"\s*[-=*_~]{3,}\s*")
_NUMBERING = re.compile(r"^(?:\d{1,2}(?:\.\d{1,2})*[.)]|[IVX]{1,4}[.)])\s+")
_LABEL = re.compile(r"\s*(?:[-*+•>]\s+)?([^:：]{1,80}?)(?:[:：]|\s[-–—]\s)(?:\*\*|__|\*(?=\s))?(.*)")
_BOLD_LABEL = re.compile(r"\s*(?:[-*+•>]\s+)?\*\*([^*:]{1,80})\*\*\s+(?![-–—:])(\S.*)")
_TABLE_ROW = re.compile(r"\s*\|([^|]{1,80})\|([^|]*)\|\s*")
_DECORATION = " \t*_#=[]-"


@dataclass(frozen=True)
class Line:
    text: str
    heading: str = ""
    """The words that would be its heading. Below Markdown's levels, only known words make it one."""
    level: int = 0
    rest: str = ""
    """What follows the heading on the same line."""
    heads_table: bool = False


def lines_of(note: str) -> Iterator[Line]:
    for text, below in pairwise([*map(str.rstrip, note.split("\n")), ""]):
        if _RULE.fullmatch(text):
            yield Line("")
        elif marked := _MARKDOWN.fullmatch(text):
            heading, _, rest = marked[2].partition(":")
            yield Line(marked[2].strip(_DECORATION), _bare(heading), len(marked[1]), rest.strip(_DECORATION))
        elif _UNDERLINE.fullmatch(below) and _could_stand_alone(text):
            yield Line(text, _bare(text), 1 if "=" in below else 2)
        else:
            yield replace(unmarked_line(text), heads_table=bool(TABLE_RULE.fullmatch(below)))


def unmarked_line(text: str) -> Line:
    """A line without Markdown's marks of a heading."""
    if label := _BOLD_LABEL.fullmatch(text) or _TABLE_ROW.fullmatch(text) or _LABEL.fullmatch(text):
        rest = label[2].strip()
        return Line(text, _bare(label[1]), INLINE if rest else PLAIN, rest)
    is_item = text.lstrip().startswith(("- ", "* ", "+ ", "• "))
    return Line(text, _bare(text), PLAIN) if _could_stand_alone(text) and not is_item else Line(text)


def _could_stand_alone(text: str) -> bool:
    words = _bare(text)
    return 0 < len(words.split()) <= 6 and not words.endswith((".", ",", ";")) and ":" not in words


def _bare(heading: str) -> str:
    return _NUMBERING.sub("", heading.strip(_DECORATION)).strip(_DECORATION + ":")
