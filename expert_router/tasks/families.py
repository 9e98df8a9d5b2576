"""Keeping the kinds of one disease from filling a knowledge panel's differential."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from expert_router.core.opinion import Candidate
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.text.words import word_keys

_LARGEST_FAMILY = 40
"""A parent of more diseases than this, such as "carcinoma", is a class and not a disease."""

_FIRST_PLACES, _CROWD = 5, 4
"""A family is gathered only if it has that many of the first places, since a gathered kind may be right."""


@lru_cache(20_000)
def _parents(name: str, ontology: Ontology) -> frozenset[int]:
    """The disease itself, and those that it is a kind of and is named after."""
    words = set(word_keys(name))
    return frozenset(
        above
        for disease in ontology.link(name)[:1]
        for above in ontology.ancestors(disease)
        if above == disease
        or (ontology.sizes[above] <= _LARGEST_FAMILY and set(word_keys(ontology.labels[above])) <= words)
    )


def _two_entries(parent: str, members: Sequence[Candidate]) -> Iterator[Candidate]:
    """The likeliest kind, and the parent with all the others.

    The ranker scores every kind for the same findings, so their sum would favour whatever has many kinds.
    The parent therefore never rises above the likeliest member.
    """
    kind = next(member for member in members if member.name != parent)
    others = {member.full_name: member.probability for member in members if member is not kind}
    probability = min(float(f"{sum(others.values()):.4g}"), members[0].probability)
    both = [kind, Candidate(name=parent, probability=probability, includes=others)]
    yield from both if kind is members[0] else reversed(both)


def gathered(candidates: Sequence[Candidate], ontology: Ontology) -> tuple[Candidate, ...]:
    """Likeliest first, as they were given, with two entries for a family that crowded the others out."""
    families: list[tuple[set[int], list[Candidate]]] = []
    for candidate in candidates:
        parents = _parents(candidate.name, ontology)
        if family := next((family for family in families if family[0] & parents), None):
            family[0].intersection_update(parents)
            family[1].append(candidate)
        else:
            families.append((set(parents), [candidate]))
    entries: list[Candidate] = []
    for shared, members in families:
        nearest = min(shared, key=lambda disease: (ontology.sizes[disease], disease), default=0)
        is_crowd = sum(member in candidates[:_FIRST_PLACES] for member in members) >= _CROWD
        entries += _two_entries(ontology.labels[nearest], members) if is_crowd else members
    return tuple(sorted(entries, key=lambda entry: -entry.probability))
