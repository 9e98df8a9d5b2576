"""The panel as a LangChain Runnable, and as a graph that can be a node in another."""

from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import aclosing, closing
from typing import Any, TypedDict

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from expert_router.core.background import await_in_background, wait_for
from expert_router.core.case import Case
from expert_router.core.errors import InputError
from expert_router.core.results import Result, StageResult
from expert_router.llm.callbacks import traced_if, without_tracers
from expert_router.runs.case_runner import CaseInProgress

_Start = Callable[[Case], CaseInProgress]
_NAME = "ExpertRouter"
_END = object()


def _as_case(given: object) -> Case:
    if isinstance(given, Case):
        return given
    if isinstance(given, str | list | tuple):
        given = {"stages": [given] if isinstance(given, str) else given}
    if not isinstance(given, Mapping):
        raise InputError(
            "The panel takes a Case, a dict of its fields, a text, or a list with a text for each stage, "
            f"not {type(given).__name__}."
        )
    return Case(**{"id": "case", **given})


def _steps(steps: Any, tracing: bool) -> Iterator[Any]:
    """Tracing is set for each step alone, since a generator shares its context with whoever reads it."""
    with closing(steps):
        while True:
            with traced_if(tracing):
                step = next(steps, _END)
            if step is _END:
                return
            yield step


async def _async_steps(steps: Any, tracing: bool) -> AsyncIterator[Any]:
    async with aclosing(steps):
        while True:
            with traced_if(tracing):
                step = await anext(steps, _END)
            if step is _END:
                return
            yield step


class PanelRunnable(Runnable[Any, Any]):
    def __init__(self, start: _Start, tracing: bool) -> None:
        self._start, self._tracing, self.name = start, tracing, _NAME

    def _allowed(self, config: RunnableConfig | None) -> RunnableConfig | None:
        return config if self._tracing or not config else without_tracers(config)

    def _diagnose(self, given: object) -> Result:
        return wait_for(self._start(_as_case(given)).finish())

    async def _adiagnose(self, given: object) -> Result:
        return await await_in_background(self._start(_as_case(given)).finish())

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        with traced_if(self._tracing):
            return self._call_with_config(self._diagnose, input, self._allowed(config))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        with traced_if(self._tracing):
            return await self._acall_with_config(self._adiagnose, input, self._allowed(config))

    def stream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[Any]:
        def stages(inputs: Iterator[Any]) -> Iterator[StageResult | Result]:
            working = self._start(_as_case(*inputs))
            while working.waiting:
                yield wait_for(working.next_stage())
            yield wait_for(working.finish())

        steps = self._transform_stream_with_config(iter([input]), stages, self._allowed(config))
        return _steps(steps, self._tracing)

    def astream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> AsyncIterator[Any]:
        async def once() -> AsyncIterator[Any]:
            yield input

        async def stages(inputs: AsyncIterator[Any]) -> AsyncIterator[StageResult | Result]:
            working = self._start(_as_case(await anext(inputs)))
            while working.waiting:
                yield await await_in_background(working.next_stage())
            yield await await_in_background(working.finish())

        steps = self._atransform_stream_with_config(once(), stages, self._allowed(config))
        return _async_steps(steps, self._tracing)


class _Input(TypedDict):
    case: Any


class _Output(TypedDict):
    result: Result


class _State(_Input, _Output):
    pass


class _UntracedGraph(CompiledStateGraph[Any, Any, Any, Any]):
    """A plain graph obeys the shell's tracing variables. Every way of running one goes through these two."""

    def stream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Iterator[Any]:
        return _steps(super().stream(input, config and without_tracers(config), **kwargs), False)

    def astream(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> AsyncIterator[Any]:
        return _async_steps(super().astream(input, config and without_tracers(config), **kwargs), False)


def _case_in(state: _Input) -> Any:
    if "case" not in state:
        raise InputError('The panel reads the key "case" of the state, and there is none.')
    return state["case"]


def panel_graph(start: _Start, tracing: bool) -> CompiledStateGraph[Any, Any, Any, Any]:
    """The case stays in this graph's state. The experts work in another, a stage at a time."""
    node: Runnable[Any, Any] = _case_in | PanelRunnable(start, tracing) | (lambda result: {"result": result})
    builder = StateGraph(_State, input_schema=_Input, output_schema=_Output)
    graph = builder.add_node("diagnose", node).add_edge(START, "diagnose").compile(name=_NAME)
    parts = {name: part for name, part in vars(graph).items() if name != "__orig_class__"}
    return graph if tracing else _UntracedGraph(**parts)
