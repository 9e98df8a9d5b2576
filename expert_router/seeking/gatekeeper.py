"""A source in which a model says which of the case's items a request means.

It is for cases or requests that are not in English, and for tests that enquiries.yaml lacks. Requests are
still split, and items cut, by the English rules. The model is shown the items of later stages too, but no
reference. Its accuracy has not been measured.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from expert_router.core.background import compute_aside
from expert_router.core.case import Stage
from expert_router.core.errors import ModelError, UnavailableError
from expert_router.core.inquiry import Answer
from expert_router.llm.client import ModelClient
from expert_router.seeking.items import Item, items_of
from expert_router.seeking.matching import asks_for_the_answer
from expert_router.seeking.meaning import LONGEST_REQUEST
from expert_router.seeking.parts import parts_of
from expert_router.seeking.source import REFUSAL, Chart, answer_with


class GatekeeperReply(BaseModel):
    """It has no free text, so nothing that the model writes can reach an expert."""

    items: list[str] = Field(examples=[["id"]])
    refused: bool = False


@cache
def _reply_among(ids: tuple[str, ...]) -> type[GatekeeperReply]:
    one_of: Any = Literal[ids]
    return create_model("GatekeeperReply", __base__=GatekeeperReply, items=(list[one_of], ...))


class ModelGatekeeper:
    """The chart's items, matched by a model. What is ready or already held is not the model's to say."""

    guide = Chart.guide

    def __init__(self, stages: Sequence[Stage], client: ModelClient, render: Callable[..., str]) -> None:
        self._items = {f"I{number}": item for number, item in enumerate(items_of(stages), 1)}
        self._client, self._render = client, render
        # A request that came too early is put again at each stage, and is paid for once.
        self._replies: dict[str, GatekeeperReply] = {}

    def available(self, stage: int) -> list[str]:
        return [item.label for item in self._items.values() if item.stage <= stage]

    def parts(self, request: str) -> list[str]:
        return parts_of(request)

    async def answer(self, request: str, stage: int, held: Collection[str]) -> Answer:
        """Raises `ModelError` if the model gives no usable reply, since "none" would be a finding."""
        if await compute_aside(asks_for_the_answer, request):
            return REFUSAL
        if not (self._items and request.strip()):
            return Answer(outcome="none")
        if request not in self._replies:
            self._replies[request] = await self._ask(request)
        reply = self._replies[request]
        if reply.refused:
            return REFUSAL

        def order(item: Item) -> tuple[bool, bool]:
            return item.label in held, item.stage > stage

        return answer_with(min((self._items[i] for i in reply.items), key=order, default=None), stage, held)

    async def _ask(self, request: str) -> GatekeeperReply:
        shown = [
            {"id": id_, "heading": item.heading or item.label, "text": item.evidence.text}
            for id_, item in self._items.items()
        ]
        asked = request[:LONGEST_REQUEST]
        prompt = self._render("gatekeeper", items=shown, request=asked, reply=GatekeeperReply)
        shape = _reply_among(tuple(self._items))
        try:
            return await self._client.ask([{"role": "user", "content": prompt}], shape, "gatekeeper")
        except UnavailableError:
            raise
        except ModelError as error:
            raise ModelError(f"The gatekeeper did not answer {asked[:80]!r}. {error}") from error
