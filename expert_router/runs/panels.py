"""Putting a panel together, for the kind of case that it is to work on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from expert_router.core.case import USUAL_QUESTIONS
from expert_router.core.protocols import Brief, Expert, Profile
from expert_router.core.settings import Settings
from expert_router.ehr.icu.experts import FittedExpert, FittedTask
from expert_router.ehr.icu.measurements import MODALITIES, ORGAN_EXPERTS
from expert_router.ehr.icu.risk_models import RiskModels, risk_models
from expert_router.experts.context import ExpertContext, OwnExpert
from expert_router.experts.knowledge_expert import KnowledgeExpert
from expert_router.experts.modalities import ModalityExpert, modality_profile
from expert_router.experts.model_expert import ModelExpert
from expert_router.experts.profile import GENERALIST
from expert_router.experts.prompting import Prompter
from expert_router.experts.roster import Roster
from expert_router.experts.tool_rounds import ToolRounds
from expert_router.graph.state import Panel
from expert_router.llm.client import ModelClient
from expert_router.memory.notes import BoundedMemory, NoMemory
from expert_router.runs.models import model_use
from expert_router.runs.own_parts import OwnParts
from expert_router.runs.strategies import STRATEGIES, RouterParts
from expert_router.runs.tuning import Tuning
from expert_router.tasks.base import BaseTask
from expert_router.tasks.outcome import OutcomeTask
from expert_router.tools.calling import ToolPlan
from expert_router.tools.use import MOST_CALLS_A_ROUND, ToolUse


@dataclass(frozen=True)
class CaseKind:
    """All that a panel's make-up takes from a case."""

    task: type[BaseTask]
    voters: tuple[str, ...] = ()
    """Its modalities, if each has an agent."""
    is_stay: bool = False
    """An outcome is predicted from an intensive-care stay's measurements."""


def stay_models(settings: Settings) -> RiskModels | None:
    """None if there are none for the task. The first call on a machine fits them."""
    return risk_models(settings.task, settings.leave_out) if settings.task in USUAL_QUESTIONS else None


def _for_outcome(task: OutcomeTask, settings: Settings, tuning: Tuning, kind: CaseKind) -> OutcomeTask:
    strategy, fitted = STRATEGIES[settings.strategy], tuning.calibration
    weights: dict[str, float] = {}
    if settings.strategy == "weighted-vote":
        models = None if fitted else stay_models(settings)
        weights = fitted.weights if fitted else models.modality_aurocs if models else {}
    task = replace(task, explains_first=bool(strategy.temperature), weights=weights)
    if fitted:
        task = replace(task, curve=fitted.curves[settings.strategy], curve_source=fitted.risk_source)
    if kind.is_stay and not (settings.model or strategy.generalists) and (models := stay_models(settings)):
        return FittedTask(**vars(task), models=models)
    return task


def _without_a_model(profile: Profile, settings: Settings, roster: Roster, kind: CaseKind) -> Expert | None:
    if not settings.task:
        return KnowledgeExpert(profile, roster)
    has_model = kind.is_stay and profile.id in (*ORGAN_EXPERTS, *MODALITIES, GENERALIST.id)
    return FittedExpert(profile, models) if has_model and (models := stay_models(settings)) else None


def build_panel(
    settings: Settings, roster: Roster, own: OwnParts, tuning: Tuning, tools: ToolPlan, kind: CaseKind
) -> Panel:
    strategy, client = STRATEGIES[settings.strategy], ModelClient("experts", settings.seed)
    has_chair, model = not strategy.generalists, client if settings.model else None
    chair_differs = settings.conclusion_model or settings.conclusion_params
    chair = ModelClient("conclusion", settings.seed) if chair_differs else model
    leads_from = roster.knowledge if settings.leads else None
    prompter = Prompter(settings.images, leads_from, tuning.prompts, kind.task.system)
    profiles: Sequence[Profile] = (
        [*map(modality_profile, kind.voters)] or strategy.generalists or roster.profiles
    )
    colleagues = [profile.id for profile in profiles] if has_chair else []
    clients = {
        p.id: ModelClient(model_use(p), settings.seed) if model_use(p) != "experts" else model
        for p in profiles
    }
    task: Any = kind.task(
        roster.knowledge.ontology, prompter, chair if has_chair else None, not has_chair, None
    )
    if isinstance(task, OutcomeTask):
        task = _for_outcome(task, settings, tuning, kind)
    weights, for_models = tuning.routing.weights(), all(clients.values())
    parts = RouterParts(settings, roster, client, prompter, weights, for_models, task.agree, kind.is_stay)
    if strategy.may_skip_chair and for_models:
        task = replace(task, is_settled=parts.is_settled)
    made = [
        ModelExpert(p, task.question, prompter, colleagues, strategy.temperature, sample, strategy.prepare)
        if clients[p.id]
        else _without_a_model(p, settings, roster, kind)
        for sample, p in enumerate(profiles)
    ]
    experts: list[Expert] = [ModalityExpert(e, e.profile) if kind.voters else e for e in made if e]
    experts += map(OwnExpert, own.experts)

    def context_of(expert: str, brief: Brief, spare_calls: int) -> ExpertContext:
        client, own_tools = clients[expert], tools.of_expert.get(expert, ())
        most_calls = MOST_CALLS_A_ROUND * settings.tool_rounds
        use = ToolUse(expert, tuple(tool.name for tool in own_tools), brief.evidence, most_calls)
        way = tools.ways.get(client.model if client else "", "schema")
        rounds = min(settings.tool_rounds, max(spare_calls - strategy.steps, 0))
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
