"""A stay as numbers, and how the `data` of its evidence holds them.

The admission's item has `{"admission": {"age": 54, "sex": "female", "height": 160, "weight": 58,
"unit": "medical"}}`, less whatever is unknown. Any other has `{"hours": 24, "series": {"HR": [[731, 88]]}}`:
the hour at which its stage ends, and each value with its minutes since admission.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from expert_router.core.case import Case, Evidence, evidence_of

STAGE_ENDS = (12, 24, 36, 48)
"""In hours. Nothing after the last is evidence."""
LONG_STAY_DAYS = 7
UNITS = ("coronary care", "cardiac surgery recovery", "medical", "surgical")
SEVERITY_SCORES = ("SAPS-I", "SOFA")
"""Keys of a case's metadata, which no expert sees."""

Series = dict[str, list[tuple[float, float]]]
"""By the name of a measurement: minutes since admission and value, in order of time."""


@dataclass(frozen=True)
class Stay:
    admission: dict[str, Any]
    series: Series
    hours: int
    """How much of it is known."""


def has_series(evidence: Iterable[Evidence]) -> bool:
    return any(item.data and "series" in item.data for item in evidence)


def is_stay(case: Case) -> bool:
    return any(item.data and item.data.keys() & {"admission", "series"} for item in evidence_of(case))


def stay_in(evidence: Iterable[Evidence]) -> Stay:
    admission: dict[str, Any] = {}
    series: Series = {}
    hours = STAGE_ENDS[0]
    for item in evidence:
        data: dict[str, Any] = item.data or {}
        admission |= data.get("admission", {})
        hours = max(hours, int(data.get("hours", 0)))
        for name, points in data.get("series", {}).items():
            series.setdefault(name, []).extend(points)
    # A result may be reported in a later stage than that in which it was measured.
    for points in series.values():
        points.sort(key=itemgetter(0))
    return Stay(admission, series, hours)
