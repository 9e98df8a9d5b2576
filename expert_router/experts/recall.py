"""What the library and the lessons add to the knowledge base, for the case in hand."""

from collections.abc import Sequence

from expert_router.core.case import Evidence
from expert_router.memory.aids import current_aids


def lessons_for(expert: str, evidence: Sequence[Evidence]) -> tuple[str, ...]:
    library = current_aids().library
    return library.lessons(expert, evidence) if library else ()
