"""What can be measured, and the finding that a low or a high value stands for."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Literal

import yaml

from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.text.words import key_set, loosen, word_keys

Level = Literal["low", "normal", "high"]
Fluid = Literal["blood", "urine", "csf", "other"]

FILLERS = key_set("circulating serum plasma blood concentration level activity count total absolute")
_OF_NAMES = FILLERS | key_set("a is l abnormally abnormal number amount excretion circulation")
_FLUIDS = {"urine": "urine", "urin": "urine", "csf": "csf", "cerebrospinal": "csf"}
_MEASURED = (FILLERS | key_set("urine urinary csf")) - key_set("total absolute")
_TOO_VAGUE = key_set("antibody enzyme hormone cell vitamin acid pressure volume output flow factor physical")
_CHEMISTRY_AND_BLOOD = ("HP:0001939", "HP:0001871", "HP:0000818", "HP:0002715", "HP:0025456", "HP:0003110")
_GREEK_NAME = re.compile(r"Hyp(er|o)([a-z]{4,}in)(em|ur)ia")
_ADULT = 13
_PER_THOUSAND = 1000


@dataclass(frozen=True)
class Measurement:
    names: list[str]
    low: str | None = None
    high: str | None = None
    ranges: dict[str, list[float]] = field(default_factory=dict)
    spread: float = 3
    spread_below: float | None = None
    adults_only: bool = False

    def level(self, value: float, unit: str, age: float | None) -> Level | None:
        """By the adult range. Without a unit, every unit in which the value is plausible must agree."""
        if self.adults_only and age is not None and age < _ADULT:
            return None
        if "count" in self.ranges and (unit == "/ul" or (not unit and value >= _PER_THOUSAND)):
            value, unit = value / _PER_THOUSAND if value.is_integer() else value, "count"
        if unit:
            ranges = [limits for name, limits in self.ranges.items() if name and unit.startswith(name)]
        else:
            below = self.spread_below or self.spread
            ranges = [r for r in self.ranges.values() if r[0] / below <= value <= r[1] * self.spread]
        levels = {level_in(value, *limits) for limits in ranges}
        return levels.pop() if len(levels) == 1 else None


def level_in(value: float, low: float, high: float) -> Level:
    return "low" if value < low else "high" if value > high else "normal"


def analyte_key(keys: Iterable[str]) -> str:
    """The same for "white blood cell count" and "white cells"."""
    return " ".join(sorted(key for key in keys if key not in FILLERS))


@cache
def common_measurements() -> dict[str, Measurement]:
    """By the key of each name."""
    rows = yaml.safe_load(files(__package__).joinpath("measurements.yaml").read_text(encoding="utf-8"))
    measurements = [Measurement(**row) for row in rows]
    return {analyte_key(word_keys(name)): one for one in measurements for name in one.names}


def _parsed(name: str) -> tuple[str, str, str] | None:
    """The analyte, fluid and level in a name such as "Decreased urinary potassium"."""
    keys = word_keys(re.sub("(?:cerebro|cerebral )?spinal fluid", "CSF", name, flags=re.IGNORECASE))
    levels = [key for key in keys if loosen(key) in ("low", "high")]
    if not levels or "plasma cell" in name:
        return None
    keys.remove(levels[0])
    fluid = next((_FLUIDS[loosen(key)] for key in keys if loosen(key) in _FLUIDS), "blood")
    analyte = analyte_key(key for key in keys if key not in _OF_NAMES and loosen(key) not in _FLUIDS)
    return (analyte, fluid, loosen(levels[0])) if len(analyte) > 1 and analyte not in _TOO_VAGUE else None


def _named_levels(ontology: Ontology) -> Iterator[tuple[int, str]]:
    """Names that may say what is low or high, the surest first."""
    in_branches = ontology.under(_CHEMISTRY_AND_BLOOD)
    findings = [
        finding
        for finding in range(ontology.disease_count, len(ontology.ids))
        if (in_branches[finding] and ontology.labels[finding].endswith(("ia", "cytosis")))
        or not _MEASURED.isdisjoint(word_keys(ontology.labels[finding]))
    ]
    yield from ((finding, ontology.labels[finding]) for finding in findings)
    yield from ((finding, name) for finding in findings for name in ontology.synonyms[finding])
    for finding in findings:
        if parts := _GREEK_NAME.fullmatch(ontology.labels[finding]):
            yield (
                finding,
                f"{'high' if parts[1] == 'er' else 'low'} {parts[2]} {'urine' * (parts[3] == 'ur')}",
            )
        sentence = ontology.definitions[finding].partition(". ")[0]
        sentence = re.sub("above the upper limit of normal", "high", sentence)
        yield finding, re.sub("below the lower limit of normal", "low", sentence)


def analyte_findings(ontology: Ontology) -> dict[str, dict[str, int]]:
    """For each analyte, the finding under keys such as "urine high"."""
    table: dict[str, dict[str, int]] = {}
    for finding, name in _named_levels(ontology):
        if (parsed := _parsed(name)) and parsed[0].count(" ") < 6:
            table.setdefault(parsed[0], {}).setdefault(" ".join(parsed[1:]), finding)
    for key, measurement in common_measurements().items():
        known = [table.get(analyte_key(word_keys(name)), {}) for name in measurement.names]
        table[key] = {
            place: finding for other in [*known, table.get(key, {})] for place, finding in other.items()
        }
        for level, label in (("low", measurement.low), ("high", measurement.high)):
            if label and (found := ontology.findings.of(label)):
                table[key][f"blood {level}"] = found[0]
    return table
