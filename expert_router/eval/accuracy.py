"""Where the right answer stands in a differential."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from expert_router.core.case import Reference, accepted_names
from expert_router.eval.scoring.facts import FactReader
from expert_router.eval.scoring.scorer import shared_scorer
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness import Sameness, load_sameness
from expert_router.knowledge.ontology.sameness.parts import Diagnosis

_ASIDE = re.compile(r"\([^()]*\)|\[[^][]*\]")
_OTHER_NAME = re.compile(r"[/;]")
_REMEMBERED = 20_000


def _first_place(reference: Reference, names: Iterable[str], fits: Callable[[str, str], bool]) -> int | None:
    accepted = accepted_names(reference)
    return next((place for place, name in enumerate(names, 1) if any(fits(name, a) for a in accepted)), None)


def _spellings(text: str, sameness: Sameness) -> list[str]:
    """A name as it stands, without its asides, and each half of "A/B" or "NAME; ABBR" if they are one."""
    bare = " ".join(_ASIDE.sub(" ", text).split()) or text
    parts = sameness.read(bare).parts if _OTHER_NAME.search(bare) else []
    halves = [name.text for name in parts[0].names] if len(parts) == 1 and not parts[0].is_denied else []
    return list(dict.fromkeys([text, bare, *halves * (len(halves) > 1)]))


@lru_cache(_REMEMBERED)
def _is_exact(name: str, reference: str, ontology: Ontology) -> bool:
    if ontology.same_concept(name, reference):
        return True
    sameness = load_sameness(ontology)
    ours, theirs = _spellings(name, sameness), _spellings(reference, sameness)
    is_alike = any(ontology.same_concept(one, other) for one in ours for other in theirs)
    return is_alike and shared_scorer().score(name, reference).verdict == "correct"


def reference_rank(reference: Reference, names: Iterable[str], ontology: Ontology) -> int | None:
    """The place, counted from 1, of the first name that is exactly the reference's concept.

    That is the same concept in Mondo or, where Mondo has none, the same name after normalising. A subtype
    does not count.
    """
    return _first_place(reference, names, lambda name, one: _is_exact(name, one, ontology))


@lru_cache(_REMEMBERED // 10)
def _diagnosis(reference: str, sameness: Sameness) -> Diagnosis | None:
    return FactReader(reference, sameness).diagnosed.diagnosis


@lru_cache(_REMEMBERED)
def _is_correct(name: str, reference: str, ontology: Ontology) -> bool:
    """Most of a differential is plainly something else, and is spared the whole score."""
    sameness = load_sameness(ontology)
    wanted = _diagnosis(reference, sameness)
    if wanted and not sameness.may_be_right(sameness.read(name), wanted):
        return False
    return shared_scorer().score(name, reference).verdict == "correct"


def correct_rank(reference: Reference, names: Iterable[str], ontology: Ontology) -> int | None:
    """The place, counted from 1, of the first name that the default ClinFEScore calls correct."""
    return _first_place(reference, names, lambda name, one: _is_correct(name, one, ontology))
