"""The context that every expert is handed."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from pydantic import BaseModel, JsonValue, RootModel
from pydantic_core import to_jsonable_python

from expert_router.core.case import Evidence
from expert_router.core.errors import InputError
from expert_router.core.opinion import Opinion
from expert_router.core.protocols import Brief, Context, Profile
from expert_router.core.tool_call import ToolCall
from expert_router.experts.prompting import reply_form
from expert_router.experts.recall import lessons_for
from expert_router.experts.tool_rounds import ToolRounds
from expert_router.llm.client import ModelClient
from expert_router.llm.transport import Message


@dataclass(frozen=True)
class ExpertContext:
    client: ModelClient | None
    expert: str
    rounds: ToolRounds

    async def ask(
        self,
        prompt: str | Sequence[Message],
        reply: Any = str,
        *,
        temperature: float = 0.0,
        sample: int = 0,
        tools: bool = False,
    ) -> Any:
        who = f"The expert {self.expert}"
        if self.client is None:
            raise InputError(f"{who} asks a model, and the panel has none. Give it a model.")
        has_fields = isinstance(reply, type) and issubclass(reply, BaseModel)
        if reply is not str and (not has_fields or issubclass(reply, RootModel)):
            raise InputError(f"{who} asks for {reply!r}, not for str or a pydantic model with named fields.")
        if isinstance(prompt, str):
            form = f"\n\nReply with one JSON object, in this form:\n{reply_form(reply)}" if has_fields else ""
            prompt = [{"role": "user", "content": prompt + form}]
        if not all(isinstance(message, dict) and {"role", "content"} <= set(message) for message in prompt):
            raise InputError(f'{who} should give each message as a dict with a "role" and a "content".')
        request = self.client.request(list(prompt), self.expert, temperature, sample)
        if tools and self.rounds.tools:
            return await self.rounds.ask(self.client, request, reply)
        return await self.client.answer(request, reply)

    @property
    def tools(self) -> dict[str, str]:
        return {tool.name: tool.description for tool in self.rounds.tools}

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        return tuple(self.rounds.use.calls)

    async def use(self, tool: str, /, **arguments: JsonValue) -> ToolCall:
        (reply,) = await self.rounds.use.round([(tool, to_jsonable_python(arguments, fallback=str))])
        return reply.call

    def lessons(self, evidence: Sequence[Evidence]) -> tuple[str, ...]:
        return lessons_for(self.expert, evidence)


class OwnExpert:
    """A user's expert, whose `consult` may take the brief alone. It gets a copy, as `data` can be changed."""

    def __init__(self, expert: Any) -> None:
        self.profile: Profile = expert.profile
        self._consult = expert.consult
        later = list(inspect.signature(expert.consult).parameters.values())[1:]
        named = [p for p in later if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        self._takes = [p for p in named if p.name == "context" or p.default is p.empty][:1]

    async def consult(self, brief: Brief, context: Context) -> Opinion:
        by_place = [context for p in self._takes if p.kind is p.POSITIONAL_ONLY]
        by_name = {p.name: context for p in self._takes if not by_place}
        return cast(Opinion, await self._consult(brief.model_copy(deep=True), *by_place, **by_name))
