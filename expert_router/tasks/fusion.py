"""Merging opinions into one differential, without a model."""

from collections import defaultdict
from collections.abc import Sequence

from expert_router.core.opinion import Candidate, Opinion
from expert_router.knowledge.ontology.concepts import Ontology

DEPTH = 10


def fuse(opinions: Sequence[Opinion], ontology: Ontology) -> tuple[Candidate, ...]:
    """Each diagnosis gets its mean probability among the experts who had a say on it.

    An expert who speaks only of its own field has a say on what it names or rules out. Any other has a
    say on everything, and gives nothing to what it leaves out.
    """
    names: dict[int | str, str] = {}
    totals = defaultdict[int | str, float](float)
    says = defaultdict[int | str, int](lambda: sum(not opinion.own_field_only for opinion in opinions))
    for opinion in opinions:
        for held in opinion.hypotheses:
            identity = ontology.identity(held.name)
            names.setdefault(identity, held.name)
            totals[identity] += held.probability
            says[identity] += opinion.own_field_only
        for out in opinion.ruled_out:
            says[ontology.identity(out.name)] += opinion.own_field_only
    means = {identity: float(f"{total / says[identity]:.4g}") for identity, total in totals.items()}
    ranked = sorted(means, key=lambda identity: -means[identity])
    return tuple(Candidate(name=names[identity], probability=means[identity]) for identity in ranked[:DEPTH])
