"""What graded runs hold about routing: what the router saw, and who was right."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from expert_router.core.case import Reference, accepted_names
from expert_router.core.opinion import Candidate, Notes, Opinion
from expert_router.core.results import Result, StageResult
from expert_router.core.routing import Situation
from expert_router.eval.accuracy import correct_rank
from expert_router.routing.top_k import Outlook, TopKRouter
from expert_router.tasks.conclusion import WORDED_OPENING


@dataclass(frozen=True)
class ObservedStage:
    situation: Situation
    """As the stage began."""
    outlook: Outlook
    after_first: Outlook | None
    """Once its first expert had spoken, if that was a model."""
    opinions: dict[str, Opinion]
    """Each expert's first at this stage, or the one that stood."""
    is_sequential: bool
    """Later experts heard earlier ones, so their order cannot be changed."""
    right: NDArray[np.bool_]
    """Those who led with the right diagnosis and, of those not asked, the ones whose field it is in."""


@dataclass(frozen=True)
class ObservedCase:
    group: str
    """Its patient or its id. A group is held out, and resampled, as one."""
    reference: Reference
    stages: list[ObservedStage]
    diagnosis: str
    is_correct: bool
    had_chair: bool
    top_k: TopKRouter

    def leads_rightly(self, differential: Sequence[Candidate]) -> bool:
        """The run's own verdict holds for the run's own answer, since a judge may have given it."""
        names = [entry.full_name for entry in differential[:1]]
        if names == [self.diagnosis]:
            return self.is_correct
        return bool(correct_rank(self.reference, names, self.top_k.roster.knowledge.ontology))


def _situations(result: Result, experts: tuple[str, ...]) -> Iterator[tuple[Situation, list[Opinion]]]:
    """Each stage with evidence as the router met it, and the opinions that counted there."""
    before: Sequence[StageResult] = ()
    counted: list[Opinion] = []
    notes: dict[str, Notes] = {}
    last: dict[str, Opinion] = {}
    for number, stage in enumerate(result.stages, 1):
        situation = Situation(
            experts=experts,
            evidence=tuple(item for known in (*before, stage) for item in known.evidence),
            new_evidence=stage.evidence,
            stages_to_come=sum(bool(later.evidence) for later in result.stages[number:]),
            differential=before[-1].differential if before else (),
            earlier_opinions=tuple(counted),
            discussion=(),
            round=0,
            notes=notes,
        )
        said = [opinion for opinion in stage.opinions if opinion.expert in experts]
        standing = [last[e] for routing in stage.routing for e in routing.standing if e in last]
        counted = said + standing or counted
        if stage.evidence and counted:
            yield situation, counted
        before, notes = (*before, stage), notes | stage.memories
        last |= {opinion.expert: opinion for opinion in said}


def observe(result: Result, is_correct: bool, top_k: TopKRouter, is_sequential: bool) -> ObservedCase:
    roster, reference = top_k.roster, result.reference or ()
    stages: list[ObservedStage] = []
    owners = np.any([roster.owners_of(name) for name in accepted_names(reference)], axis=0)
    fused = result.stages[-1].differential
    had_chair = result.differential != fused or not result.conclusion.startswith(WORDED_OPENING)
    group = result.patient or result.case_id
    case = ObservedCase(group, reference, stages, result.diagnosis, is_correct, had_chair, top_k)
    for situation, counted in _situations(result, tuple(roster.ids)):
        opinions: dict[str, Opinion] = {}
        for opinion in counted:
            opinions.setdefault(opinion.expert, opinion)
        right = [
            case.leads_rightly(opinions[expert].hypotheses) if expert in opinions else owns
            for expert, owns in zip(roster.ids, owners, strict=True)
        ]
        heard = situation.model_copy(update={"discussion": (counted[0],), "consulted": (counted[0].expert,)})
        after_first = top_k.outlook(heard) if top_k.for_models else None
        outlook = top_k.outlook(situation)
        stages.append(
            ObservedStage(situation, outlook, after_first, opinions, is_sequential, np.array(right))
        )
    return case
