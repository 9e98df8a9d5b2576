"""Baselines in which a model does the picking, or experts answer each other.

Debate and MAC follow published descriptions with our prompts, and are not their authors' code.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from expert_router.core.background import compute_aside
from expert_router.core.opinion import Opinion
from expert_router.core.protocols import Router
from expert_router.core.routing import Routing, Situation
from expert_router.experts.prompting import Prompter
from expert_router.llm.client import ModelClient
from expert_router.routing.baselines import picking

DEBATE_ROUNDS = 3
MAC_MESSAGES = 12
SUPERVISOR = "supervisor"
Agreement = Callable[[Sequence[Opinion]], bool]


class PicksReply(BaseModel):
    experts: list[str] = Field(examples=[["id"]])


@cache
def picks_reply(experts: tuple[str, ...], count: int) -> type[PicksReply]:
    """The shape of a choice of `count` among `experts`."""
    one_of: Any = Literal[experts]
    limits = Field(min_length=1, json_schema_extra={"minItems": count, "maxItems": count})
    return create_model("PicksReply", __base__=PicksReply, experts=(list[one_of], limits))


async def _agree(opinions: Iterable[Opinion], agree: Agreement) -> bool:
    """By everyone's latest word."""
    return await compute_aside(agree, list({o.expert: o for o in opinions}.values()))


@dataclass
class ModelRouter:
    """A model picks the k experts, at one more call a stage."""

    client: ModelClient
    prompter: Prompter
    k: int

    async def route(self, situation: Situation) -> Routing:
        prompt = self.prompter.build(
            "pick_experts",
            situation.evidence,
            experts=situation.experts,
            count=self.k,
            reply=PicksReply,
            differential=situation.differential,
        )
        reply = await self.client.ask(prompt, picks_reply(situation.experts, self.k), "router")
        return picking(tuple(dict.fromkeys(reply.experts))[: self.k], "picked by the model")


@dataclass
class DebateRouter:
    """The routed experts answer, then read each other and answer again until they agree."""

    first_round: Router
    agree: Agreement

    async def route(self, situation: Situation) -> Routing:
        if not situation.round:
            return (await self.first_round.route(situation)).model_copy(update={"again": True})
        debaters = tuple(dict.fromkeys(opinion.expert for opinion in situation.discussion))
        routing = picking(
            () if await _agree(situation.discussion, self.agree) else debaters, "they still disagree"
        )
        return routing.model_copy(update={"discuss": True, "again": situation.round + 1 < DEBATE_ROUNDS})


@dataclass
class SpeakerRouter:
    """MAC's conversation: a call picks each speaker, until the supervisor finds that all agree."""

    client: ModelClient
    prompter: Prompter
    agree: Agreement

    async def route(self, situation: Situation) -> Routing:
        said = situation.discussion
        last = said[-1].expert if said else None
        everyone_spoke = {opinion.expert for opinion in said} == set(situation.experts)
        if last == SUPERVISOR and everyone_spoke and await _agree(said, self.agree):
            return Routing(experts=())
        others = tuple(expert for expert in situation.experts if expert != last)
        prompt = self.prompter.build(
            "pick_speaker", situation.evidence, experts=others, discussion=said, reply=PicksReply
        )
        reply = await self.client.ask(prompt, picks_reply(others, 1), "router")
        routing = picking((reply.experts[0],), "called on to speak")
        return routing.model_copy(update={"discuss": True, "again": situation.round + 1 < MAC_MESSAGES})
