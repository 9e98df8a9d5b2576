"""What LiteLLM knows of a model by its name."""

import re
from importlib.util import find_spec
from typing import Any

from expert_router.core.errors import InputError
from expert_router.llm.litellm_library import litellm, remembered


@remembered
def model_and_provider(name: str, api_base: str | None) -> list[str]:
    try:
        return list(litellm().get_llm_provider(name, api_base=api_base)[:2])
    except litellm().BadRequestError as error:
        raise InputError(
            f"The model {name!r} names no provider that LiteLLM knows. Write provider/model; "
            f"for a server that speaks OpenAI's protocol, openai/{name} with its address as api_base."
        ) from error


@remembered
def listed_facts(name: str, provider: str) -> dict[str, Any]:
    """Of the model, of the one that it was tuned from, or of it by another route. Empty if none is listed."""
    model = name.partition("/")[2] or name
    tuned_from = ":".join(model.split(":")[:2]) if model.startswith("ft:") else model
    keys = (name, model, tuned_from, re.sub(r"^(?:converse|invoke)/", "", model), f"{provider}/{model}")
    listed = (litellm().model_cost.get(key, {}) for key in keys)
    return next((facts for facts in listed if provider in facts.get("litellm_provider", "")), {})


def check_packages(name: str, provider: str) -> None:
    if provider.startswith("vertex") and not (find_spec("google") and find_spec("google.auth")):
        raise InputError(
            f"{name} needs Google's packages. Run: pip install google-auth google-cloud-aiplatform"
        )
