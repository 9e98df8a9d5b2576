"""The default router: the k experts with the highest scores."""

from dataclasses import dataclass, field

import numpy as np

from expert_router.core.routing import ExpertScore, Routing, Situation
from expert_router.experts.roster import Roster
from expert_router.routing.signals import Signals, measure_aside, shipped_weights


@dataclass
class TopKRouter:
    roster: Roster
    k: int
    weights: dict[str, float] = field(default_factory=lambda: shipped_weights().signals)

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

    def routing(self, signals: Signals, ranking: list[ExpertScore], chosen: list[ExpertScore]) -> Routing:
        reasons = {}
        for score in chosen:
            helping = sorted((-part, name) for name, part in score.parts.items() if part > 0)[:2]
            said = (signals.reason(name, self.roster.ids.index(score.expert)) for _, name in helping)
            reasons[score.expert] = "; ".join(said) or "no signal favoured another expert"
        return Routing(experts=tuple(reasons), reasons=reasons, scores=tuple(ranking))

    async def route(self, situation: Situation) -> Routing:
        signals = await measure_aside(self.roster, situation)
        ranking = self.rank(signals, situation.experts)
        return self.routing(signals, ranking, ranking[: self.k])
