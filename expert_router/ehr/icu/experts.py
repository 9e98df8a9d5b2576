"""The experts and the task that answer a stay with no key."""

from dataclasses import dataclass

from expert_router.core.opinion import Opinion
from expert_router.core.protocols import Brief, Context, Profile
from expert_router.core.results import StageResult
from expert_router.ehr.icu.risk_models import RiskModels, StayModels
from expert_router.graph.state import CaseState
from expert_router.llm.account import current_account
from expert_router.tasks.outcome import OutcomeTask


def _for_this_case(models: RiskModels) -> StayModels:
    return models.for_case(current_account().case_id)


@dataclass
class FittedExpert:
    profile: Profile
    models: RiskModels

    async def consult(self, brief: Brief, context: Context) -> Opinion:
        return _for_this_case(self.models).opinion(self.profile.id, brief.evidence)


@dataclass(frozen=True, kw_only=True)
class FittedTask(OutcomeTask):
    """Fitted weights fuse the organ experts' risks, and a model of all the evidence takes the chair."""

    models: RiskModels

    async def close(self, state: CaseState) -> StageResult:
        """The weights need the admission and the earlier stages, which `fuse` is not given."""
        stage = await super().close(state)
        if not stage.opinions:
            return stage
        risk = _for_this_case(self.models).fused(state["counted"], state["evidence"])
        return stage.model_copy(update={"risk": risk})

    def without_chair(self, state: CaseState) -> Opinion:
        # The conclusion's weights were fitted to the fitted experts, and would drown any other.
        if any(opinion.risk_source != "fitted" for opinion in state.get("counted", ())):
            return super().without_chair(state)
        risk, grounds = _for_this_case(self.models).conclusion(state["evidence"], state["stages"][-1].risk)
        return Opinion(risk=risk, risk_source="fitted", reasoning=grounds)
