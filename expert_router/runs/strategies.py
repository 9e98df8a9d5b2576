"""Each strategy is a choice of experts, router, memory and conclusion for the same graph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from expert_router.core.case import Stage
from expert_router.core.errors import InputError
from expert_router.core.opinion import Opinion
from expert_router.core.protocols import Profile, Router
from expert_router.core.settings import Settings, Strategy
from expert_router.ehr.icu.routing import OrganRouter
from expert_router.experts import preparations
from expert_router.experts.modalities import modalities_of
from expert_router.experts.model_expert import Preparation, unprepared
from expert_router.experts.profile import GENERALIST
from expert_router.experts.prompting import Prompter
from expert_router.experts.roster import Roster
from expert_router.llm.client import ModelClient
from expert_router.routing.adaptive import AdaptiveRouter
from expert_router.routing.baselines import (
    AtTheEndRouter,
    EveryoneRouter,
    FixedRouter,
    RandomRouter,
    VoteRouter,
)
from expert_router.routing.confidence import Escalation
from expert_router.routing.conversations import (
    SUPERVISOR,
    Agreement,
    DebateRouter,
    ModelRouter,
    SpeakerRouter,
)
from expert_router.routing.escalating import EscalatingRouter
from expert_router.routing.foreign import AnyLanguageRouter
from expert_router.routing.risks import UntilClearRouter, is_clear
from expert_router.routing.top_k import TopKRouter
from expert_router.routing.weights import RouterWeights
from expert_router.runs.own_parts import OwnParts


@dataclass(frozen=True)
class RouterParts:
    settings: Settings
    roster: Roster
    client: ModelClient
    prompter: Prompter
    weights: RouterWeights
    for_models: bool
    agree: Agreement
    is_stay: bool

    @property
    def top_k(self) -> TopKRouter:
        return TopKRouter(self.roster, self.settings.top_k, self.weights, self.for_models)

    @property
    def escalation(self) -> Escalation:
        return Escalation(self.roster.knowledge.ontology, self.weights.threshold)

    @property
    def by_model(self) -> ModelRouter:
        return ModelRouter(self.client, self.prompter, self.settings.top_k)

    @property
    def best(self) -> Router:
        return OrganRouter(self.settings.top_k) if self.is_stay else self.in_any_language(self.top_k)

    @property
    def is_settled(self) -> Callable[[Sequence[Opinion]], bool]:
        return is_clear if self.settings.task else self.escalation.is_settled

    def in_any_language(self, router: Router) -> Router:
        return AnyLanguageRouter(router, self.by_model) if self.settings.model else router


def _adaptive(parts: RouterParts) -> Router:
    if parts.settings.task:
        k = parts.settings.top_k
        if parts.is_stay:
            return UntilClearRouter(OrganRouter(k), k)
        return parts.in_any_language(UntilClearRouter(parts.top_k, k))
    second_opinions = not parts.settings.seek or parts.settings.seek.second_opinion_guard
    if not parts.for_models:
        return AdaptiveRouter(parts.top_k, second_opinions)
    router = EscalatingRouter(parts.top_k, parts.escalation, second_opinions, parts.settings.images)
    return parts.in_any_language(router)


@dataclass(frozen=True)
class _Strategy:
    router: Callable[[RouterParts], Router]
    generalists: Sequence[Profile] = ()
    """They take the specialists' place, and no chair follows them."""
    uses_top_k: bool = True
    needs_model: bool = False
    routing_calls: int = 0
    """The fewest that its router makes."""
    temperature: float = 0.0
    remembers: bool = True
    may_skip_chair: bool = False
    prepare: Preparation = unprepared
    steps: int = 0
    """The calls that `prepare` must be allowed."""
    votes: bool = False
    """Each of a case's modalities has an agent, in the generalist's place."""
    needs_every_item: bool = False
    """It sorts the evidence by modality, so it cannot be the one to ask for it."""


def _alone(prepare: Preparation, steps: int, *, needs_every_item: bool = False) -> _Strategy:
    single = _Strategy(lambda p: AtTheEndRouter(), [GENERALIST], uses_top_k=False, needs_model=True)
    return replace(single, prepare=prepare, steps=steps, needs_every_item=needs_every_item)


_SAMPLES = [GENERALIST.model_copy(update={"id": f"sample_{n}"}) for n in range(1, 6)]
_MAC_TEAM = [
    *(
        Profile(id=f"doctor_{n}", field=f"general medicine (doctor_{n})", attends_to="the whole patient")
        for n in range(1, 5)
    ),
    Profile(id=SUPERVISOR, field="supervision", attends_to="challenging the doctors' reasons and summing up"),
]
_VOTE = _Strategy(lambda p: VoteRouter(), [GENERALIST], uses_top_k=False, votes=True, needs_every_item=True)
STRATEGIES: dict[Strategy, _Strategy] = {
    "sparse": _Strategy(lambda p: p.best),
    "adaptive": _Strategy(_adaptive, may_skip_chair=True),
    "dense": _Strategy(lambda p: EveryoneRouter(), uses_top_k=False),
    "single": _Strategy(lambda p: AtTheEndRouter(), [GENERALIST], uses_top_k=False),
    "random": _Strategy(lambda p: RandomRouter(p.settings.top_k, p.settings.seed)),
    "fixed": _Strategy(lambda p: FixedRouter(p.settings.top_k)),
    "llm": _Strategy(lambda p: p.by_model, needs_model=True, routing_calls=1),
    "self-consistency": _Strategy(
        lambda p: AtTheEndRouter(), _SAMPLES, uses_top_k=False, needs_model=True, temperature=0.7
    ),
    "debate": _Strategy(lambda p: DebateRouter(p.best, p.agree), needs_model=True),
    "mac": _Strategy(
        lambda p: SpeakerRouter(p.client, p.prompter, p.agree),
        _MAC_TEAM,
        uses_top_k=False,
        needs_model=True,
        routing_calls=1,
        remembers=False,  # In MAC each stage is a separate conversation.
    ),
    "few-shot": _alone(preparations.with_examples, 0),
    "chain-of-thought": _alone(preparations.chain_of_thought, 1),
    "self-refine": _alone(preparations.self_refine, 3),
    "vote": _VOTE,
    "weighted-vote": _VOTE,
    "meta-prompt": _alone(preparations.meta_prompt, 2, needs_every_item=True),
    "traj-coa": _alone(preparations.chain_of_agents, preparations.MOST_CHUNKS, needs_every_item=True),
}


def voters(stages: Sequence[Stage], settings: Settings) -> tuple[str, ...]:
    """The modalities that have an agent. One that would be shown nothing has no vote."""
    shown = (item for stage in stages for item in stage.evidence if item.text or settings.images)
    return modalities_of(shown) if STRATEGIES[settings.strategy].votes else ()


def check_strategy(settings: Settings, roster: Roster, own: OwnParts) -> None:
    name, strategy = settings.strategy, STRATEGIES[settings.strategy]
    if not settings.model and (needy := name if strategy.needs_model else settings.leads and "leads"):
        raise InputError(f"{needy} needs a model, and none was given.")
    if own.source and not settings.seek:
        raise InputError("Your own source answers requests, and none are made without seek=True.")
    if own.router and name != "sparse":
        raise InputError(f"Your own router takes the place of a strategy, so leave out strategy={name!r}.")
    if settings.conclusion_model and strategy.generalists:
        raise InputError(f"{name} makes no concluding call, so it has no use for conclusion_model.")
    if own.experts and strategy.generalists:
        raise InputError(f"{name} has no specialists, so your own experts would never be consulted.")
    if strategy.uses_top_k and not own.router and settings.top_k > len(roster.ids):
        raise InputError(f"top_k is {settings.top_k}, but there are only {len(roster.ids)} experts.")
    if strategy.needs_every_item and settings.seek:
        raise InputError(f"{name} divides up evidence that is handed over, so leave out seek.")
    if strategy.votes and settings.tools:
        raise InputError(f"The agents of {name} read one modality and nothing else, so leave out tools.")
    fewest = 1 + (not strategy.generalists) + strategy.routing_calls + strategy.steps
    if (settings.max_calls_per_case or fewest) < fewest:
        raise InputError(f"max_calls_per_case is {settings.max_calls_per_case}, but {name} needs {fewest}.")
