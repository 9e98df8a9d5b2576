"""Each strategy is a choice of experts, router, memory and conclusion for the same graph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from expert_router.core.errors import InputError
from expert_router.core.protocols import Brief, Expert, Profile, Router
from expert_router.core.settings import Settings, Strategy
from expert_router.experts.context import ExpertContext, OwnExpert
from expert_router.experts.knowledge_expert import KnowledgeExpert
from expert_router.experts.model_expert import ModelExpert
from expert_router.experts.profile import GENERALIST
from expert_router.experts.prompting import Prompter
from expert_router.experts.roster import Roster
from expert_router.experts.tool_rounds import ToolRounds
from expert_router.graph.state import Panel
from expert_router.llm.client import ModelClient
from expert_router.memory.notes import BoundedMemory, NoMemory
from expert_router.routing.adaptive import AdaptiveRouter
from expert_router.routing.baselines import AtTheEndRouter, EveryoneRouter, FixedRouter, RandomRouter
from expert_router.routing.confidence import Escalation
from expert_router.routing.conversations import SUPERVISOR, DebateRouter, ModelRouter, SpeakerRouter
from expert_router.routing.escalating import EscalatingRouter
from expert_router.routing.foreign import AnyLanguageRouter
from expert_router.routing.top_k import TopKRouter
from expert_router.routing.weights import RouterWeights
from expert_router.runs.models import model_use
from expert_router.runs.own_parts import OwnParts
from expert_router.runs.tuning import Tuning
from expert_router.tasks.base import BaseTask
from expert_router.tools.calling import ToolPlan
from expert_router.tools.use import MOST_CALLS_A_ROUND, ToolUse


@dataclass(frozen=True)
class _Parts:
    settings: Settings
    roster: Roster
    client: ModelClient
    prompter: Prompter
    weights: RouterWeights
    for_models: bool

    @property
    def top_k(self) -> TopKRouter:
        return TopKRouter(self.roster, self.settings.top_k, self.weights, self.for_models)

    @property
    def escalation(self) -> Escalation:
        return Escalation(self.roster.knowledge.ontology, self.weights.threshold)

    @property
    def by_model(self) -> ModelRouter:
        return ModelRouter(self.client, self.prompter, self.settings.top_k)

    def in_any_language(self, router: Router) -> Router:
        return AnyLanguageRouter(router, self.by_model) if self.settings.model else router


def _adaptive(parts: _Parts) -> Router:
    second_opinions = not parts.settings.seek or parts.settings.seek.second_opinion_guard
    if not parts.for_models:
        return AdaptiveRouter(parts.top_k, second_opinions)
    router = EscalatingRouter(parts.top_k, parts.escalation, second_opinions, parts.settings.images)
    return parts.in_any_language(router)


@dataclass(frozen=True)
class _Strategy:
    router: Callable[[_Parts], Router]
    generalists: Sequence[Profile] = ()
    """They take the specialists' place, and no chair follows them."""
    uses_top_k: bool = True
    needs_model: bool = False
    routing_calls: int = 0
    """The fewest that its router makes."""
    temperature: float = 0.0
    remembers: bool = True
    may_skip_chair: bool = False


_SAMPLES = [GENERALIST.model_copy(update={"id": f"sample_{n}"}) for n in range(1, 6)]
_MAC_TEAM = [
    *(
        Profile(id=f"doctor_{n}", field=f"general medicine (doctor_{n})", attends_to="the whole patient")
        for n in range(1, 5)
    ),
    Profile(id=SUPERVISOR, field="supervision", attends_to="challenging the doctors' reasons and summing up"),
]
STRATEGIES: dict[Strategy, _Strategy] = {
    "sparse": _Strategy(lambda p: p.in_any_language(p.top_k)),
    "adaptive": _Strategy(_adaptive, may_skip_chair=True),
    "dense": _Strategy(lambda p: EveryoneRouter(), uses_top_k=False),
    "single": _Strategy(lambda p: AtTheEndRouter(), [GENERALIST], uses_top_k=False),
    "random": _Strategy(lambda p: RandomRouter(p.settings.top_k, p.settings.seed)),
    "fixed": _Strategy(lambda p: FixedRouter(p.settings.top_k)),
    "llm": _Strategy(lambda p: p.by_model, needs_model=True, routing_calls=1),
    "self-consistency": _Strategy(
        lambda p: AtTheEndRouter(), _SAMPLES, uses_top_k=False, needs_model=True, temperature=0.7
    ),
    "debate": _Strategy(
        lambda p: DebateRouter(p.in_any_language(p.top_k), p.roster.knowledge.ontology), needs_model=True
    ),
    "mac": _Strategy(
        lambda p: SpeakerRouter(p.client, p.prompter, p.roster.knowledge.ontology),
        _MAC_TEAM,
        uses_top_k=False,
        needs_model=True,
        routing_calls=1,
        remembers=False,  # In MAC each stage is a separate conversation.
    ),
}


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
    fewest = 1 + (not strategy.generalists) + strategy.routing_calls
    if (settings.max_calls_per_case or fewest) < fewest:
        raise InputError(f"max_calls_per_case is {settings.max_calls_per_case}, but {name} needs {fewest}.")


def build_panel(
    settings: Settings,
    roster: Roster,
    own: OwnParts,
    tuning: Tuning,
    tools: ToolPlan,
    kind: type[BaseTask],
) -> Panel:
    strategy, client = STRATEGIES[settings.strategy], ModelClient("experts", settings.seed)
    has_chair, model = not strategy.generalists, client if settings.model else None
    chair_differs = settings.conclusion_model or settings.conclusion_params
    chair = ModelClient("conclusion", settings.seed) if chair_differs else model
    prompter = Prompter(settings.images, roster.knowledge if settings.leads else None, tuning.prompts)
    profiles = strategy.generalists or roster.profiles
    colleagues = [profile.id for profile in profiles] if has_chair else []
    clients = {
        p.id: ModelClient(model_use(p), settings.seed) if model_use(p) != "experts" else model
        for p in profiles
    }
    parts = _Parts(settings, roster, client, prompter, tuning.routing.weights(), all(clients.values()))
    is_settled = parts.escalation.is_settled if strategy.may_skip_chair and parts.for_models else None
    task = kind(roster.knowledge.ontology, prompter, chair if has_chair else None, not has_chair, is_settled)
    experts: list[Expert] = [
        ModelExpert(profile, task.question, prompter, colleagues, strategy.temperature, sample)
        if clients[profile.id]
        else KnowledgeExpert(profile, roster)
        for sample, profile in enumerate(profiles)
    ]
    experts += map(OwnExpert, own.experts)

    def context_of(expert: str, brief: Brief, spare_calls: int) -> ExpertContext:
        client, own_tools = clients[expert], tools.of_expert.get(expert, ())
        most_calls = MOST_CALLS_A_ROUND * settings.tool_rounds
        use = ToolUse(expert, tuple(tool.name for tool in own_tools), brief.evidence, most_calls)
        way = tools.ways.get(client.model if client else "", "schema")
        rounds = min(settings.tool_rounds, spare_calls)
        must_be_native = settings.tool_calls == "native"
        return ExpertContext(
            client, expert, ToolRounds(own_tools, use, prompter, rounds, way, must_be_native)
        )

    return Panel(
        experts={expert.profile.id: expert for expert in experts},
        context_of=context_of,
        router=own.router or strategy.router(parts),
        memory=own.memory or (BoundedMemory() if settings.memory and strategy.remembers else NoMemory()),
        task=task,
        consulting_calls=settings.max_calls_per_case and settings.max_calls_per_case - has_chair,
        image_tools=tools.on_images,
    )
