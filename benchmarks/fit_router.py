"""Fits the router on the dev cases.

python benchmarks/fit_router.py --out expert_router/routing/weights.json

It comes second, after fit_ranker.py. It needs the dev splits of MAC, MedQA and NEJM, and medrbench/dev.jsonl
in EXPERT_ROUTER_DATA, which is not distributed. training_data.py describes it. Knowledge experts run those
cases, so the weights and the threshold for model experts stay as they are.
"""

import json
import sys
from dataclasses import dataclass, replace

import numpy as np
from training_data import training_examples
from weights_output import fit_parser, write_fit

from expert_router import ExpertRouter
from expert_router.experts.profile import load_profiles
from expert_router.experts.roster import Roster
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.protocols import Routing, Situation
from expert_router.routing.adaptive import AdaptiveRouter
from expert_router.routing.conditional_logit import fit
from expert_router.routing.signals import DIFFERENTIAL_SHARE
from expert_router.routing.top_k import Outlook, TopKRouter
from expert_router.routing.weights import shipped_weights

K = 3
START = {
    "knowledge": 6,
    "differential": 3,
    "evidence": 4,
    "systems": 2,
    "referrals": 0,
    "continuity": 0,
    "overlap": -3,
}
# A knowledge expert's differential and referrals only repeat what the knowledge base believes, so a free
# fit would drop them. A model's are news. So the differential is tied to the knowledge weight, and referrals
# have a floor.
BOUNDS = {
    "knowledge": (0, 99),
    "evidence": (0, 99),
    "systems": (0, 99),
    "referrals": (1, 99),
    "continuity": (0, 99),
    "overlap": (-99, 0),
}
FINDABLE = 10.0
"""How much more a stage counts when the right disease is in the ranker's first five, so routing decides."""
ADAPTIVE_KEEPS = 0.985


@dataclass
class Seen:
    """One stage of one case, as the router saw it."""

    source: str
    outlook: Outlook
    owners: np.ndarray
    is_findable: bool


class Recorder:
    def __init__(self, router: TopKRouter) -> None:
        self.router, self.stages = router, []

    async def route(self, situation: Situation) -> Routing:
        leads = self.router.roster.knowledge.assess(situation.evidence).leads[:5]
        self.stages.append((self.router.outlook(situation), leads))
        return await self.router.route(situation)


def weighted(roster: Roster, signals: dict[str, float]) -> TopKRouter:
    return TopKRouter(roster, K, shipped_weights().model_copy(update={"signals": signals}))


def adaptive(router: TopKRouter, cut: float) -> AdaptiveRouter:
    return AdaptiveRouter(
        replace(router, weights=router.weights.model_copy(update={"worth_another_expert": cut}))
    )


def observe(roster: Roster) -> list[Seen]:
    recorder = Recorder(weighted(roster, START))
    panel, seen = ExpertRouter(router=recorder), []
    for example in training_examples(roster.knowledge):
        if example.diseases and example.source != "simulated":
            recorder.stages.clear()
            panel.diagnose(example.case)
            owners = roster.owners[:, example.diseases].any(axis=1)
            seen += [
                Seen(example.source, s, owners, bool({*top} & {*example.diseases}))
                for s, top in recorder.stages
            ]
    return seen


def picks(router: TopKRouter | AdaptiveRouter, stage: Seen) -> list[int]:
    top_k = router if isinstance(router, TopKRouter) else router.top_k
    ranking = top_k.rank(stage.outlook, top_k.roster.ids)
    chosen = ranking.scores[:K] if router is top_k else router.needed(ranking)
    return [top_k.roster.ids.index(score.expert) for score in chosen]


def refit(router: TopKRouter, seen: list[Seen]) -> dict[str, float]:
    """At each pick made before a right expert is in, any right expert should score highest."""
    rows = []
    for stage in seen:
        picked = picks(router, stage)
        for before in (picked[:count] for count in range(K) if not stage.owners[picked[:count]].any()):
            columns = stage.outlook.signals.columns(before) | {
                "knowledge": stage.outlook.signals.unclaimed([])
            }
            taken = np.where(np.isin(np.arange(len(stage.owners)), before), -1e4, 0)
            importance = FINDABLE if stage.is_findable else 1.0
            rows.append(
                (np.column_stack([columns[name] for name in BOUNDS]), stage.owners, taken, importance)
            )
    found = fit(*map(np.array, zip(*rows, strict=True)), np.full(len(BOUNDS), 0.1), list(BOUNDS.values()))
    weights = dict(zip(BOUNDS, found.round(2).tolist(), strict=True))
    return weights | {"differential": round(DIFFERENTIAL_SHARE * weights["knowledge"], 2)}


def most_useful(roster: Roster, seen: list[Seen]) -> list[str]:
    owners, order = np.array([stage.owners for stage in seen]), []
    while len(order) < len(roster.ids):
        missed = owners[~owners[:, order].any(axis=1)].sum(axis=0)
        order.append(max((n for n in range(len(roster.ids)) if n not in order), key=missed.__getitem__))
    return [roster.ids[number] for number in order]


def main() -> None:
    out = fit_parser(__doc__).parse_args().out
    roster = Roster(load_profiles(), load_knowledge(Sources.packaged()))
    seen, router = observe(roster), weighted(roster, START)
    for _ in range(3):
        router = weighted(roster, refit(router, seen))
    findable = [stage for stage in seen if stage.is_findable]

    def found(by: TopKRouter | AdaptiveRouter, stages: list[Seen]) -> float:
        return float(np.mean([stage.owners[picks(by, stage)].any() for stage in stages]))

    print(
        f"right among {K}: {found(router, seen):.3f}; where it decides: {found(router, findable):.3f}",
        file=sys.stderr,
    )
    kept = {cut / 100: found(adaptive(router, cut / 100), findable) for cut in range(21)}
    cut = max(cut for cut, share in kept.items() if share >= ADAPTIVE_KEEPS * found(router, findable))
    woken = np.mean([len(picks(adaptive(router, cut), stage)) for stage in seen])
    print(
        f"adaptive at {cut}: {woken:.2f} experts a stage; where it decides: {kept[cut]:.3f}", file=sys.stderr
    )
    # `model_signals` and `threshold` need a model's runs, so they stay as they are.
    weights = router.weights.model_dump() | {
        "worth_another_expert": cut,
        "most_useful": most_useful(roster, seen),
    }
    write_fit(json.dumps(weights, indent=1), out)


if __name__ == "__main__":
    main()
