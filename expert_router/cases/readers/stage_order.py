"""The order of stages that a table names by numbers, dates or words."""

import re
from collections.abc import Sequence
from datetime import datetime

from expert_router.cases.readers.sections import is_numbered, section_of

NUMBER = re.compile(r"-?\d{1,9}(?:[.,]\d{1,9})?(?:[eE]\+?0\d)?")

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T][\d:.]+)?")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_LIKE_A_DATE = re.compile(rf"\d[./-]\d+[./-]\d|^\d\d?/\d|\d\W*{_MONTH}\b|\b{_MONTH}\W+\d", re.IGNORECASE)
# Not dateutil: it reads 01/02/2024 month first and 28/01/2024 day first, in one column.
_DAYS = (
    *("%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
)
_FORMATS = (*_DAYS, *(day.replace("%Y", "%y") for day in _DAYS), "%Y/%m/%d", "%Y.%m.%d", "%b %Y", "%B %Y")


def in_order(stages: Sequence[str]) -> list[str] | None:
    """Numbers and dates sorted, and other names as they come. None for dates whose order cannot be told."""
    if all(map(NUMBER.fullmatch, stages)):
        return sorted(stages, key=float)
    if len(stages) == 1 or all(map(_ISO_DATE.fullmatch, stages)):
        return sorted(stages)
    counts = {name: found.order for name in stages if (found := section_of(name)) and is_numbered(found)}
    if len(counts) == len(stages):
        return sorted(stages, key=counts.__getitem__)
    if not any(map(_LIKE_A_DATE.search, stages)):
        return list(stages)
    orders = {order for form in _FORMATS if (order := _by_date(stages, form))}
    return list(orders.pop()) if len(orders) == 1 else None


def _by_date(stages: Sequence[str], form: str) -> tuple[str, ...]:
    """The stages in order of time, or none if one is not written in this form."""

    def date(stage: str) -> datetime:
        time = ("", " %H:%M", " %H:%M:%S")[min(stage.count(":"), 2)]
        return datetime.strptime(stage.replace(",", ""), form + time)

    try:
        return tuple(sorted(stages, key=date))
    except ValueError:
        return ()
