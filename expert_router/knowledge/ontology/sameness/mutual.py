"""The same-diagnosis relation between two answers, neither of which is a reference."""

from collections.abc import Collection, Iterable
from functools import lru_cache

from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness.evidence import PairEvidence
from expert_router.knowledge.ontology.sameness.relation import DiagnosisRelation, Sameness, load_sameness
from expert_router.text.words import name_key, word_keys

_LONGEST = 400
"""A longer name is an essay, and equals only itself."""
_CLOSE_NAMES, _CLOSE_WORDS = 0.78, 0.6
"""The least cosines of two names that exchange words, and of those words. They were set on the dev cases."""
_EACH_TO_THE_OTHER: dict[tuple[DiagnosisRelation, DiagnosisRelation], DiagnosisRelation] = {
    ("same", "same"): "same",
    ("more specific", "more specific"): "same",
    ("more specific", "more general"): "more specific",
    ("more specific", "same"): "more specific",
    ("same", "more general"): "more specific",
    ("more general", "more specific"): "more general",
    ("same", "more specific"): "more general",
    ("more general", "same"): "more general",
}


def _are_apart(one: str, other: str, ontology: Ontology) -> bool:
    """Two diseases of the ontology on different branches. Most pairs are, and that is quick to tell."""
    ours, theirs = ontology.diseases.of(one), ontology.diseases.of(other)
    return bool(ours and theirs) and not any(
        a in ontology.ancestors(b) or b in ontology.ancestors(a) for a in ours for b in theirs
    )


def _is_a_guess(one: str, other: str, sameness: Sameness) -> bool:
    """Each has a word that the other lacks, no vocabulary links them, and they do not read alike.

    A grader may forgive that. Within one differential, such neighbours are usually rivals.
    """
    ways = (sameness.options(sameness.read(a), sameness.read(b)) for a, b in ((one, other), (other, one)))
    for options in (way.get((0, 0), []) for way in ways):
        exchanges = [
            o for o in options if isinstance(o, PairEvidence) and o.wanted.unshared and o.given.unshared
        ]
        if exchanges and len(exchanges) == len(options):
            sides = (exchanges[0].given, exchanges[0].wanted)
            ours, theirs = (" ".join(word.written for word in side.unshared).lower() for side in sides)
            names, words = sameness.similarity.cosines(
                [one.lower(), ours], [other.lower(), theirs]
            ).diagonal()
            return bool(names < _CLOSE_NAMES or words < _CLOSE_WORDS)
    return False


@lru_cache(50_000)
def mutual_relation(one: str, other: str, ontology: Ontology) -> DiagnosisRelation:
    """What `one` is to `other`, asked both ways round. "unrelated" unless one is right for the other."""
    if name_key(one) == name_key(other):
        return "same"
    if max(len(one), len(other)) > _LONGEST or _are_apart(one, other, ontology):
        return "unrelated"
    sameness = load_sameness(ontology)
    ours, theirs = sameness.read(one), sameness.read(other)
    if not (sameness.may_be_right(ours, theirs) or sameness.may_be_right(theirs, ours)):
        return "unrelated"
    relation = _EACH_TO_THE_OTHER.get((sameness.relate(one, other), sameness.relate(other, one)))
    return "unrelated" if not relation or _is_a_guess(one, other, sameness) else relation


def are_one(one: str, other: str, ontology: Ontology) -> bool:
    """The same diagnosis, or a diagnosis and its subtype."""
    return mutual_relation(one, other, ontology) != "unrelated"


def are_rivals(one: str, other: str, differentials: Iterable[Collection[str]], ontology: Ontology) -> bool:
    """Somebody weighed one against the other, and neither is just the other's name with more words."""
    ours, theirs = set(word_keys(one)), set(word_keys(other))
    if (
        ours <= theirs
        or theirs <= ours
        or not any(one in names and other in names for names in differentials)
    ):
        return False
    return mutual_relation(one, other, ontology) != "same"


def are_at_odds(one: str, other: str, ontology: Ontology) -> bool:
    """They cannot both be true, as with two sides or two types."""
    if one == other or max(len(one), len(other)) > _LONGEST:
        return False
    return load_sameness(ontology).relate(one, other) == "contradicted"
