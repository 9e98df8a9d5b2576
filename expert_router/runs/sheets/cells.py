"""What a grader is shown of a case and of an answer to it."""

from collections.abc import Iterable

from expert_router.cases.readers.alternatives import written_reference
from expert_router.core.case import Decision
from expert_router.core.results import Result
from expert_router.tasks.conclusion import unframed

PLAN = "proposed plan"


def answer_cells(result: Result, *, is_shared: bool) -> dict[str, str]:
    """By heading. On a sheet that runs can share, the conclusion has none of our own sentences.

    Those would show whether a chair was called. ClinFEScore still reads the whole conclusion.
    """
    return {
        "reference": written_reference(result.reference),
        "diagnosis": result.diagnosis,
        "conclusion": unframed(result) if is_shared else result.conclusion,
        PLAN: "\n".join(f"{s.name}: {_decided(d)}" for s in result.stages for d in s.decisions),
    }


def _decided(decision: Decision) -> str:
    if decision.kind == "plan":
        return decision.name
    return f"{decision.action} {decision.name}" if decision.action else f"{decision.name} ({decision.kind})"


def case_evidence(results: Iterable[Result]) -> str:
    """All that any run saw of one case. Each run's own share would give away one that stopped or sought."""
    fullest, *others = (items for _, _, items in sorted(map(_seen, results)))
    shown = "\n".join(f"{modality}: {text}" for modality, text in fullest)
    for modality, text in (item for items in others for item in items):
        if text not in shown:
            shown += f"\n{modality}: {text}"
    return shown


def _seen(result: Result) -> tuple[bool, int, list[tuple[str, str]]]:
    """Sorts evidence that was given before evidence that was sought, and more before less."""
    items = [(item.modality, item.text) for stage in result.stages for item in stage.evidence if item.text]
    return any(stage.inquiry for stage in result.stages), -sum(len(text) for _, text in items), items
