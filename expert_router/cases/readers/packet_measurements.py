"""A Phenopacket's measurement as a line of a laboratory's report."""

import re
from contextlib import suppress

from expert_router.cases.readers.packet_values import items_at, term_of, value_at
from expert_router.core.errors import InputError

# LOINC's long names run: component [property] in system by method.
_PROPERTY = re.compile(r" \[[^\[\]]{1,60}\]")
_SYSTEM = re.compile(r"(?<= in )[A-Z][A-Za-z ,]{1,60}")
_PREFIXES = {
    "": "",
    "kilo": "k",
    "deci": "d",
    "centi": "c",
    "milli": "m",
    "micro": "µ",
    "nano": "n",
    "pico": "p",
}
_SYMBOLS = {
    **{"gram": "g", "liter": "L", "litre": "L", "mole": "mol", "equivalent": "Eq", "meter": "m"},
    **{"unit": "U", "enzyme unit": "U", "international unit": "IU", "osmole": "Osm"},
}
_UNITS = {
    f"{prefix}{word}{plural}": mark + symbol
    for prefix, mark in _PREFIXES.items()
    for word, symbol in _SYMBOLS.items()
    for plural in ("", "s")
} | {"percent": "%", "femtoliter": "fL", "millimeter of mercury": "mmHg", "cubic millimeter": "mm3"}


def measurement_line(measurement: object, where: str) -> str:
    parts = [
        f"{term_of(value_at(part, 'type'))} {_quantity(value_at(part, 'quantity'))}"
        for part in items_at(value_at(measurement, "complexValue"), "typedQuantities")
    ]
    value = value_at(measurement, "value")
    result = (
        ", ".join(parts)
        or term_of(value_at(value, "ontologyClass"))
        or _quantity(value_at(value, "quantity"))
    )
    if not (assay := term_of(value_at(measurement, "assay"))) or not result:
        raise InputError(f"{where}: a measurement has no 'assay' or no value.")
    if _PROPERTY.search(assay):
        assay = _SYSTEM.sub(lambda system: system[0].lower(), _PROPERTY.sub("", assay))
    return f"{assay}: {result}."


def _unit(name: str) -> str:
    """'Millimole per Liter' is mmol/L."""
    symbols = [_UNITS.get(part, "") for part in name.lower().split(" per ")]
    return "/".join(symbols) if all(symbols) else name


def _quantity(quantity: object) -> str:
    if not isinstance(quantity, dict) or quantity.get("value", 0) in (None, ""):
        return ""
    # Protocol buffers leave out a number that is zero.
    value, usual = value_at(quantity, "value") or 0, value_at(quantity, "referenceRange")
    amount = f"{value} {_unit(term_of(value_at(quantity, 'unit')))}".strip()
    low, high = value_at(usual, "low") or 0, value_at(usual, "high")
    if not (low or high):
        return amount
    limits = f"reference range {low} to {high}" if high else f"reference range above {low}"
    with suppress(ValueError, TypeError, OverflowError):
        flag = (
            "low"
            if float(value) < float(low)
            else "high"
            if high and float(value) > float(high)
            else "normal"
        )
        limits = f"{flag}; {limits}"
    return f"{amount} ({limits})"
