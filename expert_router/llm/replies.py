"""From a model's text to a validated object, and the schema that asks for one."""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from expert_router.core.errors import ModelError
from expert_router.core.records import first_fault
from expert_router.llm.transport import Reply, Schema

Shape = TypeVar("Shape", bound=BaseModel)

_THINKING = re.compile(r"^.*</think(?:ing)?>", re.DOTALL)
_OUTERMOST_START = re.compile(r"\{\s*\"")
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


def _strict(schema: Schema) -> Schema:
    """OpenAI's strict mode wants every field required, no others allowed, and no defaults or examples."""
    kept = {key: part for key, part in schema.items() if key not in ("default", "examples", "title")}
    if "properties" in kept:
        kept |= {"required": list(kept["properties"]), "additionalProperties": False}
    return map_subschemas(kept, _strict)


@cache
def strict_schema(shape: type[BaseModel]) -> Schema:
    return {"title": shape.__name__, **_strict(shape.model_json_schema())}


def parse_reply(reply: Reply, shape: type[Shape]) -> Shape:
    """The last JSON object of the right shape, wherever it stands among fences, thoughts and chatter."""
    text = _THINKING.sub("", reply.text)
    problem = "it holds no JSON object" if text.strip() else "it is empty"
    found, position = None, 0
    while "<think>" not in text and (start := _OUTERMOST_START.search(text, position)):
        try:
            data, position = json.JSONDecoder(strict=False).raw_decode(text, start.start())
            found = shape.model_validate(data)
        except ValidationError as error:
            problem = first_fault(error)
        except json.JSONDecodeError as error:
            problem, position = f"its JSON is broken: {error.msg}", max(error.pos, start.end())
    if found is not None:
        return found
    causes = {"length": "it was cut off at max_tokens", "content_filter": "the provider withheld it"}
    raise UnusableReplyError(causes.get(reply.finish_reason, problem))
