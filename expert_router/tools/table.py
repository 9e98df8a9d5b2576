"""The shipped tools, and how the `tools` setting names them."""

import difflib
from collections.abc import Collection, Iterable, Iterator
from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from expert_router.core.errors import InputError
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.tools.tool import Options, Tool


class _Row(NamedTuple):
    module: str
    opener: str
    is_offline: bool
    """A profile may switch it on. Any other sends queries away, so the run must name it."""


TOOLS = {
    "knowledge": _Row("knowledge", "knowledge_tools", is_offline=True),
    "library": _Row("library", "library_tools", is_offline=True),
    "literature": _Row("literature", "literature_tools", is_offline=False),
    "web": _Row("web", "web_tools", is_offline=False),
    "images": _Row("images", "image_tools", is_offline=True),
}


_OF_PACE = ("rate", "articles_rate")


def tool_of(function: str) -> str | None:
    """The shipped tool that a function of this name would belong to: `images` for `image_crop`."""
    start = function.partition("_")[0]
    return next((name for name in (start, f"{start}s") if name in TOOLS and "_" in function), None)


def open_tools(name: str, options: Options, knowledge: KnowledgeBase) -> list[Tool]:
    row = TOOLS[name]
    return list(getattr(import_module(f"expert_router.tools.{row.module}"), row.opener)(options, knowledge))


def near_name(name: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(name, known, 1)
    return f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."


def options_by_name(entries: Iterable[str]) -> dict[str, dict[str, str]]:
    """From `NAME`, `NAME=VALUE` and `NAME.OPTION=VALUE`. No message repeats a value, which may be secret."""
    named: dict[str, dict[str, str]] = {}
    for entry in entries:
        key, has_value, value = (part.strip() for part in entry.partition("="))
        name, _, option = key.partition(".")
        if "://" in key:
            raise InputError("An address is no tool. To search a SearXNG server, write web=ADDRESS.")
        if name not in TOOLS:
            raise InputError(f"There is no tool {name!r}. {near_name(name, TOOLS)}")
        options = named.setdefault(name, {})
        if (has_value or option) and not value:
            raise InputError(f"The tool {key} lacks its value. Write {key}=VALUE.")
        if value and options.setdefault(option, value) != value:
            raise InputError(f"The tool {key} is given two values.")
    return named


def _address_parts(entry: str) -> tuple[str, str, str]:
    """The entry without credentials, the user and password of its address, and its query."""
    start, slashes, rest = entry.partition("://")
    user, _, rest = rest.rpartition("@")
    place, _, query = rest.partition("#")[0].partition("?")
    return start + slashes + place, user, query


def recorded(entry: str) -> str:
    """As it is stored and shown. A query may be a credential too."""
    return "=".join(part.strip() for part in _address_parts(entry)[0].split("=", 1))


def changing_answers(entries: Iterable[str]) -> list[str]:
    """Without the rates, which may change between tries. A tool that only its rate names keeps its name."""
    keyed = [(entry, *entry.partition("=")[0].strip().partition(".")) for entry in entries]
    kept = {entry: name for entry, name, _, option in keyed if option not in _OF_PACE}
    return [*kept, *{name for _, name, _, _ in keyed} - {*kept.values()}]


def published(entry: str) -> str:
    """For a name or a table. A server's address, or the path to a model's folder, may be private."""
    key, has_value, value = entry.partition("=")
    if "://" in value:
        return key
    is_path = value.startswith((".", "~")) or PurePath(value).is_absolute()
    return key + has_value + (PurePath(value).name if is_path else value)


def credentials(entries: Iterable[str]) -> Iterator[str]:
    for _, user, query in map(_address_parts, entries):
        secret = user.partition(":")[2] or user
        yield from filter(None, {secret, unquote(secret)})
        # A short value is a choice such as "en", and hiding it would garble every page.
        yield from (value for _, value in parse_qsl(query) if len(value) >= 8)
