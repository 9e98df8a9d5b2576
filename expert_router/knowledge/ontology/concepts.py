"""Diseases (Mondo) and findings (HPO) as one numbered list of concepts, with their names and ancestry."""

import re
from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from expert_router.knowledge.cache import Compiled, code_fingerprint, compiled
from expert_router.knowledge.ontology.compiling import compile_ontology
from expert_router.knowledge.ontology.names import Names, is_abbreviation
from expert_router.knowledge.ontology.sources import Sources
from expert_router.text.words import name_key, word_keys

_BRACKETED = re.compile(r"\(([^()]*)\)")
_QUALIFYING = re.compile(r"\d|\b(?:type|stage|grade|left|right|acute|chronic|not?|non|out)\b", re.IGNORECASE)


class Ontology:
    """Concepts below `disease_count` are diseases, and the rest are findings."""

    def __init__(self, sources: Sources, parts: Compiled) -> None:
        self.sources = sources
        self.versions: dict[str, str] = parts["versions"]
        self.ids: list[str] = parts["ids"]
        self.labels: list[str] = parts["labels"]
        self.synonyms: list[list[str]] = parts["synonyms"]
        self.related_names: dict[str, list[str]] = parts["related_names"]
        """By HPO id, the synonyms that are only broader than the finding, or related to it."""
        self._current_ids: dict[str, str] = parts["current_ids"]
        self.definitions: list[str] = parts["definitions"]
        self.parents: list[list[int]] = parts["parents"]
        self.disease_count: int = parts["disease_count"]
        self.annotated: dict[str, list[int]] = parts["annotated"]
        """The diseases that each OMIM or Orphanet id of HPO's annotations stands for."""
        self.own_findings: list[tuple[int, dict[str, float]]] = parts["own_findings"]
        """The diseases that the user described, with the frequency of each HPO id."""
        self.genes: dict[str, list[int]] = parts["genes"]
        self.diseases = Names(parts["diseases"])
        self.findings = Names(parts["findings"])
        self.ancestry: csr_array = parts["ancestry"]
        """Row by row, a concept's ancestors and itself. A value is the distance plus one."""
        self.sizes: NDArray[np.intp] = np.bincount(self.ancestry.indices, minlength=len(self.ids))
        """How many concepts each one covers, itself included."""
        self.numbers = {concept_id: number for number, concept_id in enumerate(self.ids)}

    def finding(self, hpo_id: str) -> int | None:
        """The finding that a current, alternative or replaced id stands for."""
        number = self.numbers.get(self._current_ids.get(hpo_id, hpo_id))
        return number if number is not None and number >= self.disease_count else None

    def ancestors(self, concept: int) -> dict[int, int]:
        """The distance to each ancestor, the concept itself at 0."""
        row = slice(self.ancestry.indptr[concept], self.ancestry.indptr[concept + 1])
        distances = self.ancestry.data[row].astype(int) - 1
        return dict(zip(self.ancestry.indices[row].tolist(), distances.tolist(), strict=True))

    def under(self, concept_ids: Iterable[str]) -> NDArray[np.bool_]:
        """Which concepts lie in any of these branches."""
        roots = np.zeros(len(self.ids), dtype=np.float32)
        roots[[self.numbers[root] for root in concept_ids if root in self.numbers]] = 1
        return np.asarray(self.ancestry @ roots > 0)

    def link(self, name: str) -> list[int]:
        """The diseases that the whole of `name` names. An aside in brackets may be left out or stand in."""
        if concepts := self.diseases.of(name):
            return concepts
        asides = _BRACKETED.findall(name)
        if any(_QUALIFYING.search(aside) and not is_abbreviation(aside) for aside in asides):
            return []
        spelt_out = (self.diseases.of_keys(word_keys(aside)) for aside in asides)
        return self.diseases.of(_BRACKETED.sub(" ", name)) or next(filter(None, spelt_out), [])

    def identity(self, name: str) -> int | str:
        """Equal for the names of one disease. An ambiguous or unknown name stands for itself."""
        concepts = self.link(name)
        return concepts[0] if len(concepts) == 1 else name_key(name)

    def same_concept(self, one: str, other: str) -> bool:
        """Whether two names are one Mondo concept or, where Mondo has none, equal after normalising."""
        return name_key(one) == name_key(other) or not set(self.link(one)).isdisjoint(self.link(other))


def ontology_fingerprint(sources: Sources) -> list[str]:
    """Everything that the numbering and naming of concepts depend on."""
    return [
        sources.fingerprint,
        code_fingerprint(
            "text/words",
            "text/vocabulary",
            *(f"knowledge/ontology/{n}" for n in ("formats", "names", "own_diseases", "compiling")),
        ),
    ]


@cache
def load_ontology(sources: Sources) -> Ontology:
    return Ontology(
        sources, compiled("ontology", ontology_fingerprint(sources), lambda: compile_ontology(sources))
    )
