"""From what the user names to a transport."""

import warnings
from typing import TYPE_CHECKING, Any, TypeAlias

from expert_router.core.errors import InputError
from expert_router.llm.params import Params
from expert_router.llm.transport import Transport

if TYPE_CHECKING:
    from langchain_core.language_models import LanguageModelInput
    from langchain_core.runnables import Runnable

Model: TypeAlias = "str | Runnable[LanguageModelInput, Any]"


def open_transport(
    model: Model,
    api_base: str | None,
    key_variable: str,
    params: Params | None = None,
    inherited: Params | None = None,
) -> Transport:
    """`key_variable` names the environment variable whose key, if any, goes to `api_base`."""
    if isinstance(model, str):
        from expert_router.llm.litellm_transport import LiteLLMTransport

        return LiteLLMTransport(model, api_base, key_variable, params or {}, inherited or {})

    from expert_router.llm.langchain_transport import LangChainTransport

    transport = LangChainTransport(model)
    if api_base:
        raise InputError("api_base goes with a LiteLLM name. Set the address on the LangChain model itself.")
    if params:
        raise InputError(
            f"params go with a LiteLLM name. Set {', '.join(params)} on the LangChain model, or .bind() them."
        )
    if inherited:
        warnings.warn(
            f"{transport.name} is used as you set it up, without the run's {', '.join(inherited)}.",
            stacklevel=2,
        )
    return transport
