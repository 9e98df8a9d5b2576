"""Finding out, before any request, what LiteLLM would do with the user's parameters."""

import inspect
import warnings
from collections.abc import Collection
from copy import deepcopy
from difflib import get_close_matches

from expert_router.core.errors import InputError
from expert_router.llm.hiding import is_headers, is_secret
from expert_router.llm.litellm_library import litellm, remembered
from expert_router.llm.params import PORTABLE, TOKEN_LIMITS, Params

_OF_OPEN_SERVERS = {"min_p", "repetition_penalty", "num_ctx"}
_PROVIDERS_OWN = {*_OF_OPEN_SERVERS, "top_k", "safety_settings", "extra_body"}
_CLOUD_PREFIXES = ("aws_", "azure_", "vertex_", "watsonx_")
_HAVE_VERSIONS = ("azure", "vertex", "watsonx")
_STEER_THE_MAPPING = ("allowed_openai_params", "base_model", "api_version")
_DECIDE_ON_OTHERS = ("reasoning_effort", "thinking")
"""Whether a model takes a temperature can depend on these."""


def _translation(model: str, provider: str, given: Params) -> Params | None:
    try:
        return dict(
            litellm().get_optional_params(model, custom_llm_provider=provider, drop_params=False, **given)
        )
    except Exception:  # Each provider's mapping raises its own kinds.
        return None


@remembered
def _local_names() -> list[str]:
    return [*litellm().types.utils.all_litellm_params, "organization"]


@remembered
def _known_names() -> list[str]:
    named = inspect.signature(litellm().acompletion).parameters
    return [*named, *litellm().OPENAI_CHAT_COMPLETION_PARAMS, *_PROVIDERS_OWN]


class ParamMapping:
    """LiteLLM's translation of parameters for one model."""

    def __init__(self, name: str, model: str, provider: str) -> None:
        self._name, self._model, self._provider = name, model, provider
        self._local = set(_local_names())

    def _is_local(self, name: str) -> bool:
        """It sets up the connection or LiteLLM itself, and is no part of the request's body."""
        return name in self._local or is_headers(name) or is_secret(name) or name.startswith(_CLOUD_PREFIXES)

    def _translated(self, params: Params) -> Params | None:
        """None if the model does not take them."""
        given = {
            name: deepcopy(value)
            for name, value in params.items()
            if value is not None and (name in _STEER_THE_MAPPING or not self._is_local(name))
        }
        # Any others, such as extra_body, may hold a secret.
        translate = remembered(_translation) if given.keys() <= PORTABLE else _translation
        return translate(self._model, self._provider, given)

    def sends(self, params: Params, name: str, value: object) -> bool:
        return self._translated(params | {name: value}) not in (None, self._translated(params | {name: None}))

    def longest_reply(self, params: Params) -> int:
        """For some models LiteLLM adds the budget for thinking to the limit."""
        limits = [(self._translated(params) or {}).get("max_tokens"), *map(params.get, TOKEN_LIMITS)]
        return max(limit for limit in limits if isinstance(limit, int))

    def usable(self, params: Params, own: Collection[str]) -> Params:
        """Refuses one of `own` that the model does not take. An inherited one is left out, with a warning."""
        kept = {name: value for name, value in params.items() if value is None or self._is_local(name)}
        if kept.get("api_version") and not self._provider.startswith(_HAVE_VERSIONS):
            self._warn(f"{self._name} has no api_version, so LiteLLM does not send it.")
        for name in sorted(params.keys() - kept.keys(), key=lambda n: (n not in _DECIDE_ON_OTHERS, n)):
            self._check_spelling(name)
            translated, before = self._translated(kept | {name: params[name]}), self._translated(kept)
            if translated is not None or before is None:
                if (translated == before is not None and params[name]) or self._is_lost_later(name, kept):
                    self._warn(f"LiteLLM sends nothing to {self._name} for the parameter {name}.")
                kept[name] = params[name]
            elif name in own:
                raise InputError(
                    f"LiteLLM says that {self._name} does not take {name}, or not with this value. Leave it "
                    f'out or, if the server does take it, add the parameter allowed_openai_params=["{name}"].'
                )
            else:
                self._warn(
                    f"{self._name} does not take the run's {name}, so it is asked without. Set {name} to "
                    "null in its own parameters to say that this is meant."
                )
        return kept

    def _is_lost_later(self, name: str, beside: Params) -> bool:
        """The translation passes these on, and they are left out as the request's body is written."""
        if self._provider.startswith(("gemini", "vertex")) and "gemini" in self._model:
            return name in _OF_OPEN_SERVERS
        return name == "top_k" and "claude" in self._model and not self.sends(beside, "top_p", 0.5)

    def _check_spelling(self, name: str) -> None:
        known = _known_names()
        if name in known:
            return
        remedy = "If it is the server's own parameter, give it inside extra_body."
        if close := get_close_matches(name.lower(), known, 1, 0.8):
            raise InputError(f"LiteLLM has no parameter {name!r}. Did you mean {close[0]!r}? {remedy}")
        self._warn(f"LiteLLM does not know the parameter {name!r}, and {self._name} may ignore it. {remedy}")

    @staticmethod
    def _warn(message: str) -> None:
        warnings.warn(message, stacklevel=2)
