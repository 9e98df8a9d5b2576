"""Reasons why two names are not one diagnosis, however alike their words are."""

import re
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness.contrasts import are_contrasted
from expert_router.knowledge.ontology.sameness.covering import Cover
from expert_router.knowledge.ontology.sameness.evidence import PairEvidence, Side
from expert_router.knowledge.ontology.sameness.meanings import NameMeaning, NameWord
from expert_router.knowledge.ontology.sameness.qualifiers import POSITIONS
from expert_router.knowledge.ontology.sameness.roots import names_an_illness, root
from expert_router.knowledge.ontology.sameness.thesaurus import load_thesaurus
from expert_router.text.words import key_set, word_key, word_keys

_MALIGNANT = re.compile(r"^(?:cancer|malignan(?:t|cy))$|(?:carcinoma|sarcoma|lymphoma|melanoma)$")
_BENIGN = re.compile(r"^benign$|(?:adenoma|papilloma|lipoma)$")
_NOT_INVADING = key_set("situ intraepithelial premalignant")
_ANY_GROWTH = key_set("tumor neoplasm mass growth lesion nodule")
_NOT_ILL = key_set("carrier carriage colonization colonized exposure predisposition susceptibility")
_MOST_OF_A_NAME, _SMALLEST_FAMILY, _LARGEST_FAMILY = 0.6, 5, 300
_BENIGN_NEOPLASM, _CANCER = "MONDO:0005165", "MONDO:0004992"


@cache
def _under(family: str, ontology: Ontology) -> NDArray[np.bool_]:
    return ontology.under([family])


def behaviour(name: NameMeaning, ontology: Ontology) -> str | None:
    """What a name says of a growth: "malignant", "not malignant", or only that it is "a growth"."""
    keys = name.wording.keys

    def is_under(family: str) -> bool:
        return name.is_whole and bool(_under(family, ontology)[list(name.wording.concepts)].all())

    if _NOT_INVADING.intersection(keys) and word_key("invasive") not in keys:
        return "not malignant"
    if any(map(_MALIGNANT.search, keys)):
        return "malignant"
    if any(map(_BENIGN.search, keys)) or is_under(_BENIGN_NEOPLASM):
        return "not malignant"
    if _ANY_GROWTH.isdisjoint(keys):
        return None
    return "malignant" if is_under(_CANCER) else "a growth"


def is_well(name: NameMeaning) -> bool:
    """A carrier, or someone who is only exposed or predisposed, does not have the disease."""
    return not _NOT_ILL.isdisjoint(name.wording.keys)


def own_words(side: Side, other: Side) -> dict[str, NameWord]:
    """By root, the words that only this name has, whatever a vocabulary makes of them."""
    return {
        own: word
        for own, word in side.name.words.items()
        if own not in other.name.words and side.covers[own] != Cover.NEARBY
    }


@lru_cache(5_000)
def _words_of_subtypes(concept: int, ontology: Ontology) -> frozenset[str]:
    below = ontology.under([ontology.ids[concept]]).nonzero()[0]
    names = (name for kind in below for name in (ontology.labels[kind], *ontology.synonyms[kind]))
    return frozenset(root(key) for name in names for key in word_keys(name))


def says_too_little(evidence: PairEvidence, ontology: Ontology) -> bool:
    """Whether the answer is plainly a family of the reference, or has too little of it to be the same."""
    given, wanted = evidence.given, evidence.wanted
    missing = wanted.below(Cover.DEFINED)
    if not missing:
        return False
    if given.below(Cover.IMPLIED):
        is_other_kind = wanted.name.heads <= given.name.words.keys() and given.name.is_whole
        return is_other_kind and wanted.share_below(Cover.DEFINED) > _MOST_OF_A_NAME
    is_within_it = given.name.words.keys() <= wanted.name.words.keys()
    if not given.below(Cover.NEARBY) and any(names_an_illness(word.key) for word in missing):
        return True
    if not given.name.is_whole or evidence.breadth < _SMALLEST_FAMILY:
        return False
    if not is_within_it or evidence.breadth > _LARGEST_FAMILY:
        return any(word.kind != "site" and word.key not in POSITIONS for word in missing)
    subtypes = _words_of_subtypes(given.name.wording.concepts[0], ontology)
    return all(word.kind == "core" and root(word.key) in subtypes for word in missing)


def _neighbours(own: str, name: NameMeaning) -> set[tuple[int, str]]:
    roots = list(name.words)
    place = roots.index(own)
    return {(step, roots[place + step]) for step in (-1, 1) if 0 <= place + step < len(roots)}


def contrast(evidence: PairEvidence, ontology: Ontology) -> tuple[NameWord, NameWord] | None:
    """The one word of the reference's name that is lacking, with the rival that stands in its place."""
    given, wanted = evidence.given, evidence.wanted
    added, lacking = (
        {own: word for own, word in own_words(*sides).items() if word.kind != "descriptor"}
        for sides in ((given, wanted), (wanted, given))
    )
    if len(lacking) != 1 or not given.name.words.keys() & wanted.name.words.keys():
        return None
    ((lacked, theirs),) = lacking.items()
    if f"site:{lacked}" in given.name.above and wanted.covers[lacked] == Cover.STATED:
        return None
    for own, ours in added.items():
        is_in_its_place = len(added) == 1 or _neighbours(own, given.name) & _neighbours(lacked, wanted.name)
        covers = given.covers[own], wanted.covers[lacked]
        are_other_sites = ours.kind == theirs.kind == "site" and max(covers) == Cover.MISSING
        are_rivals = are_other_sites or are_contrasted(own, lacked, load_thesaurus(ontology).contrasts)
        if is_in_its_place and are_rivals and min(covers) < Cover.STATED:
            return ours, theirs
    return None
