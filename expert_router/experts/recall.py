"""What the library and the lessons add to the knowledge base, for the case in hand."""

from collections.abc import Iterable, Sequence

from expert_router.core.case import Evidence
from expert_router.knowledge.ranker.base import Assessment, KnowledgeBase
from expert_router.memory.aids import current_aids


def assess(knowledge: KnowledgeBase, evidence: Iterable[Evidence]) -> Assessment:
    return (current_aids().library or knowledge).assess(evidence)


def lessons_for(expert: str, evidence: Sequence[Evidence]) -> tuple[str, ...]:
    library = current_aids().library
    return tuple(lesson.wording for lesson in library.lessons(expert, evidence)) if library else ()
