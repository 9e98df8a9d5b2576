"""Prompts. The evidence comes first and the role last, so that a server can reuse the shared prefix."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from expert_router.cases.staging import NumberedEvidence
from expert_router.llm.images import image_part
from expert_router.llm.transport import Message

_FOLDER = Path(__file__).with_name("prompts")
_templates = Environment(
    loader=FileSystemLoader(_FOLDER),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
_templates.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)


def _render(name: str, **values: object) -> str:
    return _templates.get_template(f"{name}.jinja").render(**values).rstrip()


def build_prompt(
    task: str, evidence: Sequence[NumberedEvidence], images: bool, **values: object
) -> list[Message]:
    """The messages that put `task`, a template's name, to a model."""
    shared, own = _render("evidence", evidence=evidence, images=images), _render(task, **values)
    pictures: list[Message] = []
    for item in evidence:
        if images and item.image:
            pictures += [{"type": "text", "text": f"The image of {item.id}:"}, image_part(item.image)]
    content = [{"type": "text", "text": shared}, *pictures, {"type": "text", "text": own}]
    return [
        {"role": "system", "content": _render("system")},
        {"role": "user", "content": content if pictures else f"{shared}\n\n{own}"},
    ]


def prompts_version() -> str:
    """Changes whenever a template does."""
    texts = (path.read_text(encoding="utf-8") for path in sorted(_FOLDER.glob("*.jinja")))
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:12]
