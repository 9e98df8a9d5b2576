"""The lines of a clinical note: which of them are one wrapped sentence, and which stand under a heading."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from expert_router.text.cues import Span

_LINE = re.compile(r"[^\n\r\u2028\v]*+(?:\r\n|[\n\r\u2028\v]|\Z)")
_BULLET = re.compile(r"(?:[-–—•·◦▪‣●○>]|[*+o](?=\s)|\(?(?:\d{1,2}|[a-z])[.)](?=\s))\s*+")
_TICK_BOX = re.compile(r"[\[(][ xX✓✔+−-]?[\])]|[☐☑☒□■✓✔✗✘|]")
_LABEL = re.compile(r"[#*\s]{0,8}+([^\W\d_][^:.;\n]{0,59}+):(?!\d\d(?![\d.]))[*\s]*+")
_DANGLING = re.compile(
    r"(?:,|(?<![\w/])(?<![:?=-] )(?<![:?=-])(?:or|and|nor|of|any|the|an|no"
    r"|not|without|with|for|in|to|be|is|are"
    r"|was|were|has|had|have|denies|denied|but|her|his|been|as|by|from)|(?<![\w.])(?-i:a))$",
    re.IGNORECASE,
)
_ANSWERED = re.compile(r"[:?=\t-]\s{0,20}\w{1,8}$|\s\s(?:no|yes)$", re.IGNORECASE)
_GOES_ON = re.compile(r"(?:or|and|nor|was|were|is|are|has|had|have|of|cannot|be|been|OR|AND)\b")
_AN_ANSWER = re.compile(
    r"(?:no|yes|nil|none|negative|positive|absent|present|denied|nk[df]?a)\.?", re.IGNORECASE
)
_LISTS = re.compile(r",|\b(?:or|nor)\b")
_OR = re.compile(r"\b(?:or|nor)\b(?! (?:\d|two|three|four|more|so\b))", re.IGNORECASE)
_OPENS_A_STATEMENT = re.compile(
    r"(?:no|nil|not|denie[sd]|negative|s?he|the|there|patient|pt|has|reports|c/o|on|also|positive)\b", re.I
)
_FULL_LINE = 45
_TITLE_WORDS = 6

_LEADER = re.compile(
    r"(?<![._…])(?<![._…] )(?=…|[._] ?[._] ?[._])(?>(?:[._…] ?)+)"
    r"(?=\s*+(?:[\d<>+-]|(?:no|yes|nil|none|neg\w*|pos\w*|absent|present|denied|high|low|normal)\b))",
    re.IGNORECASE,
)
_ANSWERED_QUESTION = re.compile(
    r"(?<=[\w)])\?(?=[ \t:-]{0,20}+(?:no|yes|nil|none|never|neg\w*|denie[sd]|n|y)[ \t]*+(?:[.,;!\r\n]|$))",
    re.IGNORECASE,
)
_BOX = r"(?:\[[ xX✓✔]?\]|\([ xX✓✔]\)|[☐☑☒□■])"
_BOXES_AFTER = re.compile(
    rf"(?<=[\w)])[:?]?[ \t]{{1,30}}+(yes|no|y|n) ?({_BOX})[ \t/,]{{0,20}}+(yes|no|y|n) ?({_BOX})",
    re.IGNORECASE,
)
_TICK = re.compile("[xX✓✔☑☒■]")
_QUERY = re.compile(r"(?<![^\s(,:;/-])\?{1,3}+(?= ?[^\W\d])")
QUERY = "¿"
"""Stands for the question mark of "?sepsis", which ends no sentence."""


@dataclass(frozen=True)
class Line:
    start: int
    end: int
    """With its line break."""
    text: str
    """Without the indent, the bullet and the line break."""
    text_start: int
    indent: int
    is_bulleted: bool

    @property
    def depth(self) -> tuple[int, bool]:
        return self.indent, self.is_bulleted

    @property
    def label(self) -> re.Match[str] | None:
        """Its first words, if a colon follows them."""
        return _LABEL.match(self.text)

    @property
    def title(self) -> str | None:
        """Its words, if it could be a heading with nothing after it."""
        if label := self.label:
            return label[1].strip("* ") if label.end() == len(self.text) else None
        return self.text.strip("#*= ") if len(self.text.split()) <= _TITLE_WORDS else None

    @property
    def is_heading(self) -> bool:
        """Whether its punctuation shows it to be one."""
        return bool(self.title) and bool(self.label or self.text.startswith(("#", "**")))


def lines_of(text: str) -> list[Line]:
    lines = []
    for match in filter(lambda match: match[0], _LINE.finditer(text)):
        indent = len(match[0]) - len(match[0].lstrip())
        bullet = _BULLET.match(match[0], indent)
        skipped = bullet.end() if bullet else indent
        words = match[0][skipped:].rstrip()
        lines.append(Line(*match.span(), words, match.start() + skipped, indent, bool(bullet)))
    return lines


def _wraps_at_a_capital(line: str, following: str) -> bool:
    """A capital may be that of a name, or of a note in capitals, so only the punctuation can tell."""
    if len(line) < _FULL_LINE or _OPENS_A_STATEMENT.match(following):
        return False
    begun, rest = line.rpartition(". ")[2], following.partition(". ")[0]
    in_capitals = line.isupper() and following.isupper()
    if in_capitals and _GOES_ON.match(following.lower()):
        return True
    if _OR.search(begun.rpartition(",")[2]) and " " in rest:
        return False
    if not in_capitals:
        return "," in begun and bool(_OR.search(rest))
    if (rest != following or rest.endswith(".")) and (begun != line or " " not in rest):
        return True
    return bool(_OR.search(rest)) or ("," in begun and "," in rest)


def _is_wrapped(line: Line, following: Line, began_with_a_capital: bool) -> bool:
    if not line.text or not following.text or following.is_bulleted or _TICK_BOX.match(following.text):
        return False
    tail = line.text[-30:]
    if tail[-1] in ":?" and _AN_ANSWER.fullmatch(following.text):
        return True
    if following.label or tail[-1] in ".:;!?" or _ANSWERED.search(tail) or line.text.startswith("#"):
        return False
    if line.text.lower() == "denies":
        return False
    if _DANGLING.search(tail) or _GOES_ON.match(following.text):
        return True
    if not following.text[0].islower():
        return following.text[0].isupper() and _wraps_at_a_capital(line.text, following.text)
    ends_a_sentence = following.text.endswith(".") or ". " in following.text
    if len(line.text) >= _FULL_LINE:
        return began_with_a_capital or ends_a_sentence
    signs = ends_a_sentence + bool(_LISTS.search(following.text)) + bool(_LISTS.search(line.text))
    return began_with_a_capital and signs >= 2


def _ticked(boxes: re.Match[str]) -> str:
    chosen = [word for word, box in (boxes.group(1, 2), boxes.group(3, 4)) if _TICK.search(box)]
    return f": {chosen[0] if len(chosen) == 1 else 'n/a'}".ljust(len(boxes[0]))


def plain(text: str) -> str:
    """`text` at the same length, with wrapped lines joined, and a colon in "Na....118" and "Rash? No"."""
    text = _unwrapped(text.replace("：", ":").replace("−", "-"))
    text = _BOXES_AFTER.sub(_ticked, text)
    text = _LEADER.sub(lambda leader: ":".ljust(len(leader[0])), text)
    return _QUERY.sub(lambda marks: QUERY.rjust(len(marks[0])), _ANSWERED_QUESTION.sub(":", text))


def _unwrapped(text: str) -> str:
    lines, parts, joined, capital = lines_of(text), [], False, False
    for line, following in zip_longest(lines, lines[1:]):
        capital = capital if joined else line.text[:1].isupper()
        joined = following is not None and _is_wrapped(line, following, capital)
        whole = text[line.start : line.end]
        parts.append(whole.rstrip().ljust(len(whole)) if joined else whole)
    return "".join(parts)


def blocks(
    lines: list[Line], opens: Callable[[Line], int | None], ends: Callable[[Line], bool]
) -> Iterator[Span]:
    """What stands under each heading. `opens` tells a heading, and where in its text the block starts.

    A list that is bulleted or indented ends where that does. Any other ends at a blank line, at the next
    heading, or at a line for which `ends` is true.
    """
    place = 0
    while place < len(lines):
        heading, place = lines[place], place + 1
        if not heading.text or (skipped := opens(heading)) is None:
            continue
        end, is_bare, is_list = heading.end, skipped >= len(heading.text), False
        while is_bare and place < len(lines) and not re.search(r"\w", lines[place].text):
            place += 1
        while place < len(lines) and (line := lines[place]).text and opens(line) is None:
            is_deeper = line.depth > heading.depth
            if is_deeper and line.is_heading and ends(line):
                break
            is_outside = is_list or line.depth < heading.depth or (heading.is_bulleted and not is_bare)
            if not is_deeper and (is_outside or ends(line)):
                break
            end, is_list, place = line.end, is_deeper, place + 1
        yield heading.text_start + skipped, end
