"""The opening pick for evidence that is not in English, which the router's own signals cannot read."""

from dataclasses import dataclass, replace

from expert_router.core.errors import ModelError, UnavailableError
from expert_router.core.protocols import Router
from expert_router.core.routing import Routing, Situation
from expert_router.llm.account import current_account
from expert_router.routing.conversations import ModelRouter
from expert_router.routing.signals import is_foreign

_FOREIGN = "The evidence is not in English"


@dataclass
class AnyLanguageRouter:
    """A model makes that pick, at one call. Later picks follow the differential, which is in English."""

    router: Router
    by_model: ModelRouter

    async def route(self, situation: Situation) -> Routing:
        usual = await self.router.route(situation)
        if (
            situation.round
            or situation.earlier_opinions
            or not usual.experts
            or not is_foreign(situation.evidence)
        ):
            return usual
        account, guess = current_account(), "so this pick is little better than a guess"
        if (
            account.most_calls
            and account.most_calls - account.usage.needed_calls < 2 + situation.stages_to_come
        ):
            return usual.model_copy(
                update={"note": f"{_FOREIGN}, and the cap leaves no call to read it, {guess}."}
            )
        try:
            picked = await replace(self.by_model, k=len(usual.experts)).route(situation)
        except UnavailableError:
            raise
        except ModelError as error:
            return usual.model_copy(
                update={"note": f"{_FOREIGN}, and the model made no pick, {guess}. {error}"}
            )
        reasons = dict.fromkeys(picked.experts, "picked by the model, since the evidence is not in English")
        note = f"{_FOREIGN}, so the model made the first pick, at one more call."
        return picked.model_copy(update={"reasons": reasons, "note": note, "again": usual.again})
