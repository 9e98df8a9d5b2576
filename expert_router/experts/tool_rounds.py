"""A model's rounds of tool calls, which end in its answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from expert_router.core.errors import ModelError, UnavailableError
from expert_router.core.usage import Usage
from expert_router.experts.prompting import Prompter
from expert_router.llm.account import current_account
from expert_router.llm.client import ModelClient
from expert_router.llm.faults import PromptTooLongError, ToolsRefusedError
from expert_router.llm.replies import UnusableReplyError
from expert_router.llm.tool_steps import AskedCall, read_step, step_schema
from expert_router.llm.transport import Message, Reply, Request
from expert_router.llm.yes_or_no import is_yes_or_no
from expert_router.tools.calling import ToolDefinition, ToolReply, Way
from expert_router.tools.use import MOST_CALLS_A_ROUND, ToolUse

_SHORTER = (1000, 250)
"""The characters of each output that are tried in turn, when the whole is too long for the model."""


@dataclass(frozen=True)
class _Round:
    calling: Message | None
    """The model's own message, if its calls were native."""
    replies: Sequence[ToolReply]


def _replies(done: Sequence[_Round]) -> list[ToolReply]:
    return [reply for past in done for reply in past.replies]


def _shortened(reply: ToolReply, most: int) -> ToolReply:
    """The same object if there is nothing to take out."""
    output = reply.call.output
    if len(output) <= most and not reply.picture:
        return reply
    kept = f"{output[:most]}\n[The rest is left out.]"
    return ToolReply(call=reply.call.model_copy(update={"output": kept}))


def _count_as_retry() -> None:
    """A request that was too long must not use up the calls that are kept for answers."""
    current_account().usage += Usage(retries=1)


@dataclass
class ToolRounds:
    """One consultation's. Every question that the expert asks in it draws on the same rounds."""

    tools: Sequence[ToolDefinition]
    use: ToolUse
    prompter: Prompter
    left: int
    way: Way = "schema"
    must_be_native: bool = False

    async def ask(self, client: ModelClient, first: Request, shape: Any) -> Any:
        """`first` is the request as it would be without tools."""
        form: type[BaseModel] | None = None if shape is str else shape
        first = replace(first, wants_logprobs=is_yes_or_no(shape))
        done: list[_Round] = []
        allowed, turn = self.left, 0
        while self.left > 0 and self.use.calls_left:
            self.left, turn = self.left - 1, turn + 1
            try:
                reply = await self._reply(client, replace(first, turn=turn), form, done, allowed)
            except PromptTooLongError:
                if not done:
                    raise
                _count_as_retry()
                break
            except ModelError as error:
                # A server may refuse its own model's message, and still take the results in words.
                if type(error) is ModelError and any(past.calling for past in done):
                    break
                raise
            try:
                step = read_step(reply, form)
            except UnusableReplyError:
                current_account().unusable.append(reply.key)
                break
            if not step.calls:
                return step.answer
            done.append(_Round(reply.calling, await self._run(step.calls)))
        return await self._answer(client, replace(first, turn=turn and turn + 1), _replies(done), shape)

    async def _answer(
        self, client: ModelClient, first: Request, replies: Sequence[ToolReply], shape: Any
    ) -> Any:
        """With as much of the results as the model can take. Evidence is never dropped to make room."""
        if not replies:
            return await client.answer(first, shape)
        tried = None
        for most in (None, *_SHORTER):
            shown = [_shortened(reply, most) if most else reply for reply in replies]
            # Some servers refuse tool messages where no tools are offered, and others tools beside a schema.
            request = self._in_words(first, shown).with_note(self._offer("schema", None, 0))
            if request == tried:
                continue
            try:
                answer = await client.answer(tried := request, shape)
            except PromptTooLongError:
                _count_as_retry()
                continue
            for whole, part in zip(replies, shown, strict=True):
                if part is not whole:
                    self.use.note_shortened(whole.call, len(whole.call.output[:most]))
            return answer
        for reply in replies:
            self.use.note_shortened(reply.call, 0)
        return await client.answer(first, shape)

    async def _run(self, calls: Sequence[AskedCall]) -> list[ToolReply]:
        most = min(MOST_CALLS_A_ROUND, self.use.calls_left)
        return await self.use.round(calls[:most], beyond=calls[most:])

    async def _reply(
        self, client: ModelClient, first: Request, form: type[BaseModel] | None, done: list[_Round], most: int
    ) -> Reply:
        def offered_in_words(way: Way) -> Request:
            return self._in_words(first, _replies(done)).with_note(self._offer(way, form, self.left + 1))

        if self.way != "schema" and client.takes_tools:
            if all(past.calling for past in done):
                request = first.with_note(self._offer(self.way, form, most))
                request = replace(request, messages=[*request.messages, *self._natively(done)])
            else:
                request = offered_in_words(self.way)
            functions = [{"type": "function", "function": dict(tool)} for tool in self.tools]
            try:
                return await client.reply_to(replace(request, schema=None, tools=functions))
            except ToolsRefusedError as error:
                if self.must_be_native:
                    raise UnavailableError(
                        f"The server refuses native tool calls. Set tool_calls to schema or auto. {error}"
                    ) from error
                client.takes_tools = False
        parameters = {tool.name: tool.parameters for tool in self.tools}
        schema = step_schema(form, parameters, MOST_CALLS_A_ROUND) if form else None
        return await client.reply_to(replace(offered_in_words("schema"), schema=schema))

    def _offer(self, way: Way, form: type[BaseModel] | None, rounds: int) -> str:
        values = {"way": way, "has_form": bool(form), "rounds": rounds, "most_calls": MOST_CALLS_A_ROUND}
        return self.prompter.render("tools", tools=self.tools, **values)

    def _result(self, reply: ToolReply) -> str:
        shown = {"has_picture": bool(reply.picture), "images": self.prompter.images}
        return self.prompter.render("tools_result", call=reply.call, **shown)

    def _picture(self, reply: ToolReply) -> list[Message]:
        return [{"type": "image_url", "image_url": {"url": reply.picture}}] * bool(
            reply.picture and self.prompter.images
        )

    def _in_words(self, request: Request, replies: Sequence[ToolReply]) -> Request:
        for reply in replies:
            request = request.with_note(self._result(reply), self._picture(reply))
        return request

    def _natively(self, done: Sequence[_Round]) -> list[Message]:
        messages: list[Message] = []
        for past in done:
            assert past.calling is not None
            messages.append(past.calling)
            pictures: list[Message] = []
            for call, reply in zip(past.calling["tool_calls"], past.replies, strict=True):
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": self._result(reply)})
                if picture := self._picture(reply):
                    pictures += [{"type": "text", "text": f"The picture of call {call['id']}:"}, *picture]
            # A tool's message can hold only text.
            messages += [{"role": "user", "content": pictures}] * bool(pictures)
        return messages
