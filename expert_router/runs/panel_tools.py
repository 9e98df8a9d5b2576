"""A panel's tools: opening those that are named, and saying who has which."""

import hashlib
import json
import re
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from expert_router.core.errors import InputError
from expert_router.core.protocols import Profile
from expert_router.core.settings import Spec
from expert_router.experts.prompting import prompts_of
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.llm.replies import map_subschemas, spelled_out
from expert_router.llm.transport import Schema, Transport
from expert_router.runs.fingerprint import fingerprint_before_use
from expert_router.runs.models import model_use
from expert_router.runs.own_parts import OwnParts
from expert_router.runs.strategies import STRATEGIES
from expert_router.tools.calling import ToolDefinition, ToolPlan, Way
from expert_router.tools.gate import Toolbox
from expert_router.tools.table import (
    TOOLS,
    changing_answers,
    credentials,
    near_name,
    open_tools,
    options_by_name,
    recorded,
    tool_of,
)
from expert_router.tools.tool import Tool

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_WAYS: dict[bool | None, Way] = {True: "native", False: "schema", None: "either"}


@dataclass(frozen=True)
class GivenTools:
    """The `tools` setting as it was given, credentials and all."""

    entries: tuple[str, ...]
    own: Mapping[str, "BaseTool"]

    @property
    def recorded(self) -> tuple[str, ...]:
        return (*map(recorded, changing_answers(self.entries)), *self.own)

    def by_role(self) -> dict[str, object]:
        return {f"tool {name}": _stands_for(tool) for name, tool in self.own.items()}


def _stands_for(tool: "BaseTool") -> object:
    """In the run's versions and the cache's keys."""
    return (tool.metadata or {}).get("identity") or tool


def given_tools(given: object) -> GivenTools:
    listed = list(given) if isinstance(given, list | tuple | set | frozenset) else [given] * bool(given)
    own: dict[str, BaseTool] = {}
    for tool in (tool for tool in listed if not isinstance(tool, str)):
        from langchain_core import tools

        if not isinstance(tool, tools.BaseTool):
            hint = " Wrap a function in langchain_core.tools.tool." * callable(tool)
            raise InputError(f"A tool is a name or a LangChain tool, not a {type(tool).__name__}.{hint}")
        if not _NAME.fullmatch(tool.name):
            raise InputError(f"The tool {tool.name!r} needs a name of up to 64 letters, digits, _ or -.")
        if tool.name in TOOLS or own.setdefault(tool.name, tool) is not tool:
            raise InputError(f"Two tools are named {tool.name}. Give yours another name.")
    return GivenTools(tuple(entry for entry in listed if isinstance(entry, str)), own)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def _untitled(schema: Schema) -> Schema:
    return map_subschemas({key: part for key, part in schema.items() if key != "title"}, _untitled)


def _definition(tool: Tool) -> ToolDefinition:
    parameters = _untitled(spelled_out(tool.arguments.model_json_schema()))
    parameters.pop("description", None)
    return ToolDefinition(name=tool.name, description=tool.description, parameters=parameters)


class _OpenTools:
    """By the names that settings and profiles use: `library` stands for its search and its open."""

    def __init__(self, given: GivenTools, knowledge: KnowledgeBase) -> None:
        self._knowledge = knowledge
        self.named = {
            name: open_tools(name, options, knowledge)
            for name, options in sorted(options_by_name(given.entries).items())
        }
        for name, tool in sorted(given.own.items()):
            from expert_router.tools.langchain import from_langchain

            self.named[name] = [from_langchain(tool, fingerprint_before_use(_stands_for(tool))[0])]
        self._of_profiles: dict[str, list[Tool]] = {}

    def of(self, profile: Profile) -> list[Tool]:
        if profile.tools is None:
            return [tool for tools in self.named.values() for tool in tools]
        return list({t.name: t for name in profile.tools for t in self._meant(name, profile)}.values())

    def _meant(self, name: str, profile: Profile) -> list[Tool]:
        single = {tool.name: [tool] for tools in self.named.values() for tool in tools}
        if name in (known := single | self.named):
            return known[name]
        shown = name.partition("=")[0]
        whole = name if name in TOOLS else tool_of(name) if shown == name else None
        if whole and whole not in self.named:
            if not TOOLS[whole].is_offline:
                warnings.warn(
                    f"A profile names the tool {name}, which stays off until the run names it "
                    f"(--tool {whole}), since its queries leave this machine.",
                    stacklevel=2,
                )
                return []
            if whole not in self._of_profiles:
                self._of_profiles[whole] = open_tools(whole, {}, self._knowledge)
            known |= {whole: self._of_profiles[whole]} | {t.name: [t] for t in self._of_profiles[whole]}
            if name in known:
                return known[name]
        hint = "Options belong in the run's tools." if shown != name else near_name(name, [*TOOLS, *known])
        hint += " An image model's tool needs --tool images.JOB=MODEL." * (whole == "images")
        raise InputError(f"The profile {profile.id!r} names the tool {shown!r}, which is unknown. {hint}")

    def names_of(self, used: Collection[str]) -> set[str]:
        groups = self.named | self._of_profiles
        return {name for name, tools in groups.items() if any(tool.name in used for tool in tools)}


def _by_name(tools: Iterable[Tool]) -> dict[str, Tool]:
    found: dict[str, Tool] = {}
    for tool in tools:
        if found.setdefault(tool.name, tool) is not tool:
            raise InputError(f"Two tools are named {tool.name}. Give yours another name.")
    return found


def _refuse_unused(names: Collection[str], has_callers: bool) -> None:
    for name in sorted(names):
        if has_callers:
            raise InputError(f"No expert can use the tool {name}: every profile's tools leave it out.")
        other = " Knowledge experts read an image model, as in images.classify=MODEL." * (name == "images")
        other += " Knowledge experts read the library without it." * (name == "library")
        raise InputError(f"No expert can use the tool {name}: it needs a model, and none was given.{other}")


def open_panel_tools(
    given: GivenTools,
    spec: Spec,
    profiles: Sequence[Profile],
    own: OwnParts,
    transports: Mapping[str, Transport],
    knowledge: KnowledgeBase,
) -> tuple[Toolbox, ToolPlan]:
    opened, own_ids = _OpenTools(given, knowledge), {expert.profile.id for expert in own.experts}
    panel = STRATEGIES[spec.strategy].generalists or profiles
    callers = [p for p in panel if p.id in own_ids or model_use(p) in transports]
    of_expert = {profile.id: opened.of(profile) for profile in callers}
    readers = [
        t for tools in opened.named.values() for t in tools if t.gives_evidence and len(callers) < len(panel)
    ]
    tools = _by_name([*readers, *(tool for tools in of_expert.values() for tool in tools)])
    used = opened.names_of(tools)
    _refuse_unused(opened.named.keys() - used, bool(callers))
    if idle := [profile.id for profile in panel if profile.tools and profile.id not in of_expert]:
        warnings.warn(f"The expert {idle[0]} has no model, so it cannot call its tools.", stacklevel=4)
    if not tools:
        return Toolbox(), ToolPlan()
    definitions = {name: _definition(tool) for name, tool in tools.items()}
    versions = {
        f"tool {name}": _digest([dict(definitions[name]), tool.identity])
        for name, tool in tools.items()
        if name not in given.own
    }
    ways: dict[str, Way] = {
        use: _WAYS[transport.calls_tools()] if spec.tool_calls == "auto" else spec.tool_calls
        for use, transport in transports.items()
    }
    plan = ToolPlan(
        names=tuple(sorted(used)),
        definitions=tuple(definitions.values()),
        of_expert={e: tuple(definitions[tool.name] for tool in own) for e, own in of_expert.items() if own},
        on_images=tuple(tool.name for tool in readers),
        ways=ways,
        versions=versions | ({"tool prompts": _digest(prompts_of("tools"))} if callers else {}),
    )
    return Toolbox(tools, tuple(credentials(given.entries))), plan
