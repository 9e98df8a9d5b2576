"""Headings that tell how a stay ended, or that date from late in it."""

import re
from functools import lru_cache

from expert_router.cases.readers.headings import words_of

_OF_DEATH = (
    r"died|dead|deaths?|death(?:time|date)|deceased|expired?|exitus|mortality|fatal|surviv\w*|alive|dod"
    r"|hospice|post ?mortem|autops\w+|necropsy|coroner|mortuary"
    r"|(?:vital|final|exit|last) status|censor\w*|time to event|follow ?up|outcomes?"
)
_OF_LENGTH = (
    r"(?:icu|hosp|hospital)?los|lengthofstay|(?:long|prolonged|extended|hospital|icu) stay"
    r"|(?:length|duration|days) (?:of |in )?(?:\w+ )?(?:stay|hospital\w*|icu|admission)"
    r"|stay (?:length|duration|days)|(?:hospital|icu|bed|inpatient|ventilator|free) days"
)
_OF_DISCHARGE = (
    r"discharged|disch|disch(?:arge)?(?:time|date|status)|discharge \w+|dispo|disposition|destination"
    r"|(?:of|at|on|to|until|before|hospital|icu) discharge|out ?time|(?:exit|separation) (?:date|time)"
    r"|d ?c (?:date|time|status|to)|re ?admi\w*"
)
# A discharge alone is the patient's. With a word before it, it is most often a wound's.
_TELLING = re.compile(rf"\b(?:{_OF_DEATH}|{_OF_LENGTH}|{_OF_DISCHARGE})\b|^(?:discharge|d ?c|rip)$")
RELATIVES = (
    r"family|fhx?|(?:grand|step)?(?:father|mother|parent|son|daughter|child)s?|children|dad|mum|mom"
    r"|(?:brother|sister|sibling|twin|uncle|aunt|cousin|nephew|niece|relative|friend|donor)s?"
    r"|wife|husband|spouse|partner|fo?etus|[mp]aternal grand\w+"
)
_OF_THE_PAST = re.compile(
    r"(?:(?:number|no|n) (?:of )?)?(?:prior|previous|past|history of|hx|family|fhx?|father|mother|baseline)\b"
)
_HARMLESS = re.compile(r"\bdead space|\bexpired (?:co|tidal|minute|volume|air|gas)")
_SUFFIX = re.compile(r"(?<=mi)(?:ssion|tted|t)\b|(?<=\w{4})(?:ion|(?<=r)red|ed|e)\b")

_DAYS = {"h": 1 / 24, "d": 1, "p": 1, "w": 7, "m": 30, "y": 365}
_UNIT = r"hours?|days?|weeks?|wks?|months?|mo|years?|yrs?"
_TIME_POINT = re.compile(rf"\b(?:({_UNIT}|d|pod) (\d{{1,4}})|(\d{{1,4}}) ?({_UNIT}|d|h))\b")
_LOOKS_BACK = re.compile(r"\b(?:ago|before|prior|previous|past|last|pre|history|age|aged|old|gestation\w*)\b")
_FILLER = re.compile(r"\b(?:at|on|by|after|the|patient|clinical|functional|score|scale|modified)\b")
_STATES = {"status", "state", "result", "condition", "mrs", "rankin", "gos", "gose", "gos e", "cpc"}
EARLY_DAYS = 2
"""As much as is shown of an intensive-care stay."""
_DAYS_TO_AN_ENDPOINT = 7


@lru_cache(maxsize=4096)
def tells_outcome(heading: str, names: tuple[str, ...]) -> bool:
    """Whether it says how the stay ended, or speaks of the outcome by one of its names, if it has any."""
    if not names:
        return False
    words = _HARMLESS.sub("", words_of(heading))
    if is_of_the_past(words):
        return False
    is_named = any(f" {stems(name)} " in f" {stems(words)} " for name in names)
    return is_named or bool(_TELLING.search(words)) or _is_endpoint(words)


def is_of_the_past(heading: str) -> bool:
    return bool(_OF_THE_PAST.match(words_of(heading)))


def is_late(heading: str) -> bool:
    """Whether it names a time such as 'Day 30', by when the outcome may have been known."""
    return _days_in(words_of(heading)) > EARLY_DAYS


def stems(heading: str) -> str:
    """Its words, such that 'Readmitted' and 'readmission' are the same."""
    return _SUFFIX.sub("", words_of(heading))


def _is_endpoint(words: str) -> bool:
    """'Day 30 status' is how the patient fared, but 'Day 30 fluid status' is a finding."""
    rest = _FILLER.sub("", _TIME_POINT.sub("", words))
    return " ".join(rest.split()) in _STATES and _days_in(words) >= _DAYS_TO_AN_ENDPOINT


def _days_in(words: str) -> float:
    if _LOOKS_BACK.search(words) or not (found := _TIME_POINT.search(words)):
        return 0
    return int(found[2] or found[3]) * _DAYS[(found[1] or found[4])[0]]
