"""Finding the ingredients in a prescription, or in a decision as a model words it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from expert_router.knowledge.drugs.dictionary import MOST_WORDS, load_drug_dictionary
from expert_router.knowledge.drugs.words import (
    BRACKETS,
    DOSE,
    JOINS,
    MINERALS,
    SALTS,
    is_vitamin,
    lower,
    naming_words,
    without_salt,
    written_parts,
)

_REASON = re.compile(r" (?:for|in|if|to|until|instead|as|after|before|without|w/o) ")
_DIRECTIONS = re.compile(rf"{DOSE.pattern}|\bwith\b|\bw/")
_MOST_ASIDES = 3
_PREMIXED = re.compile(r"\b(?:70[/-]30|30[/-]70|75[/-]25|25[/-]75|50[/-]50)\b")
_FAMILIES = MINERALS | {"insulin", "vitamin", "factor", "interferon"}
"""The next word says which member is meant, so it is never dropped."""
_ANOTHER_DRUG = re.compile(r"\b(?:vaccine|antibody|antidote|immune|inhibitor|antagonist|agonist|blocker)s?\b")
"""After a drug's name, these make it the name of something else."""


@lru_cache(20_000)
def ingredients(drug: str) -> frozenset[str]:
    """By their generic names, without dose, form or salt. A name that is not known stays as written."""
    text = lower(drug)
    outside = _REASON.split(BRACKETS.sub(" ", text), maxsplit=1)[0]
    found = _listed_in(outside)
    for aside in BRACKETS.findall(text)[:_MOST_ASIDES]:
        # Brackets hold a remark or a brand, unless they say what the name before them left open.
        is_open = len(found) == 1 and found <= _FAMILIES
        if is_open and _are_medicines(member := _listed_in(f"{min(found)} {aside}")):
            found = member
        elif not _spells(outside, found) and _spells(aside, inside := _listed_in(aside)):
            found = inside
    if _PREMIXED.search(text) and any(name.startswith("insulin") for name in found):
        found.add("insulin isophane")
    return frozenset(found)


def generic_name(drug: str) -> str:
    return "/".join(sorted(ingredients(drug)))


def written_name(drug: str) -> str:
    """As it was prescribed, brand or not, but without dose, form or salt."""
    parts = written_parts(DOSE.sub(" ", lower(drug)))
    return "/".join(sorted({" ".join(without_salt(words)) for words in parts}))


def _spells(text: str, names: set[str]) -> bool:
    """Whether the text gives these medicines by their generic names, and not by a brand."""
    written = {word[:4] for word in naming_words(text)}
    return _are_medicines(names) and all(name[:4] in written for name in names)


def _are_medicines(names: set[str]) -> bool:
    return bool(names) and names <= load_drug_dictionary().medicines


def _listed_in(text: str) -> set[str]:
    found: set[str] = set()
    for number, piece in enumerate(_DIRECTIONS.split(text)):
        # What follows a dose or "with" is mostly directions, so there only a known medicine counts.
        is_directions = bool(number and found)
        for part in JOINS.split(piece):
            words = naming_words(part)
            if words and is_vitamin(words[0]) and (len(words[0]) > 1 or ("vit" in text and len(words) == 1)):
                words.insert(0, "vitamin")
            names = _named_by(words)
            found |= names & load_drug_dictionary().medicines if is_directions else names
    return found


def _named_by(words: Sequence[str]) -> set[str]:
    """The drug that the words begin with, and any other medicines among the rest."""
    if not words:
        return set()
    first, used = _leading(words)
    if not first or _ANOTHER_DRUG.search(" ".join(words[used:])):
        return {" ".join(without_salt(words))}
    found = set(first)
    while used < len(words):
        further, length = _leading(words[used : used + MOST_WORDS])
        # The dictionary also files a drug under a mere part of its name: "alcohol" for benzyl alcohol.
        is_part = any(words[used] in name.split()[1:] for name in further)
        if length > 1 or not (is_part or words[used] in SALTS):
            found |= set(further) & load_drug_dictionary().medicines
        used += max(length, 1)
    return found


def _leading(words: Sequence[str]) -> tuple[list[str], int]:
    """The ingredients of the longest name that the words begin with, and how many words it has."""
    dictionary = load_drug_dictionary()
    if len(words) > 1 and words[0] in MINERALS:
        if words[1] in SALTS - MINERALS:
            return [f"{words[0]} {words[1]}"], 2
        # In "sodium valproate" it is the mineral that is the salt.
        if words[0] in ("sodium", "potassium") and _are_medicines(set(drug := _known(words[1:2]))):
            return (drug, 2) if words[1] not in MINERALS else ([words[0]], 1)
    for length in range(min(len(words), MOST_WORDS), 0, -1):
        # A mineral at the end may begin the next ingredient.
        if (length == 1 or words[length - 1] not in MINERALS) and (found := _known(words[:length])):
            break
    else:
        found = [words[0]] if words[0] in _FAMILIES else dictionary.completed(words[0])
    if len(found) == 1 and found[0] in _FAMILIES and (rest := words[length : length + 1]):
        if rest[0] in _FAMILIES:
            return found, length
        return _known([*found, *rest]) or [f"{found[0]} {rest[0]}"], length + 1
    return found, length


def _known(words: Sequence[str]) -> list[str]:
    dictionary = load_drug_dictionary()
    return dictionary.ingredients(without_salt(words)) or dictionary.ingredients(words)
