"""What an expert and the gate say to each other about tools. It is plain data, which a cluster can carry."""

from typing import Any, Literal, Protocol

from pydantic import JsonValue

from expert_router.core.records import Record
from expert_router.core.staging import NumberedEvidence
from expert_router.core.tool_call import Citation, ToolCall
from expert_router.llm.account import Account

Way = Literal["native", "schema", "either"]
"""How a model is offered tools. With "either", its server may ignore them, so the prompt lists them too."""


class ToolDefinition(Record):
    """A tool as a model is told of it."""

    name: str
    description: str
    parameters: dict[str, Any]


class ToolPlan(Record):
    """Who has which tools. The tools themselves, which may hold keys, stay with the gate."""

    names: tuple[str, ...] = ()
    """Of the tools in use, as settings and profiles name them."""
    definitions: tuple[ToolDefinition, ...] = ()
    of_expert: dict[str, tuple[ToolDefinition, ...]] = {}
    on_images: tuple[str, ...] = ()
    """Those that are run on each image, for knowledge experts."""
    ways: dict[str, Way] = {}
    """By the use of each model."""
    versions: dict[str, str] = {}


class ToolRequest(Record):
    role: str
    """Who asks, as the ledger names it."""
    allowed: tuple[str, ...]
    tool: str
    arguments: JsonValue
    evidence: tuple[NumberedEvidence, ...]
    found: dict[str, Citation] = {}
    round: int = 1
    refusal: str = ""
    """Why it is not to be run, but only recorded as failed."""


class ToolReply(Record):
    call: ToolCall
    picture: str | None = None
    withheld: tuple[str, ...] = ()


class ToolCaller(Protocol):
    async def use(self, request: ToolRequest, account: Account) -> ToolReply:
        """Run a tool and count it on `account`. Its failure is in the reply, and is not raised."""
