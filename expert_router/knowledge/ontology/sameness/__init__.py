"""Whether two diagnoses are the same, one is more specific, or they are at odds."""

from expert_router.knowledge.ontology.sameness.mutual import are_at_odds, are_one, are_rivals, mutual_relation
from expert_router.knowledge.ontology.sameness.relation import Sameness, load_sameness

__all__ = ["Sameness", "are_at_odds", "are_one", "are_rivals", "load_sameness", "mutual_relation"]
