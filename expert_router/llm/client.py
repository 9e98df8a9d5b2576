"""Asking a model for a typed reply."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from expert_router.errors import InputError
from expert_router.llm.replies import Shape, UnusableReplyError, parse_reply, strict_schema
from expert_router.llm.transport import Message, Reply, Request, SchemaRefusedError, Transport
from expert_router.llm.usage import Usage, current_account

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_ASKS = 2
_SAMPLES_A_SEED = 1000


def open_transport(model: "str | BaseChatModel", api_base: str | None) -> Transport:
    if isinstance(model, str):
        from expert_router.llm.litellm_transport import LiteLLMTransport

        return LiteLLMTransport(model, api_base)

    from langchain_core.language_models import BaseChatModel

    from expert_router.llm.langchain_transport import LangChainTransport

    if not isinstance(model, BaseChatModel):
        raise InputError(
            f"model should be a LiteLLM name or a LangChain chat model, not {type(model).__name__}."
        )
    if api_base:
        raise InputError("api_base goes with a LiteLLM name. Set the address on the LangChain model itself.")
    return LangChainTransport(model)


class ModelClient:
    def __init__(self, transport: Transport, concurrency: int, seed: int = 0) -> None:
        self.transport = transport
        self._slots = asyncio.Semaphore(concurrency)
        self._seed = seed
        self._takes_schema = True

    async def ask(
        self, messages: list[Message], shape: type[Shape], temperature: float = 0.0, sample: int = 0
    ) -> Shape:
        """The model's reply as `shape`. An unusable reply is asked for again, with the reason."""
        request = Request(messages, strict_schema(shape), temperature, self._seed * _SAMPLES_A_SEED + sample)
        reminder: list[Message] = []
        for _ in range(_ASKS):
            reply = await self._answer(replace(request, messages=[*messages, *reminder]))
            try:
                return parse_reply(reply, shape)
            except UnusableReplyError as error:
                problem = str(error)
                text = f"Your reply could not be used: {problem}. Reply briefly, with the JSON object alone."
                reminder = [{"role": "user", "content": text}]
        raise UnusableReplyError(f"{self.transport.name} gave no usable reply in {_ASKS} tries: {problem}")

    async def _answer(self, request: Request) -> Reply:
        if self._takes_schema:
            try:
                return await self._send(request)
            except SchemaRefusedError:
                self._takes_schema = False
        return await self._send(replace(request, schema=None))

    async def _send(self, request: Request) -> Reply:
        account = current_account()
        async with self._slots:
            account.count_call()
            reply = await self.transport.send(request)
        account.usage += Usage(
            prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens, cost=reply.cost
        )
        return reply
