"""Each strategy is a choice of experts, router, memory and conclusion for the same graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from inspect import iscoroutinefunction

from expert_router.core.errors import InputError
from expert_router.core.protocols import Expert, Memory, Profile, Router, SourceOpener
from expert_router.core.settings import Settings
from expert_router.experts.knowledge_expert import KnowledgeExpert
from expert_router.experts.model_expert import ModelExpert
from expert_router.experts.profile import GENERALIST
from expert_router.experts.prompting import Prompter
from expert_router.experts.roster import Roster
from expert_router.graph.state import Panel
from expert_router.llm.client import ModelClient
from expert_router.memory.notes import BoundedMemory, NoMemory
from expert_router.routing.adaptive import AdaptiveRouter
from expert_router.routing.baselines import AtTheEndRouter, EveryoneRouter, FixedRouter, RandomRouter
from expert_router.routing.conversations import SUPERVISOR, DebateRouter, ModelRouter, SpeakerRouter
from expert_router.routing.top_k import TopKRouter
from expert_router.tasks.diagnosis import Concluder, FusedConclusion, ModelConclusion

NEED_A_MODEL = ("llm", "self-consistency", "debate", "mac")
_GENERALISTS = {
    "single": [GENERALIST],
    "self-consistency": [GENERALIST.model_copy(update={"id": f"sample_{n}"}) for n in range(1, 6)],
    "mac": [
        *(
            Profile(id=f"doctor_{n}", field=f"general medicine (doctor_{n})", attends_to="the whole patient")
            for n in range(1, 5)
        ),
        Profile(
            id=SUPERVISOR, field="supervision", attends_to="challenging the doctors' reasons and summing up"
        ),
    ],
}
"""The strategies that have no specialists, and no concluding call either."""
_SAMPLING_TEMPERATURE = 0.7


@dataclass(frozen=True)
class OwnParts:
    """What the user plugs in."""

    router: Router | None = None
    experts: Sequence[Expert] = ()
    memory: Memory | None = None
    source: SourceOpener | None = None

    def __post_init__(self) -> None:
        if self.source is not None and not callable(self.source):
            raise InputError(f"source is {self.source!r}: it should make an evidence source from a case.")
        needs = [("router", self.router, "route"), ("memory", self.memory, "remember")]
        for role, part, method in [*needs, *(("expert", expert, "consult") for expert in self.experts)]:
            found, is_async = getattr(part, method, None), role != "memory"
            if part is not None and (
                isinstance(part, type) or not found or iscoroutinefunction(found) != is_async
            ):
                wanted = f"an object with `{'async ' * is_async}def {method}`"
                raise InputError(
                    f"{role} is {part!r}: it should be {'true, false or ' * (not is_async)}{wanted}."
                )

    def names(self) -> tuple[str, ...]:
        parts = [("router", self.router), ("memory", self.memory), *((e.profile.id, e) for e in self.experts)]
        named = [f"{role}: {type(part).__qualname__}" for role, part in parts if part is not None]
        if self.source:
            named.append(f"source: {getattr(self.source, '__qualname__', type(self.source).__qualname__)}")
        return tuple(named)


def _check(settings: Settings, roster: Roster, own: OwnParts, has_model: bool) -> None:
    strategy = settings.strategy
    if not has_model and (needy := strategy if strategy in NEED_A_MODEL else settings.leads and "leads"):
        raise InputError(f"{needy} needs a model, and none was given.")
    if own.source and not settings.seek:
        raise InputError("Your own source answers requests, and none are made without seek=True.")
    if own.router and strategy != "sparse":
        raise InputError(
            f"Your own router takes the place of a strategy, so leave out strategy={strategy!r}."
        )
    if settings.conclusion_model and strategy in _GENERALISTS:
        raise InputError(f"{strategy} makes no concluding call, so it has no use for conclusion_model.")
    if own.experts and strategy in _GENERALISTS:
        raise InputError(f"{strategy} has no specialists, so your own experts would never be consulted.")
    if strategy not in (*_GENERALISTS, "dense") and not own.router and settings.top_k > len(roster.ids):
        raise InputError(f"top_k is {settings.top_k}, but there are only {len(roster.ids)} experts.")
    fewest = 1 + (strategy not in _GENERALISTS) + (strategy in ("llm", "mac"))
    if (settings.max_calls_per_case or fewest) < fewest:
        raise InputError(
            f"max_calls_per_case is {settings.max_calls_per_case}, but {strategy} needs {fewest}."
        )


def _router(settings: Settings, roster: Roster, client: ModelClient | None, prompter: Prompter) -> Router:
    k, ontology = settings.top_k, roster.knowledge.ontology
    match settings.strategy:
        case "adaptive":
            return AdaptiveRouter(
                TopKRouter(roster, k), not settings.seek or settings.seek.second_opinion_guard
            )
        case "dense":
            return EveryoneRouter()
        case "single" | "self-consistency":
            return AtTheEndRouter()
        case "random":
            return RandomRouter(k, settings.seed)
        case "fixed":
            return FixedRouter(k)
        case "debate":
            return DebateRouter(TopKRouter(roster, k), ontology)
        case "llm" if client:
            return ModelRouter(client, prompter, k)
        case "mac" if client:
            return SpeakerRouter(client, prompter, ontology)
    return TopKRouter(roster, k)


def build_panel(settings: Settings, roster: Roster, own: OwnParts) -> Panel:
    client = ModelClient("experts", settings.seed) if settings.model else None
    chair = ModelClient("conclusion", settings.seed) if settings.conclusion_model else client
    _check(settings, roster, own, client is not None)
    ontology = roster.knowledge.ontology
    prompter = Prompter(settings.images, roster.knowledge if settings.leads else None)
    profiles = _GENERALISTS.get(settings.strategy, roster.profiles)
    temperature = _SAMPLING_TEMPERATURE if settings.strategy == "self-consistency" else 0.0
    has_chair = settings.strategy not in _GENERALISTS
    colleagues = [profile.id for profile in profiles] if has_chair else []
    experts: list[Expert] = [
        ModelExpert(profile, client, prompter, colleagues, temperature, sample, concludes=not has_chair)
        if client
        else KnowledgeExpert(profile, roster)
        for sample, profile in enumerate(profiles)
    ]
    concluder: Concluder = (
        ModelConclusion(chair, prompter, ontology) if chair and has_chair else FusedConclusion()
    )
    # In MAC each stage is a separate conversation.
    remembers = settings.memory and settings.strategy != "mac"
    return Panel(
        experts={expert.profile.id: expert for expert in [*experts, *own.experts]},
        router=own.router or _router(settings, roster, client, prompter),
        memory=own.memory or (BoundedMemory() if remembers else NoMemory()),
        concluder=concluder,
        ontology=ontology,
        consulting_calls=settings.max_calls_per_case and settings.max_calls_per_case - has_chair,
    )
