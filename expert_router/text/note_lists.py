"""Lists whose heading denies or doubts every item, as under "Denies:"."""

import re
from collections.abc import Callable

from expert_router.text.cues import Status, words_pattern
from expert_router.text.layout import Line

_DENIAL = (
    r"den(?:ies|ied|ying)|negative for|negatives?|neg|-ve|no|absent|not (?:present|seen|found|reported|noted)"
    r"|excluded|ruled out|without|(?:no|any) (?:history|evidence|signs?"
    r"|symptoms?) of|(?:does|did) not (?:have|report)"
)
_OF_WHAT = r"(?: (?:any|all|of|the|following|symptoms|findings|features|signs|having))*"
_DENIAL_HEADING = re.compile(rf"(?:^|[ .])(?:{_DENIAL}){_OF_WHAT}$", re.IGNORECASE)
_DOUBT_HEADING = re.compile(
    r"(?:differentials?(?: diagnos[ie]s)?|ddx|(?:to )?rule out|r/o"
    r"|(?:possible|suspected)(?: diagnos[ie]s)?)$",
    re.I,
)
_STATEMENT = words_pattern(
    r"""
    he|she|they|patient|pt|has|had|have|is|was|were|reports?|reported|endorses|admits|complains|c/o|presents?
    positives?|but|exam\w*|o/e|shows?|showed|noted|since|x\s?\d+|for \d+|vitals?|plan|history$|labs?|\+\w*
    """
)
_LONGEST_HEADING = 120


def _heading_of(line: Line) -> str:
    """The last words of a line that announces a list."""
    if line.text.rstrip("* ").endswith(":"):
        return line.text[-_LONGEST_HEADING:].strip("#*: ")
    return "" if line.label or line.is_bulleted or len(line.text.split()) > 2 else line.text.strip("#* ")


def _opens_a_denial(line: Line) -> int | None:
    heading = _heading_of(line)
    is_a_title = line.text.endswith((":", "*")) or heading.lower().startswith(("denie", "pertinent"))
    return len(line.text) if is_a_title and _DENIAL_HEADING.search(heading) else None


def _opens_a_doubt(line: Line) -> int | None:
    return len(line.text) if _DOUBT_HEADING.match(_heading_of(line)) else None


def ends_a_list(line: Line) -> bool:
    return line.is_heading or bool(line.label or _STATEMENT.search(line.text))


def _opens_with_an_item(line: Line) -> int | None:
    """After "Denies: rash", only bulleted or indented lines go on with the list."""
    label = line.label
    is_one = label and not line.title and _DENIAL_HEADING.search(label[1]) and ". " not in line.text
    return len(line.text) if is_one else None


LISTS: list[tuple[Callable[[Line], int | None], Callable[[Line], bool], Status]] = [
    (_opens_a_doubt, ends_a_list, Status.POSSIBLE),
    (_opens_a_denial, ends_a_list, Status.ABSENT),
    (_opens_with_an_item, lambda _: True, Status.ABSENT),
]
