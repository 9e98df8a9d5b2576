"""Cutting a text or Markdown note at whatever may be a heading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

PLAIN, INLINE = 7, 8
"""The levels below Markdown's six: a line of its own, and a label before text on the same line."""
NESTED = 2
"""What is added to those for a label that stands under another of its kind, as in a table's cell."""

TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[\s|:-]+")

# Not markdown-it-py: it misses a "## Diagnosis" on the line after "</details>", and any "##Diagnosis".
_MARKDOWN = re.compile(r" {0,3}(#{1,6})(?![#\d])\s*(\S.*)")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,})\s*")
_RULE = re.compile(r"\s*[-=*_~]{3,}\s*")
_NUMBERING = re.compile(r"^(?:\d{1,2}(?:\.\d{1,2})*[.)]|[IVX]{1,4}[.)])\s+")
_SOAP_LETTER = re.compile(r"(?<=[a-z]) \([SOAP]\)$")
_LABEL = re.compile(
    r"^\s*+(?:[-*+•>]\s++)?([^:：]{1,80}?)(?:[:：]|\s[-–—]\s)(?:\*\*|__|\*(?=\s))?(.*)", re.DOTALL
)
_BOLD_LABEL = re.compile(r"^\s*+(?:[-*+•>]\s++)?\*\*([^*:]{1,80})\*\*\s++(?![-–—:])(\S.*)")
_TAB_LABEL = re.compile(r"^ *+([A-Z][A-Za-z/& ]{2,80})\t[\s:]*+(.*)")
_TABLE_ROW = re.compile(r"^\s*\|([^|]{1,80})\|([^|]*)\|\s*")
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
    is_bold: bool = False
    is_unknown_label: bool = False
    """Whether a document has its heading in bold, though no known words make it one."""
    is_row: bool = False
    """Whether its heading is the label of a row of a form."""
    is_result: bool = False
    """Whether it is one result among a table's others, and so ends with its line."""
    is_run_on: bool = False
    """Whether it was cut out of a line with several headings."""

    @property
    def is_marked(self) -> bool:
        return 0 < self.level < PLAIN

    @property
    def is_bare(self) -> bool:
        """Whether nothing but the line's shortness makes it look like a heading."""
        return self.text.strip() == self.heading and not (self.is_bold or self.is_row or self.is_marked)


def lines_of(note: str) -> Iterator[Line]:
    for text, below in pairwise([*map(str.rstrip, note.split("\n")), ""]):
        if _RULE.fullmatch(text):
            yield Line("")
        elif marked := _MARKDOWN.fullmatch(text):
            yield marked_line(marked[2], len(marked[1]))
        elif _UNDERLINE.fullmatch(below) and _could_stand_alone(text):
            yield Line(text, bare_heading(text), 1 if "=" in below else 2)
        else:
            yield replace(unmarked_line(text), heads_table=bool(TABLE_RULE.fullmatch(below)))


def marked_line(text: str, level: int) -> Line:
    heading, _, rest = text.partition(":")
    return Line(text.strip(_DECORATION), bare_heading(heading), level, rest.strip(_DECORATION))


def unmarked_line(text: str) -> Line:
    """A line without Markdown's marks of a heading."""
    for form in (_BOLD_LABEL, _TABLE_ROW, _TAB_LABEL, _LABEL):
        if label := form.fullmatch(text):
            rest = label[2].strip()
            return Line(text, bare_heading(label[1]), INLINE if rest else PLAIN, rest)
    is_item = text.lstrip().startswith(("- ", "* ", "+ ", "• "))
    return Line(text, bare_heading(text), PLAIN) if _could_stand_alone(text) and not is_item else Line(text)


def _could_stand_alone(text: str) -> bool:
    words = bare_heading(text)
    return 0 < len(words.split()) <= 6 and not words.endswith((".", ",", ";")) and ":" not in words


def bare_heading(heading: str) -> str:
    return (
        _NUMBERING.sub("", _SOAP_LETTER.sub("", heading.strip(_DECORATION))).strip(_DECORATION + ":").strip()
    )
