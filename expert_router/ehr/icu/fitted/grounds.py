"""Says in words what moved a fitted risk most."""

import numpy as np

from expert_router.ehr.icu.fitted.features import FEATURES, ORGAN_FAILURE
from expert_router.ehr.icu.hourly import ROW, SIGNS, Floats, HourlyStay, quantity

_SUBJECTS = tuple(dict.fromkeys(feature.subject for feature in FEATURES))
_SUBJECT_OF = np.array([_SUBJECTS.index(feature.subject) for feature in FEATURES])
_COLUMN = {feature[:2]: column for column, feature in enumerate(FEATURES)}
_NOTICEABLE = 0.02
"""In log-odds."""
_MOST_SAID = 3
_FRESH_HOURS = 4


def _course(name: str, statistic: str, values: Floats) -> str:
    hours = np.flatnonzero(~np.isnan(values))
    seen = values[hours]
    if statistic == "count":
        return f"measured in {len(hours)} of {len(values)} hours"
    if statistic == "since":
        return f"last measured at hour {hours[-1] + 1}" if len(values) - hours[-1] > _FRESH_HOURS else ""
    if statistic == "last" or seen.min() == seen.max():
        return ""
    if statistic in ("slope", "change"):
        return f"{quantity(name, seen[0])} at first"
    if statistic in ("min", "max"):
        return (
            f"lowest {quantity(name, seen.min())}"
            if statistic == "min"
            else f"highest {quantity(name, seen.max())}"
        )
    return f"between {quantity(name, seen.min())} and {quantity(name, seen.max())}"


def _sign(name: str, statistic: str, stay: HourlyStay, features: Floats) -> str:
    label, values = SIGNS[name].label, stay.table[ROW[name]]
    hours = np.flatnonzero(~np.isnan(values))
    if not hours.size:
        return f"no {label} recorded"
    if name in ("MechVent", "line"):
        return f"{label} last recorded at hour {hours[-1] + 1}"
    if name == "Urine":
        rate = features[_COLUMN[name, "over 12 h"]]
        return (
            f"no {label} recorded for 12 hours"
            if np.isnan(rate)
            else f"{label} {quantity(name, rate)} over 12 hours"
        )
    course = _course(name, statistic, values)
    return f"{label} {quantity(name, values[hours[-1]])}" + (f" ({course})" if course else "")


def _phrase(subject: str, statistic: str, stay: HourlyStay, features: Floats) -> str:
    if subject in SIGNS:
        return _sign(subject, statistic, stay, features)
    if subject == ORGAN_FAILURE:
        now, worst = (features[_COLUMN[subject, when]] for when in ("last", "worst"))
        return f"organ failure points {now:.0f} ({worst:.0f} at worst)"
    if subject in ("sex", "unit"):
        return f"{stay.admission[subject]} {subject}"
    unit = {"age": "", "height": " cm", "admission weight": " kg"}[subject]
    return f"{subject} {features[_COLUMN[subject, '']]:.0f}{unit}"


def grounds(effects: Floats, stay: HourlyStay, features: Floats) -> str:
    """`effects` is what each feature adds to the log-odds of an average stay."""
    totals = np.bincount(_SUBJECT_OF, effects)
    ranked = [n for n in np.argsort(-np.abs(totals), kind="stable").tolist() if abs(totals[n]) >= _NOTICEABLE]
    # Age and unit would otherwise crowd out what the expert was woken for.
    measured = [
        n for n in ranked if _SUBJECTS[n] in SIGNS and not np.isnan(stay.table[ROW[_SUBJECTS[n]]]).all()
    ]
    chosen = list(dict.fromkeys([*measured[: _MOST_SAID - 1], *ranked]))[:_MOST_SAID]
    said: dict[str, list[str]] = {}
    for n in sorted(chosen, key=ranked.index):
        leading = FEATURES[np.where(n == _SUBJECT_OF, effects * totals[n], 0).argmax()]
        phrase = _phrase(leading.subject, leading.statistic, stay, features)
        said.setdefault("Raising" if totals[n] > 0 else "Lowering", []).append(phrase)
    sentences = [f"{verb} the risk: {'; '.join(phrases)}." for verb, phrases in said.items()]
    return " ".join(sentences) or "Nothing here sets this stay apart from the average."
