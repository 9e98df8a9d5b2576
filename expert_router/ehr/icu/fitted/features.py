"""The numbers that the fitted models take from a stay."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from expert_router.ehr.icu.hourly import ROW, SIGNS, Floats, HourlyStay, carried_forward, number, urine_rate
from expert_router.ehr.icu.measurements import ADMISSION, VITALS
from expert_router.ehr.icu.stay import UNITS


class Feature(NamedTuple):
    subject: str
    """A sign, a fact of the admission, or `ORGAN_FAILURE`."""
    statistic: str
    modality: str | None
    """None if it draws on several."""
    expert: str | None


ORGAN_FAILURE = "organ failure"

_OFTEN = ("last", "mean", "min", "max", "spread", "jump", "slope", "recent", "recent max", "count", "since")
_DAILY = ("last", "mean", "min", "max", "change", "count", "since")
_RARELY = ("last", "change", "count")
_PRESENCE = ("count", "since")
_STATISTICS = (
    dict.fromkeys(SIGNS, _DAILY)
    | {name: _OFTEN for name, sign in SIGNS.items() if sign.modality == VITALS}
    | {"FiO2": _OFTEN}
    | dict.fromkeys(("Albumin", "ALP", "ALT", "AST", "Bilirubin", "TroponinI", "TroponinT"), _RARELY)
    | dict.fromkeys(("MechVent", "line"), _PRESENCE)
    | {"Weight": _RARELY, "Cholesterol": ("last",)}
)
_ALL = tuple(dict.fromkeys((*_OFTEN, *_DAILY)))
_PICKED = [ROW[name] * len(_ALL) + _ALL.index(each) for name, some in _STATISTICS.items() for each in some]
_RECENT_HOURS = 12
_URINE_WINDOWS = (6, 12, 24, 48)
_FACTS = (
    ("age", ""),
    ("sex", ""),
    ("height", ""),
    ("admission weight", ""),
    ("admission weight", "for height"),
    *(("unit", unit) for unit in UNITS),
)

FEATURES = (
    *(Feature(fact, detail, ADMISSION, None) for fact, detail in _FACTS),
    *(
        Feature(name, each, SIGNS[name].modality, SIGNS[name].expert)
        for name, some in _STATISTICS.items()
        for each in some
    ),
    *(Feature("Urine", f"over {hours} h", VITALS, SIGNS["Urine"].expert) for hours in _URINE_WINDOWS),
    *(Feature(ORGAN_FAILURE, each, None, None) for each in ("last", "worst", "change")),
)


def _facts(stay: HourlyStay) -> list[float]:
    facts = stay.admission
    age, height, weight = (number(facts.get(name)) for name in ("age", "height", "weight"))
    body_mass = weight / (height / 100) ** 2 if 100 < height < 250 else np.nan
    female = {"female": 1, "male": 0}.get(str(facts.get("sex")), np.nan)
    units = [facts["unit"] == unit if facts.get("unit") in UNITS else np.nan for unit in UNITS]
    return [age, female, height, weight, body_mass, *units]


def _mean(values: Floats) -> Floats:
    seen = ~np.isnan(values)
    counts = seen.sum(axis=-1)
    mean: Floats = np.where(seen, values, 0).sum(axis=-1) / np.where(counts, counts, np.nan)
    return mean


def _statistics(tables: Floats) -> dict[str, Floats]:
    """Each by stay and sign."""
    hours = tables.shape[-1]
    seen = ~np.isnan(tables)
    since = seen[..., ::-1].argmax(axis=-1)
    first = np.take_along_axis(tables, seen.argmax(axis=-1)[..., None], axis=-1)[..., 0]
    last = np.take_along_axis(tables, hours - 1 - since[..., None], axis=-1)[..., 0]
    mean = _mean(tables)
    times = np.where(seen, np.arange(hours), np.nan)
    times -= _mean(times)[..., None]
    centred = tables - mean[..., None]
    recent = tables[..., -_RECENT_HOURS:]
    return {
        "last": last,
        "mean": mean,
        "min": np.fmin.reduce(tables, axis=-1),
        "max": np.fmax.reduce(tables, axis=-1),
        "first": first,
        "spread": np.sqrt(_mean(centred**2)),
        "jump": _mean(np.abs(tables[..., 1:] - carried_forward(tables)[..., :-1])),
        # The 4 keeps two readings an hour apart from making a steep slope.
        "slope": _mean(times * centred) / (_mean(times**2) + 4),
        "recent": _mean(recent),
        "recent max": np.fmax.reduce(recent, axis=-1),
        "change": last - first,
        "count": seen.mean(axis=-1),
        "since": np.where(seen.any(axis=-1), since, hours) / hours,
    }


_FAILURE_STEPS = {
    "P/F": (400, 300, 200, 100),
    "Platelets": (150, 100, 50, 20),
    "Bilirubin": (1.2, 2, 6, 12),
    "MAP": (70, 60),
    "GCS": (15, 13, 10, 6),
    "Creatinine": (1.2, 2, 3.5, 5),
    "Lactate": (2, 4),
}
"""SOFA's thresholds. The data name no vasopressors, so a lower pressure and lactate stand in for them."""


def _organ_failure(high: Floats, low: Floats) -> Floats:
    points = np.zeros(len(high))
    for name, steps in _FAILURE_STEPS.items():
        passed = high[:, [ROW[name]]] >= steps if steps[0] < steps[1] else low[:, [ROW[name]]] < steps
        points += passed.sum(axis=1)
    return points


def features(stays: Sequence[HourlyStay]) -> Floats:
    """By stay and feature, with NaN for what is unknown. The stays must be of one stage."""
    tables = np.stack([stay.table for stay in stays])
    found = _statistics(tables)
    by_sign = np.stack([found[each] for each in _ALL], axis=-1).reshape(len(stays), -1)
    now = _organ_failure(found["last"], found["last"])
    columns = [
        np.array([_facts(stay) for stay in stays]),
        by_sign[:, _PICKED],
        *(urine_rate(tables[:, ROW["Urine"]], hours) for hours in _URINE_WINDOWS),
        now,
        _organ_failure(found["max"], found["min"]),
        now - _organ_failure(found["first"], found["first"]),
    ]
    return np.column_stack(columns)
