"""Numbers in case text: the patient's age and sex, and measurements that amount to a finding."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml

from expert_router.text.negation import Span

_NUMBER = r"(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?)"
_BETWEEN = (
    r"(?:\s*\([A-Za-z][\w +-]{0,30}\)|[\s:=,(+]|\b(?:counts?|levels?|concentration|of|was|were|is|at|to|up"
    r"|elevated|low|high|increased|decreased)\b){1,14}"
)
_OTHER_FLUID = re.compile(r"urin|CSF|cerebrospinal|fluid|aspirate|stool|sweat", re.IGNORECASE)
_PER_VOLUME = re.compile(r"(?:cells)?/(?:mm|ul|cumm|mcl)|[x×*]10|k/ul|$")
_AGE = re.compile(
    r"(\d+(?:\.\d+)?)[ -]?(year|yr|y|month|week|day|hour)s?[ -/]?(?:old|o\b|of age)"
    r"|\b(newborn|neonate|fetus|infant|toddler|teenager|adolescent|elderly)\b",
    re.IGNORECASE,
)
_YEARS = {"y": 1.0, "m": 1 / 12, "w": 1 / 52, "d": 1 / 365, "h": 0.0}
_TYPICAL_AGE = {"infant": 0.5, "toddler": 2.0, "teenager": 15.0, "adolescent": 15.0, "elderly": 75.0}
_SEX = re.compile(r"\b(?:(female|woman|girl|lady|she)|male|man|boy|gentleman|he)\b", re.IGNORECASE)
_ADULT = 13


@dataclass(frozen=True)
class _Measurement:
    pattern: re.Pattern[str]
    ranges: dict[str, list[float]]
    low: str | None = None
    high: str | None = None
    adults_only: bool = False

    def finding(self, value: float, following: str) -> str | None:
        unit = re.sub(r"[\s°º]|degrees", "", following.casefold().replace("μ", "u")).replace("iu", "u")
        for name, (low, high) in self.ranges.items():
            if name == "count" and _PER_VOLUME.match(unit):
                value = value / 1000 if value >= 1000 and not unit.startswith(("x", "×", "*")) else value
            elif not unit.startswith(name):
                continue
            return self.low if value < low else self.high if value > high else None
        return None


def _pattern(names: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{names}){_BETWEEN}{_NUMBER}", re.IGNORECASE)


@cache
def _measurements() -> tuple[re.Pattern[str], list[_Measurement]]:
    """A pattern for any of them, which spares most of a text the others, and each of them."""
    rows = yaml.safe_load(files(__package__).joinpath("measurements.yaml").read_text(encoding="utf-8"))
    any_of_them = _pattern("|".join(row["names"] for row in rows))
    return any_of_them, [_Measurement(_pattern(row.pop("names")), **row) for row in rows]


def abnormal_measurements(text: str, age: float | None) -> Iterator[tuple[str, Span]]:
    """The HPO name and the span of each value outside its range."""
    any_of_them, measurements = _measurements()
    spans = [match.span() for match in any_of_them.finditer(text)]
    for measurement in measurements:
        if measurement.adults_only and age is not None and age < _ADULT:
            continue
        for match in filter(None, (measurement.pattern.search(text, *span) for span in spans)):
            same_clause = re.split(r"\.\s|\n", text[max(0, match.start() - 80) : match.start()])[-1]
            value = float(match[1].replace(",", ""))
            finding = measurement.finding(value, text[match.end() : match.end() + 16])
            if finding and not _OTHER_FLUID.search(same_clause):
                yield finding, match.span()


def stated_age(text: str) -> float | None:
    """The first age in `text`, in years."""
    match = _AGE.search(text)
    if match is None:
        return None
    if match[3]:
        return _TYPICAL_AGE.get(match[3].lower(), 0.0)
    return float(match[1]) * _YEARS[match[2][0].lower()]


def is_female(text: str) -> bool | None:
    """Going by the first word in `text` that tells."""
    match = _SEX.search(text)
    return None if match is None else match[1] is not None
