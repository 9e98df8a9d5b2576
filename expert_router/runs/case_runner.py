"""Taking one case through the machine."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import cast

from expert_router.core.case import Case, Stage, evidence_of
from expert_router.core.errors import (
    ExpertRouterError,
    InputError,
    LimitError,
    ModelError,
    StorageError,
    UnavailableError,
)
from expert_router.core.protocols import EvidenceSource, Profile
from expert_router.core.results import NAMES_ANSWER, Result, StageFailedError, StageResult
from expert_router.core.settings import Spec
from expert_router.core.staging import Arrival, arrivals, blinded, numbered
from expert_router.ehr.icu.risk_models import RiskModels
from expert_router.ehr.icu.stay import is_stay
from expert_router.ehr.record_task import with_record
from expert_router.experts.prompting import Prompter
from expert_router.experts.roster import Roster
from expert_router.graph.machine import stage_machine
from expert_router.graph.round import consulting_round
from expert_router.graph.state import CaseState, Panel
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import KnowledgeBase, load_knowledge
from expert_router.llm.account import Account, Caller, charged_to
from expert_router.llm.callbacks import outside_any_graph, traced_if
from expert_router.llm.client import ModelClient
from expert_router.llm.faults import without_secrets
from expert_router.llm.transport import writable
from expert_router.memory.aids import Aids, aided_by
from expert_router.runs.aids import PanelAids
from expert_router.runs.as_run import as_run
from expert_router.runs.own_parts import OwnParts
from expert_router.runs.panels import CaseKind, build_panel, stay_models
from expert_router.runs.setting_checks import check_task_settings
from expert_router.runs.strategies import check_strategy, voters
from expert_router.runs.tuning import Tuning
from expert_router.seeking.gatekeeper import ModelGatekeeper
from expert_router.seeking.items import handed_over
from expert_router.seeking.seeker import Seeker
from expert_router.seeking.source import Chart
from expert_router.seeking.turns import seeking_turns, with_seeker
from expert_router.tasks.table import task_for
from expert_router.tools.calling import ToolPlan

_MOST_STEPS = 100_000
"""The budget and the cap on rounds end a stage long before."""


@dataclass(frozen=True)
class PanelSpec:
    """All that a panel is built from, here or on a cluster's workers."""

    spec: Spec
    profiles: list[Profile]
    own: OwnParts
    tuning: Tuning
    tools: ToolPlan = field(default_factory=ToolPlan)


def knowledge_of(spec: Spec) -> KnowledgeBase:
    return load_knowledge(Sources.in_folder(spec.knowledge) if spec.knowledge else Sources.packaged())


class CaseRunner:
    def __init__(self, built_from: PanelSpec) -> None:
        spec, own = built_from.spec, built_from.own
        self.built_from, self.settings = built_from, spec.settings
        check_task_settings(spec, built_from.tuning)
        self.roster = Roster(built_from.profiles, knowledge_of(spec))
        self.aids = PanelAids(spec, built_from.tuning, self.roster)
        check_strategy(self.settings, self.roster, own)
        self._panel_of: Callable[..., Panel] = cache(
            partial(build_panel, self.settings, self.roster, own, built_from.tuning, built_from.tools)
        )
        # It is part of the case and not of the panel, so every repeat meets it with one seed.
        self._gatekeeper = ModelClient("gatekeeper")

    def panel(self, stages: Sequence[Stage] = (), *, of_a_stay: bool = False) -> Panel:
        return self._panel_of(
            CaseKind(task_for(stages, self.settings), voters(stages, self.settings), of_a_stay)
        )

    def predicts_stay(self, case: Case) -> bool:
        return bool(self.settings.task) and is_stay(case)

    def risk_models_for(self, cases: Sequence[Case]) -> RiskModels | None:
        """Ask before any request is in flight, since the first call on a machine fits them."""
        return self._risk_models if any(map(self.predicts_stay, cases)) else None

    @cached_property
    def _risk_models(self) -> RiskModels | None:
        """A language model can do without them, where their data cannot be had."""
        try:
            return stay_models(self.settings)
        except InputError as error:
            if not self.settings.model:
                raise
            warnings.warn(f"The run has no baselines. {error}", stacklevel=1)
            return None

    def baselines(self, case: Case) -> dict[str, float]:
        """For a stay, as it was run."""
        models = self._risk_models
        return models.for_case(case.id).baselines(evidence_of(case), case.metadata) if models else {}

    def prepare(self, case: Case, *, of_a_stay: bool) -> tuple[Panel, list[Arrival]]:
        """The panel with what belongs to this case alone, and what is handed over at each stage."""
        panel, source, knowledge = self.panel(case.stages, of_a_stay=of_a_stay), None, self.roster.knowledge
        if case.record:
            case, panel, source = with_record(case, panel, knowledge, self.settings)
        waiting = arrivals(case.stages)
        if not (seeking := self.settings.seek):
            return panel, waiting
        asked = self._source(case, source)
        given = zip(waiting, handed_over(case.stages), strict=True)
        return with_seeker(panel, Seeker(seeking, asked, knowledge, self.settings.seed)), [
            arrival.model_copy(update={"evidence": evidence}) for arrival, evidence in given
        ]

    def _source(self, case: Case, record: EvidenceSource | None) -> EvidenceSource | ModelGatekeeper:
        if open_source := self.built_from.own.source:
            return open_source(case)
        if self.settings.gatekeeper_model:
            render = Prompter(own=self.built_from.tuning.prompts).render
            return ModelGatekeeper(case.stages, self._gatekeeper, render)
        return record or Chart(case.stages)

    async def advance(
        self, panel: Panel, state: CaseState, arrival: Arrival | None, account: Account, aids: Aids
    ) -> CaseState:
        """The state after one more stage or, with no arrival, after the conclusion."""
        account.stage = len(state.get("stages", ())) + 1 if arrival else None
        account.most_calls = panel.consulting_calls if arrival else self.settings.max_calls_per_case
        machine = stage_machine(seeking_turns() if self.settings.seek else consulting_round())
        given: CaseState = {**state, "arrival": arrival}
        with (
            charged_to(account),
            aided_by(aids),
            traced_if(self.built_from.spec.tracing),
            outside_any_graph(),
        ):
            reached = await machine.ainvoke(given, {"recursion_limit": _MOST_STEPS}, context=panel)
        return cast(CaseState, reached)


class CaseInProgress:
    """Holds the case outside the graph, and hands it over one stage at a time."""

    def __init__(self, case: Case, runner: CaseRunner, caller: Caller) -> None:
        self._case, self._runner = as_run(case, runner.settings), runner
        self._is_stay = runner.predicts_stay(case)
        self._panel, self.waiting = runner.prepare(blinded(self._case), of_a_stay=self._is_stay)
        self._aids = runner.aids.for_case(case)
        self._state: CaseState = {}
        self._under_way: Arrival | None = None
        self.account = Account(caller, case.id)

    async def _advance(self, arrival: Arrival | None) -> None:
        self._under_way, self.account.latest = arrival, []
        self._state = await self._runner.advance(self._panel, self._state, arrival, self.account, self._aids)

    async def next_stage(self) -> StageResult:
        await self._advance(self.waiting.pop(0))
        return self._state["stages"][-1]

    async def finish(self) -> Result:
        while self.waiting:
            await self.next_stage()
        await self._advance(None)
        return self._result((), **dict(self._state["conclusion"]))

    async def finish_or_fail(self) -> Result:
        """A fault of this case gives a result too. One that would meet every case is raised."""
        try:
            return await self.finish()
        except (LimitError, StorageError, UnavailableError):
            raise
        except Exception as error:  # One case's fault, whatever it is, must not cost the others.
            cause = str(error) if isinstance(error, ExpertRouterError) else f"{type(error).__name__}: {error}"
            if not isinstance(error, ModelError):
                # A reply may be what tripped it, and must not be played back at every try.
                self.account.unusable += self.account.latest
            return self._result(
                self._failing_stage(error), status=f"failed: {writable(without_secrets(cause))}"
            )

    def _failing_stage(self, error: Exception) -> tuple[StageResult, ...]:
        if isinstance(error, StageFailedError):
            return (error.stage.model_copy(update={"differential": (), "risk": None, "decisions": ()}),)
        if not (arrival := self._under_way):
            return ()
        known, number = len(self._state.get("evidence", ())), len(self._state.get("stages", ())) + 1
        return (StageResult(name=arrival.name, evidence=numbered(arrival.evidence, known, number)),)

    def _result(self, failing: tuple[StageResult, ...], **ending: object) -> Result:
        stages = self._state.get("stages", ()) + failing
        withheld = self._aids.withheld | self.account.withheld
        baselines = self._runner.baselines(self._case) if self._is_stay else {}
        return result_of(
            self._case,
            usage=self.account.usage,
            withheld=withheld,
            stages=stages,
            baselines=baselines,
            **ending,
        )


def result_of(case: Case, **ending: object) -> Result:
    """What came of a case, with its right answers joined on."""
    references = tuple(stage.reference for stage in case.stages)
    known = {
        "case_id": case.id,
        "patient": case.patient,
        "metadata": case.metadata,
        "reference": case.reference,
        "outcome": next(iter(case.outcomes.values()), None),
        "stage_references": references if any(references) else (),
        "flags": case.flags + ((NAMES_ANSWER,) if case.answer_stage else ()),
    }
    return Result.model_validate(known | ending)
