"""What `adaptive` would have done with a case, worked out from the opinions that were stored.

It is an estimate: in a real run, later experts hear earlier ones and have other jobs. Where a chair is
needed, the run's own answer stands for it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from expert_router.core.opinion import Notes, Opinion
from expert_router.core.routing import Situation
from expert_router.routing.adaptive import AdaptiveRouter
from expert_router.routing.confidence import Escalation, confidence
from expert_router.routing.escalating import EscalatingRouter
from expert_router.routing.top_k import TopKRouter
from expert_router.routing.weights import RouterWeights
from expert_router.runs.fitting.observed import ObservedCase, ObservedStage
from expert_router.tasks.fusion import fuse


@dataclass(frozen=True)
class Replayed:
    is_correct: bool
    calls: int
    is_estimated: bool
    """It needed an opinion or a chair that the run lacks. The call counts, and is taken to change nothing."""


def _in_order(stage: ObservedStage, top_k: TopKRouter) -> list[Opinion]:
    if stage.is_sequential:
        return list(stage.opinions.values())
    return [stage.opinions[score.expert] for score in top_k.rank(stage.outlook, stage.opinions).scores]


def first_answer(case: ObservedCase) -> tuple[float, bool]:
    """How sure the first expert of the last stage was, and whether it was right."""
    first = next(iter(case.stages[-1].opinions.values()))
    return confidence([first]), case.leads_rightly(first.hypotheses)


def _escalated(
    router: EscalatingRouter, situation: Situation, stored: list[Opinion]
) -> tuple[list[Opinion], int]:
    """The opinions that would be heard at a stage, and the calls that they would take."""
    said, waiting, called = stored[:1], stored[1:], [stored[0].expert]
    while len(called) < router.top_k.k:
        now = situation.model_copy(update={"discussion": tuple(said), "consulted": tuple(called)})
        job, _ = router.reason(now)
        if job == "referral":
            called.append(min(router.awaited(now), key=lambda e: (all(o.expert != e for o in waiting), e)))
        elif job and waiting:
            called.append(waiting[0].expert)
        else:
            return said, len(called) + bool(job)
        said += [opinion for opinion in waiting if opinion.expert == called[-1]]
        waiting = [opinion for opinion in waiting if opinion.expert != called[-1]]
    return said, len(called)


def _with_models(
    case: ObservedCase, top_k: TopKRouter, orders: list[list[Opinion]], limit: float
) -> Replayed:
    ontology = top_k.roster.knowledge.ontology
    router = EscalatingRouter(top_k, Escalation(ontology, limit), sees_images=True)
    counted: list[Opinion] = []
    notes: dict[str, Notes] = {}
    calls = lacking = 0
    for stage, stored in zip(case.stages, orders, strict=True):
        state = {"earlier_opinions": tuple(counted), "differential": fuse(counted, ontology), "notes": notes}
        situation = stage.situation.model_copy(update=state)
        if router.has_news(situation):
            counted, spent = _escalated(router, situation, stored)
            calls, lacking = calls + spent, spent - len(counted)
            referred = [expert for opinion in counted for expert in opinion.referrals]
            notes = notes | dict.fromkeys([*(opinion.expert for opinion in counted), *referred], Notes())
    if router.escalation.is_settled(counted):
        return Replayed(case.leads_rightly(fuse(counted, ontology)), calls, lacking > 0)
    return Replayed(case.is_correct, calls + 1, lacking > 0 or not case.had_chair)


def _with_knowledge(case: ObservedCase, top_k: TopKRouter, limit: float) -> Replayed:
    weights = top_k.weights.model_copy(update={"worth_another_expert": limit})
    router, calls = AdaptiveRouter(replace(top_k, weights=weights)), 0
    for stage in case.stages:
        needed = router.needed(top_k.rank(stage.outlook, stage.opinions))
        calls += len(needed)
    fused = fuse([stage.opinions[score.expert] for score in needed], top_k.roster.knowledge.ontology)
    lacks_one = (
        len(needed) == len(stage.opinions) < top_k.k and limit < case.top_k.weights.worth_another_expert
    )
    return Replayed(case.leads_rightly(fused), calls, lacks_one)


def replay(case: ObservedCase, weights: RouterWeights, thresholds: Sequence[float]) -> list[Replayed]:
    top_k = replace(case.top_k, weights=weights)
    if not top_k.for_models:
        return [_with_knowledge(case, top_k, limit) for limit in thresholds]
    orders = [_in_order(stage, top_k) for stage in case.stages]
    return [_with_models(case, top_k, orders, limit) for limit in thresholds]
