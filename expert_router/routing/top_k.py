"""The default router: the k experts with the highest scores."""

import json
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

import numpy as np

from expert_router.experts.roster import Roster
from expert_router.routing.protocol import ExpertScore, Routing, Situation
from expert_router.routing.signals import REASONS, Signals, measure


@cache
def shipped_weights() -> dict[str, float]:
    weights = json.loads(files(__package__).joinpath("weights.json").read_text("utf-8"))
    return dict(weights["signals"])


def _reason(score: ExpertScore) -> str:
    helping = sorted((-part, name) for name, part in score.parts.items() if part > 0 and name in REASONS)
    return "; ".join(REASONS[name] for _, name in helping[:2]) or "no signal favoured another expert"


def routing_of(ranking: list[ExpertScore], chosen: list[ExpertScore]) -> Routing:
    return Routing(
        experts=tuple(score.expert for score in chosen),
        reasons={score.expert: _reason(score) for score in chosen},
        scores=tuple(ranking),
    )


@dataclass
class TopKRouter:
    roster: Roster
    k: int
    weights: dict[str, float] = field(default_factory=shipped_weights)

    def rank(self, signals: Signals, available: tuple[str, ...]) -> list[ExpertScore]:
        """Best first. Each of the first k is scored less its overlap with those before it."""
        waiting = [number for number, expert in enumerate(self.roster.ids) if expert in available]
        picked: list[int] = []
        ranking = []
        while waiting:
            if len(picked) <= self.k:
                parts = {
                    name: self.weights[name] * values for name, values in signals.columns(picked).items()
                }
                totals = np.round(sum(parts.values()), 6)
            best = max(waiting, key=totals.__getitem__)
            waiting.remove(best)
            picked.append(best)
            rounded = {name: round(float(values[best]), 3) + 0.0 for name, values in parts.items()}
            ranking.append(
                ExpertScore(
                    expert=self.roster.ids[best], score=round(sum(rounded.values()), 3), parts=rounded
                )
            )
        return ranking

    async def route(self, situation: Situation) -> Routing:
        ranking = self.rank(measure(self.roster, situation), situation.experts)
        return routing_of(ranking, ranking[: self.k])
