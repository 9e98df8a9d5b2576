"""The user's LiteLLM parameters: which can be taken, and which pass from one model to another."""

import json
import re
from collections.abc import Mapping
from typing import Any

from expert_router.core.errors import InputError
from expert_router.llm.hiding import HIDDEN, is_headers, secrets_in

Params = dict[str, Any]

TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")
_NUMBERS = ("temperature", "top_p", "presence_penalty", "frequency_penalty")
PORTABLE = {*TOKEN_LIMITS, *_NUMBERS, "top_k", "seed", "stop", "reasoning_effort", "thinking", "verbosity"}
"""These mean the same on any server, and tell it nothing about another."""
_REFUSED = {
    r"model|model_list|deployment_id|custom_llm_provider|azure|(?=.*fallback).*": (
        "Name the model with the model setting"
    ),
    r"api_base|base_url|client|shared_session": "Give the address with the api_base setting",
    r"api_key": "Keys belong in the environment",
    r"messages|prompt|response_format|tools|tool_choice|parallel_tool_calls|functions|function_call": (
        "The panel writes the prompt and the reply's form itself"
    ),
    r"n|best_of|candidate_count|stream|stream_options": "The panel reads one whole reply to each request",
    r"(?:num|max)_retries|retry_\w+": "The panel retries by itself, so that every request is counted",
    r"(?:\w+_)?timeout": "Set timeout in the limits",
    r"max_(?:output|new)_tokens|num_predict": "Write max_tokens, which the cost caps count",
    r"(?=\w*cost_per_\w)\w+": "Set prices in the limits",
    r"cache|caching": "A run has its own reply cache",
    r"(?:additional_)?drop_params": "To leave a parameter out, set it to null (None in Python)",
    r"mock_\w+|acompletion|_\w+": "No real reply would come back",
}


def _fault(name: str, value: Any) -> str | None:
    if reason := next((why for names, why in _REFUSED.items() if re.fullmatch(names, name)), None):
        return f"cannot be set. {reason}"
    if value is None:
        return None
    if name in _NUMBERS and type(value) not in (int, float):
        return "should be a number"
    if name == "temperature" and value < 0:
        return "cannot be below 0"
    if name in TOKEN_LIMITS and (type(value) is not int or value < 1):
        return "should be a whole number of at least 1"
    if name == "seed" and type(value) is not int:
        return "should be a whole number"
    if is_headers(name) and not (isinstance(value, dict) and all(map(_fits_a_header, value.values()))):
        return 'should give each header as a line of ASCII text, as in {"X-Team": "lab"}'
    if name == "extra_body" and not isinstance(value, dict):
        return 'should give values by name, as in {"min_p": 0.1}'
    for inner in value if name == "extra_body" else ():
        if inner in (*TOKEN_LIMITS, "temperature", "seed"):
            return f"holds {inner}, which should be a parameter of its own"
        if fault := _fault(inner, None):
            return f"holds {inner}, which {fault}"
    return None


def _fits_a_header(value: object) -> bool:
    return isinstance(value, str) and value.isascii() and value.isprintable() and value == value.strip()


def checked_params(given: object, setting: str) -> Params:
    """A copy, as JSON data. No message repeats a value, which may be secret."""
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
        raise InputError(f'{setting} should give values by name, as in {{"temperature": 0.7}}.')
    params = {}
    for name in sorted(given):
        try:
            params[name] = json.loads(json.dumps(given[name], allow_nan=False))
        except (TypeError, ValueError, RecursionError):
            raise InputError(f"{setting}: {name} should be plain data that JSON can hold.") from None
        if fault := _fault(name, params[name]):
            raise InputError(f"{setting}: {name} {fault}.")
    if all(params.get(name) for name in TOKEN_LIMITS):
        raise InputError(f"{setting}: give max_tokens or max_completion_tokens, not both.")
    if any(secret.startswith(HIDDEN) for secret in secrets_in(params)):
        raise InputError(f"{setting} holds a value that was hidden when it was recorded. Give the real one.")
    return params


def inherited(params: Params, *, same_server: bool) -> Params:
    return {name: value for name, value in params.items() if same_server or name in PORTABLE}


def overlaid(below: Params, above: Params) -> Params:
    """Headers are laid over each other one by one."""
    replaced = TOKEN_LIMITS if above.keys() & TOKEN_LIMITS else ()
    headers = {
        name: below[name] | value
        for name, value in above.items()
        if is_headers(name) and isinstance(value, dict) and isinstance(below.get(name), dict)
    }
    return {name: value for name, value in below.items() if name not in replaced} | above | headers
