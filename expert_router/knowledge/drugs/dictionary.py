"""Every name of a drug with its ingredients, from the files of drug-named-entity-recognition."""

import hashlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from expert_router.knowledge.cache import Compiled, code_fingerprint, compiled
from expert_router.knowledge.drugs.words import (
    MINERALS,
    SALTS,
    lower,
    naming_words,
    spelling_key,
    without_salt,
    written_parts,
)
from expert_router.knowledge.ontology.sources import package_folder
from expert_router.knowledge.pickles import unpickled

MOST_WORDS = 5
_SHORTEST_ABBREVIATION = 4
_FAMILIES = Path(__file__).with_name("families.yaml")
_GUIDES = {"medline_plus_id", "nhs_url", "wikipedia_url"}


class DrugDictionary:
    def __init__(self, parts: Compiled) -> None:
        self._ingredients: dict[str, str] = parts["ingredients"]
        self._medicines: list[str] = parts["medicines"]
        self.medicines = frozenset(self._medicines)
        """The ingredients that patients' guides describe. The rest are mostly laboratory chemicals."""

    def ingredients(self, words: Sequence[str]) -> list[str]:
        """Empty for a name that is not known."""
        found = self._ingredients.get(spelling_key(words))
        return found.split("/") if found else []

    def completed(self, word: str) -> list[str]:
        """The medicine that a word such as "sulfameth" is cut from, if there is just one."""
        start = bisect_left(self._medicines, word)
        fits = {name.split()[0] for name in self._medicines[start : start + 9] if name.startswith(word)}
        return list(fits & self.medicines) if len(fits) == 1 and len(word) >= _SHORTEST_ABBREVIATION else []


@cache
def load_drug_dictionary() -> DrugDictionary:
    file = package_folder("drug_named_entity_recognition") / "drug_ner_dictionary.pkl.bz2"
    made_from = [
        hashlib.sha256(file.read_bytes() + _FAMILIES.read_bytes()).hexdigest(),
        code_fingerprint("knowledge/drugs/dictionary", "knowledge/drugs/words"),
    ]
    return DrugDictionary(compiled("drug-names", made_from, lambda: _build(unpickled(file)), quietly=True))


def _families() -> Iterator[tuple[str, str]]:
    for family in yaml.safe_load(_FAMILIES.read_text("utf-8")).values():
        for ingredients, names in family.items():
            for name in names if "/" in ingredients else [ingredients, *names]:
                yield spelling_key(naming_words(name)), ingredients


def _parts(drug: str, names: Container[str]) -> list[str]:
    """The ingredients as the dictionary's own name for a drug spells them."""
    # A comma separates ingredients in "a, b, and c", and inverts a name in "insulin, isophane".
    parts = written_parts(lower(drug if " and " in drug else drug.replace(",", " ")))
    # The fumarate of "dimethyl fumarate" is no salt: there is no drug without it.
    return [bare if (bare := " ".join(without_salt(words))) in names else " ".join(words) for words in parts]


def _build(packed: Mapping[str, Any]) -> Compiled:
    entries: dict[str, dict[str, object]] = packed["drug_canonical_to_data"]
    drug_of = {lower(name): drugs[0] for name, drugs in packed["drug_variant_to_canonical"].items()}
    # Of two entries that differ only in spelling or salt, the better described one gives the name.
    drugs = sorted({*entries, *drug_of.values()}, key=lambda drug: (-len(entries.get(drug, ())), drug))
    own = {drug: _parts(drug, drug_of) for drug in drugs}
    # The entry "salbutamol inhalers" is of whatever drug "salbutamol" is a name of.
    parts = {
        drug: [p for part in own[drug] for p in own.get(drug_of.get(part, ""), [part])] for drug in drugs
    }
    named = dict(_families())
    for drug in drugs:
        if len(parts[drug]) == 1:
            named.setdefault(spelling_key(parts[drug][0].split()), parts[drug][0])

    def ingredients(drug: str) -> str:
        return "/".join(sorted({named.get(spelling_key(part.split()), part) for part in parts[drug]}))

    as_written, saltless = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for name, drug in drug_of.items():
        words = naming_words(name)
        if parts[drug] and _is_whole(name, words):
            as_written[spelling_key(words)].add(ingredients(drug))
            saltless[spelling_key(without_salt(words))].add(ingredients(drug))
    for meanings in (as_written, saltless):
        named = {key: min(found) for key, found in meanings.items() if len(found) == 1} | named
    described = (ingredients(drug) for drug, entry in entries.items() if _GUIDES & set(entry))
    medicines = {name for drug in (*described, *dict(_families()).values()) for name in drug.split("/")}
    return {"ingredients": named, "medicines": sorted(medicines - {""})}


def _is_whole(name: str, words: Sequence[str]) -> bool:
    """Whether the words still say what the name did: no number is lost, and no mineral salt is renamed."""
    digits_kept = sum(map(str.isdigit, "".join(words))) >= sum(map(str.isdigit, name))
    return 0 < len(words) <= MOST_WORDS and digits_kept and not set(words) <= MINERALS | SALTS
