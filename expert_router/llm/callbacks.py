"""LangChain's callbacks: which of the caller's are kept, and telling them of a request."""

import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, convert_to_messages
from langchain_core.messages.ai import UsageMetadata
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import get_async_callback_manager_for_config, var_child_runnable_config
from langchain_core.tracers.langchain import LangChainTracer
from langsmith import tracing_context

from expert_router.llm.transport import Reply, Request

_OF_A_GRAPH = ("__", "checkpoint_", "thread_id")
"""How the keys begin by which LangGraph hands down its state, checkpointer and store."""


def _current() -> RunnableConfig:
    return var_child_runnable_config.get() or {}


@contextmanager
def _under(config: RunnableConfig) -> Iterator[None]:
    token = var_child_runnable_config.set(config)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


def without_tracers(config: RunnableConfig) -> RunnableConfig:
    """A chain or graph around the panel hands down the tracer that the shell's variables gave it."""

    def others(handlers: list[BaseCallbackHandler]) -> list[BaseCallbackHandler]:
        return [handler for handler in handlers if not isinstance(handler, LangChainTracer)]

    if not (callbacks := config.get("callbacks")):
        return config
    if isinstance(callbacks, list):
        return config | {"callbacks": others(callbacks)}
    manager = callbacks.copy()
    manager.handlers = others(manager.handlers)
    manager.inheritable_handlers = others(manager.inheritable_handlers)
    return config | {"callbacks": manager}


@contextmanager
def traced_if(wanted: bool) -> Iterator[None]:
    """Tracing variables in the shell would otherwise upload the state, case text and all."""
    if wanted:
        yield
        return
    # LangChain has dropped these two. All they still do is make it raise when tracing is off.
    for name in ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER"):
        os.environ.pop(name, None)
    with tracing_context(enabled=False), _under(without_tracers(_current())):
        yield


@contextmanager
def outside_any_graph(**metadata: str) -> Iterator[RunnableConfig]:
    """Keeps the caller's callbacks and choices, but not the state or the checkpointer of its graph."""
    config = _current()
    chosen = {k: v for k, v in config.get("configurable", {}).items() if not k.startswith(_OF_A_GRAPH)}
    config = config | {"configurable": chosen, "metadata": config.get("metadata", {}) | metadata}
    with _under(config):
        yield config


async def reported(request: Request, model: str, send: Callable[[], Awaitable[Reply]]) -> Reply:
    """Send a request, and tell the callbacks of it as a LangChain model would."""
    callbacks = _current().get("callbacks")
    if not getattr(callbacks, "handlers", callbacks):
        return await send()
    manager = get_async_callback_manager_for_config(_current())
    provider, _, name = model.rpartition("/")
    about = {"role": request.role, "ls_provider": provider, "ls_model_name": name, "ls_model_type": "chat"}
    manager.add_metadata(about, inherit=False)
    try:
        messages = [convert_to_messages(request.messages)]
    except ValueError:  # A model's earlier tool call had arguments that are no JSON object.
        messages = [
            convert_to_messages(
                [m | {"tool_calls": []} if "tool_calls" in m else m for m in request.messages]
            )
        ]
    (run,) = await manager.on_chat_model_start(
        {"name": model}, messages, name=model, invocation_params={"model": model}
    )
    try:
        reply = await send()
    except BaseException as error:
        await run.on_llm_error(error)
        raise
    await run.on_llm_end(_as_result(reply))
    return reply


def _as_result(reply: Reply) -> LLMResult:
    read, written = reply.prompt_tokens, reply.completion_tokens
    message = AIMessage(
        reply.text,
        additional_kwargs={"tool_calls": reply.calling["tool_calls"]} if reply.calling else {},
        usage_metadata=UsageMetadata(input_tokens=read, output_tokens=written, total_tokens=read + written),
        response_metadata={"model_name": reply.served_by, "finish_reason": reply.finish_reason},
    )
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return LLMResult(
        generations=[[ChatGeneration(message=message)]],
        llm_output={"model_name": reply.served_by, "token_usage": usage},
    )
