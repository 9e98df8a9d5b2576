"""Routers that do not look at what the evidence says."""

import random
from dataclasses import dataclass

from expert_router.core.routing import Routing, Situation
from expert_router.experts.modalities import modalities_of
from expert_router.routing.weights import shipped_weights


def picking(experts: tuple[str, ...], reason: str) -> Routing:
    return Routing(experts=experts, reasons=dict.fromkeys(experts, reason))


class EveryoneRouter:
    async def route(self, situation: Situation) -> Routing:
        return picking(situation.experts, "everyone is asked")


class AtTheEndRouter:
    """Waits for all the evidence, then asks everyone once."""

    async def route(self, situation: Situation) -> Routing:
        waits = situation.stages_to_come and not situation.needs_answer
        return picking(() if waits else situation.experts, "reads the whole case at once")


class VoteRouter:
    """Waits likewise, then asks the agent of each modality that has come."""

    async def route(self, situation: Situation) -> Routing:
        voters = (await AtTheEndRouter().route(situation)).experts
        present = modalities_of(situation.evidence) or voters
        return picking(tuple(voter for voter in voters if voter in present), "reads this modality alone")


@dataclass
class RandomRouter:
    k: int
    seed: int

    async def route(self, situation: Situation) -> Routing:
        # Seeded by the evidence too, so that a draw does not depend on the order in which cases run.
        draw = random.Random(f"{self.seed} {[item.text for item in situation.evidence]}")
        return picking(
            tuple(draw.sample(situation.experts, min(self.k, len(situation.experts)))), "drawn by lot"
        )


@dataclass
class FixedRouter:
    k: int

    async def route(self, situation: Situation) -> Routing:
        useful = [expert for expert in shipped_weights().most_useful if expert in situation.experts]
        ordered = dict.fromkeys([*useful, *situation.experts])
        return picking(tuple(ordered)[: self.k], "on the fixed panel, which is the same for every case")
