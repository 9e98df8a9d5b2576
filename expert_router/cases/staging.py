"""What the panel is handed: one stage's evidence, with no reference and nothing of later stages."""

from collections.abc import Iterable
from itertools import count

from expert_router.cases.model import QUESTION, Case, Evidence, Stage
from expert_router.records import Record


class NumberedEvidence(Evidence):
    """Evidence that has joined a case."""

    id: str
    """How opinions cite it: E1, E2 and so on, in order of arrival."""
    stage: int
    """The stage that brought it, counted from 1."""


class Arrival(Record):
    """One stage's evidence, as it reaches the panel."""

    name: str
    evidence: tuple[NumberedEvidence, ...]
    stages_to_come: int = 0
    """How many later stages hold evidence."""


def arrivals(case: Case, *, one_stage: bool = False) -> list[Arrival]:
    stages = case.stages
    if one_stage:
        stages = (Stage(name="all evidence", evidence=tuple(e for stage in stages for e in stage.evidence)),)
    ids = count(1)
    return [
        Arrival(
            name=stage.name,
            evidence=tuple(
                NumberedEvidence(id=f"E{next(ids)}", stage=number, **item.model_dump())
                for item in stage.evidence
            ),
            stages_to_come=sum(bool(later.evidence) for later in stages[number:]),
        )
        for number, stage in enumerate(stages, 1)
    ]


def about_patient(evidence: Iterable[NumberedEvidence]) -> list[NumberedEvidence]:
    """The evidence that states facts in words."""
    return [item for item in evidence if item.text and item.modality != QUESTION]
