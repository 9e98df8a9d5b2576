"""Headings that hold an outcome or its question, and those that tell how a stay ended."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from expert_router.cases.readers.answers import words_of
from expert_router.core.errors import InputError
from expert_router.files.tables import heading_key, listed

_OTHER_NAMES = {
    "mortality": "in-hospital mortality|hospital mortality|in-hospital death|hospital death|died in hospital"
    "|hospital expire flag|died|death|dead|deceased|expired"
}
_OF_DEATH = (
    r"died|dead|deaths?|death(?:time|date)|deceased|expired?|mortality|fatal|surviv\w*|alive|dod|hospice"
    r"|(?:vital|final|exit|last) status|censor\w*|time to event|follow ?up"
)
_OF_LENGTH = (
    r"(?:icu|hosp|hospital)?los|lengthofstay|(?:long|prolonged|extended|hospital|icu) stay"
    r"|(?:length|duration|days) (?:of |in )?(?:\w+ )?(?:stay|hospital\w*|icu|admission)"
    r"|stay (?:length|duration|days)|(?:hospital|icu|bed|inpatient|free) days"
)
_OF_DISCHARGE = (
    r"discharged|disch|disch(?:arge)?(?:time|date|status)|discharge \w+|dispo|disposition|destination"
    r"|(?:of|at|on|to|until|before|hospital|icu) discharge|out ?time|(?:dc|exit|separation) (?:date|time)"
    r"|re ?admi\w*"
)
# A discharge alone is the patient's. With a word before it, it is most often a wound's.
_TELLING = re.compile(rf"\b(?:{_OF_DEATH}|{_OF_LENGTH}|{_OF_DISCHARGE})\b|^discharge$")
_OF_THE_PAST = re.compile(
    r"(?:(?:number|no|n) (?:of )?)?(?:prior|previous|past|history of|hx|family|father|mother|baseline)\b"
)
_HARMLESS = re.compile(r"\bdead space|\bexpired (?:co|tidal|minute|volume|air|gas)")
_ENDINGS = {"died", "dead", "death", "deceased", "expired", "alive", "survived", "survivor", "discharged"}


def outcome_heading(outcome: str, headings: Collection[str], where: str) -> str | None:
    return _first((outcome, "outcome", _OTHER_NAMES.get(outcome, "")), "outcome", headings, where)


def question_heading(outcome: str, headings: Collection[str], where: str) -> str | None:
    return _first((f"{outcome} question", "outcome question", "question"), "question", headings, where)


def _first(groups: Iterable[str], key: str, headings: Collection[str], where: str) -> str | None:
    for group in filter(None, groups):
        keys = set(map(heading_key, group.split("|")))
        found = [heading for heading in headings if heading_key(heading) in keys]
        if len(found) > 1:
            option = f'--column "{key}={found[0]}"'
            raise InputError(f"{where}: the {key} could be any of {listed(found)}. Choose with {option}.")
        if found:
            return found[0]
    return None


@lru_cache(maxsize=4096)
def tells_outcome(heading: str, names: tuple[str, ...]) -> bool:
    """Whether it says how the stay ended, or speaks of the outcome by one of its names, if it has any."""
    if not names:
        return False
    words = _HARMLESS.sub("", words_of(heading))
    if _OF_THE_PAST.match(words):
        return False
    return bool(_TELLING.search(words)) or any(f" {words_of(name)} " in f" {words} " for name in names)


def are_endings(cells: Collection[str]) -> bool:
    """Whether most of a column says 'died' or 'discharged home', whatever its heading is."""
    short = (cell.casefold().split() for cell in cells if len(cell) < 30)
    return 2 * sum(not _ENDINGS.isdisjoint(words[:1]) for words in short) > len(cells)
