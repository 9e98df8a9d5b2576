"""`adaptive` for model experts: one at a time, and another only for a reason."""

from dataclasses import dataclass

from expert_router.core.background import compute_aside
from expert_router.core.routing import Job, Routing, Situation
from expert_router.knowledge.ontology.sameness import are_one
from expert_router.routing.confidence import Escalation, confidence
from expert_router.routing.contradiction import FRESH_VIEW, leader_is_contradicted
from expert_router.routing.news import is_news_to_a_model, nobody
from expert_router.routing.top_k import TopKRouter, is_opening


@dataclass
class EscalatingRouter:
    top_k: TopKRouter
    escalation: Escalation
    second_opinions: bool = True
    sees_images: bool = False

    async def route(self, situation: Situation) -> Routing:
        pick = self._next if situation.discussion else self._first
        return await compute_aside(pick, situation, is_long=is_opening(situation))

    def has_news(self, situation: Situation) -> bool:
        knowledge = self.top_k.roster.knowledge
        return situation.needs_answer or is_news_to_a_model(knowledge, situation, self.sees_images)

    def _first(self, situation: Situation) -> Routing:
        if not self.has_news(situation):
            return nobody(situation)
        if len(situation.consulted) >= self.top_k.k:
            return Routing(experts=())
        ranking = self.top_k.ranking(situation, situation.consulted)
        note = f"There was no opinion from {situation.consulted[-1]}." if situation.consulted else ""
        return self.top_k.routing(ranking, ranking.scores[:1]).model_copy(
            update={"again": True, "note": note}
        )

    def _next(self, situation: Situation) -> Routing:
        job, why = self.reason(situation)
        if job and len(situation.consulted) >= self.top_k.k:
            return Routing(experts=(), note=f"Nobody more is called, since top_k is {self.top_k.k}.")
        if not job:
            return Routing(experts=(), note=f"Nobody more is called: {why}.")
        ranking = self.top_k.ranking(situation, situation.consulted)
        chosen = [s for s in ranking.scores if job != "fresh view" or s.expert not in situation.notes][:1]
        routing = self.top_k.routing(ranking, chosen)
        reasons = {
            e: f"{why}; {how}" if job in ("alternative", "disagreement") else why
            for e, how in routing.reasons.items()
        }
        if job == "referral":
            reasons = {e: f"{self._referrer(situation, e)} referred the case to it" for e in routing.experts}
        # A fresh view is worth more for not having heard the others.
        jobs, discuss = dict.fromkeys(routing.experts, job), job != "fresh view"
        return routing.model_copy(
            update={"reasons": reasons, "jobs": jobs, "discuss": discuss, "again": True}
        )

    @staticmethod
    def _referrer(situation: Situation, expert: str) -> str:
        return next(
            o.expert for o in situation.discussion + situation.earlier_opinions if expert in o.referrals
        )

    @staticmethod
    def awaited(situation: Situation) -> set[str]:
        """Those who have been asked for, and have not yet been on the case."""
        opinions = situation.earlier_opinions + situation.discussion
        return {e for opinion in opinions for e in opinion.referrals} - {
            *situation.notes,
            *situation.consulted,
        }

    def reason(self, situation: Situation) -> tuple[Job | None, str]:
        """What another expert is wanted for, and the grounds for calling one or not."""
        said, is_last = situation.discussion, not situation.stages_to_come
        if self.awaited(situation):
            return "referral", ""
        job, sure = self.escalation.doubt(said, is_last), f"{confidence(said):.0%} sure"
        if job == "disagreement":
            return job, "the experts disagree"
        if job == "alternative":
            enough = self.escalation.enough(is_last)
            why = f"{said[0].expert} is {sure}, and the threshold is {enough:.0%}"
            return job, f"to argue the best alternative, since {why}"
        if self._needs_fresh_view(situation):
            return "fresh view", FRESH_VIEW
        return None, f"{said[0].expert} is {sure}" if len(
            said
        ) == 1 else f"the experts agree ({sure}), so another would add little"

    def _needs_fresh_view(self, situation: Situation) -> bool:
        """Giving up a guess is no cause for one. Giving up a conviction is, and so is holding on."""
        if not self.second_opinions or len(situation.consulted) > 1 or not situation.differential:
            return False
        earlier, (latest,), knowledge = (
            situation.differential[0],
            situation.discussion,
            self.top_k.roster.knowledge,
        )
        holds_on = any(are_one(h.name, earlier.name, knowledge.ontology) for h in latest.hypotheses[:1])
        was_there = latest.expert in {opinion.expert for opinion in situation.earlier_opinions}
        is_at_stake = holds_on or earlier.probability >= self.escalation.threshold
        return was_there and is_at_stake and leader_is_contradicted(knowledge, situation)
