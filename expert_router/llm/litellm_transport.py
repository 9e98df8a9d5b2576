"""Models named as LiteLLM names them."""

import os
import warnings
from functools import cache
from typing import Any
from urllib.parse import urlsplit, urlunsplit

from expert_router.core.errors import InputError
from expert_router.llm.budget import dollars
from expert_router.llm.replies import map_subschemas
from expert_router.llm.transport import Price, Reply, Request, Schema

_TIME_TO_CONNECT = 4
_LONGEST_READ = 86_400
"""The gate keeps the real deadline."""
_LENGTH_BOUNDS = ("minLength", "maxLength", "minItems", "maxItems")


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

    def __init__(self, name: str, api_base: str | None, key_variable: str) -> None:
        self.name = name
        self.address = _without_credentials(api_base) if api_base else None
        self._api_base = api_base
        # With no key of its own, LiteLLM would send the provider's key to this other address.
        self._api_key = (os.environ.get(key_variable) or "none") if api_base else None
        try:
            provider = _litellm().get_llm_provider(name, api_base=api_base)[1]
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

    def sees_images(self) -> bool | None:
        return bool(self._facts.get("supports_vision")) if self._facts else None

    def price(self) -> Price | None:
        read, written = (self._facts.get(f"{way}_cost_per_token") for way in ("input", "output"))
        return None if read is None or written is None else (read * 1e6, written * 1e6)

    async def send(self, request: Request, max_tokens: int) -> Reply:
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
            temperature=request.temperature,
            seed=request.seed if request.temperature else None,
            max_tokens=max_tokens,
            drop_params=True,
            num_retries=0,
            timeout=httpx.Timeout(_LONGEST_READ, connect=_TIME_TO_CONNECT),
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
