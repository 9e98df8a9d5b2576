"""How far each organ of a stay is from normal, by clinical scales and with nothing fitted."""

from typing import NamedTuple

import numpy as np

from expert_router.ehr.icu.hourly import ROW, SIGNS, Floats, carried_forward, urine_rate
from expert_router.ehr.icu.measurements import ORGAN_EXPERTS

DERANGED = 1.0
"""An organ's score from which its expert is wanted: one sign that is mildly deranged now."""

_STAGE_HOURS = 12
_HALF_LIFE_OF_LATEST, _HALF_LIFE_OF_WORST = 48, 12
_SHARE_OF_WORST = 0.3
_WORSENING = 0.3
_SECOND_SIGN = 0.25

_Steps = tuple[float, ...]
_GRADES: dict[str, tuple[_Steps, _Steps]] = {
    "HR": ((50, 40, 30), (110, 130, 150, 180)),
    "SysABP": ((85, 75, 65, 55), (180, 210)),
    "MAP": ((63, 58, 50, 40), (125, 150)),
    "shock index": ((), (1, 1.3, 1.6, 2)),
    "TroponinI": ((), (2, 15)),
    "TroponinT": ((), (0.2, 2)),
    "RespRate": ((9, 6), (26, 32, 40)),
    "MechVent": ((), (1,)),
    "FiO2": ((), (0.55, 0.7, 1)),
    "P/F": ((280, 180, 100, 60), ()),
    "PaO2": ((65, 55, 45), ()),
    "PaCO2": ((28, 20), (52, 65, 80)),
    "SaO2": ((91, 86, 78), ()),
    "Temp": ((35.5, 34, 32), (38.3, 39.3, 40.5)),
    "WBC": ((3, 1.5, 0.5), (14, 22, 35)),
    "GCS": ((13, 10, 6, 3), ()),
    "Urine": ((35, 22, 12, 4), ()),
    "Creatinine": ((), (1.5, 2.2, 3.5, 5)),
    "BUN": ((), (30, 50, 80, 120)),
    "K": ((3.1, 2.7, 2.3), (5.5, 6, 6.5, 7)),
    "pH": ((7.32, 7.25, 7.15, 7), (7.5, 7.58, 7.7)),
    "Lactate": ((), (2.4, 3.5, 6, 10)),
    "HCO3": ((19, 16, 12, 8), (34, 42)),
    "Na": ((131, 125, 118, 110), (148, 154, 160, 170)),
    "Glucose": ((60, 45, 30), (220, 350, 600)),
    "Mg": ((1.2, 0.8), (3.2, 5)),
    "Bilirubin": ((), (1.8, 3.5, 7, 12)),
    "ALT": ((), (150, 700, 3000)),
    "AST": ((), (150, 700, 3000)),
    "ALP": ((), (250, 800)),
    "Albumin": ((2.6, 1.8), ()),
    "HCT": ((25, 21, 17, 13), (56, 62)),
    "Platelets": ((110, 65, 35, 15), (700, 1200)),
}
"""Below and above normal, the values that are mild (1), moderate (2), severe (3) and extreme (4).

A scale stops early where the sign alone never means worse. They are ours, and lean on SOFA and APACHE II.
"""
GRADED = tuple(_GRADES)
_ADEQUATE_URINE = (50, np.inf)


def _scale(name: str) -> tuple[Floats, Floats]:
    below, above = _GRADES[name]
    low, high = SIGNS[name].normal or _ADEQUATE_URINE
    points = [(value, grade) for grade, value in enumerate((low, *below)) if below]
    points += [(value, grade) for grade, value in enumerate((high, *above)) if above]
    values, grades = np.array(sorted(points), dtype=float).T
    return values, grades


_SCALES = [_scale(name) for name in GRADED]
_OWNED = np.array([[SIGNS[name].expert == expert for name in GRADED] for expert in ORGAN_EXPERTS])


class Derangement(NamedTuple):
    """The first three are by stay, graded sign and hour."""

    values: Floats
    grades: Floats
    fading: Floats
    """Each grade, less the longer ago it was."""
    worsening: Floats
    """By stay and sign: the grades gained since the stage before, or else since the first value."""
    signs: Floats
    """By stay and sign: its score."""
    organs: Floats
    """By stay and organ expert: the score of its worst sign, and a part of the next."""


def _graded_values(tables: Floats) -> Floats:
    values = tables[:, [ROW[name] for name in GRADED]]
    # One hour's urine says little, so each stage has one value: its rate.
    urine = values[:, GRADED.index("Urine")]
    rates = urine_rate(urine.reshape(len(urine), -1, _STAGE_HOURS), _STAGE_HOURS)
    urine[:] = np.nan
    urine[:, _STAGE_HOURS - 1 :: _STAGE_HOURS] = rates
    return values


def derangement(tables: Floats) -> Derangement:
    """Of the hourly tables of several stays at one stage."""
    values = _graded_values(tables)
    grades = np.stack([np.interp(values[:, row], *scale) for row, scale in enumerate(_SCALES)], axis=1)
    seen, carried = ~np.isnan(grades), carried_forward(grades)
    ago = np.arange(values.shape[-1])[::-1]
    latest = np.nan_to_num(carried[..., -1]) * 0.5 ** (seen[..., ::-1].argmax(axis=-1) / _HALF_LIFE_OF_LATEST)
    fading = np.nan_to_num(grades) * 0.5 ** (ago / _HALF_LIFE_OF_WORST)
    first = np.take_along_axis(grades, seen.argmax(axis=-1)[..., None], axis=-1)[..., 0]
    before = carried[..., max(len(ago) - _STAGE_HOURS - 1, 0)]
    worsening = np.nan_to_num(carried[..., -1] - np.where(np.isnan(before), first, before)).clip(0)
    signs = latest + _SHARE_OF_WORST * (fading.max(axis=-1) - latest).clip(0) + _WORSENING * worsening
    ranked = np.sort(signs[:, None, :] * _OWNED, axis=-1)
    return Derangement(
        values, grades, fading, worsening, signs, ranked[..., -1] + _SECOND_SIGN * ranked[..., -2]
    )
