"""A stay as a table of signs by hour, which the router and the fitted models both read."""

import math
from collections.abc import Collection, Iterable
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from expert_router.core.case import Evidence
from expert_router.ehr.icu.measurements import ADMISSION, MEASUREMENTS, Measurement, with_unit
from expert_router.ehr.icu.stay import STAGE_ENDS, Stay, stay_in

Floats = NDArray[np.floating[Any]]

_LINE_OF_CUFF = {"NISysABP": "SysABP", "NIDiasABP": "DiasABP", "NIMAP": "MAP"}


def _like(name: str, label: str, unit: str, normal: tuple[float, float] | None = None) -> Measurement:
    return MEASUREMENTS[name]._replace(label=label, unit=unit, normal=normal)


SIGNS = {name: measurement for name, measurement in MEASUREMENTS.items() if name not in _LINE_OF_CUFF} | {
    "SysABP": MEASUREMENTS["SysABP"]._replace(label="systolic pressure"),
    "DiasABP": MEASUREMENTS["DiasABP"]._replace(label="diastolic pressure"),
    "MAP": MEASUREMENTS["MAP"]._replace(label="mean pressure"),
    "line": _like("MAP", "arterial line", ""),
    "pulse pressure": _like("MAP", "pulse pressure", "mmHg"),
    "shock index": _like("HR", "shock index", "", (0, 0.9)),
    "P/F": _like("PaO2", "PaO2/FiO2", "mmHg", (400, math.inf)),
    "BUN/creatinine": _like("BUN", "urea nitrogen to creatinine ratio", ""),
}
"""The measurements, with cuff and line pressures as one, and what is worked out from them."""
ROW = {name: row for row, name in enumerate(SIGNS)}

_MEASURED = {name: row for row, name in enumerate(MEASUREMENTS)}
_LEAST, _MOST = np.array([measurement.possible for measurement in MEASUREMENTS.values()]).T
_SOURCE_ROWS = [_MEASURED.get(name, 0) for name in SIGNS]


class HourlyStay(NamedTuple):
    admission: dict[str, Any]
    table: Floats
    """By sign and hour: its last value, or the sum for urine. NaN where there is none."""

    @property
    def hours(self) -> int:
        return int(self.table.shape[1])

    def without(self, modalities: Collection[str]) -> "HourlyStay":
        hidden = np.array([[sign.modality in modalities] for sign in SIGNS.values()])
        return HourlyStay(
            {} if ADMISSION in modalities else self.admission, np.where(hidden, np.nan, self.table)
        )


def number(value: object) -> float:
    """NaN for whatever is not a finite number."""
    try:
        found = float(str(value))
    except ValueError:
        return math.nan
    return found if math.isfinite(found) else math.nan


def carried_forward(values: Floats) -> Floats:
    hours = np.arange(values.shape[-1])
    latest = np.maximum.accumulate(np.where(np.isnan(values), 0, hours), axis=-1)
    return np.take_along_axis(values, latest, axis=-1)


def _measured(stay: Stay, hours: int) -> Floats:
    series = {_MEASURED[name]: points for name, points in stay.series.items() if name in _MEASURED}
    rows = np.repeat(np.array(list(series), dtype=int), [len(points) for points in series.values()])
    flat = np.fromiter(chain.from_iterable(chain.from_iterable(series.values())), float)
    minutes, values = flat.reshape(-1, 2).T
    kept = (values >= _LEAST[rows]) & (values <= _MOST[rows]) & (minutes <= 60 * hours)
    rows, values = rows[kept], values[kept]
    columns = np.maximum(np.ceil(minutes[kept] / 60) - 1, 0).astype(int)
    table = np.full((len(_MEASURED), hours), np.nan)
    table[rows, columns] = values
    urine = rows == _MEASURED["Urine"]
    table[_MEASURED["Urine"], columns[urine]] = np.bincount(columns[urine], values[urine])[columns[urine]]
    return table


def hourly(stay: Stay) -> HourlyStay:
    hours = next((end for end in STAGE_ENDS if end >= stay.hours), STAGE_ENDS[-1])
    measured = _measured(stay, hours)
    table = measured[_SOURCE_ROWS]
    sign = dict(zip(SIGNS, table, strict=True))
    sign["line"][:] = np.where(np.isnan(sign["MAP"]), np.nan, 1)
    for cuff, line in _LINE_OF_CUFF.items():
        np.copyto(sign[line], measured[_MEASURED[cuff]], where=np.isnan(sign[line]))
    sign["pulse pressure"][:] = sign["SysABP"] - sign["DiasABP"]
    sign["shock index"][:] = sign["HR"] / sign["SysABP"]
    sign["P/F"][:] = sign["PaO2"] / carried_forward(sign["FiO2"])
    sign["BUN/creatinine"][:] = sign["BUN"] / sign["Creatinine"]
    return HourlyStay(stay.admission, table)


@lru_cache(maxsize=256)
def _hourly_in(evidence: tuple[Evidence, ...]) -> HourlyStay:
    return hourly(stay_in(evidence))


def hourly_in(evidence: Iterable[Evidence]) -> HourlyStay:
    """Worked out once for a stage's router and experts."""
    return _hourly_in(tuple(evidence))


def urine_rate(urine: Floats, window: int) -> Floats:
    """In mL/h over the last hours. NaN if none was charted in them, which is not the same as anuria."""
    recent = urine[..., -window:]
    charted = ~np.isnan(recent).all(axis=-1)
    return np.where(charted, np.nansum(recent, axis=-1) / recent.shape[-1], np.nan)


def quantity(name: str, value: float) -> str:
    return with_unit(value, "mL/h" if name == "Urine" else SIGNS[name].unit)
