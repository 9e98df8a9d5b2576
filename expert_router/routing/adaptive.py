"""`adaptive` for knowledge experts: it wakes those who own the diseases that are still likely."""

from dataclasses import dataclass

from expert_router.core.background import compute_aside
from expert_router.core.routing import ExpertScore, Routing, Situation
from expert_router.routing.contradiction import fresh_view, leader_is_contradicted
from expert_router.routing.news import STANDS, nobody, restates, says_nothing, unread
from expert_router.routing.top_k import Ranking, TopKRouter

_NEW_WORDS = 0.25
"""Evidence with no new finding and a smaller share of new words than this is a repeat."""


@dataclass
class AdaptiveRouter:
    top_k: TopKRouter
    second_opinions: bool = True

    async def route(self, situation: Situation) -> Routing:
        return await compute_aside(self._route, situation)

    def _route(self, situation: Situation) -> Routing:
        if situation.round:
            return self._second_opinion(situation)
        if not situation.needs_answer and all(
            says_nothing(item, sees_images=True) for item in unread(situation)
        ):
            return nobody(situation)
        ranking = self.top_k.ranking(situation)
        needed = self.needed(ranking)
        counted = [opinion.expert for opinion in situation.earlier_opinions]
        standing = [
            e
            for e in dict.fromkeys(counted + [s.expert for s in needed])
            if self._is_up_to_date(e, situation)
        ]
        is_repeat = bool(counted) and set(counted) <= set(standing)
        woken = [] if is_repeat else [score for score in needed if score.expert not in standing]
        has_fresh = any(score.expert not in situation.notes for score in woken)
        may_need_fresh = (
            self.second_opinions and bool(situation.differential) and not has_fresh and self.top_k.k > 1
        )
        if may_need_fresh:
            woken = woken[: self.top_k.k - 1]
        routing = self.top_k.routing(ranking, woken)
        reasons = dict.fromkeys(standing, STANDS) | routing.reasons
        return routing.model_copy(
            update={"standing": tuple(standing), "reasons": reasons, "again": may_need_fresh}
        )

    def needed(self, ranking: Ranking) -> list[ExpertScore]:
        """The best expert, and each of the next who owns enough of the belief that is still unclaimed."""
        ids, needed = self.top_k.roster.ids, ranking.scores[:1]
        for score in ranking.scores[1 : self.top_k.k]:
            unclaimed = ranking.signals.unclaimed([ids.index(s.expert) for s in needed])
            if unclaimed[ids.index(score.expert)] >= self.top_k.weights.worth_another_expert:
                needed.append(score)
        return needed

    def _is_up_to_date(self, expert: str, situation: Situation) -> bool:
        seen = situation.notes[expert].seen if expert in situation.notes else ()
        return restates(self.top_k.roster.knowledge, situation.evidence, seen, _NEW_WORDS)

    def _second_opinion(self, situation: Situation) -> Routing:
        if not leader_is_contradicted(self.top_k.roster.knowledge, situation):
            return Routing(experts=())
        scores = self.top_k.ranking(situation).scores
        return fresh_view(tuple(score.expert for score in scores if score.expert not in situation.notes)[:1])
