"""What becomes of any reply type's schema on its way to a server."""

from enum import Enum
from typing import Literal

import pytest
from pydantic import BaseModel, Field, create_model

from expert_router.core.background import wait_for
from expert_router.llm.models import open_transport
from expert_router.llm.replies import strict_schema
from expert_router.llm.transport import Request

KEYWORDS = ["title", "default", "description", "examples", "properties", "items", "required", "maxLength"]


@pytest.fixture
def sent(server):
    def send(shape, model="openai/ft:scripted"):
        request = Request("experts", "test", [{"role": "user", "content": "Hello"}], strict_schema(shape))
        wait_for(open_transport(model, server.url, "EXPERT_ROUTER_API_KEY").send(request, 100))
        return server.requests[-1].body["response_format"]["json_schema"]["schema"]

    return send


def closed(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


@pytest.mark.parametrize("name", [*KEYWORDS, "$ref", "$defs"])
def test_a_field_or_a_type_may_be_named_like_a_keyword(sent, name):
    inner = create_model(name.lstrip("$"), field=(str, Field("", alias=name, max_length=9)))
    outer = create_model("Outer", field=(inner, Field(alias=name)))

    assert sent(outer) == {"title": "Outer", **closed(**{name: closed(**{name: {"type": "string"}})})}


def test_defaults_examples_and_titles_go_at_every_depth_and_values_stay(sent):
    class Side(Enum):
        LEFT = "title"
        RIGHT = "default"

    class Lesion(BaseModel):
        side: Side = Field(Side.LEFT, description="Where.")
        kind: Literal["examples"] = Field(examples=["examples"])

    class Report(BaseModel):
        lesions: list[Lesion] | None = Field(None, examples=[[{"side": "title"}]])

    lesion = closed(
        side={"type": "string", "enum": ["title", "default"], "description": "Where."},
        kind={"type": "string", "const": "examples"},
    )
    lesions = {"anyOf": [{"type": "array", "items": lesion}, {"type": "null"}]}
    assert sent(Report) == {"title": "Report", **closed(lesions=lesions)}


def test_a_type_that_holds_itself_keeps_its_reference(sent):
    class Cause(BaseModel):
        causes: list["Cause"] = []

    cause = closed(causes={"type": "array", "items": {"$ref": "#/$defs/Cause"}})
    assert sent(Cause) == {"title": "Cause", **cause, "$defs": {"Cause": cause}}
