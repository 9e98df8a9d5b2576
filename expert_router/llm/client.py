"""Asking a model for a typed reply."""

from dataclasses import dataclass, field, replace
from typing import TypeVar, cast

from pydantic import BaseModel

from expert_router.llm.account import Caller, current_account
from expert_router.llm.faults import SchemaRefusedError, ToolsRefusedError
from expert_router.llm.replies import CUT_OFF, UnusableReplyError, parse_reply, strict_schema, whole_text
from expert_router.llm.tool_steps import STEP
from expert_router.llm.transport import Message, Reply, Request
from expert_router.llm.yes_or_no import is_yes_or_no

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
    takes_tools: bool = True
    """Until its server refuses them."""
    _refused_schemas: set[str] = field(default_factory=set)
    """A server that refuses the schema of a user's tool may still take that of an answer."""

    async def ask(
        self,
        messages: list[Message],
        shape: type[_Shape],
        role: str,
        temperature: float = 0.0,
        sample: int = 0,
    ) -> _Shape:
        return await self.answer(self.request(messages, role, temperature, sample), shape)

    def request(self, messages: list[Message], role: str, temperature: float, sample: int) -> Request:
        return Request(self.model, role, messages, None, temperature, self.seed * _SAMPLES_A_SEED + sample)

    async def answer(self, request: Request, shape: type[_Shape]) -> _Shape:
        """The model's reply as `shape`. An unusable reply is asked for again, with the reason."""
        model = shape if issubclass(shape, BaseModel) else None
        schema = strict_schema(model) if model else None
        first = request = replace(request, schema=schema, wants_logprobs=is_yes_or_no(shape))
        briefly = "Reply briefly, with the JSON object alone." if model else "Reply briefly."
        keys = []
        for _ in range(_ASKS):
            reply = await self.reply_to(request)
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

    async def reply_to(self, request: Request) -> Reply:
        account = current_account()
        caller = account.caller or self.caller
        assert caller is not None
        kind = STEP if request.schema and request.schema["title"] == STEP else "any"
        if self._refused_schemas & {kind, "any"}:
            request = replace(request, schema=None)
        try:
            reply = await caller.call(request, account)
        except ToolsRefusedError:
            raise
        except SchemaRefusedError:
            self._refused_schemas.add(kind)
            reply = await caller.call(replace(request, schema=None), account)
        account.latest.append(reply.key)
        return reply
