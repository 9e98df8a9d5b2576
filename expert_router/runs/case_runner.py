"""Taking one case through the machine."""

import os
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from langsmith import tracing_context

from expert_router.core.case import Case
from expert_router.core.errors import ExpertRouterError, LimitError, StorageError, UnavailableError
from expert_router.core.protocols import SourceOpener
from expert_router.core.results import NAMES_ANSWER, Result, StageResult
from expert_router.core.settings import Settings
from expert_router.core.staging import Arrival, arrivals, as_one_stage, blinded
from expert_router.ehr.database import open_database
from expert_router.ehr.precedents import RecordDecider
from expert_router.ehr.source import RecordSource
from expert_router.graph.machine import machine
from expert_router.graph.state import CaseState, Panel
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.llm.account import Account, Caller, charged_to
from expert_router.llm.faults import without_secrets
from expert_router.seeking.items import handed_over
from expert_router.seeking.seeker import Seeker
from expert_router.seeking.source import Chart

_MOST_STEPS = 100_000
"""The budget and the cap on rounds end a stage long before."""


def traced_if(wanted: bool) -> AbstractContextManager[None]:
    """Tracing variables in the shell would otherwise upload the state, case text and all."""
    if wanted:
        return nullcontext()
    # LangChain has dropped these two. All they still do is make it raise when tracing is off.
    for name in ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER"):
        os.environ.pop(name, None)
    return tracing_context(enabled=False)


@dataclass(frozen=True)
class Workroom:
    """A panel, and how it is to be run."""

    panel: Panel
    settings: Settings
    knowledge: KnowledgeBase
    tracing: bool = False
    open_source: SourceOpener | None = None
    """The user's own evidence source."""

    def for_case(self, case: Case) -> tuple["Workroom", list[Arrival]]:
        """The room with what belongs to this case alone, and what is handed over at each stage."""
        panel, stages, source = self.panel, case.stages, None
        if case.record:
            database = open_database(Path(case.record.folder))
            source = RecordSource(case, database, self.knowledge)
            panel = replace(panel, decider=RecordDecider(database, case.patient, self.settings.model is None))
        if seeking := self.settings.seek:
            asked = self.open_source(case) if self.open_source else source or Chart(stages)
            panel = replace(panel, seeker=Seeker(seeking, asked, self.knowledge, self.settings.seed))
        waiting = arrivals(stages)
        if seeking:
            waiting = [
                a.model_copy(update={"evidence": given})
                for a, given in zip(waiting, handed_over(stages), strict=True)
            ]
        return replace(self, panel=panel), waiting

    async def advance(self, state: CaseState, arrival: Arrival | None, account: Account) -> CaseState:
        """The state after one more stage or, with no arrival, after the conclusion."""
        account.stage = len(state.get("stages", ())) + 1 if arrival else None
        account.most_calls = self.panel.consulting_calls if arrival else self.settings.max_calls_per_case
        given: CaseState = {**state, "arrival": arrival}
        with charged_to(account), traced_if(self.tracing):
            return cast(
                CaseState,
                await machine().ainvoke(given, {"recursion_limit": _MOST_STEPS}, context=self.panel),
            )


class CaseInProgress:
    """Holds the case outside the graph, and hands it over one stage at a time."""

    def __init__(self, case: Case, room: Workroom, caller: Caller) -> None:
        stages = case.stages[: room.settings.stop_after]
        self._case = case.model_copy(
            update={"stages": (as_one_stage(stages),) if room.settings.one_stage else stages}
        )
        self._room, self.waiting = room.for_case(blinded(self._case))
        self._state: CaseState = {}
        self.account = Account(caller, case.id)

    async def next_stage(self) -> StageResult:
        self._state = await self._room.advance(self._state, self.waiting.pop(0), self.account)
        return self._state["stages"][-1]

    async def finish(self) -> Result:
        """Work through the remaining stages and conclude."""
        while self.waiting:
            await self.next_stage()
        self._state = await self._room.advance(self._state, None, self.account)
        return self._result(**dict(self._state["conclusion"]))

    async def finish_or_fail(self) -> Result:
        """A fault of this case gives a result too. One that would meet every case is raised."""
        try:
            return await self.finish()
        except (LimitError, StorageError, UnavailableError):
            raise
        except Exception as error:  # One case's fault, whatever it is, must not cost the others.
            cause = str(error) if isinstance(error, ExpertRouterError) else f"{type(error).__name__}: {error}"
            return self._result(status=f"failed: {without_secrets(cause)}")

    def _result(self, **outcome: object) -> Result:
        case, references = self._case, tuple(stage.reference for stage in self._case.stages)
        known = {
            "case_id": case.id,
            "patient": case.patient,
            "reference": case.reference,
            "stage_references": references if any(references) else (),
            "flags": case.flags + ((NAMES_ANSWER,) if case.answer_stage else ()),
            "usage": self.account.usage,
            "stages": self._state.get("stages", ()),
        }
        return Result.model_validate(known | outcome)
