"""Each strategy is a choice of experts, router and conclusion for the same graph."""

from expert_router.errors import InputError
from expert_router.experts.knowledge_expert import KnowledgeExpert
from expert_router.experts.model_expert import ModelExpert
from expert_router.experts.profile import GENERALIST, Profile
from expert_router.experts.protocol import Expert
from expert_router.experts.roster import Roster
from expert_router.graph.conclusion import Concluder, FusedConclusion, ModelConclusion
from expert_router.graph.settings import Settings
from expert_router.graph.state import Panel
from expert_router.llm.client import ModelClient
from expert_router.memory.notes import BoundedMemory, NoMemory
from expert_router.routing.baselines import AtTheEndRouter, EveryoneRouter
from expert_router.routing.protocol import Router
from expert_router.routing.top_k import TopKRouter


def build_panel(settings: Settings, roster: Roster, client: ModelClient | None) -> Panel:
    def expert(profile: Profile) -> Expert:
        if client is None:
            return KnowledgeExpert(profile, roster)
        return ModelExpert(profile, client, roster.ids, settings.images)

    ontology = roster.knowledge.ontology
    profiles = roster.profiles
    concluder: Concluder = ModelConclusion(client, ontology, settings.images) if client else FusedConclusion()
    router: Router
    match settings.strategy:
        case "sparse":
            if settings.top_k > len(profiles):
                raise InputError(f"top_k is {settings.top_k}, but there are only {len(profiles)} experts.")
            router = TopKRouter(roster, settings.top_k)
        case "dense":
            router = EveryoneRouter()
        case "single":
            profiles, router, concluder = [GENERALIST], AtTheEndRouter(), FusedConclusion()
    memory = BoundedMemory() if settings.memory else NoMemory()
    return Panel({profile.id: expert(profile) for profile in profiles}, router, memory, concluder, ontology)
