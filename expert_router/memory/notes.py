"""An expert's memory of one case."""

from collections.abc import Sequence

from expert_router.core.opinion import Hypothesis, Notes, Opinion, RuledOut
from expert_router.core.staging import NumberedEvidence
from expert_router.text.words import name_key

_HYPOTHESES, _RULED_OUT, _QUESTIONS, _CHARACTERS, _REASONING = 10, 12, 5, 240, 800


class BoundedMemory:
    """Keeps the last differential and its reasons, the latest exclusions and the open questions."""

    def remember(self, notes: Notes, opinion: Opinion, evidence: Sequence[NumberedEvidence]) -> Notes:
        held = {name_key(hypothesis.name) for hypothesis in opinion.hypotheses}
        ruled_out = {name_key(out.name): out for out in notes.ruled_out if name_key(out.name) not in held}
        ruled_out |= {name_key(out.name): out for out in opinion.ruled_out}
        return Notes(
            hypotheses=tuple(
                Hypothesis(
                    name=hypothesis.name[:_CHARACTERS],
                    detail=hypothesis.detail[:_CHARACTERS],
                    probability=hypothesis.probability,
                    supporting=hypothesis.supporting,
                    opposing=hypothesis.opposing,
                )
                for hypothesis in opinion.hypotheses[:_HYPOTHESES]
            ),
            risk=opinion.risk,
            reasoning=opinion.reasoning[:_REASONING],
            ruled_out=tuple(
                RuledOut(name=out.name[:_CHARACTERS], reason=out.reason[:_CHARACTERS])
                for out in list(ruled_out.values())[-_RULED_OUT:]
            ),
            open_questions=tuple(test[:_CHARACTERS] for test in opinion.tests[:_QUESTIONS]),
            seen=tuple(item.id for item in evidence),
        )


class NoMemory:
    def remember(self, notes: Notes, opinion: Opinion, evidence: Sequence[NumberedEvidence]) -> Notes:
        return Notes()
