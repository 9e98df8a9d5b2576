"""A panel's library and lessons, and what each case may have of them."""

from expert_router.core.case import Case
from expert_router.core.settings import Spec
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.memory.aids import Aids
from expert_router.runs.tuning import Tuning


class PanelAids:
    def __init__(self, spec: Spec, tuning: Tuning, knowledge: KnowledgeBase) -> None:
        self.versions: dict[str, str] = {}
        self.has_library = bool(spec.library or tuning.solved)

    def for_case(self, case: Case) -> Aids:
        return Aids(article=case.article)

    def for_evidence(self, case_id: str, evidence: object) -> Aids:
        return Aids()
