"""The one place where tools are run: arguments, cache, time-out, counting and the ledger.

A failure is told to the expert and is not cached. Its case still counts as finished, so a resumed run does
not try the call again unless `results.jsonl` is removed. No cap on calls or cost counts a tool's call.
"""

import asyncio
import hashlib
import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from pydantic import AliasChoices, BaseModel, TypeAdapter, ValidationError

from expert_router.core.errors import ExpertRouterError, StorageError
from expert_router.core.records import first_fault
from expert_router.core.tool_call import Citation, ToolCall
from expert_router.core.usage import Usage
from expert_router.llm.account import Account
from expert_router.llm.faults import without_secrets
from expert_router.llm.gate import Gate
from expert_router.llm.transport import writable
from expert_router.memory.aids import current_aids
from expert_router.tools.calling import ToolReply, ToolRequest
from expert_router.tools.tool import MAX_OUTPUT_CHARACTERS, Tool, ToolError, ToolOutput, ToolScope

_AT_ONCE = 4
"""Calls of one tool. A call's time starts with its turn, or a slow tool would time out on its own queue."""
_MOST_ARGUMENT_CHARACTERS, _MOST_ERROR_CHARACTERS, _MOST_FOUND = 4000, 600, 50
_CUT = "\n[The rest is cut.]"
_OUTPUT = TypeAdapter(ToolOutput)


@dataclass(frozen=True)
class Toolbox:
    tools: Mapping[str, Tool] = field(default_factory=dict)
    secrets: Sequence[str] = field(default=(), repr=False)
    """The credentials in the tools' addresses, which a server may echo."""


def _cut(text: str, most: int) -> str:
    return writable(text if len(text) <= most else text[: most - len(_CUT)] + _CUT)


def _arguments(tool: Tool, given: object) -> BaseModel:
    if not isinstance(given, dict):
        raise ToolError("The arguments should be one JSON object, with each by its name.")
    if len(json.dumps(given, ensure_ascii=False)) > _MOST_ARGUMENT_CHARACTERS:
        raise ToolError(f"The arguments are longer than {_MOST_ARGUMENT_CHARACTERS:,} characters.")
    schema = tool.arguments.model_json_schema()
    names, required = schema.get("properties", {}), schema.get("required", ())
    takes = f"{tool.name} takes: {', '.join(names) or 'nothing'}."
    aliases = (field.validation_alias for field in tool.arguments.model_fields.values())
    known = [
        *names,
        *(name for alias in aliases if isinstance(alias, AliasChoices) for name in alias.choices),
    ]
    # A strict schema makes a model write null for what it would leave out.
    stated = {name: value for name, value in given.items() if value is not None or name in required}
    if not schema.get("additionalProperties") and (unknown := [n for n in stated if n not in known]):
        raise ToolError(f"There is no argument {unknown[0]!r}. {takes}")
    try:
        return tool.arguments.model_validate(stated)
    except ValidationError as error:
        raise ToolError(f"The arguments cannot be used: {first_fault(error)}. {takes}") from None


def _cache_key(tool: Tool, arguments: BaseModel, scope: ToolScope) -> str:
    whole = ["tool", tool.name, tool.identity, arguments.model_dump(mode="json")]
    whole.append(tool.depends_on(arguments, scope))  # type: ignore[arg-type]
    return hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()


class ToolGate(Gate):
    """The models' gate, whose cache and ledger serve the tools too."""

    def __init__(self, toolbox: Toolbox, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self._toolbox = toolbox
        self._tool_slots = {name: asyncio.Semaphore(_AT_ONCE) for name in toolbox.tools}
        self._same_call = WeakValueDictionary[str, asyncio.Lock]()

    async def use(self, request: ToolRequest, account: Account) -> ToolReply:
        ledger, started = self._ledger, time.monotonic()
        entry = (
            ledger.open_tool_entry(request.role, request.tool, request.arguments, account) if ledger else 0
        )
        output, error, is_cached = ToolOutput(""), "", False
        try:
            output, is_cached = await self._output(request)
        except (StorageError, GeneratorExit):
            raise
        except BaseException as fault:  # A tool may be anyone's code. Ctrl-C arrives here as a cancellation.
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            error = self._told(fault)
        account.usage += Usage(tool_calls=1, tool_calls_cached=is_cached, tool_calls_failed=bool(error))
        if ledger:
            ledger.close_tool_entry(entry, output.text, error, is_cached, time.monotonic() - started)
        asked = request.model_dump(include={"tool", "arguments", "round"})
        call = ToolCall(**asked, output=output.text, error=error, found=output.found)
        return ToolReply(call=call, picture=output.picture, withheld=output.withheld)

    def _told(self, fault: BaseException) -> str:
        said = str(fault) if isinstance(fault, ExpertRouterError) else f"{type(fault).__name__}: {fault}"
        said = said.removesuffix(": ")
        return _cut(without_secrets(said, self._toolbox.secrets), _MOST_ERROR_CHARACTERS) or "It failed."

    async def _output(self, request: ToolRequest) -> tuple[ToolOutput, bool]:
        """With whether it came from the cache."""
        if request.refusal:
            raise ToolError(request.refusal)
        if request.tool not in request.allowed:
            known = ", ".join(request.allowed) or "none"
            raise ToolError(f"There is no tool {request.tool!r:.80}. Your tools: {known}.")
        tool = self._toolbox.tools[request.tool]
        arguments = _arguments(tool, request.arguments)
        scope = ToolScope(request.evidence, current_aids(), request.found)
        if not self._cache:
            return await self._run(tool, arguments, scope), False
        key = await asyncio.to_thread(_cache_key, tool, arguments, scope)
        # Experts who are consulted together often ask the same.
        async with self._same_call.setdefault(key, asyncio.Lock()):
            if kept := self._cache.read(key, _OUTPUT.validate_json):
                return kept, True
            output = await self._run(tool, arguments, scope)
            self._cache.write(key, _OUTPUT.dump_json(output).decode())
        return output, False

    async def _run(self, tool: Tool, arguments: BaseModel, scope: ToolScope) -> ToolOutput:
        seconds = self._limits.tool_timeout
        try:
            async with self._tool_slots[tool.name], asyncio.timeout(seconds) as deadline:
                output = await tool.run(arguments, scope)
        except TimeoutError:
            if not deadline.expired():
                raise
            raise ToolError(f"{tool.name} gave nothing in {seconds:g} seconds.") from None

        def safe(text: str) -> str:
            return _cut(without_secrets(text, self._toolbox.secrets), MAX_OUTPUT_CHARACTERS)

        found = (Citation(**{name: safe(text) for name, text in c}) for c in output.found[:_MOST_FOUND])
        return ToolOutput(safe(output.text), output.picture, tuple(found), output.withheld)
