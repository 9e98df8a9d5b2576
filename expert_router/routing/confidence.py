"""How sure some model experts are, and whether they agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from expert_router.core.opinion import Opinion
from expert_router.core.routing import Job
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness import are_at_odds, are_one, are_rivals

_WHILE_MORE_IS_COMING = 0.5
"""The share of the threshold that is enough before the last stage. Evidence helps more than a colleague."""


def agree(opinions: Sequence[Opinion], ontology: Ontology) -> bool:
    """They lead with one diagnosis, in any wording or depth. A silent expert is no vote for it."""
    leaders = [opinion.hypotheses[0] for opinion in opinions if opinion.hypotheses]
    if len(leaders) < len(opinions) or not leaders:
        return len(opinions) == 1
    listed = [{held.name for held in opinion.hypotheses} for opinion in opinions]
    return all(
        are_one(a.name, b.name, ontology)
        and not are_rivals(a.name, b.name, listed, ontology)
        and not are_at_odds(a.full_name, b.full_name, ontology)
        for a, b in combinations(leaders, 2)
    )


def confidence(opinions: Sequence[Opinion]) -> float:
    """The mean probability that they give to their first choices."""
    return fmean([o.hypotheses[0].probability if o.hypotheses else 0.0 for o in opinions] or [0.0])


@dataclass(frozen=True)
class Escalation:
    ontology: Ontology
    threshold: float

    def enough(self, is_last_stage: bool) -> float:
        return self.threshold * (1 if is_last_stage else _WHILE_MORE_IS_COMING)

    def _trusts(self, opinions: Sequence[Opinion], limit: float) -> bool:
        """A limit of 1 trusts nobody, not even a model that claims certainty."""
        return limit < 1 and confidence(opinions) >= limit

    def doubt(self, opinions: Sequence[Opinion], is_last_stage: bool) -> Job | None:
        """What one more expert would be for. Two who agree are not made surer by a third."""
        if not agree(opinions, self.ontology):
            return "disagreement"
        return (
            "alternative"
            if len(opinions) == 1 and not self._trusts(opinions, self.enough(is_last_stage))
            else None
        )

    def is_settled(self, opinions: Sequence[Opinion]) -> bool:
        """Sure and agreed, so that a chair would add nothing."""
        has_leaders = bool(opinions) and all(opinion.hypotheses for opinion in opinions)
        return has_leaders and self._trusts(opinions, self.threshold) and agree(opinions, self.ontology)
