"""A reply that may call tools or answer: its schema, and reading it however the calls are written."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pydantic import BaseModel

from expert_router.llm.replies import (
    UnusableReplyError,
    json_objects,
    map_subschemas,
    parse_reply,
    plain_json,
    strict,
    strict_schema,
    whole_text,
)
from expert_router.llm.thoughts import after_thoughts
from expert_router.llm.transport import Message, Reply, Schema, writable

STEP = "ToolCallsOrAnswer"
_NAMES = ("name", "tool", "action")
_ARGUMENTS = ("arguments", "parameters", "args", "input", "action_input", "tool_input")
_WRAPPERS = ("function", "function_call")
_FINAL = "Final Answer"
"""The action by which a model that was trained on ReAct prompts answers."""


class AskedCall(NamedTuple):
    tool: str
    arguments: Any


@dataclass(frozen=True)
class CallsOrAnswer:
    calls: Sequence[AskedCall] = ()
    answer: Any = None


def native_call(place: int, call_id: str | None, name: str | None, arguments: object) -> Message:
    """In OpenAI's format. Some servers give no id."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
    function = {"name": writable(name or ""), "arguments": writable(text)}
    return {"id": call_id or f"call{place:05}", "type": "function", "function": function}


def _nullable(schema: Schema) -> Schema:
    return schema if {"type": "null"} in schema.get("anyOf", ()) else {"anyOf": [schema, {"type": "null"}]}


def _object(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties}


def _renamed(schema: Schema, prefix: str) -> Schema:
    """Two tools may each have a type of one name."""
    if "$ref" in schema:
        schema = schema | {"$ref": f"#/$defs/{prefix}{schema['$ref'].rpartition('/')[2]}"}
    return map_subschemas(schema, lambda inner: _renamed(inner, prefix))


def step_schema(shape: type[BaseModel], tools: dict[str, Schema], most_calls: int) -> Schema:
    """`tools` has each one's parameters, by its name."""
    answer = dict(strict_schema(shape))
    kinds, calls = dict(answer.pop("$defs", {})), []
    for name, parameters in tools.items():
        own = _renamed(parameters, f"{name}_")
        kinds |= {f"{name}_{kind}": part for kind, part in own.get("$defs", {}).items()}
        arguments = {
            argument: part if argument in own.get("required", ()) else _nullable(part)
            for argument, part in own.get("properties", {}).items()
        }
        calls.append(_object(name={"type": "string", "enum": [name]}, arguments=_object(**arguments)))
    listed = {"type": "array", "items": {"anyOf": calls} if calls[1:] else calls[0], "maxItems": most_calls}
    whole = _object(tool_calls=listed, answer=_nullable(answer)) | ({"$defs": kinds} if kinds else {})
    return {"title": STEP, **strict(whole)}


def _unwrapped(call: dict[str, Any]) -> dict[str, Any]:
    return next((call[key] for key in _WRAPPERS if isinstance(call.get(key), dict)), call)


def _decoded(value: Any) -> Any:
    """JSON text, however often it was encoded. Each time makes it shorter."""
    with suppress(ValueError, RecursionError):
        while isinstance(value, str):
            value = json.loads(value, strict=False)
    return value


def _asked(call: Any) -> AskedCall:
    """From OpenAI's form of a call, or any of the flatter ones that models write."""
    call = _unwrapped(call) if isinstance(call, dict) else {"name": call}
    arguments: Any = next((call[key] for key in _ARGUMENTS if call.get(key) not in (None, "")), {})
    name = str(next((call[key] for key in _NAMES if call.get(key)), ""))
    # No tool has a dot in its name, so what comes before one is a namespace, such as "functions".
    return AskedCall(writable(name.rpartition(".")[2] or name)[:200], plain_json(_decoded(arguments)))


def _is_call(data: dict[str, Any]) -> bool:
    inner = _unwrapped(data)
    return bool(inner.keys() & _NAMES and inner.keys() & _ARGUMENTS) and inner.get("action") != _FINAL


def _tags(text: str, tag: str) -> Iterator[tuple[str, str]]:
    """The name and the content of each `<tag=name>content</tag>`."""
    for part in text.split(f"<{tag}=")[1:]:
        name, _, content = part.partition(f"</{tag}>")[0].partition(">")
        yield name.strip("\"' "), content.strip()


def _tagged_calls(reply: Reply) -> Iterator[AskedCall]:
    """Llama writes the arguments as JSON, and Qwen gives each a tag."""
    for name, content in _tags(after_thoughts(reply.text) or "", "function"):
        named = {k: _decoded(v) if v.startswith(("[", "{")) else v for k, v in _tags(content, "parameter")}
        yield _asked({"name": name, "arguments": named or content})


def _objects(reply: Reply) -> Iterator[dict[str, Any]]:
    text = after_thoughts(reply.text) or ""
    return (data for data, _, _ in json_objects(text) if isinstance(data, dict))


def _answer(reply: Reply, shape: type[BaseModel] | None) -> Any:
    if shape is None:
        return whole_text(reply)
    inner = (
        data.get("action_input" if data.get("action") == _FINAL else "answer") for data in _objects(reply)
    )
    wrapped = [answer for answer in inner if isinstance(answer, dict)]
    if wrapped and "answer" not in shape.model_fields:
        reply = replace(reply, text=json.dumps(wrapped[-1]))
    elif wrapped:
        with suppress(UnusableReplyError):
            return parse_reply(replace(reply, text=json.dumps(wrapped[-1])), shape)
    return parse_reply(reply, shape)


def read_step(reply: Reply, shape: type[BaseModel] | None) -> CallsOrAnswer:
    """Calls come before an answer beside them, which was written without their results."""
    if reply.calling:
        return CallsOrAnswer([_asked(call) for call in reply.calling["tool_calls"]])
    objects = list(_objects(reply))
    listed = next((data["tool_calls"] for data in reversed(objects) if data.get("tool_calls")), None)
    if listed:
        return CallsOrAnswer([_asked(call) for call in (listed if isinstance(listed, list) else [listed])])
    bare = list(_tagged_calls(reply)) or [_asked(data) for data in objects if _is_call(data)]
    try:
        return CallsOrAnswer(bare) if bare and shape is None else CallsOrAnswer(answer=_answer(reply, shape))
    except UnusableReplyError:
        if not bare:
            raise
    return CallsOrAnswer(bare)
