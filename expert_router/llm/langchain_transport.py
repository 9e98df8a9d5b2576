"""Models given as LangChain chat models."""

import hashlib
import json
import re
from collections.abc import Mapping
from enum import Enum

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel

from expert_router.llm.faults import without_secrets
from expert_router.llm.transport import Price, Reply, Request

_FINISH_REASONS = {"max_tokens": "length", "refusal": "content_filter", "safety": "content_filter"}
"""LangChain passes on each provider's own word."""
_SETTING = re.compile(
    r"temperature|^(?:top|min|typical)_|^max_|^num_(?:ctx|predict|beams)|^n$|seed|^stop|penalty|sampl|mirostat"
    r"|logit_bias|reasoning|thinking|effort|verbosity|format|^system|^safety|^model|deployment"
    r"|kwargs|extra_body|^generation|^options$|_url$|api_base|endpoint"
)
"""Many models leave these fields out of their identifying parameters. Other fields may be state."""
_NO_SETTING = re.compile(
    r"(?:key|(?<!max_)token)$|secret|password|credential|auth|header|timeout|retries|concurren|^stream", re.I
)


def _plain(value: object) -> object:
    """As JSON data that is the same in every process, less whatever is secret or changes no reply."""
    if isinstance(value, Enum):
        return _plain(value.value)
    if isinstance(value, Mapping | BaseModel):
        named = {str(name): part for name, part in dict(value).items() if part is not None}
        return {name: _plain(part) for name, part in named.items() if not _NO_SETTING.search(name)}
    if isinstance(value, list | tuple | set | frozenset):
        parts = [_plain(part) for part in value]
        return parts if isinstance(value, list | tuple) else sorted(parts, key=str)
    if isinstance(value, str):
        return without_secrets(value)
    return value if isinstance(value, int | float) else getattr(value, "__name__", type(value).__name__)


class LangChainTransport:
    """The model is used as its owner set it up. The prompt alone asks for the schema."""

    def __init__(self, model: BaseChatModel) -> None:
        self._model = model
        self.address: str | None = None
        named = getattr(model, "model_name", None) or getattr(model, "model", None)
        self.name = type(model).__name__ + (f":{named}" if isinstance(named, str) else "")

    @property
    def identity(self) -> str:
        """Read at each use, since the owner may change a setting between runs."""
        settings = {name: value for name, value in self._model if _SETTING.search(name)}
        described = [type(self._model).__qualname__, _plain(settings | self._model.asdict())]
        return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()[:16]

    def sees_images(self) -> bool | None:
        return (self._model.profile or {}).get("image_inputs")

    def price(self) -> Price | None:
        return None

    async def send(self, request: Request, max_tokens: int) -> Reply:
        message = await self._model.ainvoke(request.messages)
        usage, facts = message.usage_metadata, message.response_metadata
        ending = str(facts.get("finish_reason") or facts.get("stop_reason") or "stop").lower()
        return Reply(
            text=str(message.text),
            finish_reason=_FINISH_REASONS.get(ending, ending),
            prompt_tokens=usage["input_tokens"] if usage else 0,
            completion_tokens=usage["output_tokens"] if usage else 0,
            served_by=str(facts.get("model_name") or self.name),
        )
