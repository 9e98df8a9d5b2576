"""Taking one case through the machine."""

from typing import cast

from langsmith import tracing_context

from expert_router.cases.model import Case
from expert_router.cases.staging import Arrival, arrivals
from expert_router.errors import ExpertRouterError
from expert_router.graph.machine import MAX_ROUNDS, machine
from expert_router.graph.results import NAMES_ANSWER, Result, StageResult
from expert_router.graph.settings import Settings
from expert_router.graph.state import CaseState, Panel
from expert_router.llm.usage import Account, charged_to


class CaseInProgress:
    """Holds the case outside the graph, and hands it over one stage at a time."""

    def __init__(self, case: Case, panel: Panel, settings: Settings) -> None:
        self._case = case.model_copy(update={"stages": case.stages[: settings.stop_after]})
        self._panel = panel
        self._state: CaseState = {}
        self._account = Account()
        self._most_calls = settings.max_calls_per_case
        self.waiting = arrivals(self._case, one_stage=settings.one_stage)

    async def _advance(self, arrival: Arrival | None) -> None:
        state: CaseState = {**self._state, "arrival": arrival}
        self._account.most_calls = self._panel.consulting_calls if arrival else self._most_calls
        # Tracing variables in the shell would otherwise upload the state, case text and all.
        with charged_to(self._account), tracing_context(enabled=False):
            self._state = cast(
                CaseState,
                await machine().ainvoke(state, {"recursion_limit": 4 * MAX_ROUNDS}, context=self._panel),
            )

    async def next_stage(self) -> StageResult:
        await self._advance(self.waiting.pop(0))
        return self._state["stages"][-1]

    async def finish(self) -> Result:
        """Work through the remaining stages and conclude."""
        while self.waiting:
            await self.next_stage()
        await self._advance(None)
        return self._result(**dict(self._state["conclusion"]))

    def failed(self, error: Exception) -> Result:
        """What was done and spent before `error`."""
        cause = str(error) if isinstance(error, ExpertRouterError) else f"{type(error).__name__}: {error}"
        return self._result(status=f"failed: {cause}")

    def _result(self, **outcome: object) -> Result:
        case = self._case
        known = {
            "case_id": case.id,
            "reference": case.reference,
            "flags": case.flags + ((NAMES_ANSWER,) if case.answer_stage else ()),
            "usage": self._account.usage,
            "stages": self._state.get("stages", ()),
        }
        return Result.model_validate(known | outcome)
