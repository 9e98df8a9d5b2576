"""Where the right answer stands in a differential."""

from collections.abc import Iterable

from expert_router.cases.model import Reference
from expert_router.knowledge.ontology import Ontology


def rank_of(reference: Reference, names: Iterable[str], ontology: Ontology) -> int | None:
    """The place, counted from 1, of the first name that is exactly the reference's concept."""
    accepted = [reference] if isinstance(reference, str) else reference
    places = (
        place
        for place, name in enumerate(names, 1)
        if any(ontology.same_concept(name, one) for one in accepted)
    )
    return next(places, None)
