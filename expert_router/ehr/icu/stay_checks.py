"""Whether the `data` of a user's own case is a stay as `stay.py` describes it."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from expert_router.core.case import Case
from expert_router.core.errors import InputError
from expert_router.ehr.icu.cleaning import AGES, HEIGHTS
from expert_router.ehr.icu.measurements import MEASUREMENTS
from expert_router.ehr.icu.stay import STAGE_ENDS, UNITS

_NUMBERS = (int, float)
_WORDS = {"sex": ("female", "male"), "unit": UNITS}
_RANGES = {
    "age": (AGES, "years"),
    "height": (HEIGHTS, "cm"),
    "weight": (MEASUREMENTS["Weight"].possible, "kg"),
}
_SPELLINGS = {spelling.lower(): name for name, one in MEASUREMENTS.items() for spelling in (name, one.label)}


def check_stay_data(case: Case) -> None:
    """Raise an InputError for the first fault. Other keys of `data` are the user's own business."""
    for stage in case.stages:
        for item in stage.evidence:
            for fault in _faults(item.data or {}):
                raise InputError(
                    f"Case {case.id!r}, stage {stage.name!r}, data of the {item.modality} evidence: {fault}."
                )


def _faults(data: Mapping[str, Any]) -> Iterator[str]:
    if "admission" in data:
        yield from _admission_faults(data["admission"])
    hours = data.get("hours")
    if "series" in data and hours is None:
        yield "series needs hours beside it, the hour after admission up to which it goes"
    elif "hours" in data and not (_is_within(hours, 1, STAGE_ENDS[-1]) and data["hours"] % 1 == 0):
        yield f"hours should be a whole number from 1 to {STAGE_ENDS[-1]}, not {hours!r:.40}"
    elif not isinstance(series := data.get("series", {}), dict):
        yield 'series should give the points of each measurement, as in {"HR": [[30, 88], [90, 92]]}'
    else:
        for name, points in series.items():
            yield from _series_faults(name, points, data["hours"])


def _is_within(value: Any, low: float, high: float) -> bool:
    return type(value) in _NUMBERS and low <= value <= high


def _admission_faults(facts: object) -> Iterator[str]:
    if not isinstance(facts, dict):
        yield 'admission should be an object, as in {"age": 54, "sex": "female"}'
        return
    for name, fact in facts.items():
        found = f"not {fact!r:.40}. Leave out what is unknown"
        if name in _RANGES:
            (low, high), unit = _RANGES[name]
            if not _is_within(fact, low, high):
                yield f"the admission's {name} should be a number from {low} to {high} {unit}, {found}"
        elif name not in _WORDS:
            yield f"admission has the unknown key {name!r:.40}. Its keys are {', '.join([*_RANGES, *_WORDS])}"
        elif fact not in _WORDS[name]:
            yield f"the admission's {name} should be {' or '.join(map(repr, _WORDS[name]))}, {found}"


def _series_faults(name: str, points: object, hours: float) -> Iterator[str]:
    if name not in MEASUREMENTS:
        near = get_close_matches(name[:100].lower(), _SPELLINGS, 1)
        advice = f"Write {_SPELLINGS[near[0]]!r} if that is meant. " if near else ""
        yield f"{name!r:.60} is not a known measurement. {advice}The names are {', '.join(MEASUREMENTS)}"
        return
    if not isinstance(points, list | tuple):
        yield f"{name} should be a list of [minutes, value], not {points!r:.40}"
        return
    (low, high), last = MEASUREMENTS[name].possible, hours * 60
    for point in points:
        match point:
            case [minute, value] if type(minute) in _NUMBERS and type(value) in _NUMBERS:
                if not 0 <= minute <= last:
                    yield f"{name} has a point at minute {minute}, outside its item's hours, 0 to {hours:g}"
                elif not low <= value <= high:
                    possible = f"{low} to {high} {MEASUREMENTS[name].unit}".strip()
                    yield f"{name} is {value} at minute {minute}, not a finite number from {possible}"
            case _:
                yield f"each point of {name} should be two numbers, [minutes, value], not {point!r:.40}"
