"""Values from a chart, mended where only the unit is wrong and dropped where they are impossible."""

from collections.abc import Callable
from typing import Any

from expert_router.ehr.icu.measurements import MEASUREMENTS

CM_AN_INCH = 2.54
HEIGHTS = (120, 230)
AGES = (0, 120)
# From centimetres, metres and inches, and from centimetres that were converted as if they were inches.
_TO_CENTIMETRES = (1, 100, CM_AN_INCH, 1 / CM_AN_INCH)
_OTHER_UNITS: dict[str, Callable[[float], float]] = {
    "Temp": lambda fahrenheit: (fahrenheit - 32) / 1.8,
    "FiO2": lambda percent: percent / 100,
}


def possible_value(name: str, value: float) -> float | None:
    low, high = MEASUREMENTS[name].possible
    if value > high and name in _OTHER_UNITS:
        value = round(_OTHER_UNITS[name](value), 2)
    return value if low <= value <= high else None


def admission_facts(
    age: float | None, sex: str | None, height: float | None, weight: float | None, unit: str | None
) -> dict[str, Any]:
    heights = (round((height or 0) * factor, 1) for factor in _TO_CENTIMETRES)
    facts = {
        "age": int(age) if age is not None and AGES[0] <= age <= AGES[1] else None,
        "sex": sex,
        "height": next((cm for cm in heights if HEIGHTS[0] <= cm <= HEIGHTS[1]), None),
        "weight": possible_value("Weight", weight or 0),
        "unit": unit,
    }
    return {name: fact for name, fact in facts.items() if fact is not None}
