"""Whether two diagnoses are the same, one is more specific, or they are at odds."""

from expert_router.knowledge.ontology.sameness.relation import Sameness, load_sameness

__all__ = ["Sameness", "load_sameness"]
