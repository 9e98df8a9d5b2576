"""The state machine. Each invocation takes one stage, or concludes, so later stages are never in reach."""

from functools import cache
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Send

from expert_router.core.background import compute_aside
from expert_router.core.errors import InputError, ModelError, UnavailableError
from expert_router.core.opinion import Notes, Opinion
from expert_router.core.protocols import Brief
from expert_router.core.results import ExpertFailure, StageResult
from expert_router.core.routing import Routing
from expert_router.core.staging import numbered
from expert_router.graph.checking import checked_opinion
from expert_router.graph.state import Branch, CaseState, Panel, calls_left, situation_of
from expert_router.seeking.seeker import joined
from expert_router.seeking.turns import collect, progress_of, review, seek
from expert_router.tasks.fusion import fuse, fuse_decisions

MAX_ROUNDS = 50


def _check_returned(value: object, kind: type, who: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{who} returned {type(value).__name__}, not {kind.__name__}.")


async def _arrival_or_conclusion(state: CaseState) -> str:
    return "admit" if state.get("arrival") else "conclude"


async def admit(state: CaseState) -> CaseState:
    arrival, stages = state["arrival"], state.get("stages", ())
    assert arrival is not None
    carried = stages[-1].differential if stages else ()
    known = state.get("evidence", ())
    evidence = numbered(arrival.evidence, len(known), len(stages) + 1)
    return {
        "evidence": known + evidence,
        "current": StageResult(name=arrival.name, evidence=evidence, differential=carried),
        "so_far": StageResult(name=arrival.name),
    }


async def route(state: CaseState, runtime: Runtime[Panel]) -> CaseState:
    panel, current = runtime.context, state["current"]
    situation = situation_of(state, panel)
    routing = await panel.router.route(situation) if calls_left(state, panel) else Routing(experts=())
    _check_returned(routing, Routing, "The router")
    # Later stages keep a call each, but never the last one that this stage could have.
    left = calls_left(state, panel)
    allowed = max(left - situation.stages_to_come, min(left, 0 if current.opinions else 1))
    picked = tuple(dict.fromkeys(routing.experts))
    if len(picked) > allowed:
        reasons = routing.reasons | dict.fromkeys(picked[allowed:], "left out by the cap on calls")
        routing = routing.model_copy(update={"reasons": reasons, "again": False})
    routing = routing.model_copy(update={"experts": picked[:allowed]})
    if unknown := [expert for expert in routing.experts if expert not in panel.experts]:
        raise InputError(f"The router picked {unknown[0]!r}, who is not on the panel.")
    experts = tuple(dict.fromkeys(current.experts + routing.experts))
    return {
        "current": current.model_copy(update={"routing": (*current.routing, routing), "experts": experts})
    }


async def _fan_out(state: CaseState, runtime: Runtime[Panel]) -> list[Send] | str:
    routing, notes, arrival = state["current"].routing[-1], state.get("notes", {}), state["arrival"]
    assert arrival is not None
    seeker = runtime.context.seeker
    shared = Brief(
        evidence=state["evidence"],
        notes=Notes(),
        discussion=state["current"].opinions if routing.discuss else (),
        decide=arrival.decide,
        asking=seeker.asking(progress_of(state)) if seeker else None,
    )
    briefs = {e: shared.model_copy(update={"notes": notes.get(e, Notes())}) for e in routing.experts}
    return [Send("consult", Branch(expert=e, brief=brief)) for e, brief in briefs.items()] or "remember"


async def consult(state: Branch, runtime: Runtime[Panel]) -> CaseState:
    panel, expert, brief = runtime.context, state["expert"], state["brief"]
    try:
        opinion = await panel.experts[expert].consult(brief)
    except UnavailableError:
        raise
    except ModelError as error:
        # Raising would cancel the other experts' requests, which are paid for.
        return {"answers": [ExpertFailure(expert=expert, cause=str(error))]}
    _check_returned(opinion, Opinion, f"The expert {expert}")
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
    for returned in kept.values():
        _check_returned(returned, Notes, "The memory")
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


async def fuse_opinions(state: CaseState, runtime: Runtime[Panel]) -> CaseState:
    current, last = state["current"], state.get("last_opinions", {})
    if current.failures and not current.opinions:
        raise ModelError(f"No expert answered at stage {current.name!r}. {current.failures[0].cause}")
    standing = [expert for routing in current.routing for expert in routing.standing if expert in last]
    speakers = dict.fromkeys([*(opinion.expert for opinion in current.opinions), *standing])
    counted = tuple(last[expert] for expert in speakers)
    if not counted:
        return {}
    fused = {
        "differential": fuse(counted, runtime.context.ontology),
        "decisions": fuse_decisions(current.opinions),
    }
    return {"current": current.model_copy(update=fused), "counted": counted}


async def close(state: CaseState, runtime: Runtime[Panel]) -> CaseState:
    stage, arrival, stages = (
        joined(state["so_far"], state["current"]),
        state["arrival"],
        state.get("stages", ()),
    )
    if (decider := runtime.context.decider) and arrival and arrival.decide:
        decisions = await compute_aside(
            decider, len(stages) + 1, state["evidence"], arrival.decide, stage.decisions
        )
        stage = stage.model_copy(update={"decisions": decisions})
    return {"stages": (*stages, stage)}


async def conclude(state: CaseState, runtime: Runtime[Panel]) -> CaseState:
    if not state.get("evidence"):
        raise InputError("There is no evidence yet to conclude from.")
    concluder, fused = runtime.context.concluder, state["stages"][-1].differential
    return {"conclusion": await concluder.conclude(state["evidence"], state.get("counted", ()), fused)}


async def _unless_empty(state: CaseState) -> str:
    return "route" if state["current"].evidence else "fuse"


async def _after_admitting(state: CaseState, runtime: Runtime[Panel]) -> str:
    return "collect" if runtime.context.seeker else await _unless_empty(state)


async def _another_round(state: CaseState, runtime: Runtime[Panel]) -> str:
    rounds = state["current"].routing
    is_stalled = len(rounds) > 1 and not rounds[-1].experts
    if rounds[-1].again and not is_stalled and len(rounds) < MAX_ROUNDS:
        return "route"
    return "review" if runtime.context.seeker else "fuse"


async def _unless_all_heard(state: CaseState, runtime: Runtime[Panel]) -> list[Send] | str:
    current = state["current"]
    is_owed = current.consultations > len(current.opinions) + len(current.failures)
    return await _fan_out(state, runtime) if is_owed else "fuse"


async def _after_fusing(state: CaseState, runtime: Runtime[Panel]) -> str:
    return "seek" if runtime.context.seeker else "close"


async def _another_turn(state: CaseState) -> str:
    return "route" if state["goes_on"] else "close"


def build_graph() -> StateGraph[CaseState, Panel]:
    graph = StateGraph(CaseState, context_schema=Panel)
    for node in (admit, collect, route, remember, review, seek, close, conclude):
        graph.add_node(node)
    graph.add_node(consult, input_schema=Branch)
    graph.add_node("fuse", fuse_opinions)
    graph.add_conditional_edges(START, _arrival_or_conclusion, ["admit", "conclude"])
    graph.add_conditional_edges("admit", _after_admitting, ["collect", "route", "fuse"])
    graph.add_conditional_edges("collect", _unless_empty, ["route", "fuse"])
    graph.add_conditional_edges("route", _fan_out, ["consult", "remember"])
    graph.add_edge("consult", "remember")
    graph.add_conditional_edges("remember", _another_round, ["route", "review", "fuse"])
    graph.add_conditional_edges("review", _unless_all_heard, ["consult", "fuse"])
    graph.add_conditional_edges("fuse", _after_fusing, ["seek", "close"])
    graph.add_conditional_edges("seek", _another_turn, ["route", "close"])
    graph.add_edge("close", END)
    graph.add_edge("conclude", END)
    return graph


@cache
def machine() -> CompiledStateGraph[CaseState, Panel]:
    return build_graph().compile()
