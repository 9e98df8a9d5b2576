"""LiteLLM itself, and what it says of a model.

Its import takes seconds. So what it has said is kept in the cache folder, and an estimate or a check of
settings does without it. Once it is imported, as it is before any request, it is always asked afresh.
"""

import hashlib
import json
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

from expert_router.files.storage import atomic_file, cache_folder
from expert_router.knowledge.cache import code_fingerprint

_Question = ParamSpec("_Question")
_Answer = TypeVar("_Answer")
_OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_MODE": "PRODUCTION",
}
"""Otherwise the import fetches price lists and tokenizers, and loads any .env file it finds."""
_kept: set[Path] = set()


@cache
def litellm() -> Any:
    for name, value in _OFFLINE.items():
        os.environ.setdefault(name, value)
    import litellm

    # Its own types draw these from pydantic at the first call.
    warnings.filterwarnings("ignore", r".* using the `ReadOnly` qualifier", UserWarning)
    # And this when a request is cancelled, as at the end of a run with a bad key.
    warnings.filterwarnings("ignore", r"coroutine '\w+\.a\w*completion' was never awaited", RuntimeWarning)
    litellm.suppress_debug_info = True
    return litellm


@cache
def _versions() -> tuple[str, str]:
    return version("litellm"), code_fingerprint("llm/litellm_models", "llm/litellm_params")


def remembered(ask: Callable[_Question, _Answer]) -> Callable[_Question, _Answer]:
    """For a function of JSON data whose answer is JSON data, and holds nothing secret."""

    @wraps(ask)
    def answer(*question: _Question.args, **named: _Question.kwargs) -> _Answer:
        # The user may have set LiteLLM to fetch today's prices, or to go through a proxy.
        if any("LITELLM" in name and value != _OFFLINE.get(name) for name, value in os.environ.items()):
            return ask(*question, **named)
        key = json.dumps([_versions(), ask.__name__, question, named], sort_keys=True)
        file = cache_folder() / "litellm" / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"
        if "litellm" not in sys.modules:
            with suppress(OSError, ValueError):
                return cast(_Answer, json.loads(file.read_bytes()))
        found = ask(*question, **named)
        if file not in _kept:
            _kept.add(file)
            with suppress(OSError, TypeError), atomic_file(file) as stream:
                stream.write(json.dumps(found).encode())
        return found

    return answer
