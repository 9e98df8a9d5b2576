"""From what the user names to a transport."""

from typing import TYPE_CHECKING, TypeAlias

from expert_router.core.errors import InputError
from expert_router.llm.transport import Transport

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

Model: TypeAlias = "str | BaseChatModel"


def open_transport(model: Model, api_base: str | None, key_variable: str) -> Transport:
    """`key_variable` names the environment variable whose key, if any, goes to `api_base`."""
    if isinstance(model, str):
        from expert_router.llm.litellm_transport import LiteLLMTransport

        return LiteLLMTransport(model, api_base, key_variable)

    from langchain_core.language_models import BaseChatModel

    from expert_router.llm.langchain_transport import LangChainTransport

    if not isinstance(model, BaseChatModel):
        raise InputError(f"A model is a LiteLLM name or a LangChain chat model, not {type(model).__name__}.")
    if api_base:
        raise InputError("api_base goes with a LiteLLM name. Set the address on the LangChain model itself.")
    return LangChainTransport(model)
