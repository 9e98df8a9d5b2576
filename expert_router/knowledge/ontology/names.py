"""Looking concepts up by name."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from expert_router.knowledge.ontology.formats import Term
from expert_router.text.words import bag_key, key_set, loosen, word_keys

_EDITORIAL = re.compile(r" \((?:disease|disorder|finding|morphologic abnormality)\)|, NOS$")
_TOO_BARE = key_set("disease disorder syndrome") | {""}


def is_abbreviation(name: str) -> bool:
    """Whether a name is a run of initials, which is matched letter for letter."""
    return (
        " " not in name
        and len(name) <= 10
        and sum(c.isupper() for c in name) * 2 > sum(c.isalpha() for c in name)
    )


def _spells_initials(name: str, term: Term) -> bool:
    """Mondo writes some abbreviations in lower case, where they pass for everyday words."""
    if not (name.isalpha() and len(name) <= 6):
        return False
    initials = ("".join(re.findall(r"\b\w", other.lower())) for other in [term.name, *term.synonyms])
    return name.upper() in term.synonyms or any(_is_drawn_from(name.lower(), letters) for letters in initials)


def _is_drawn_from(name: str, letters: str) -> bool:
    rest = iter(letters)
    return letters.startswith(name[0]) and all(letter in rest for letter in name)


class Names:
    """Finds concepts by name: first by the exact words, then by the same words in any order."""

    def __init__(self, tables: dict[str, dict[str, list[int]]]) -> None:
        self.exact = tables["exact"]
        self.loose = tables["loose"]
        self.abbreviations = tables["abbreviations"]

    @cached_property
    def word_codes(self) -> dict[str, int]:
        """A number for the loosened key of each word in a name. A name's code is the sum of its words'."""
        words = set(map(loosen, set(" ".join(self.exact).split())))
        return {word: hash(word) if bag_key([word]) else 0 for word in words}

    @cached_property
    def codes(self) -> frozenset[int]:
        """Most runs of words are no name, and their code shows that without sorting or joining them."""
        return frozenset(sum(map(hash, bag.split())) for bag in self.loose)

    @staticmethod
    def tabulate(terms: Iterable[tuple[int, Term]]) -> dict[str, dict[str, list[int]]]:
        """A name that is one concept's label and another's synonym belongs to the first."""
        tables: dict[str, dict[str, list[int]]] = {"exact": {}, "loose": {}, "abbreviations": {}}
        labelled: set[tuple[str, str]] = set()
        terms = list(terms)
        for are_labels in (True, False):
            for concept, term in terms:
                for name in [term.name] if are_labels else term.synonyms:
                    keys = word_keys(name := _EDITORIAL.sub("", name))
                    entries = [("exact", " ".join(keys)), ("loose", bag_key(keys))]
                    if is_abbreviation(name):
                        entries = [("abbreviations", name)]
                    elif not are_labels and _spells_initials(name, term):
                        entries = [("abbreviations", name.upper())]
                    for table, key in entries:
                        if key not in _TOO_BARE and (are_labels or (table, key) not in labelled):
                            concepts = tables[table].setdefault(key, [])
                            if concept not in concepts:
                                concepts.append(concept)
                            if are_labels:
                                labelled.add((table, key))
        return tables

    def of_keys(self, keys: Sequence[str]) -> list[int]:
        return self.exact.get(" ".join(keys)) or self.loose.get(bag_key(keys), [])

    def of(self, name: str) -> list[int]:
        return self.of_keys(word_keys(name)) or self.abbreviations.get(name.strip(" ."), [])
