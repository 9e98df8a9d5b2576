"""The state machine. Each invocation takes one stage, or concludes, so later stages are never in reach."""

from functools import cache
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Send

from expert_router.errors import InputError, ModelError
from expert_router.experts.checking import checked_opinion
from expert_router.experts.protocol import Brief
from expert_router.graph.fusion import fuse
from expert_router.graph.results import ExpertFailure, StageResult
from expert_router.graph.state import CaseState, Consultation, Panel
from expert_router.memory.notes import Notes
from expert_router.memory.opinion import Opinion
from expert_router.routing.protocol import Situation


async def _arrival_or_conclusion(state: CaseState) -> str:
    return "admit" if state.get("arrival") else "conclude"


async def admit(state: CaseState) -> CaseState:
    arrival, stages = state["arrival"], state.get("stages", ())
    assert arrival is not None
    carried = stages[-1].differential if stages else ()
    return {
        "evidence": state.get("evidence", ()) + arrival.evidence,
        "current": StageResult(name=arrival.name, evidence=arrival.evidence, differential=carried),
    }


async def route(state: CaseState, runtime: Runtime[Panel]) -> CaseState:
    panel, current, arrival = runtime.context, state["current"], state["arrival"]
    assert arrival is not None
    situation = Situation(
        experts=tuple(panel.experts),
        evidence=state["evidence"],
        new_evidence=current.evidence,
        stages_to_come=arrival.stages_to_come,
        differential=current.differential,
        earlier_opinions=state.get("counted", ()),
        discussion=current.opinions,
        round=len(current.routing),
        notes=state.get("notes", {}),
    )
    routing = await panel.router.route(situation)
    if unknown := [expert for expert in routing.experts if expert not in panel.experts]:
        raise InputError(f"The router picked {unknown[0]!r}, who is not on the panel.")
    experts = tuple(dict.fromkeys(current.experts + routing.experts))
    return {
        "current": current.model_copy(update={"routing": (*current.routing, routing), "experts": experts})
    }


async def _fan_out(state: CaseState) -> list[Send] | str:
    routing, notes = state["current"].routing[-1], state.get("notes", {})
    discussion = state["current"].opinions if routing.discuss else ()
    briefs = {
        expert: Brief(evidence=state["evidence"], notes=notes.get(expert, Notes()), discussion=discussion)
        for expert in routing.experts
    }
    return [Send("consult", Consultation(expert=e, brief=brief)) for e, brief in briefs.items()] or "fuse"


async def consult(state: Consultation, runtime: Runtime[Panel]) -> CaseState:
    panel, expert, brief = runtime.context, state["expert"], state["brief"]
    try:
        opinion = await panel.experts[expert].consult(brief)
    except ModelError as error:
        # Raising would cancel the other experts' requests, which are paid for.
        return {"answers": [ExpertFailure(expert=expert, cause=str(error))]}
    evidence_ids = [item.id for item in brief.evidence]
    return {"answers": [checked_opinion(opinion, expert, evidence_ids, panel.experts, panel.ontology)]}


async def remember(state: CaseState, runtime: Runtime[Panel]) -> dict[str, Any]:
    current, notes = state["current"], state.get("notes", {})
    opinions = tuple(answer for answer in state["answers"] if isinstance(answer, Opinion))
    failures = tuple(answer for answer in state["answers"] if isinstance(answer, ExpertFailure))
    kept = {
        o.expert: runtime.context.memory.remember(notes.get(o.expert, Notes()), o, state["evidence"])
        for o in opinions
    }
    heard = {
        "opinions": current.opinions + opinions,
        "failures": current.failures + failures,
        "memories": current.memories | kept,
    }
    return {
        "answers": None,
        "notes": notes | kept,
        "last_opinions": state.get("last_opinions", {}) | {opinion.expert: opinion for opinion in opinions},
        "current": current.model_copy(update=heard),
    }


async def close_stage(state: CaseState, runtime: Runtime[Panel]) -> CaseState:
    current, last = state["current"], state.get("last_opinions", {})
    if current.failures and not current.opinions:
        raise ModelError(f"No expert answered at stage {current.name!r}. {current.failures[0].cause}")
    standing = [expert for routing in current.routing for expert in routing.standing if expert in last]
    speakers = dict.fromkeys([*(opinion.expert for opinion in current.opinions), *standing])
    counted = tuple(last[expert] for expert in speakers)
    if counted:
        current = current.model_copy(update={"differential": fuse(counted, runtime.context.ontology)})
    return {"stages": (*state.get("stages", ()), current), "counted": counted or state.get("counted", ())}


async def conclude(state: CaseState, runtime: Runtime[Panel]) -> CaseState:
    if not state["evidence"]:
        raise InputError("There is no evidence in the stages that were run.")
    concluder, fused = runtime.context.concluder, state["stages"][-1].differential
    return {"conclusion": await concluder.conclude(state["evidence"], state["counted"], fused)}


async def _unless_empty(state: CaseState) -> str:
    return "route" if state["current"].evidence else "fuse"


async def _another_round(state: CaseState) -> str:
    return "route" if state["current"].routing[-1].again else "fuse"


def build_graph() -> StateGraph[CaseState, Panel]:
    graph = StateGraph(CaseState, context_schema=Panel)
    graph.add_node(admit)
    graph.add_node(route)
    graph.add_node(consult, input_schema=Consultation)
    graph.add_node(remember)
    graph.add_node("fuse", close_stage)
    graph.add_node(conclude)
    graph.add_conditional_edges(START, _arrival_or_conclusion, ["admit", "conclude"])
    graph.add_conditional_edges("admit", _unless_empty, ["route", "fuse"])
    graph.add_conditional_edges("route", _fan_out, ["consult", "fuse"])
    graph.add_edge("consult", "remember")
    graph.add_conditional_edges("remember", _another_round, ["route", "fuse"])
    graph.add_edge("fuse", END)
    graph.add_edge("conclude", END)
    return graph


@cache
def machine() -> CompiledStateGraph[CaseState, Panel]:
    return build_graph().compile()
