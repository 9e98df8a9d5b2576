"""The graph of a panel that must ask for its evidence: turns, each around one consulting round."""

from dataclasses import dataclass, replace
from functools import cache
from typing import cast

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime

from expert_router.core.background import compute_aside
from expert_router.core.inquiry import Inquiry, Turn, sent
from expert_router.core.opinion import Candidate
from expert_router.core.results import StageFailedError, StageResult
from expert_router.core.staging import NumberedEvidence
from expert_router.experts.knowledge_expert import KnowledgeExpert
from expert_router.graph.round import called_in, consulting_round, is_called_in
from expert_router.graph.state import CaseState, Panel, calls_left, situation_of
from expert_router.routing.contradiction import FRESH_VIEW, fresh_view, leader_is_contradicted
from expert_router.seeking.asking import AskingExpert
from expert_router.seeking.seeker import Progress, Seeker, joined
from expert_router.tools.image_evidence import with_images_read


@dataclass(frozen=True)
class SeekingPanel(Panel):
    seeker: Seeker


class _TurnState(CaseState, total=False):
    """`current` is the turn under way."""

    so_far: StageResult
    """The stage's earlier turns."""
    held: tuple[Candidate, ...]
    """The differential before this turn."""
    contradicted: str | None
    """The leader that this turn's evidence went against."""


def with_seeker(panel: Panel, seeker: Seeker) -> SeekingPanel:
    experts = {
        name: AskingExpert(expert, seeker.knowledge) if isinstance(expert, KnowledgeExpert) else expert
        for name, expert in panel.experts.items()
    }
    return SeekingPanel(**vars(replace(panel, experts=experts)), seeker=seeker)


def _progress(state: _TurnState) -> Progress:
    arrival = state["arrival"]
    assert arrival is not None
    inquiries = tuple(stage.inquiry or Inquiry() for stage in (*state["stages"], state["so_far"]))
    return Progress(state["evidence"], inquiries, arrival.stages_to_come)


def _with_inquiry(stage: StageResult, **changes: object) -> StageResult:
    return stage.model_copy(update={"inquiry": (stage.inquiry or Inquiry()).model_copy(update=changes)})


def _next_turn(
    state: _TurnState, seeker: Seeker, so_far: StageResult, evidence: tuple[NumberedEvidence, ...]
) -> _TurnState:
    held = state["current"].differential
    return {
        "so_far": so_far,
        "current": StageResult(name=so_far.name, evidence=evidence, differential=held),
        "asks": state["asks"] | {"asking": seeker.asking(_progress({**state, "so_far": so_far}))},
        "held": held,
        "contradicted": None,
    }


async def collect(state: _TurnState, runtime: Runtime[SeekingPanel]) -> _TurnState:
    """Fetch what was asked for at an earlier stage, and is ready now."""
    seeker, stage = runtime.context.seeker, StageResult(name=state["current"].name)
    progress = _progress({**state, "so_far": stage})
    delivered, evidence = await seeker.deliver(progress)
    available = tuple(await compute_aside(seeker.source.available, len(progress.inquiries)))
    stage = _with_inquiry(stage, delivered=tuple(delivered), available=available, guide=seeker.source.guide)
    evidence, calls = await with_images_read(runtime.context.image_tools, state["evidence"], evidence)
    stage = stage.model_copy(update={"tool_calls": state["current"].tool_calls + calls})
    new = state["current"].evidence + evidence
    turn = _next_turn(state, seeker, stage, new)
    return {**turn, "evidence": state["evidence"] + evidence, "has_news": bool(new)}


async def hold_round(state: _TurnState, runtime: Runtime[SeekingPanel]) -> _TurnState:
    try:
        reached = await consulting_round().ainvoke(state, context=runtime.context)
    except StageFailedError as error:
        error.stage = joined(state["so_far"], error.stage)
        raise
    return cast(_TurnState, reached)


async def review(state: _TurnState, runtime: Runtime[SeekingPanel]) -> _TurnState:
    """Note whether the turn went against the leader and, as a guard, call in someone who never held it."""
    panel, routings = runtime.context, state["current"].routing
    situation = situation_of(state, panel).model_copy(update={"differential": state["held"]})
    if state["contradicted"] or not leader_is_contradicted(panel.seeker.knowledge, situation):
        return {}
    noted: _TurnState = {"contradicted": state["held"][0].name}
    heard = state.get("last_opinions", {})
    by_score = [score.expert for routing in routings for score in routing.scores]
    fresh = tuple(expert for expert in (*by_score, *panel.experts) if expert not in heard)[:1]
    if (
        fresh
        and panel.seeker.settings.second_opinion_guard
        and not any(FRESH_VIEW in routing.reasons.values() for routing in routings)
        and calls_left(state, panel) > situation.stages_to_come
    ):
        routing = fresh_view(fresh)
        return cast(_TurnState, {**called_in(state, routing), **noted})
    return noted


async def seek(state: _TurnState, runtime: Runtime[SeekingPanel]) -> _TurnState:
    """End the turn with its requests. What they bring is the next turn's evidence."""
    seeker, turn, progress = runtime.context.seeker, state["current"], _progress(state)

    def can_ask() -> bool:
        """A call must be left to read the answer, and one for each later stage."""
        return calls_left(state, runtime.context) > progress.stages_to_come + seeker.calls_a_request

    opinions = state.get("counted", ())
    requests, evidence = await seeker.ask(progress, turn, opinions, can_ask) if can_ask() else ([], ())
    asking, can_read_more = seeker.asking(progress), can_ask()
    record = Turn(
        experts=turn.experts,
        leader=next(iter(turn.differential), None),
        contradicted=state["contradicted"],
        requests=tuple(requests),
        repeats=await compute_aside(seeker.repeats, turn.opinions, asking.asked),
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
    if not evidence and not (could_ask and (requests or not turn.routing)):
        return {"current": so_far, "has_news": False}
    evidence, calls = await with_images_read(runtime.context.image_tools, state["evidence"], evidence)
    so_far = so_far.model_copy(update={"tool_calls": so_far.tool_calls + calls})
    following = _next_turn(state, seeker, so_far, evidence)
    return {**following, "evidence": state["evidence"] + evidence, "has_news": True}


async def _second_opinion(state: _TurnState) -> str:
    return "round" if is_called_in(state) else "seek"


async def _another_turn(state: _TurnState) -> str:
    return "round" if state["has_news"] else END


@cache
def seeking_turns() -> CompiledStateGraph[_TurnState, SeekingPanel]:
    graph = StateGraph(_TurnState, context_schema=SeekingPanel)
    graph.add_node(collect).add_node("round", hold_round).add_node(review).add_node(seek)
    graph.add_edge("collect", "round").add_edge("round", "review")
    graph.add_conditional_edges("review", _second_opinion, ["round", "seek"])
    graph.add_conditional_edges("seek", _another_turn, ["round", END])
    return graph.add_edge(START, "collect").compile(name="turns")
