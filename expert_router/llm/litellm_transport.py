"""Models named as LiteLLM names them."""

import math
import os
import warnings
from copy import deepcopy
from functools import cached_property
from typing import Any

from expert_router.core.errors import ModelError
from expert_router.llm.addresses import address_arguments, check_address, recorded_address
from expert_router.llm.budget import dollars
from expert_router.llm.callbacks import reported
from expert_router.llm.faults import PassingError, as_model_error
from expert_router.llm.hiding import hidden, is_headers, secrets_in
from expert_router.llm.litellm_library import litellm
from expert_router.llm.litellm_models import check_packages, listed_facts, model_and_provider
from expert_router.llm.litellm_params import ParamMapping
from expert_router.llm.params import TOKEN_LIMITS, Params, overlaid
from expert_router.llm.replies import spelled_out
from expert_router.llm.tool_steps import native_call
from expert_router.llm.transport import Message, Price, Reply, Request
from expert_router.llm.yes_or_no import LOGPROB_PARAMS, chance_of_yes

_TIME_TO_CONNECT = 4
_LONGEST_READ = 86_400
"""The gate keeps the real deadline."""
_LENGTH_BOUNDS = ("minLength", "maxLength", "minItems", "maxItems")
_EXCLUDE_A_TEMPERATURE = ("thinking", "reasoning_effort", "top_p")
"""Claude refuses a temperature of ours beside one of these."""
_OF_REASONING_MODELS = ("reasoning_effort", "verbosity")


def _refused_keywords(name: str) -> tuple[str, ...]:
    """OpenAI's fine-tuned models take no bounds. Gemini answers too many with a bare 400."""
    model = name.rpartition("/")[2]
    return _LENGTH_BOUNDS if model.startswith(("ft:", "gemini")) else ()


def _finish_reason(choice: Any) -> str:
    # OpenAI ends a refusal with "stop", and puts its words in a field of their own.
    if getattr(choice.message, "refusal", None):
        return "content_filter"
    return str(choice.finish_reason or "stop")


def _calling(message: Any, model: str) -> Message | None:
    """With its thinking, which Claude and DeepSeek want back. Gemini's signature is in a call's id."""
    made = [(call.id, call.function) for call in message.tool_calls or ()]
    if not made and (legacy := getattr(message, "function_call", None)):
        made = [(None, legacy)]
    if not made:
        return None
    calls = [native_call(n, call_id, f.name, f.arguments) for n, (call_id, f) in enumerate(made)]
    thought = {
        name: part
        for name in ("thinking_blocks", "reasoning_content")
        if (part := getattr(message, name, None))
    }
    # LiteLLM would send Gemini an empty text as a part of its own.
    content = message.content or (None if "gemini" in model else "")
    return {"role": "assistant", "content": content, "tool_calls": calls, **thought}


class LiteLLMTransport:
    identity = ""

    def __init__(
        self, name: str, api_base: str | None, key_variable: str, own: Params, inherited: Params
    ) -> None:
        self.name = name
        if api_base:
            check_address(api_base)
        # With no key of its own, LiteLLM would send the provider's key to this other address.
        self._api_key = (os.environ.get(key_variable) or "none") if api_base else None
        model, provider = model_and_provider(name, api_base and recorded_address(api_base, ""))
        check_packages(name, provider)
        self.address = recorded_address(api_base, provider) if api_base else None
        self._place = address_arguments(api_base, provider) if api_base else {}
        self._query = self._place.pop("default_query", None)
        self._clients: dict[int, Any] = {}
        given = overlaid(inherited, own)
        self._listed_as = str(given.get("base_model") or name), provider
        self._facts = listed_facts(*self._listed_as)
        # A deployment's name says nothing of its model, so only the server can refuse these.
        is_deployment = provider == "azure" and not self._facts
        trusted = [key for key in _OF_REASONING_MODELS if is_deployment and given.get(key)]
        self._mapping = ParamMapping(name, model, provider)
        self._params = self._mapping.usable(
            ({"allowed_openai_params": trusted} if trusted else {}) | given, own
        )
        self.params: Params = hidden({key: part for key, part in self._params.items() if key in given})
        self._refused: set[str] = set()
        """Settings of ours that the server has said it does not take."""
        self._longest: dict[int, int] = {}

    def prepare(self) -> None:
        litellm()
        self._facts = listed_facts(*self._listed_as)

    @cached_property
    def _takes_seed(self) -> bool:
        return "seed" not in self._params and self._mapping.sends(self._params, "seed", 1)

    @cached_property
    def _gives_logprobs(self) -> bool:
        """The parameter logprobs=false asks for stated risks."""
        return self._params.get("logprobs", True) and self._mapping.sends(self._params, "logprobs", True)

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
        is_seeded = self._takes_seed and "seed" not in self._refused
        return is_seeded or sent != 0 or not self._mapping.sends(self._params, "temperature", sent)

    def sees_images(self) -> bool | None:
        return bool(self._facts.get("supports_vision")) if self._facts else None

    def calls_tools(self) -> bool | None:
        # Another server may answer to a listed name, and ignore tools.
        return True if self._facts.get("supports_function_calling") and not self.address else None

    def price(self) -> Price | None:
        read, written = (self._facts.get(f"{way}_cost_per_token") for way in ("input", "output"))
        return None if read is None or written is None else (read * 1e6, written * 1e6)

    async def send(self, request: Request, max_tokens: int) -> Reply:
        return await reported(request, self.name, lambda: self._send(request, max_tokens))

    def _arguments(self, request: Request, max_tokens: int) -> Params:
        seed = request.seed if self._takes_seed else None
        given: Params = {"temperature": self._temperature(request.temperature), "seed": seed}
        given = {name: value for name, value in given.items() if name not in self._refused}
        if request.wants_logprobs and self._gives_logprobs and "logprobs" not in self._refused:
            given |= LOGPROB_PARAMS
        given |= self._limited(max_tokens)
        if "max_tokens" in self._refused and given.get("max_tokens"):
            given["max_completion_tokens"] = given.pop("max_tokens")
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
            fault = as_model_error(
                error, self.name, request.schema is not None, secrets_in(self._params), bool(request.tools)
            )
            said = str(error).lower().replace("_", "").replace(" ", "")
            is_refusal = getattr(error, "status_code", None) in (400, 422) and type(fault) is ModelError
        # Providers refuse these in many ways, OpenAI with a 403.
        if arguments.get("logprobs") and "logprobs" not in self._params and "logprob" in said:
            self._refused.add("logprobs")
            raise PassingError(str(fault), kind="adjusted")
        if is_refusal and (setting := self._setting_refused(str(fault), arguments)):
            if setting == "seed" and setting not in self._refused:
                warnings.warn(f"The server of {self.name} refuses seeds, so none is sent.", stacklevel=1)
            self._refused.add(setting)
            raise PassingError(str(fault), kind="adjusted")
        raise fault

    def _setting_refused(self, said: str, arguments: Params) -> str | None:
        """One that can be left out or renamed without going against what the user asked for."""
        if "max_tokens" in arguments and "max_completion_tokens" in said and "unsupported" in said.lower():
            return "max_tokens"
        ours = arguments.keys() - self._params.keys()
        return next((name for name in ("seed", "temperature") if name in ours and name in said), None)

    async def _complete(self, request: Request, arguments: Params) -> Reply:
        import httpx

        schema = request.schema and {
            "name": request.schema["title"],
            "schema": spelled_out(request.schema, _refused_keywords(self.name)),
            "strict": True,
        }
        if self._query:
            arguments = arguments | {"client": self._client_with_query()}
        if request.tools:
            arguments = arguments | {"tools": deepcopy(request.tools)}
        response = await litellm().acompletion(
            model=self.name,
            messages=deepcopy(request.messages) if request.tools else request.messages,
            api_key=self._api_key,
            response_format=schema and {"type": "json_schema", "json_schema": schema},
            drop_params=True,
            num_retries=0,
            timeout=httpx.Timeout(_LONGEST_READ, connect=_TIME_TO_CONNECT),
            **self._place | arguments,
        )
        choice = response.choices[0] if response.choices else None
        reason = _finish_reason(choice) if choice else "stop"
        # Some servers say "stop" whatever ended the reply.
        is_full = response.usage.completion_tokens in map(arguments.get, TOKEN_LIMITS)
        return Reply(
            text=(choice and choice.message.content) or "",
            finish_reason="length" if reason == "stop" and is_full else reason,
            prompt_tokens=response.usage.prompt_tokens,
            completion_tokens=response.usage.completion_tokens,
            served_by=response.model or self.name,
            cost=self._cost(response),
            reasoning=(choice and getattr(choice.message, "reasoning_content", None)) or "",
            calling=_calling(choice.message, self.name) if choice and request.tools else None,
            chance_of_yes=chance_of_yes(getattr(choice, "logprobs", None)),
        )

    def _client_with_query(self) -> Any:
        """LiteLLM has no other way to send one. A client belongs to one process."""
        from openai import AsyncOpenAI

        if os.getpid() not in self._clients:
            self._clients[os.getpid()] = AsyncOpenAI(
                base_url=self._place["api_base"],
                api_key=self._api_key,
                default_query=self._query,
                max_retries=0,
            )
        return self._clients[os.getpid()]

    def _cost(self, response: Any) -> float | None:
        """The provider's own figure, or LiteLLM's, which knows of discounts. Failing that, the list price."""
        stated = getattr(response.usage, "cost", None)
        if isinstance(stated, int | float) and 0 <= stated < math.inf:
            return float(stated)
        if reckoned := response._hidden_params.get("response_cost"):
            return float(reckoned)
        price = self.price()
        return (
            dollars(price, response.usage.prompt_tokens, response.usage.completion_tokens) if price else None
        )
