"""The router for stays: it wakes the experts whose organs are most deranged."""

from dataclasses import dataclass

import numpy as np

from expert_router.core.routing import ExpertScore, Routing, Situation
from expert_router.ehr.icu.derangement import DERANGED, GRADED, Derangement, derangement
from expert_router.ehr.icu.hourly import SIGNS, hourly_in, quantity
from expert_router.ehr.icu.measurements import ORGAN_EXPERTS

_WORTH_SAYING = 0.5
_ROWS = {
    expert: [row for row, name in enumerate(GRADED) if SIGNS[name].expert == expert]
    for expert in ORGAN_EXPERTS
}


def _finding(found: Derangement, row: int) -> str:
    name, values, grades = GRADED[row], found.values[0, row], found.grades[0, row]
    label = SIGNS[name].label
    last, worst = np.flatnonzero(~np.isnan(values))[-1], found.fading[0, row].argmax()
    if name == "MechVent":
        return f"{label} at hour {worst + 1}"
    said = f"{label} {quantity(name, values[last])}"
    if grades[worst] - grades[last] >= _WORTH_SAYING:
        return f"{said}, after {quantity(name, values[worst])} at hour {worst + 1}"
    if found.worsening[0, row] >= _WORTH_SAYING:
        normal = SIGNS[name].normal
        return f"{said} and {'rising' if normal and values[last] > normal[1] else 'falling'}"
    return said


def _findings(found: Derangement, expert: str) -> str:
    scores = found.signs[0]
    worst, *others = sorted(_ROWS[expert], key=lambda row: -scores[row])[:2]
    return "; ".join(
        _finding(found, row) for row in [worst, *(r for r in others if scores[r] >= _WORTH_SAYING)]
    )


@dataclass
class OrganRouter:
    k: int

    async def route(self, situation: Situation) -> Routing:
        found = derangement(hourly_in(situation.evidence).table[None])
        organs = dict(zip(ORGAN_EXPERTS, found.organs[0].tolist(), strict=True))
        measured = {expert for expert, rows in _ROWS.items() if not np.isnan(found.values[0, rows]).all()}
        ranked = sorted(
            situation.experts, key=lambda expert: (expert not in measured, -organs.get(expert, 0))
        )
        scores = tuple(ExpertScore(expert=expert, score=round(organs.get(expert, 0), 2)) for expert in ranked)
        woken = [expert for expert in ranked[: self.k] if organs.get(expert, 0) >= DERANGED]
        reasons = {expert: _findings(found, expert) for expert in woken}
        if ranked and not woken:
            first = ranked[0]
            if organs.get(first):
                reasons[first] = (
                    f"no organ is deranged, and the nearest is this one: {_findings(found, first)}"
                )
            else:
                state = "no organ is deranged" if first in measured else "no expert's organ has been measured"
                reasons[first] = f"{state}, but someone must give a risk"
        return Routing(experts=tuple(reasons), reasons=reasons, scores=scores)
