"""The nodes that a panel passes only when it must ask for its evidence.

A stage is then a series of turns. `current` is the turn under way, and `so_far` the turns before it.
"""

from langgraph.runtime import Runtime

from expert_router.core.background import compute_aside
from expert_router.core.inquiry import Inquiry, Turn, sent
from expert_router.core.results import StageResult
from expert_router.core.routing import Routing
from expert_router.core.staging import NumberedEvidence
from expert_router.graph.state import CaseState, Panel, calls_left, situation_of
from expert_router.routing.contradiction import FRESH_VIEW, leader_is_contradicted
from expert_router.seeking.seeker import Progress, Seeker, joined, repeats


def progress_of(state: CaseState) -> Progress:
    arrival = state["arrival"]
    assert arrival is not None
    inquiries = tuple(stage.inquiry or Inquiry() for stage in (*state.get("stages", ()), state["so_far"]))
    return Progress(state["evidence"], inquiries, arrival.stages_to_come)


def _seeker(runtime: Runtime[Panel]) -> Seeker:
    assert runtime.context.seeker is not None
    return runtime.context.seeker


def _with_inquiry(stage: StageResult, **changes: object) -> StageResult:
    return stage.model_copy(update={"inquiry": (stage.inquiry or Inquiry()).model_copy(update=changes)})


def _next_turn(state: CaseState, evidence: tuple[NumberedEvidence, ...]) -> StageResult:
    return StageResult(
        name=state["current"].name, evidence=evidence, differential=state["current"].differential
    )


async def collect(state: CaseState, runtime: Runtime[Panel]) -> CaseState:
    """Fetch what was asked for at an earlier stage, and is ready now."""
    seeker, progress = _seeker(runtime), progress_of(state)
    delivered, evidence = await compute_aside(seeker.deliver, progress)
    available = tuple(await compute_aside(seeker.source.available, len(progress.inquiries)))
    return {
        "evidence": state["evidence"] + evidence,
        "current": _next_turn(state, state["current"].evidence + evidence),
        "so_far": _with_inquiry(
            state["so_far"], delivered=tuple(delivered), available=available, guide=seeker.source.guide
        ),
        "contradicted": None,
    }


async def review(state: CaseState, runtime: Runtime[Panel]) -> CaseState:
    """Note whether the turn went against the leader and, as a guard, call in someone who never held it."""
    seeker, panel, current = _seeker(runtime), runtime.context, state["current"]
    situation = situation_of(state, panel)
    if state["contradicted"] or not leader_is_contradicted(seeker.knowledge, situation):
        return {}
    heard = state.get("last_opinions", {})
    by_score = [score.expert for routing in current.routing for score in routing.scores]
    fresh = tuple(expert for expert in (*by_score, *panel.experts) if expert not in heard)[:1]
    already = any(FRESH_VIEW in routing.reasons.values() for routing in current.routing)
    if (
        fresh
        and seeker.settings.second_opinion_guard
        and not already
        and calls_left(state, panel) > situation.stages_to_come
    ):
        routing = Routing(experts=fresh, reasons=dict.fromkeys(fresh, FRESH_VIEW))
        current = current.model_copy(
            update={"routing": (*current.routing, routing), "experts": current.experts + fresh}
        )
    return {"current": current, "contradicted": situation.differential[0].name}


async def seek(state: CaseState, runtime: Runtime[Panel]) -> CaseState:
    """End the turn with its requests. What they bring is the next turn's evidence."""
    seeker, turn, progress = _seeker(runtime), state["current"], progress_of(state)
    can_read_more = calls_left(state, runtime.context) > progress.stages_to_come
    requests, evidence = (
        await compute_aside(seeker.ask, progress, turn, state.get("counted", ()))
        if can_read_more
        else ([], ())
    )
    asking = seeker.asking(progress)
    record = Turn(
        experts=turn.experts,
        leader=next(iter(turn.differential), None),
        contradicted=state["contradicted"],
        requests=tuple(requests),
        repeats=repeats(turn.opinions, asking.asked),
    )
    so_far = _with_inquiry(
        joined(state["so_far"], turn),
        turns=(*progress.inquiries[-1].turns, record),
        requests_left=seeker.settings.budget - len(sent(progress.inquiries)) - len(requests)
        if can_read_more
        else 0,
    )
    # Experts who have only been told "no", or not been heard at this stage, may still think of something.
    could_ask = asking.requests_left > len(requests) and can_read_more
    return {
        "evidence": state["evidence"] + evidence,
        "so_far": so_far,
        "current": _next_turn(state, evidence),
        "contradicted": None,
        "goes_on": bool(evidence) or (could_ask and bool(requests or not turn.routing)),
    }
