"""Prompts. The evidence comes first and the role last, so that a server can reuse the shared prefix."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from jinja2 import DictLoader, StrictUndefined, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment, SandboxedEnvironment
from pydantic import BaseModel

from expert_router.core.case import Evidence
from expert_router.core.errors import InputError
from expert_router.core.staging import NumberedEvidence
from expert_router.experts.recall import assess
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.llm.images import image_part
from expert_router.llm.transport import Message

_LEADS_SHOWN, _CONFIDENT = 3, 0.3
_FOLDER = Path(__file__).with_name("prompts")
SUFFIX = ".jinja"
_FEATURES = ("tools", "lessons", "outcome", "strategy")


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
    """A reply's JSON in outline. A field stands as `shown`, its first example, its description or name."""
    schema = shape.model_json_schema()
    return json.dumps(_outline(schema, "", schema.get("$defs", {})) | shown, ensure_ascii=False)


def _arguments_in_outline(schema: dict[str, Any]) -> dict[str, Any]:
    """A tool's schema, less what tells a reader nothing."""

    def plain(part: dict[str, Any]) -> dict[str, Any]:
        kinds = [kind for kind in part.get("anyOf", ()) if kind != {"type": "null"}]
        merged = (
            {key: value for key, value in part.items() if key != "anyOf"} | kinds[0]
            if len(kinds) == 1
            else part
        )
        return {k: v for k, v in merged.items() if v is not None and k not in ("minLength", "maxLength")}

    arguments = {
        name: plain(p) if isinstance(p, dict) else p for name, p in schema.get("properties", {}).items()
    }
    rest = {key: value for key, value in schema.items() if key not in ("type", "additionalProperties")}
    return rest | {"properties": arguments}


@cache
def shipped_prompts() -> dict[str, str]:
    return {path.name: path.read_text(encoding="utf-8") for path in sorted(_FOLDER.glob(f"*{SUFFIX}"))}


def prompts_of(feature: str | None) -> dict[str, str]:
    """The shipped prompts of one of the features, whose names begin so, or with None those of any run."""
    return {
        name: text
        for name, text in shipped_prompts().items()
        if next(filter(name.startswith, _FEATURES), None) == feature
    }


@lru_cache(8)
def templates(own: tuple[tuple[str, str], ...]) -> SandboxedEnvironment:
    """Prompts are passed between researchers, so they can run no code."""
    environment = ImmutableSandboxedEnvironment(
        loader=DictLoader(shipped_prompts() | dict(own)),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
    environment.filters["outlined"] = _arguments_in_outline
    environment.globals["form"] = reply_form
    return environment


@dataclass(frozen=True)
class Prompter:
    """Builds every prompt of a panel, so that all its calls share one prefix."""

    images: bool = False
    leads_from: KnowledgeBase | None = None
    own: tuple[tuple[str, str], ...] = ()
    """The user's templates, by file name. They take the place of the shipped ones."""
    system: str = "system"

    def render(self, name: str, **values: object) -> str:
        try:
            return templates(self.own).get_template(name + SUFFIX).render(**values).rstrip()
        except (TemplateError, TypeError, ArithmeticError) as error:
            raise InputError(f"The prompt {name}{SUFFIX} could not be filled in: {error}") from error

    def build(
        self,
        template: str,
        evidence: Sequence[NumberedEvidence],
        lessons: Sequence[str] = (),
        ending: str = "",
        around: tuple[str, str] = ("", ""),
        **values: object,
    ) -> list[Message]:
        """`around` is what stands just before the evidence, and just after it."""
        listed = self.render("evidence", evidence=evidence, images=self.images)
        shared = "\n\n".join(filter(None, [around[0], listed, around[1]]))
        own = "\n\n".join(filter(None, [self.render(template, **values), ending]))
        if lessons:
            own = f"{self.render('lessons', lessons=lessons)}\n\n{own}"
        if leads := self.leads(evidence):
            shared += "\n\n" + self.render("leads", leads=leads)
        pictures: list[Message] = []
        for item in evidence:
            if self.images and item.image:
                pictures += [{"type": "text", "text": f"The image of {item.id}:"}, image_part(item.image)]
        content = [{"type": "text", "text": shared}, *pictures, {"type": "text", "text": own}]
        return [
            {"role": "system", "content": self.render(self.system)},
            {"role": "user", "content": content if pictures else f"{shared}\n\n{own}"},
        ]

    def leads(self, evidence: Sequence[Evidence]) -> list[str]:
        """They are off by default, since their effect on a strong model has not been measured."""
        if self.leads_from is None:
            return []
        leads = assess(self.leads_from, evidence).named_leads[:_LEADS_SHOWN]
        return [lead.name for lead in leads] if sum(lead.probability for lead in leads) >= _CONFIDENT else []


def prompts_version(shapes: Sequence[type[BaseModel]], feature: str | None = None) -> str:
    """Changes whenever a template does, or the form of one of the replies."""
    texts = prompts_of(feature).values()
    return hashlib.sha256("".join([*texts, *map(reply_form, shapes)]).encode()).hexdigest()[:12]
