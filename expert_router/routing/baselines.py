"""Routers that do not look at the case."""

from dataclasses import dataclass

from expert_router.routing.protocol import Routing, Situation


class EveryoneRouter:
    async def route(self, situation: Situation) -> Routing:
        return Routing(
            experts=situation.experts, reasons=dict.fromkeys(situation.experts, "everyone is asked")
        )


@dataclass
class AtTheEndRouter:
    """Waits for all the evidence, then asks everyone once."""

    async def route(self, situation: Situation) -> Routing:
        experts = () if situation.stages_to_come else situation.experts
        return Routing(experts=experts, reasons=dict.fromkeys(experts, "reads the whole case at once"))
