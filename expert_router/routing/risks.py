"""Whether experts' risks agree, and `adaptive` for an outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from expert_router.core.opinion import Opinion
from expert_router.core.protocols import Router
from expert_router.core.routing import Job, Routing, Situation

IN_DOUBT = (0.2, 0.8)


def _risks(opinions: Sequence[Opinion]) -> list[float]:
    return [opinion.risk for opinion in opinions if opinion.risk is not None]


def on_one_side(opinions: Sequence[Opinion]) -> bool:
    return len({risk >= 0.5 for risk in _risks(opinions)}) == 1


def is_clear(opinions: Sequence[Opinion]) -> bool:
    return on_one_side(opinions) and not IN_DOUBT[0] < fmean(_risks(opinions)) < IN_DOUBT[1]


@dataclass
class UntilClearRouter:
    """One expert at a time, in the order of `ranked`, and another only while the risk is in doubt."""

    ranked: Router
    k: int

    async def route(self, situation: Situation) -> Routing:
        said = situation.discussion
        if len(situation.consulted) >= self.k:
            return Routing(experts=(), note=f"Nobody more is called, since top_k is {self.k}.")
        if is_clear(said):
            return Routing(
                experts=(), note=f"Nobody more is called: a risk of {fmean(_risks(said)):.0%} is clear."
            )
        ranking = await self.ranked.route(situation.model_copy(update={"discussion": ()}))
        chosen = tuple(expert for expert in ranking.experts if expert not in situation.consulted)[:1]
        if not chosen:
            return Routing(experts=(), note="Nobody more is called: the case points to no other expert.")
        job: Job = "alternative" if on_one_side(said) else "disagreement"
        why = (
            "" if not said else "the risk is in doubt; " if job == "alternative" else "the experts disagree; "
        )
        return Routing(
            experts=chosen,
            reasons={expert: why + ranking.reasons.get(expert, "") for expert in chosen},
            scores=ranking.scores,
            jobs=dict.fromkeys(chosen, job) if said else {},
            discuss=bool(said),
            again=True,
        )
