"""A user's own LangChain tool, as one of ours.

Its output is cached by its arguments, and cannot be cited. A plain function that times out cannot be stopped,
and runs on in its thread. Async tools share one event loop, so one that blocks it holds up the calls of all
the user's tools, though no model request.
"""

import json
from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, ConfigDict

from expert_router.core.background import await_apart
from expert_router.llm.callbacks import outside_any_graph
from expert_router.tools.tool import Tool, ToolOutput, ToolScope


def _as_text(given: object) -> str:
    if isinstance(given, str):
        return given

    def plain(value: object) -> object:
        return value.model_dump(exclude_none=True) if isinstance(value, BaseModel) else str(value)

    return json.dumps(given, ensure_ascii=False, default=plain)


def from_langchain(tool: BaseTool, identity: str) -> Tool:
    parameters = convert_to_openai_tool(tool)["function"]["parameters"]

    class Arguments(BaseModel):
        """The tool checks them itself, and its schema need not be a pydantic model."""

        model_config = ConfigDict(extra="allow")

        @classmethod
        def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
            return dict(parameters)

    async def run(arguments: Arguments, scope: ToolScope) -> ToolOutput:
        with outside_any_graph() as config:
            return ToolOutput(_as_text(await await_apart(tool.ainvoke(arguments.model_extra or {}, config))))

    return Tool(tool.name, tool.description, Arguments, run, identity=identity)
