"""The values inside a Phenopacket: terms, times and keys in either spelling."""

import re
from typing import Any

_DURATION = re.compile(r"P(?:(\d{1,6})Y)?(?:(\d{1,6})M)?(?:(\d{1,6})W)?(?:(\d{1,6})D)?(?:T.*)?")


def time_of(element: object) -> str:
    if weeks := value_at(element, "gestationalAge", "weeks"):
        return f"{weeks} weeks of gestation"
    ends = (duration_of(value_at(element, "ageRange", end, "iso8601duration")) for end in ("start", "end"))
    age = duration_of(value_at(element, "age", "iso8601duration")) or " to ".join(filter(None, ends))
    return age or term_of(value_at(element, "ontologyClass")).lower()


def duration_of(text: object) -> str:
    if not (match := _DURATION.fullmatch(str(text))):
        return ""
    counts = zip(match.groups(), ("year", "month", "week", "day"), strict=True)
    parts = [f"{count} {unit}{'s' * (count != '1')}" for count, unit in counts if count and count.strip("0")]
    return " ".join(parts) or "0 days"


def term_of(term: object) -> str:
    return str(value_at(term, "label") or value_at(term, "id") or "").strip()


def is_excluded(item: object) -> bool:
    return str(value_at(item, "excluded") or value_at(item, "negated")).strip().lower() in (
        "true",
        "yes",
        "1",
    )


def items_at(value: object, key: str) -> list[Any]:
    found = value_at(value, key)
    return found if isinstance(found, list) else [found] if found else []


def value_at(value: Any, *keys: str) -> Any:
    """The value under these keys, which protocol buffers may write in camel case or with underscores."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        spellings = (
            inner for name, inner in value.items() if str(name).replace("_", "").lower() == key.lower()
        )
        value = value[key] if key in value else next(spellings, None)
    return value
