"""The default router: the k experts with the highest scores."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from expert_router.core.background import compute_aside
from expert_router.core.routing import ExpertScore, Routing, Situation
from expert_router.experts.roster import Roster
from expert_router.routing.first_pick import FirstPick
from expert_router.routing.signals import Column, Signals, measure
from expert_router.routing.weights import RouterWeights, shipped_weights


@dataclass(frozen=True)
class Outlook:
    """All that a ranking needs of a situation, whatever the weights."""

    signals: Signals
    opening: Column | None
    """Each expert's chance of being the one to call first, if nobody has yet spoken."""


@dataclass(frozen=True)
class Ranking:
    signals: Signals
    scores: list[ExpertScore]
    """Best first."""


def is_opening(situation: Situation) -> bool:
    """Nobody has spoken, so the case is read and encoded now."""
    return not (situation.earlier_opinions or situation.discussion)


@dataclass
class TopKRouter:
    roster: Roster
    k: int
    weights: RouterWeights = field(default_factory=shipped_weights)
    for_models: bool = False
    """Its experts know more than the knowledge base, so none is picked just to cover that base's leads."""

    @cached_property
    def _first_pick(self) -> FirstPick:
        return FirstPick(self.roster)

    def _parts(self, outlook: Outlook, picked: list[int]) -> dict[str, Column]:
        signals, opening = outlook.signals, outlook.opening
        if opening is not None and self.for_models:
            return {"specialty": opening}
        weights = self.weights.model_signals if signals.model_has_spoken else self.weights.signals
        parts = {
            name: weights[name] * values
            for name, values in signals.columns(picked).items()
            if name in weights
        }
        # No signal is above 1, so this outweighs them all together.
        precedence = 1 + sum(abs(weight) for weight in weights.values())
        if opening is not None:
            parts["specialty"] = precedence * np.eye(len(opening))[opening.argmax()]
        if signals.model_has_spoken:
            parts["new referral"] = np.where(signals.newly_referred, precedence, 0.0)
        return parts

    def outlook(self, situation: Situation) -> Outlook:
        opening = self._first_pick.chances(situation.evidence) if is_opening(situation) else None
        return Outlook(measure(self.roster, situation, self._first_pick.chances), opening)

    def rank(self, outlook: Outlook, available: Collection[str], taken: Sequence[str] = ()) -> Ranking:
        """Each of the first k is scored less its overlap with those `taken` or before it."""
        ids = self.roster.ids
        waiting = [number for number, expert in enumerate(ids) if expert in available and expert not in taken]
        picked = [ids.index(expert) for expert in taken]
        ranking: list[ExpertScore] = []
        while waiting:
            if len(ranking) <= self.k:
                parts = self._parts(outlook, picked)
                totals = np.round(sum(parts.values()), 6)
            best = max(waiting, key=totals.__getitem__)
            waiting.remove(best)
            picked.append(best)
            rounded = {name: round(float(values[best]), 3) + 0.0 for name, values in parts.items()}
            ranking.append(
                ExpertScore(expert=ids[best], score=round(sum(rounded.values()), 3), parts=rounded)
            )
        return Ranking(outlook.signals, ranking)

    def ranking(self, situation: Situation, taken: Sequence[str] = ()) -> Ranking:
        return self.rank(self.outlook(situation), situation.experts, taken)

    def routing(self, ranking: Ranking, chosen: Sequence[ExpertScore]) -> Routing:
        reasons = {}
        for score in chosen:
            helping = sorted((-part, name) for name, part in score.parts.items() if part > 0)
            names = [
                name for _, name in helping if name != "referrals" or not score.parts.get("new referral")
            ]
            said = (ranking.signals.reason(name, self.roster.ids.index(score.expert)) for name in names[:2])
            reasons[score.expert] = "; ".join(said) or "nothing in the case points to another expert"
        return Routing(experts=tuple(reasons), reasons=reasons, scores=tuple(ranking.scores))

    async def route(self, situation: Situation) -> Routing:
        ranking = await compute_aside(self.ranking, situation, is_long=is_opening(situation))
        return self.routing(ranking, ranking.scores[: self.k])
