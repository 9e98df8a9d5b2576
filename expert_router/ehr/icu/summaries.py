"""A stay as stages of evidence: a short summary to read, and the values behind it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from expert_router.core.case import Evidence, Stage
from expert_router.ehr.icu.measurements import ADMISSION, MEASUREMENTS, MODALITIES, rounded, with_unit
from expert_router.ehr.icu.stay import STAGE_ENDS, Series, Stay

_WINDOWS = tuple(pairwise((0, *STAGE_ENDS)))
_NAMES = {
    modality: [name for name, measurement in MEASUREMENTS.items() if measurement.modality == modality]
    for modality in MODALITIES
}
# By the mean pressure, whose line also gives the systolic and the diastolic.
_PRESSURES = {"MAP": ("arterial", "SysABP", "DiasABP"), "NIMAP": ("cuff", "NISysABP", "NIDiasABP")}
_LEAST_CHANGE = 0.1
"""Of the width of the normal range, or of its lower limit if that is less."""
_CONTEXT = (
    "The record holds no diagnosis, drug or sedation, and ventilation is charted only every few hours. "
    "It has only patients who stayed for at least 48 hours."
)

_Point = tuple[float, float]


def stay_stages(stay: Stay) -> tuple[Stage, ...]:
    """The stages that have ended within the hours known. A value on a stage's last minute belongs to it."""
    arrivals: list[Series] = []
    for start, end in _WINDOWS[: max(1, sum(end <= stay.hours for end in STAGE_ENDS))]:
        after, until = start * 60 or -1, end * 60
        arrivals.append(
            {name: [p for p in points if after < p[0] <= until] for name, points in stay.series.items()}
        )
    return stages_of_arrivals(stay.admission, arrivals)


def stages_of_arrivals(admission: Mapping[str, Any], arrivals: Sequence[Series]) -> tuple[Stage, ...]:
    """From what became known in each stage, which may have been measured in an earlier one."""
    stages: list[Stage] = []
    earlier: dict[str, _Point] = {}
    for (start, end), series in zip(_WINDOWS, arrivals, strict=False):
        evidence = [] if stages else [_admission(admission)]
        for modality, names in _NAMES.items():
            if new := {name: series[name] for name in names if series.get(name)}:
                # A result that is reported late may be older than the one before it, and then has no trend.
                before = {n: point for n, point in earlier.items() if n in new and point[0] <= new[n][-1][0]}
                lines = _lines(new, before, end - start, admission.get("weight"))
                text = "\n".join([f"Hours {start}-{end}, last value (lowest-highest):", *lines])
                lists = {name: list(map(list, points)) for name, points in new.items()}
                # Validating each of a data set's two million points would take longer than reading them.
                data: dict[str, Any] = {"hours": end, "series": lists}
                evidence.append(Evidence(modality=modality, text=text).model_copy(update={"data": data}))
        for name, points in series.items():
            if points and points[-1][0] >= earlier.get(name, points[-1])[0]:
                earlier[name] = points[-1]
        stages.append(Stage(name=f"hours {start}-{end}", evidence=tuple(evidence)))
    return tuple(stages)


def _admission(facts: Mapping[str, Any]) -> Evidence:
    who = {"female": "woman", "male": "man"}.get(facts.get("sex", ""), "patient")
    parts = [f"{facts['age']:g}-year-old {who}" if "age" in facts else who.capitalize()]
    parts += [
        f"{facts[name]:.0f} {unit}" for name, unit in (("height", "cm"), ("weight", "kg")) if name in facts
    ]
    unit = f" ({facts['unit']} unit)" if "unit" in facts else ""
    text = f"{', '.join(parts)}, admitted to intensive care{unit} at hour 0. {_CONTEXT}"
    return Evidence(modality=ADMISSION, text=text, data={"admission": dict(facts)})


def _lines(series: Series, earlier: Mapping[str, _Point], hours: int, weight: float | None) -> Iterator[str]:
    values = {name: [value for _, value in points] for name, points in series.items()}
    joined = {mean: parts for mean, parts in _PRESSURES.items() if {mean, *parts[1:]} <= values.keys()}
    in_another_line = {name for parts in joined.values() for name in parts[1:]}
    for name, own in values.items():
        if name in joined:
            method, systolic, diastolic = joined[name]
            pressure = f"{values[systolic][-1]:.0f}/{values[diastolic][-1]:.0f}"
            yield f"{method} BP {pressure}, mean {_course(name, series[name], earlier.get(name))}"
        elif name == "Urine":
            yield _urine(sum(own), hours, weight)
        elif name == "MechVent":
            yield _ventilation(series[name])
        elif name not in in_another_line:
            yield f"{MEASUREMENTS[name].label} {_course(name, series[name], earlier.get(name))}"


def _course(name: str, points: Sequence[_Point], before: _Point | None) -> str:
    """The trend is against the last value of an earlier stage, or else the first of this one."""
    measurement, values = MEASUREMENTS[name], [value for _, value in points]
    last, (minute, then) = values[-1], before or points[0]
    unit, (low, high) = measurement.unit, measurement.normal or (last, last)
    shown, least, most = (rounded(value, unit) for value in (last, min(values), max(values)))
    text = with_unit(last, unit)
    text += " low" if last < low else " high" if last > high else ""
    text += f" ({least}-{most})" if least != most else ""
    if shown == rounded(then, unit) or abs(last - then) < _LEAST_CHANGE * min(high - low, low or high):
        return text
    return f"{text}, {'up' if last > then else 'down'} from {rounded(then, unit)} at hour {minute / 60:.0f}"


def _urine(total: float, hours: int, weight: float | None) -> str:
    rate = f"{total / hours / weight:.2f} mL/kg/h" if weight else f"{total / hours:.0f} mL/h"
    return f"urine charted {total:.0f} mL ({rate})"


def _ventilation(points: Sequence[_Point]) -> str:
    if not (minutes := [minute for minute, value in points if value]):
        return "not ventilated"
    first, last = (f"{minute / 60:.0f}" for minute in (minutes[0], minutes[-1]))
    when = f"at hour {first}" if first == last else f"first at hour {first} and last at hour {last}"
    return f"ventilator charted {when}"
