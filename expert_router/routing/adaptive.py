"""A router that wakes only as many experts as the case needs."""

from dataclasses import dataclass, field

from expert_router.core.routing import ExpertScore, Routing, Situation
from expert_router.core.staging import about_patient
from expert_router.knowledge.ranker.index import stems
from expert_router.routing.contradiction import FRESH_VIEW, leader_is_contradicted
from expert_router.routing.signals import Signals, measure_aside, shipped_weights
from expert_router.routing.top_k import TopKRouter

_NEW_WORDS = 0.25
"""Evidence with no new finding and a smaller share of new words than this is a repeat."""


@dataclass
class AdaptiveRouter:
    top_k: TopKRouter
    second_opinions: bool = True
    worth_another_expert: float = field(default_factory=lambda: shipped_weights().worth_another_expert)

    async def route(self, situation: Situation) -> Routing:
        signals = await measure_aside(self.top_k.roster, situation)
        ranking = self.top_k.rank(signals, situation.experts)
        if situation.round:
            return self._second_opinion(situation, ranking)
        needed = self.needed(signals, ranking)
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
        routing = self.top_k.routing(signals, ranking, woken)
        reasons = dict.fromkeys(standing, "has nothing new to read, so its opinion stands") | routing.reasons
        return routing.model_copy(
            update={"standing": tuple(standing), "reasons": reasons, "again": may_need_fresh}
        )

    def needed(self, signals: Signals, ranking: list[ExpertScore]) -> list[ExpertScore]:
        """The best expert, and each of the next who owns enough of the belief that is still unclaimed."""
        ids, needed = self.top_k.roster.ids, ranking[:1]
        for score in ranking[1 : self.top_k.k]:
            if (
                signals.unclaimed([ids.index(s.expert) for s in needed])[ids.index(score.expert)]
                >= self.worth_another_expert
            ):
                needed.append(score)
        return needed

    def _is_up_to_date(self, expert: str, situation: Situation) -> bool:
        seen = situation.notes[expert].seen if expert in situation.notes else ()
        facts = about_patient(situation.evidence)
        if not seen or any(
            item.image or item not in facts for item in situation.evidence if item.id not in seen
        ):
            return False
        passages = self.top_k.roster.knowledge.assess(situation.evidence).reading.passages
        read, unread = (
            [p for p, item in zip(passages, facts, strict=True) if (item.id in seen) == was]
            for was in (True, False)
        )
        known, told = ({(m.concepts, m.status) for p in side for m in p.mentions} for side in (read, unread))
        old_words, words = ({word for p in side for word in stems(p.text)} for side in (read, unread))
        return told <= known and len(words - old_words) <= _NEW_WORDS * len(words)

    def _second_opinion(self, situation: Situation, ranking: list[ExpertScore]) -> Routing:
        fresh = tuple(score.expert for score in ranking if score.expert not in situation.notes)[:1]
        experts = fresh if leader_is_contradicted(self.top_k.roster.knowledge, situation) else ()
        return Routing(experts=experts, reasons=dict.fromkeys(experts, FRESH_VIEW))
