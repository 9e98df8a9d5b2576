"""Models named as LiteLLM names them."""

import os
import warnings
from copy import deepcopy
from functools import cache, cached_property
from typing import Any
from urllib.parse import urlsplit, urlunsplit

from expert_router.core.errors import InputError, ModelError
from expert_router.llm.budget import dollars
from expert_router.llm.callbacks import reported
from expert_router.llm.faults import PassingError, as_model_error
from expert_router.llm.hiding import hidden, is_headers, secrets_in
from expert_router.llm.litellm_params import ParamMapping
from expert_router.llm.params import TOKEN_LIMITS, Params, overlaid
from expert_router.llm.replies import map_subschemas
from expert_router.llm.transport import Price, Reply, Request, Schema

_TIME_TO_CONNECT = 4
_LONGEST_READ = 86_400
"""The gate keeps the real deadline."""
_LENGTH_BOUNDS = ("minLength", "maxLength", "minItems", "maxItems")
_EXCLUDE_A_TEMPERATURE = ("thinking", "reasoning_effort", "top_p")
"""Claude refuses a temperature of ours beside one of these."""


@cache
def _litellm() -> Any:
    # Otherwise the import fetches price lists and tokenizers, and loads any .env file it finds.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    # Its own types draw these from pydantic at the first call.
    warnings.filterwarnings("ignore", r".* using the `ReadOnly` qualifier", UserWarning)
    litellm.suppress_debug_info = True
    return litellm


def _without_credentials(address: str) -> str:
    parts = urlsplit(address)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError("api_base should be an address that starts with http:// or https://.")
    if "@" in parts.netloc:
        raise InputError("api_base must not hold a password. Put the key in EXPERT_ROUTER_API_KEY.")
    return urlunsplit((parts.scheme, parts.netloc, parts.path, "", ""))


def _refused_keywords(name: str) -> tuple[str, ...]:
    """OpenAI's fine-tuned models take no bounds. Gemini answers too many with a bare 400."""
    model = name.rpartition("/")[2]
    return _LENGTH_BOUNDS if model.startswith(("ft:", "gemini")) else ()


def _spelled_out(schema: Schema, without: tuple[str, ...]) -> Schema:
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


def _finish_reason(choice: Any) -> str:
    # OpenAI ends a refusal with "stop", and puts its words in a field of their own.
    if getattr(choice.message, "refusal", None):
        return "content_filter"
    return str(choice.finish_reason or "stop")


class LiteLLMTransport:
    identity = ""

    def __init__(
        self, name: str, api_base: str | None, key_variable: str, own: Params, inherited: Params
    ) -> None:
        self.name = name
        self.address = _without_credentials(api_base) if api_base else None
        self._api_base = api_base
        # With no key of its own, LiteLLM would send the provider's key to this other address.
        self._api_key = (os.environ.get(key_variable) or "none") if api_base else None
        try:
            model, provider, *_ = _litellm().get_llm_provider(name, api_base=api_base)
        except _litellm().BadRequestError as error:
            raise InputError(
                f"The model {name!r} names no provider that LiteLLM knows. Write provider/model; "
                f"for a server that speaks OpenAI's protocol, openai/{name} with its address as api_base."
            ) from error
        known = _litellm().model_cost
        listed = (known.get(key, {}) for key in (name, name.partition("/")[2]))
        self._facts: dict[str, Any] = next(
            (facts for facts in listed if provider in facts.get("litellm_provider", "")), {}
        )
        self._mapping = ParamMapping(_litellm(), name, model, provider)
        self._params = self._mapping.usable(overlaid(inherited, own), own)
        self.params: Params = hidden(self._params)
        self._longest: dict[int, int] = {}

    @cached_property
    def _takes_seed(self) -> bool:
        return "seed" not in self._params and self._mapping.sends(self._params, "seed", 1)

    def _temperature(self, asked: float) -> float | None:
        is_excluded = "claude" in self.name and any(map(self._params.get, _EXCLUDE_A_TEMPERATURE))
        return self._params.get("temperature", None if is_excluded else asked)

    def _limited(self, max_tokens: int) -> Params:
        has_own = any(map(self._params.get, TOKEN_LIMITS))
        return self._params if has_own else self._params | {"max_tokens": max_tokens}

    def longest_reply(self, max_tokens: int) -> int:
        if max_tokens not in self._longest:
            self._longest[max_tokens] = self._mapping.longest_reply(self._limited(max_tokens))
        return self._longest[max_tokens]

    def varies(self, temperature: float) -> bool:
        if self._params.get("seed") is not None:
            return False
        sent = self._temperature(temperature)
        # A model that is sent no temperature samples at its own.
        return self._takes_seed or sent != 0 or not self._mapping.sends(self._params, "temperature", sent)

    def sees_images(self) -> bool | None:
        return bool(self._facts.get("supports_vision")) if self._facts else None

    def price(self) -> Price | None:
        read, written = (self._facts.get(f"{way}_cost_per_token") for way in ("input", "output"))
        return None if read is None or written is None else (read * 1e6, written * 1e6)

    async def send(self, request: Request, max_tokens: int) -> Reply:
        return await reported(request, self.name, lambda: self._send(request, max_tokens))

    def _arguments(self, request: Request, max_tokens: int) -> Params:
        seed = request.seed if self._takes_seed else None
        given: Params = {"temperature": self._temperature(request.temperature), "seed": seed}
        given |= self._limited(max_tokens)
        headers = {k: v for name, part in given.items() if is_headers(name) and part for k, v in part.items()}
        # Of LiteLLM's three names for headers, this is the one that every provider's code reads.
        given = {name: part for name, part in given.items() if not is_headers(name)}
        given["headers"] = headers or None
        return deepcopy({name: value for name, value in given.items() if value is not None})

    async def _send(self, request: Request, max_tokens: int) -> Reply:
        arguments = self._arguments(request, max_tokens)
        try:
            return await self._complete(request, arguments)
        except Exception as error:  # Each provider raises its own kinds.
            fault = as_model_error(error, self.name, request.schema is not None, secrets_in(self._params))
            is_refusal = getattr(error, "status_code", None) in (400, 422) and type(fault) is ModelError
        if is_refusal and "seed" in arguments.keys() - self._params.keys() and "seed" in str(fault):
            if self._takes_seed:
                warnings.warn(f"The server of {self.name} refuses seeds, so none is sent.", stacklevel=1)
            self._takes_seed = False
            raise PassingError(str(fault))
        raise fault

    async def _complete(self, request: Request, arguments: Params) -> Reply:
        import httpx

        schema = request.schema and {
            "name": request.schema["title"],
            "schema": _spelled_out(request.schema, _refused_keywords(self.name)),
            "strict": True,
        }
        response = await _litellm().acompletion(
            model=self.name,
            messages=request.messages,
            api_base=self._api_base,
            api_key=self._api_key,
            response_format=schema and {"type": "json_schema", "json_schema": schema},
            drop_params=True,
            num_retries=0,
            timeout=httpx.Timeout(_LONGEST_READ, connect=_TIME_TO_CONNECT),
            **arguments,
        )
        choice = response.choices[0] if response.choices else None
        return Reply(
            text=(choice and choice.message.content) or "",
            finish_reason=_finish_reason(choice) if choice else "stop",
            prompt_tokens=response.usage.prompt_tokens,
            completion_tokens=response.usage.completion_tokens,
            served_by=response.model or self.name,
            cost=self._cost(response),
        )

    def _cost(self, response: Any) -> float | None:
        """LiteLLM's own figure knows of discounts for cached prefixes. Failing that, the list price."""
        if (price := self.price()) is None:
            return None
        listed = dollars(price, response.usage.prompt_tokens, response.usage.completion_tokens)
        return float(response._hidden_params.get("response_cost") or listed)
