"""Each time that an expert was consulted: in which round or turn, with what outcome, and by which calls."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, takewhile

from expert_router.core.results import OK, Result, StageResult
from expert_router.core.routing import Routing
from expert_router.core.tool_call import ToolCall
from expert_router.llm.ledger import Call
from expert_router.llm.replies import UnusableReplyError
from expert_router.llm.tool_steps import read_step
from expert_router.llm.transport import Reply
from expert_router.report.tries import Ask, asks_of, prompt_text
from expert_router.routing.contradiction import FRESH_VIEW
from expert_router.tasks.outcome import risk_reply
from expert_router.tasks.replies import opinion_reply


@dataclass
class Consultation:
    expert: str
    step: str
    """Its round or turn, such as "Turn 2". Empty if the stage has only one."""
    opinion: int | None
    """Its place among the stage's opinions. None if the expert gave none."""
    cause: str
    """Why it gave none."""
    tool_calls: Sequence[ToolCall]
    calls: list[Call] = field(default_factory=list)


@dataclass(frozen=True)
class StageTrace:
    steps: list[str]
    """The round or turn of each of the stage's routings."""
    consultations: list[Consultation]
    other_calls: list[Ask]
    """The router's, the gatekeeper's, and any that cannot be tied to one opinion."""


@dataclass(frozen=True)
class Failure:
    stage: int | None
    """Counted from 1. None for the conclusion."""
    who: list[str]
    """Empty if that is not known."""


@dataclass(frozen=True)
class Trace:
    stages: list[StageTrace]
    conclusion: list[Call]
    is_in_ledger: bool
    """False if the case made calls that the ledger does not hold."""
    failure: Failure | None


def trace(result: Result, calls: Sequence[Call]) -> Trace:
    """`calls` are the case's, of every try."""
    found = asks_of(result, calls)
    asks = found or []
    stages = [
        _stage_trace(stage, [ask for ask in asks if ask[0].stage == number])
        for number, stage in enumerate(result.stages, 1)
    ]
    conclusion = [call for ask in asks for call in ask if call.stage is None]
    return Trace(stages, conclusion, found is not None, _failure(result, asks))


def _failure(result: Result, asks: Sequence[Ask]) -> Failure | None:
    if result.status == OK or not result.stages:
        return None
    last = result.stages[-1]
    is_fused = bool(last.differential) or last.risk is not None
    is_at_conclusion = is_fused or any(ask[0].stage is None for ask in asks)
    number = None if is_at_conclusion else len(result.stages)
    if number and last.failures:
        # In seeking, an expert may have failed in an earlier turn, which went on without it.
        woken = next((routing.experts for routing in reversed(last.routing) if routing.experts), ())
        return Failure(number, [e for e in last.experts if e in woken or e not in _speakers(last)])
    # A case also fails by a fault that is no model's, which the last caller is not to blame for.
    ended = [ask for ask in asks[-1:] if ask[0].stage == number and (len(ask) > 1 or ask[-1].error)]
    return Failure(number, [ask[0].role for ask in ended])


def _speakers(stage: StageResult) -> set[str]:
    return {opinion.expert for opinion in stage.opinions}


def _turns(routings: Sequence[Routing]) -> list[list[Routing]]:
    """A turn goes on while its router asks to be heard again, and takes in a second opinion."""
    turns: list[list[Routing]] = []
    for routing in routings:
        turn = turns[-1] if turns else []
        goes_on = turn and turn[-1].again and (len(turn) == 1 or turn[-1].experts)
        if goes_on or (turn and FRESH_VIEW in routing.reasons.values()):
            turn.append(routing)
        else:
            turns.append([routing])
    return turns


def _steps(stage: StageResult) -> list[str]:
    if not stage.inquiry:
        is_one = sum(bool(routing.experts or routing.standing) for routing in stage.routing) <= 1
        return ["" if is_one else f"Round {number}" for number in range(1, len(stage.routing) + 1)]
    turns, recorded = _turns(stage.routing), stage.inquiry.turns
    # A stage that opens without evidence has a first turn in which the router is not asked.
    opens_unrouted = (
        turns
        and recorded
        and not recorded[0].experts
        and (len(turns) < len(recorded) or any(routing.experts for routing in turns[0]))
    )
    return [f"Turn {n}" for n, turn in enumerate(turns, 2 if opens_unrouted else 1) for _ in turn]


def _likeness(one: str, other: str) -> int:
    """How many characters they share at the start and at the end."""
    return sum(sum(takewhile(bool, map(str.__eq__, one[::way], other[::way]))) for way in (1, -1))


def _shared_out(asks: list[Ask], times: int, is_cut_short: bool) -> list[list[Ask]] | None:
    """An expert's questions at a stage, for each time that it was consulted. None if that is in doubt.

    The ledger has no rounds. A shipped expert asks one question each time, until a cap stops it. An expert
    of the user's may ask several, and is taken to repeat itself if each share opens most like the first.
    """
    if times == 1:
        return [asks]
    if len(asks) == times or (is_cut_short and len(asks) < times):
        return [asks[number : number + 1] for number in range(times)]
    if not asks or len(asks) % times:
        return None
    each, first = len(asks) // times, prompt_text(asks[0][0])
    shares = [asks[start : start + each] for start in range(0, len(asks), each)]
    alike = [[_likeness(first, prompt_text(ask[0])) for ask in share] for share in shares]
    # Draws of one prompt are alike throughout. Otherwise the opening must stand out in every share.
    are_draws = all(len({prompt_text(ask[0]) for ask in share}) == 1 for share in shares)
    return shares if are_draws or all(row[0] > max(row[1:]) for row in alike) else None


def _gave_no_opinion(share: Sequence[Ask], stage: StageResult) -> bool:
    if not share or (last := share[-1][-1]).reply is None:
        return True
    try:
        reply = Reply(last.reply, "stop", 0, 0, "", reasoning=last.reasoning or "")
        if any(opinion.risk is not None for opinion in stage.opinions):
            return read_step(reply, risk_reply(explains_first=False)).answer is None
        return read_step(reply, opinion_reply(seeks=True, concludes=True)).answer is None
    except UnusableReplyError:
        return True


def _stage_trace(stage: StageResult, asks: list[Ask]) -> StageTrace:
    steps = _steps(stage)
    woken = [(e, step) for routing, step in zip(stage.routing, steps, strict=True) for e in routing.experts]
    shares: dict[str, list[list[Ask]]] = {}
    failed: dict[str, list[bool]] = {}
    for expert in dict(woken):
        times = sum(e == expert for e, _ in woken)
        failures = sum(failure.expert == expert for failure in stage.failures)
        own = [ask for ask in asks if ask[0].role == expert]
        if own and (shared := _shared_out(own, times, times - failures <= len(own))):
            shares[expert] = shared
            # Opinions and failures are stored apart, so only the replies tell which came first.
            outcomes = [_gave_no_opinion(share, stage) for share in shared] if 0 < failures < times else []
            if outcomes and sum(outcomes) == failures:
                failed[expert] = outcomes
    consultations = _in_order(stage, woken, failed)
    for expert, shared in shares.items():
        for consultation, share in zip(
            (c for c in consultations if c.expert == expert), shared, strict=False
        ):
            consultation.calls = list(chain.from_iterable(share))
    return StageTrace(steps, consultations, [ask for ask in asks if ask[0].role not in shares])


def _in_order(
    stage: StageResult, woken: Sequence[tuple[str, str]], failed: dict[str, list[bool]]
) -> list[Consultation]:
    opinions, failures = dict(enumerate(stage.opinions)), dict(enumerate(stage.failures))
    consultations = []
    for expert, step in woken:
        opinion = next((n for n, o in opinions.items() if o.expert == expert), None)
        failure = next((n for n, f in failures.items() if f.expert == expert), None)
        fails = failed[expert].pop(0) if expert in failed else opinion != next(iter(opinions), None)
        if failure is not None and (fails or opinion is None):
            lost = failures.pop(failure)
            consultations.append(Consultation(expert, step, None, lost.cause, lost.tool_calls))
        elif opinion is not None:
            consultations.append(Consultation(expert, step, opinion, "", opinions.pop(opinion).tool_calls))
    return [
        *consultations,
        *(
            Consultation(opinion.expert, "", number, "", opinion.tool_calls)
            for number, opinion in opinions.items()
        ),
        *(
            Consultation(failure.expert, "", None, failure.cause, failure.tool_calls)
            for failure in failures.values()
        ),
    ]
