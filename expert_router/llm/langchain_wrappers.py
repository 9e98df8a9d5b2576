"""The chat models inside LangChain's wrappers."""

from typing import Any, NamedTuple

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import Runnable, RunnableConfig, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.config import merge_configs
from langchain_core.runnables.configurable import DynamicRunnable

from expert_router.core.errors import InputError


class BoundModel(NamedTuple):
    model: BaseChatModel
    bound: dict[str, Any]
    """The arguments that each call to it is given."""


def unwrapped(wrapper: object, config: RunnableConfig, bound: dict[str, Any]) -> list[BoundModel]:
    """The model that a call with `config` would reach, then its fallbacks."""
    if isinstance(wrapper, BaseChatModel):
        return [BoundModel(wrapper, bound)]
    if isinstance(wrapper, RunnableBindingBase):
        return unwrapped(wrapper.bound, wrapper._merge_configs(config), {**wrapper.kwargs, **bound})
    if isinstance(wrapper, RunnableWithFallbacks):
        return [found for inner in wrapper.runnables for found in unwrapped(inner, config, bound)]
    if isinstance(wrapper, DynamicRunnable):
        return unwrapped(*wrapper.prepare(config), bound)
    # What init_chat_model returns has a private class, in a package that need not be installed.
    if isinstance(wrapper, Runnable) and callable(build := getattr(type(wrapper), "_model", None)):
        try:
            built = build(wrapper, merge_configs(config))
        except (TypeError, ValueError, ImportError) as error:
            raise InputError(
                f"The configurable model cannot be built ({type(error).__name__}). Name its model in "
                "init_chat_model, or with .with_config(configurable={'model': ...})."
            ) from error
        return unwrapped(built, config, bound)
    raise InputError(
        f"A model is a LiteLLM name or a LangChain chat model, not {type(wrapper).__name__}. The chat model "
        "may be bound, configured, or given retries or fallbacks, but not chained to a prompt or a parser."
    )
