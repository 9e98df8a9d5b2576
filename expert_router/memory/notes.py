"""An expert's memory of one case."""

from collections.abc import Sequence
from typing import Protocol

from expert_router.cases.staging import NumberedEvidence
from expert_router.knowledge.words import name_key
from expert_router.memory.opinion import Candidate, Opinion, RuledOut
from expert_router.records import Record

_HYPOTHESES, _RULED_OUT, _QUESTIONS, _CHARACTERS = 10, 12, 5, 240


class Notes(Record):
    """What one expert remembers of one case. Nobody else is shown it."""

    hypotheses: tuple[Candidate, ...] = ()
    """Its last differential."""
    ruled_out: tuple[RuledOut, ...] = ()
    """What it has dropped, and why."""
    open_questions: tuple[str, ...] = ()
    """What it last wanted to know."""
    seen: tuple[str, ...] = ()
    """Ids of the evidence that it has read."""


class Memory(Protocol):
    """Decides what an expert keeps. It holds no state itself: the notes travel with the case."""

    def remember(self, notes: Notes, opinion: Opinion, evidence: Sequence[NumberedEvidence]) -> Notes:
        """The expert's notes after it has read `evidence` and given `opinion`."""


class BoundedMemory:
    """Keeps the last differential, the latest exclusions and the open questions."""

    def remember(self, notes: Notes, opinion: Opinion, evidence: Sequence[NumberedEvidence]) -> Notes:
        held = {name_key(hypothesis.name) for hypothesis in opinion.hypotheses}
        ruled_out = {name_key(out.name): out for out in notes.ruled_out if name_key(out.name) not in held}
        ruled_out |= {name_key(out.name): out for out in opinion.ruled_out}
        return Notes(
            hypotheses=tuple(
                Candidate(name=hypothesis.name[:_CHARACTERS], probability=hypothesis.probability)
                for hypothesis in opinion.hypotheses[:_HYPOTHESES]
            ),
            ruled_out=tuple(
                RuledOut(name=out.name[:_CHARACTERS], reason=out.reason[:_CHARACTERS])
                for out in list(ruled_out.values())[-_RULED_OUT:]
            ),
            open_questions=tuple(test[:_CHARACTERS] for test in opinion.tests[:_QUESTIONS]),
            seen=tuple(item.id for item in evidence),
        )


class NoMemory:
    """Every consultation starts afresh."""

    def remember(self, notes: Notes, opinion: Opinion, evidence: Sequence[NumberedEvidence]) -> Notes:
        return Notes()
