"""One consulting round: route, consult in parallel, remember, and fuse."""

from functools import cache
from typing import Any, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Send

from expert_router.core.background import compute_aside
from expert_router.core.errors import InputError, ModelError, UnavailableError
from expert_router.core.opinion import Notes, Opinion
from expert_router.core.protocols import Brief
from expert_router.core.results import ExpertFailure, StageFailedError
from expert_router.core.routing import Routing
from expert_router.graph.state import CaseState, Panel, calls_left, calls_to_spare, situation_of

MAX_ROUTINGS = 50


class _Branch(TypedDict):
    """All that one parallel branch is given."""

    expert: str
    brief: Brief
    spare_calls: int


def _check_returned(value: object, kind: type, who: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{who} returned {type(value).__name__}, not {kind.__name__}.")


def called_in(state: CaseState, routing: Routing) -> CaseState:
    """Adds a routing. A round that starts with experts called in consults them without the router."""
    current = state["current"]
    experts = tuple(dict.fromkeys(current.experts + routing.experts))
    return {
        "current": current.model_copy(update={"routing": (*current.routing, routing), "experts": experts}),
        "consultations": state["consultations"] + len(routing.experts),
    }


def is_called_in(state: CaseState) -> bool:
    """Someone has been picked and has not yet answered."""
    current = state["current"]
    return current.consultations > len(current.opinions) + len(current.failures)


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
    return called_in(state, routing)


async def _fan_out(state: CaseState, runtime: Runtime[Panel]) -> list[Send] | str:
    routing, notes = state["current"].routing[-1], state.get("notes", {})
    discussion = state["current"].opinions if routing.discuss else ()
    shared = Brief(evidence=state["evidence"], notes=Notes(), discussion=discussion)
    briefs = {
        e: shared.model_copy(
            update=state["asks"] | {"notes": notes.get(e, Notes()), "job": routing.jobs.get(e)}
        )
        for e in routing.experts
    }
    spare = calls_to_spare(state, runtime.context, len(briefs))
    branches = [_Branch(expert=e, brief=brief, spare_calls=spare) for e, brief in briefs.items()]
    return [Send("consult", branch) for branch in branches] or "remember"


async def consult(state: _Branch, runtime: Runtime[Panel]) -> CaseState:
    panel, expert, brief = runtime.context, state["expert"], state["brief"]
    context = panel.context_of(expert, brief, state["spare_calls"])
    try:
        opinion = await panel.experts[expert].consult(brief, context)
    except UnavailableError:
        raise
    except ModelError as error:
        # Raising would cancel the other experts' requests, which are paid for.
        return {"answers": [ExpertFailure(expert=expert, cause=str(error), tool_calls=context.tool_calls)]}
    _check_returned(opinion, Opinion, f"The expert {expert}")
    read_up_to = brief.evidence[-1].id if brief.evidence else ""
    signed = opinion.model_copy(
        update={"expert": expert, "read_up_to": read_up_to, "tool_calls": context.tool_calls}
    )
    return {"answers": [panel.task.checked(signed, brief, panel.experts)]}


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


async def fuse(state: CaseState, runtime: Runtime[Panel]) -> CaseState:
    current, last = state["current"], state.get("last_opinions", {})
    if current.failures and not current.opinions:
        raise StageFailedError(
            f"No expert answered at stage {current.name!r}. {current.failures[0].cause}", current
        )
    standing = [expert for routing in current.routing for expert in routing.standing if expert in last]
    speakers = dict.fromkeys([*(opinion.expert for opinion in current.opinions), *standing])
    counted = tuple(last[expert] for expert in speakers)
    if not counted:
        return {}
    return {"current": await compute_aside(runtime.context.task.fuse, current, counted), "counted": counted}


async def _start(state: CaseState, runtime: Runtime[Panel]) -> list[Send] | str:
    """An empty stage wakes nobody."""
    if is_called_in(state):
        return await _fan_out(state, runtime)
    return "route" if state["has_news"] else "fuse"


async def _route_again(state: CaseState) -> str:
    routings = state["current"].routing
    is_stalled = len(routings) > 1 and not routings[-1].experts
    return "route" if routings[-1].again and not is_stalled and len(routings) < MAX_ROUTINGS else "fuse"


@cache
def consulting_round() -> CompiledStateGraph[CaseState, Panel]:
    graph = StateGraph(CaseState, context_schema=Panel)
    graph.add_node(route).add_node(consult, input_schema=_Branch).add_node(remember).add_node(fuse)
    graph.add_conditional_edges(START, _start, ["route", "consult", "fuse"])
    graph.add_conditional_edges("route", _fan_out, ["consult", "remember"])
    graph.add_edge("consult", "remember")
    graph.add_conditional_edges("remember", _route_again, ["route", "fuse"])
    return graph.add_edge("fuse", END).compile(name="round")
