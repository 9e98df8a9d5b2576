"""Models given as LangChain chat models."""

import hashlib
import json
import re
from collections.abc import Mapping
from enum import Enum
from typing import Any

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel

from expert_router.llm.callbacks import outside_any_graph
from expert_router.llm.faults import as_model_error, without_secrets
from expert_router.llm.hiding import secrets_in
from expert_router.llm.langchain_wrappers import BoundModel, unwrapped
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
_TOKEN_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens", "num_predict")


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


def _described(model: BoundModel) -> list[object]:
    chat, bound = model
    settings = {name: value for name, value in chat if _SETTING.search(name)}
    return [type(chat).__qualname__, _plain(settings | chat.asdict()), *filter(None, [_plain(bound)])]


def _arguments(model: BoundModel) -> dict[str, Any]:
    fields = dict(model.model)
    return fields | (fields.get("model_kwargs") or {}) | model.bound


class LangChainTransport:
    """The model is used as its owner set it up. The prompt alone asks for the schema."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self.address: str | None = None
        self.params: dict[str, Any] = {}
        chat, bound = self._inside()[0]
        named = bound.get("model") or getattr(chat, "model_name", None) or getattr(chat, "model", None)
        self.name = type(chat).__name__ + (f":{named}" if isinstance(named, str) else "")

    def _inside(self) -> list[BoundModel]:
        """Read at each use, since the owner may change a setting between runs."""
        with outside_any_graph() as config:
            return unwrapped(self._model, config, {})

    @property
    def identity(self) -> str:
        described = [part for model in self._inside() for part in _described(model)]
        return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()[:16]

    def prepare(self) -> None:
        """Its owner has set it up."""

    def sees_images(self) -> bool | None:
        return (self._inside()[0].model.profile or {}).get("image_inputs")

    def price(self) -> Price | None:
        return None

    def longest_reply(self, max_tokens: int) -> int:
        def limit(arguments: dict[str, Any]) -> int:
            stated = [n for n in map(arguments.get, _TOKEN_LIMITS) if isinstance(n, int) and n > 0]
            return max(stated, default=max_tokens)

        return max(limit(_arguments(model)) for model in self._inside())

    def varies(self, temperature: float) -> bool:
        arguments = _arguments(self._inside()[0])
        return bool(arguments.get("temperature")) and arguments.get("seed") is None

    async def send(self, request: Request, max_tokens: int) -> Reply:
        try:
            with outside_any_graph(role=request.role) as config:
                # A bare model finds it in the context. A wrapper would replace it there with its own.
                passed = () if isinstance(self._model, BaseChatModel) else (config,)
                message = await self._model.ainvoke(request.messages, *passed)
        except Exception as error:  # Each provider raises its own kinds.
            secrets = secrets_in([_arguments(model) for model in self._inside()])
            raise as_model_error(error, self.name, request.schema is not None, secrets) from None
        usage, facts = message.usage_metadata, message.response_metadata
        ending = str(
            facts.get("finish_reason") or facts.get("stop_reason") or facts.get("done_reason") or "stop"
        ).lower()
        return Reply(
            text=str(message.text),
            finish_reason=_FINISH_REASONS.get(ending, ending),
            prompt_tokens=usage["input_tokens"] if usage else 0,
            completion_tokens=usage["output_tokens"] if usage else 0,
            served_by=str(facts.get("model_name") or self.name),
            reasoning="".join(
                b.get("reasoning", "") for b in message.content_blocks if b["type"] == "reasoning"
            ),
        )
