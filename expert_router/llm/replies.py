"""From a model's text to a validated object, and the schema that asks for one."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from expert_router.core.errors import ModelError
from expert_router.core.records import first_fault
from expert_router.llm.thoughts import after_thoughts
from expert_router.llm.transport import Reply, Schema, writable

Shape = TypeVar("Shape", bound=BaseModel)

CUT_OFF = "it was cut off at max_tokens"
_ENDINGS = {"length": CUT_OFF, "content_filter": "the provider withheld it"}
_UNFINISHED = "its thinking never ended, so it holds no JSON answer"
_AROUND_AN_OBJECT = " \t\r\n`"
_OUTERMOST_START = re.compile(r"\{\s*\"")
_MOST_BROKEN, _MOST_PARTS = 1_000, 100
_HOLD_SCHEMAS = ("items", "prefixItems", "anyOf", "oneOf", "allOf", "additionalProperties", "propertyNames")
_NAME_SCHEMAS = ("properties", "patternProperties", "$defs")

ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
"""For a choice among words. Some providers do not hold a model to their letter case."""


class UnusableReplyError(ModelError):
    """The model answered, but not with what was asked for."""


def map_subschemas(schema: Schema, change: Callable[[Schema], Schema]) -> Schema:
    """`schema` with `change` applied to each schema directly inside it. Names and values are no keywords."""

    def changed(part: Any) -> Any:
        if isinstance(part, list):
            return [changed(item) for item in part]
        return change(part) if isinstance(part, dict) else part

    return (
        schema
        | {key: changed(schema[key]) for key in _HOLD_SCHEMAS if key in schema}
        | {
            key: {n: changed(part) for n, part in schema[key].items()}
            for key in _NAME_SCHEMAS
            if key in schema
        }
    )


def strict(schema: Schema) -> Schema:
    """OpenAI's strict mode wants every field required, no others allowed, and no defaults or examples."""
    kept = {key: part for key, part in schema.items() if key not in ("default", "examples", "title")}
    if "properties" in kept:
        kept |= {"required": list(kept["properties"]), "additionalProperties": False}
    return map_subschemas(kept, strict)


@cache
def strict_schema(shape: type[BaseModel]) -> Schema:
    return {"title": shape.__name__, **strict(shape.model_json_schema())}


def spelled_out(schema: Schema, without: tuple[str, ...] = ()) -> Schema:
    """With no `$ref` unless a type holds itself: for Anthropic's tools, LiteLLM breaks them."""
    definitions, recursive = schema.get("$defs", {}), set()

    def inlined(part: Schema, within: tuple[str, ...] = ()) -> Schema:
        if name := part.get("$ref", "").rpartition("/")[2]:
            if name in within:
                recursive.add(name)
                return {"$ref": part["$ref"]}
            part, within = definitions[name] | part, (*within, name)
        kept = {key: value for key, value in part.items() if key not in ("$ref", "$defs", *without)}
        return map_subschemas(kept, lambda inner: inlined(inner, within))

    whole = inlined(schema)
    if recursive:
        whole["$defs"] = {name: inlined(part, tuple(definitions)) for name, part in definitions.items()}
    return whole


def whole_text(reply: Reply) -> str:
    """With any finished thought left in, since the prompt may have asked for just such tags."""
    is_unfinished = after_thoughts(reply.text) is None
    if reply.finish_reason in _ENDINGS or is_unfinished or not reply.text.strip():
        problem = "it holds only reasoning" if is_unfinished or reply.reasoning else "it is empty"
        raise UnusableReplyError(_ENDINGS.get(reply.finish_reason, problem))
    return reply.text


def plain_json(data: Any) -> Any:
    """JSON data that any file can hold. What may be nested too deeply for that gives way to a remark."""
    text = writable(json.dumps(data, ensure_ascii=False))
    return (
        json.loads(text, parse_constant=str)
        if text.count("[") + text.count("{") < _MOST_PARTS
        else "too long"
    )


def json_objects(text: str) -> Iterator[tuple[Any, int, int]]:
    """Each outermost object, or else the error in it, with where it starts and ends."""
    position, broken = 0, 0
    while start := _OUTERMOST_START.search(text, position):
        try:
            data, position = json.JSONDecoder(strict=False).raw_decode(text, start.start())
            # An escape such as \ud83d becomes half of a surrogate pair only now.
            data = json.loads(writable(json.dumps(data, ensure_ascii=False)))
        except json.JSONDecodeError as error:
            data, position = (
                UnusableReplyError(f"its JSON is broken: {error.msg}"),
                max(error.pos, start.end()),
            )
            # Each such error counts the lines before it, so there is a limit to them.
            if (broken := broken + 1) > _MOST_BROKEN:
                raise data from None
        except (RecursionError, ValueError) as error:
            raise UnusableReplyError("its JSON is nested too deeply, or has too long a number") from error
        yield data, start.start(), position


def _last_object(text: str, shape: type[Shape], reply: Reply) -> tuple[Shape, str, str]:
    """With the text before it and after it."""
    problem = "it holds no JSON object" if text.strip() else "it is empty"
    found = None
    for data, start, end in json_objects(text):
        if isinstance(data, UnusableReplyError):
            problem = str(data)
            continue
        try:
            found = shape.model_validate(data, context={"chance_of_yes": reply.chance_of_yes}), start, end
        except ValidationError as error:
            problem = first_fault(error)
    if found is None:
        raise UnusableReplyError(problem)
    return found[0], text[: found[1]], text[found[2] :]


def parse_reply(reply: Reply, shape: type[Shape]) -> Shape:
    """The last JSON object of the right shape, among any fences, finished thoughts and chatter."""
    text, is_cut = after_thoughts(reply.text), reply.finish_reason == "length"
    # Some servers take a whole reply for reasoning, when the model wrote no tag to end that.
    is_in_reasoning = not reply.text.strip() and bool(reply.reasoning) and reply.finish_reason not in _ENDINGS
    try:
        if text is None:
            raise UnusableReplyError(_UNFINISHED)
        found, before, after = _last_object(reply.reasoning if is_in_reasoning else text, shape, reply)
    except UnusableReplyError as error:
        problem = f"it holds only reasoning, and {error}" if is_in_reasoning else str(error)
        raise UnusableReplyError(_ENDINGS.get(reply.finish_reason, problem)) from None
    # A thought need have no tag, so an object with words around it may be a draft.
    if is_cut and (before + after).strip(_AROUND_AN_OBJECT).removeprefix("json").strip(_AROUND_AN_OBJECT):
        raise UnusableReplyError(CUT_OFF)
    if is_in_reasoning and after.strip(_AROUND_AN_OBJECT + "."):
        raise UnusableReplyError("it holds only reasoning, which does not end in an answer")
    return found
