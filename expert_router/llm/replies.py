"""From a model's text to a validated object, and the schema that asks for one."""

import json
import re
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from expert_router.core.errors import ModelError
from expert_router.llm.transport import Reply

Shape = TypeVar("Shape", bound=BaseModel)

_THINKING = re.compile(r"^.*</think(?:ing)?>", re.DOTALL)
_OUTERMOST_START = re.compile(r"\{\s*\"")


ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
"""For a choice among words. Some providers do not hold a model to their letter case."""


class UnusableReplyError(ModelError):
    """The model answered, but not with what was asked for."""


def _strict(schema: Any) -> Any:
    """OpenAI's strict mode wants every field required, no others allowed, and no defaults."""
    if isinstance(schema, list):
        return [_strict(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    strict = {key: _strict(part) for key, part in schema.items() if key not in ("default", "title")}
    if "properties" in strict:
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    return strict


@cache
def strict_schema(shape: type[BaseModel]) -> dict[str, Any]:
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
            first = error.errors()[0]
            problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        except json.JSONDecodeError as error:
            problem, position = f"its JSON is broken: {error.msg}", max(error.pos, start.end())
    if found is not None:
        return found
    causes = {"length": "it was cut off at max_tokens", "content_filter": "the provider withheld it"}
    raise UnusableReplyError(causes.get(reply.finish_reason, problem))
