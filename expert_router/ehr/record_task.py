"""What a health record adds to a panel: coded decisions, and a source of evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from expert_router.core.background import compute_aside
from expert_router.core.case import Case, Decision, DecisionKind, Stage
from expert_router.core.results import StageResult
from expert_router.core.settings import Settings
from expert_router.ehr.admissions import admission_cases
from expert_router.ehr.coding import coded
from expert_router.ehr.database import RecordFiles, open_database
from expert_router.ehr.precedents import Tuning, load_precedents
from expert_router.ehr.source import RecordSource
from expert_router.graph.state import CaseState, Panel
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.tasks.decisions import DecisionsTask


@dataclass(frozen=True)
class _RecordTask(DecisionsTask):
    """Codes the experts' decisions or, where they are knowledge experts, takes them from precedents."""

    database: RecordFiles
    patient: str | None
    by_precedent: bool

    async def close(self, state: CaseState) -> StageResult:
        stage, arrival = state["current"], state["arrival"]
        if not arrival or not arrival.decide:
            return stage
        decisions = await compute_aside(self._decide, state, arrival.decide)
        return stage.model_copy(update={"decisions": decisions})

    def _decide(self, state: CaseState, kinds: Sequence[DecisionKind]) -> tuple[Decision, ...]:
        proposed: Sequence[Decision] = state["current"].decisions
        if self.by_precedent and not proposed:
            least = dict(zip(("diagnosis", "procedure", "medication"), Tuning.least, strict=True))
            supported = load_precedents(self.database).supported(
                self.patient, len(state["stages"]) + 1, state["evidence"], Tuning()
            )
            proposed = [decision for support, decision in supported if support >= least[decision.kind]]
        return tuple(coded(decision, self.database) for decision in proposed if decision.kind in kinds)


def _with_data(case: Case, database: RecordFiles) -> Case:
    """An admission that was saved as text alone gets its data from the record again."""
    if any(item.data for stage in case.stages for item in stage.evidence):
        return case
    admissions = admission_cases(database, [int(case.patient or 0)], [])
    data = {item.text: item.data for other in admissions for stage in other.stages for item in stage.evidence}

    def filled(stage: Stage) -> Stage:
        evidence = tuple(item.model_copy(update={"data": data.get(item.text)}) for item in stage.evidence)
        return stage.model_copy(update={"evidence": evidence})

    return case.model_copy(update={"stages": tuple(map(filled, case.stages))})


def with_record(
    case: Case, panel: Panel, knowledge: KnowledgeBase, settings: Settings
) -> tuple[Case, Panel, RecordSource]:
    assert case.record is not None
    database = open_database(Path(case.record.folder))
    if isinstance(panel.task, DecisionsTask):
        task = _RecordTask(
            **vars(panel.task), database=database, patient=case.patient, by_precedent=not settings.model
        )
        panel = replace(panel, task=task)
    return _with_data(case, database), panel, RecordSource(case, database, knowledge)
