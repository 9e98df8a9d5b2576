"""The state machine. Each invocation takes one stage, or concludes, so later stages are never in reach."""

from functools import cache
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from expert_router.core.errors import InputError
from expert_router.core.results import StageResult
from expert_router.core.staging import numbered
from expert_router.graph.state import CaseState, Panel
from expert_router.tools.image_evidence import with_images_read


async def admit(state: CaseState, runtime: Runtime[Panel]) -> CaseState:
    arrival, stages = state["arrival"], state.get("stages", ())
    assert arrival is not None
    carried = stages[-1].differential if stages else ()
    known = state.get("evidence", ())
    evidence = numbered(arrival.evidence, len(known), len(stages) + 1)
    evidence, calls = await with_images_read(runtime.context.image_tools, known, evidence)
    return {
        "evidence": known + evidence,
        "stages": stages,
        "current": StageResult(name=arrival.name, evidence=evidence, differential=carried, tool_calls=calls),
        "has_news": bool(evidence),
        "asks": runtime.context.task.asks(arrival),
        "consultations": sum(stage.consultations for stage in stages),
    }


async def close(state: CaseState, runtime: Runtime[Panel]) -> CaseState:
    return {"stages": (*state["stages"], await runtime.context.task.close(state))}


async def conclude(state: CaseState, runtime: Runtime[Panel]) -> CaseState:
    if not state.get("evidence"):
        raise InputError("There is no evidence yet to conclude from.")
    return {"conclusion": await runtime.context.task.conclude(state)}


async def _arrival_or_conclusion(state: CaseState) -> str:
    return "admit" if state.get("arrival") else "conclude"


@cache
def stage_machine(work: CompiledStateGraph[Any, Any]) -> CompiledStateGraph[CaseState, Panel]:
    """`work` is the consulting round, or a graph that wraps it."""
    graph = StateGraph(CaseState, context_schema=Panel)
    graph.add_node(admit).add_node(work.get_name(), work).add_node(close).add_node(conclude)
    graph.add_edge("admit", work.get_name()).add_edge(work.get_name(), "close")
    graph.add_conditional_edges(START, _arrival_or_conclusion, ["admit", "conclude"])
    return graph.add_edge("close", END).add_edge("conclude", END).compile()
