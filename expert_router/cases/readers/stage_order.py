"""The order of stages that are named by numbers, dates or times."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from expert_router.cases.readers.sections import is_numbered, section_of

NUMBER = re.compile(r"-?\d{1,9}(?:[.,]\d{1,12})?(?:[eE]\+?0\d)?")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_LIKE_A_DATE = re.compile(
    rf"\d[./-]\d{{1,4}}[./-]\d|^\d\d?/\d|\d\W{{0,3}}{_MONTH}\b|\b{_MONTH}\W{{1,3}}\d|\d:\d\d", re.IGNORECASE
)
# Not dateutil: it reads 01/02/2024 month first and 28/01/2024 day first, in one column.
_DAYS = (
    *("%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
)
_YEAR_FIRST = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d")
_FORMATS = (*_DAYS, *(day.replace("%Y", "%y") for day in _DAYS), *_YEAR_FIRST, "%b %Y", "%B %Y")
_TIME = re.compile(
    r"(?:^|[ T])(?:at )?(?P<hour>\d\d?)(?=[:h ]?[ap]|[:h]\d)(?:[:h](?P<minute>\d\d))?"
    r"(?::(?P<second>\d\d(?:\.\d{1,9})?))? ?(?:(?P<half>[ap])\.?m\.?|h|hrs?)?"
    r" ?(?:Z|UTC|(?P<sign>[+-])(?P<ahead>\d\d):?(?P<and_minutes>\d\d)?)?$",
    re.IGNORECASE,
)
_COUNTED_DAY = re.compile(r"(?:day|d|pod|hospital day) ?([+-]?\d{1,5})", re.IGNORECASE)
_HALF_A_DAY = timedelta(hours=12)

_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SERIALS = (3_654, 73_050)
"""The years 1910 to 2099, as a spreadsheet counts their days."""
_LIKELY_SERIALS = (25_569, 58_440)
"""1970 to 2059. No count of visits or days is so high."""


def serial_as_date(text: str, *, is_a_date: bool) -> str:
    """A date that a spreadsheet saved as its count of days, written as a date. Other text is unchanged."""
    if not NUMBER.fullmatch(text):
        return text
    days, (first, last) = float(text.replace(",", ".")), _SERIALS if is_a_date else _LIKELY_SERIALS
    if not first <= days <= last:
        return text
    moment = _SPREADSHEET_EPOCH + timedelta(minutes=round(days * 24 * 60))
    return moment.strftime("%Y-%m-%d %H:%M").removesuffix(" 00:00")


def in_order(stages: Sequence[str]) -> list[str] | None:
    """Numbers, dates and times sorted, and other names as they come. None where the order cannot be told."""
    if all(map(NUMBER.fullmatch, stages)):
        return sorted(stages, key=float)
    if len(stages) == 1:
        return list(stages)
    days, times = zip(*map(_day_and_time, stages), strict=True)
    if not any(days):
        return _by_clock(stages, times)
    counted = [int(found[1]) for day in days if (found := _COUNTED_DAY.fullmatch(day))]
    if len(counted) == len(stages):
        return [stage for *_, stage in sorted(zip(counted, times, range(len(stages)), stages, strict=True))]
    counts = {name: part.order for name in stages if (part := section_of(name)) and is_numbered(part)}
    if len(counts) == len(stages):
        return sorted(stages, key=counts.__getitem__)
    if not any(map(_LIKE_A_DATE.search, stages)):
        return list(stages) if counted == sorted(counted) else None
    orders = {order for form in _FORMATS if (order := _by_date(stages, days, times, form))}
    return list(orders.pop()) if len(orders) == 1 else None


def _day_and_time(stage: str) -> tuple[str, timedelta]:
    stage = " ".join(stage.replace(",", " ").split())
    if not (found := _TIME.search(stage)):
        return stage, timedelta()
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].lower() == "p")
    time = timedelta(hours=hour, minutes=int(found["minute"] or 0), seconds=float(found["second"] or 0))
    ahead = timedelta(hours=int(found["ahead"] or 0), minutes=int(found["and_minutes"] or 0))
    return stage[: found.start()].strip(), time + ahead if found["sign"] == "-" else time - ahead


def _by_clock(stages: Sequence[str], times: Sequence[timedelta]) -> list[str] | None:
    """Rows such as 23:30 and then 01:00 may pass midnight."""
    if any(earlier - later > _HALF_A_DAY for earlier, later in pairwise(times)):
        return None
    return [stages[at] for at in sorted(range(len(stages)), key=times.__getitem__)]


def _by_date(
    stages: Sequence[str], days: Sequence[str], times: Sequence[timedelta], form: str
) -> tuple[str, ...]:
    """The stages in order of time, or none if one is not written in this form."""

    def date(day: str) -> datetime:
        # A date that begins with its year can be read in one way only, whatever the others look like.
        return datetime.strptime(day, "%Y-%m-%d" if re.fullmatch(r"\d{4}-\d\d?-\d\d?", day) else form)

    try:
        moments = [date(day) + time for day, time in zip(days, times, strict=True)]
    except (ValueError, OverflowError):
        return ()
    return tuple(stages[at] for at in sorted(range(len(stages)), key=moments.__getitem__))
