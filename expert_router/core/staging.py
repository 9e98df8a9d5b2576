"""What the panel is handed: one stage's evidence, with no reference and nothing of later stages."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from expert_router.core.case import QUESTION, SETTING, Case, DecisionKind, Evidence, Stage
from expert_router.core.records import Record

_Evidence = TypeVar("_Evidence", bound=Evidence)


class NumberedEvidence(Evidence):
    """Evidence that has joined a case."""

    id: str
    """How opinions cite it: E1, E2 and so on, in order of arrival."""
    stage: int
    """The stage that brought it, counted from 1."""

    __hash__ = Evidence.__hash__


class Arrival(Record):
    """One stage's evidence, as it reaches the panel."""

    name: str
    evidence: tuple[Evidence, ...]
    decide: tuple[DecisionKind, ...] = ()
    stages_to_come: int = 0
    """How many later stages hold evidence."""


def numbered(evidence: Iterable[Evidence], known: int, stage: int) -> tuple[NumberedEvidence, ...]:
    """Evidence that joins a case which has `known` pieces already."""
    return tuple(
        NumberedEvidence(**item.model_dump() | {"id": f"E{number}", "stage": stage})
        for number, item in enumerate(evidence, known + 1)
    )


def blinded(case: Case) -> Case:
    """Without any right answer, or what may hint at it."""
    stages = tuple(stage.model_copy(update={"reference": None}) for stage in case.stages)
    hidden = dict.fromkeys(("reference", "source", "article"))
    return case.model_copy(update={"stages": stages, "metadata": {}, "outcomes": {}, **hidden})


def as_one_stage(stages: Sequence[Stage]) -> Stage:
    evidence = tuple(item for stage in stages for item in stage.evidence)
    key_items = tuple(name for stage in stages if stage.reference for name in stage.reference.key_items)
    reference = stages[-1].reference and stages[-1].reference.model_copy(update={"key_items": key_items})
    return stages[-1].model_copy(
        update={"name": "all evidence", "evidence": evidence, "reference": reference}
    )


def arrivals(stages: Sequence[Stage]) -> list[Arrival]:
    return [
        Arrival(
            name=stage.name,
            evidence=stage.evidence,
            decide=stage.decide or (),
            stages_to_come=sum(bool(later.evidence) for later in stages[number:]),
        )
        for number, stage in enumerate(stages, 1)
    ]


def about_patient(evidence: Iterable[_Evidence]) -> list[_Evidence]:
    """The evidence that states facts in words."""
    return [item for item in evidence if item.text and item.modality not in (QUESTION, SETTING)]
