"""Models named as LiteLLM names them."""

import os
import re
import warnings
from functools import cache
from typing import Any

from expert_router.errors import InputError, ModelError
from expert_router.llm.transport import Reply, Request, SchemaRefusedError

_ABOUT_SCHEMA = re.compile(r"response_format|json_schema|structured output", re.IGNORECASE)
_TIMEOUT = 600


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


class LiteLLMTransport:
    def __init__(self, name: str, api_base: str | None) -> None:
        self.name = name
        self._api_base = api_base
        # With no key of its own, LiteLLM would send the provider's key to this other address.
        self._api_key = (os.environ.get("EXPERT_ROUTER_API_KEY") or "none") if api_base else None
        try:
            _litellm().get_llm_provider(name, api_base=api_base)
        except _litellm().BadRequestError as error:
            raise InputError(
                f"The model {name!r} names no provider that LiteLLM knows. Write provider/model; "
                f"for a server that speaks OpenAI's protocol, openai/{name} with its address as api_base."
            ) from error

    def sees_images(self) -> bool | None:
        known = _litellm().model_cost
        facts = known.get(self.name) or known.get(self.name.partition("/")[2])
        return None if facts is None else bool(facts.get("supports_vision"))

    async def send(self, request: Request) -> Reply:
        import openai

        schema = request.schema and {
            "name": request.schema["title"],
            "schema": request.schema,
            "strict": True,
        }
        try:
            response = await _litellm().acompletion(
                model=self.name,
                messages=request.messages,
                api_base=self._api_base,
                api_key=self._api_key,
                response_format=schema and {"type": "json_schema", "json_schema": schema},
                temperature=request.temperature,
                seed=request.seed if request.temperature else None,
                drop_params=True,
                num_retries=0,
                timeout=_TIMEOUT,
            )
        except openai.APIError as error:
            refused = (
                schema and isinstance(error, openai.BadRequestError) and _ABOUT_SCHEMA.search(str(error))
            )
            raise (SchemaRefusedError if refused else ModelError)(f"{self.name}: {error}") from error
        choice = response.choices[0] if response.choices else None
        return Reply(
            text=(choice and choice.message.content) or "",
            finish_reason=(choice and choice.finish_reason) or "stop",
            prompt_tokens=response.usage.prompt_tokens,
            completion_tokens=response.usage.completion_tokens,
            cost=self._cost(response),
        )

    def _cost(self, response: Any) -> float | None:
        known = _litellm().model_cost
        if self.name not in known and self.name.partition("/")[2] not in known:
            return None
        return float(_litellm().completion_cost(response, model=self.name))
