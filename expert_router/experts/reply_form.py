"""How a prompt describes a reply: an outline of its JSON, made from its type."""

import json
from functools import cache
from typing import Any

from pydantic import BaseModel


def _outline(schema: dict[str, Any], name: str, kinds: dict[str, Any]) -> Any:
    if "examples" in schema:
        return schema["examples"][0]
    if "$ref" in schema:
        # A type that holds itself is spelled out once.
        kind = schema["$ref"].rpartition("/")[2]
        return _outline(kinds.get(kind, {}), name, kinds | {kind: {}})
    if choices := schema.get("enum") or (schema.get("const") and [schema["const"]]):
        return " or ".join(map(str, choices))
    if "anyOf" in schema:
        return _outline(schema["anyOf"][0], schema.get("description", name), kinds)
    if "properties" in schema:
        return {field: _outline(part, field, kinds) for field, part in schema["properties"].items()}
    name = schema.get("description", name)
    if schema.get("type") == "array":
        return [_outline(schema.get("items", {}), name, kinds)]
    return {"number": 0.0, "integer": 0, "boolean": False, "object": {}}.get(schema.get("type", ""), name)


@cache
def reply_form(shape: type[BaseModel], **shown: str) -> str:
    """A field stands as its first example, or else as its description or name. `shown` overrides that."""
    schema = shape.model_json_schema()
    return json.dumps(_outline(schema, "", schema.get("$defs", {})) | shown, ensure_ascii=False)
