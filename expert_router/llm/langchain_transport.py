"""Models given as LangChain chat models.

A model's identity, which keys the cache and guards a resumed run, is its class, its bound arguments, its
fallbacks, its `_identifying_params` and those of its fields that have the usual names. Any other setting that
changes its replies is seen only if the model lists it in `_identifying_params`.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from enum import Enum
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.runnables.base import RunnableBindingBase
from pydantic import BaseModel

from expert_router.llm.callbacks import outside_any_graph
from expert_router.llm.faults import ToolsRefusedError, as_model_error, without_secrets
from expert_router.llm.hiding import secrets_in
from expert_router.llm.langchain_wrappers import BoundModel, unwrapped
from expert_router.llm.tool_steps import native_call
from expert_router.llm.transport import Message, Price, Reply, Request, Schema
from expert_router.llm.yes_or_no import chance_of_yes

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


def _calling(message: AIMessage) -> Message | None:
    """With its content as it came, which may hold thinking that the provider wants back."""
    made = [*message.tool_calls, *message.invalid_tool_calls]
    # LangChain parses the arguments again when the message goes back, so broken ones stand as a text.
    broken = {id(call): {"unreadable JSON": call["args"]} for call in message.invalid_tool_calls}
    calls = [native_call(n, c["id"], c["name"], broken.get(id(c), c["args"])) for n, c in enumerate(made)]
    if not calls and isinstance(legacy := message.additional_kwargs.get("function_call"), dict):
        calls = [native_call(0, None, legacy.get("name"), legacy.get("arguments"))]
    more = {
        name: part for name, part in message.additional_kwargs.items() if part and name != "function_call"
    }
    whole = more | {"role": "assistant", "content": message.content, "tool_calls": calls}
    return json.loads(json.dumps(whole, default=str)) if calls else None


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

    def calls_tools(self) -> bool | None:
        # One form of the tools goes to a model and to its fallbacks.
        first, *others = {type(model.model) for model in self._inside()}
        return False if others or first.bind_tools is BaseChatModel.bind_tools else None

    def _with_tools(self, tools: list[Schema]) -> tuple[Any, dict[str, Any]]:
        """What to call, and with which arguments. A wrapper's own `bind_tools` would drop what it adds."""
        chat = self._inside()[0].model
        try:
            bound = chat.bind_tools(tools)
        except NotImplementedError:
            raise ToolsRefusedError(f"{self.name} has no bind_tools.") from None
        if self._model is chat:
            return bound, {}
        return self._model, dict(bound.kwargs) if isinstance(bound, RunnableBindingBase) else {}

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
        model, tools = self._with_tools(request.tools) if request.tools else (self._model, {})
        try:
            with outside_any_graph(role=request.role) as config:
                # A bare model finds it in the context. A wrapper would replace it there with its own.
                passed = () if isinstance(model, BaseChatModel) else (config,)
                message = await model.ainvoke(request.messages, *passed, **tools)
        except Exception as error:  # Each provider raises its own kinds.
            secrets = secrets_in([_arguments(model) for model in self._inside()])
            raise as_model_error(
                error, self.name, request.schema is not None, secrets, bool(request.tools)
            ) from None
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
            calling=_calling(message) if request.tools else None,
            chance_of_yes=chance_of_yes(facts.get("logprobs")),
        )
