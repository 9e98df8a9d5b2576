"""Asking a model for a typed reply."""

from dataclasses import dataclass, replace
from typing import TypeVar, cast

from pydantic import BaseModel

from expert_router.llm.account import Caller, current_account
from expert_router.llm.faults import SchemaRefusedError
from expert_router.llm.replies import CUT_OFF, UnusableReplyError, parse_reply, strict_schema, whole_text
from expert_router.llm.transport import Message, Reply, Request

_Shape = TypeVar("_Shape", bound=BaseModel | str)

_ASKS = 2
_SAMPLES_A_SEED = 1000
_MORE_ROOM = (
    " Raise max_tokens (--max-tokens), which hidden reasoning counts towards, or lower reasoning_effort."
)


@dataclass
class ModelClient:
    model: str
    """Which of the caller's models it asks."""
    seed: int = 0
    caller: Caller | None = None
    """Used where no account brings its own."""
    _takes_schema: bool = True

    async def ask(
        self,
        messages: list[Message],
        shape: type[_Shape],
        role: str,
        temperature: float = 0.0,
        sample: int = 0,
    ) -> _Shape:
        """The model's reply as `shape`. An unusable reply is asked for again, with the reason."""
        model = shape if issubclass(shape, BaseModel) else None
        schema, seed = strict_schema(model) if model else None, self.seed * _SAMPLES_A_SEED + sample
        first = request = Request(self.model, role, messages, schema, temperature, seed)
        briefly = "Reply briefly, with the JSON object alone." if model else "Reply briefly."
        keys = []
        for _ in range(_ASKS):
            reply = await self._answer(request)
            current_account().latest.append(reply.key)
            try:
                return cast(_Shape, parse_reply(reply, model) if model else whole_text(reply))
            except UnusableReplyError as error:
                keys.append(reply.key)
                problem = str(error)
                request = first.with_note(f"Your reply could not be used: {problem}. {briefly}")
        current_account().unusable += keys
        remedy = _MORE_ROOM * (problem == CUT_OFF)
        raise UnusableReplyError(
            f"{reply.served_by} gave no usable reply in {_ASKS} tries: {problem}.{remedy}"
        )

    async def _answer(self, request: Request) -> Reply:
        account = current_account()
        caller = account.caller or self.caller
        assert caller is not None
        if self._takes_schema:
            try:
                return await caller.call(request, account)
            except SchemaRefusedError:
                self._takes_schema = False
        return await caller.call(replace(request, schema=None), account)
