"""Which expert's field a disease, a finding or a piece of text belongs to."""

import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from expert_router.core.errors import InputError
from expert_router.core.protocols import Profile
from expert_router.knowledge.ontology.recognition import named_spans
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.knowledge.ranker.index import Floats, stems
from expert_router.knowledge.ranker.ranking import shipped_weights
from expert_router.text.words import split_words

_NAMES_KEPT = 5000
_PROFILE_SHARE = 0.3
"""How much of a field's language is its profile's own words. The rest is its diseases' descriptions."""


class Roster:
    """Every vector here has one entry for each expert, in the order of `ids`."""

    def __init__(self, profiles: Sequence[Profile], knowledge: KnowledgeBase) -> None:
        self.profiles = list(profiles)
        self.ids = [profile.id for profile in profiles]
        self.knowledge = knowledge
        ontology = knowledge.ontology
        for profile in profiles:
            if unknown := [
                term for term in profile.branches + profile.systems if term not in ontology.numbers
            ]:
                message = f"The profile {profile.id!r} names {unknown[0]}, which is not in Mondo or HPO."
                if ontology.sources == Sources.packaged():
                    raise InputError(message)
                # Another release may have retired a term, and its diseases still find an owner.
                warnings.warn(message, stacklevel=2)
        self.attended = np.array([ontology.under(profile.systems) for profile in profiles])
        """A row for each expert and a column for each concept: the findings in its organ systems."""
        self.owners: NDArray[np.bool_] = np.array(
            [ontology.under(profile.branches)[: ontology.disease_count] for profile in profiles]
        )
        """A row for each expert and a column for each disease."""
        self.owners_of = lru_cache(_NAMES_KEPT)(self._owners_of)
        self._word_fields = self._fields_of_words()
        self._adopt_orphans()
        self._word_fields = self._less_everyday_words(self._word_fields)

    def _fields_of_words(self) -> Floats:
        """For each word, how its uses divide among the fields."""
        index = self.knowledge.index
        described = index.descriptions @ self.owners.T.astype(np.float32)
        own = index.vocabulary.weighted(stems(f"{p.field} {p.attends_to}") for p in self.profiles).T.toarray()
        language = (1 - _PROFILE_SHARE) * described / np.maximum(described.sum(axis=0), 1e-9)
        language += _PROFILE_SHARE * own / np.maximum(own.sum(axis=0), 1e-9)
        return np.asarray(language / (language.sum(axis=1, keepdims=True) + 1e-4), dtype=np.float32)

    def _less_everyday_words(self, shares: Floats) -> Floats:
        """A field that is described in everyday words would otherwise seem near to every case."""
        index, commonness = self.knowledge.index, shipped_weights().commonness
        in_any_case = np.array([commonness.get(word, 0.0) for word in index.vocabulary.words])
        usual = (in_any_case * index.vocabulary.rarity) @ shares
        return np.asarray(shares * usual.mean() / np.maximum(usual, usual.mean()), dtype=np.float32)

    def _adopt_orphans(self) -> None:
        """A disease in nobody's branches goes to the field whose language describes it best."""
        index = self.knowledge.index
        orphans = np.flatnonzero(~self.owners.any(axis=0))
        nearness = (index.descriptions + index.finding_words).T @ self._word_fields
        self.owners[nearness[orphans].argmax(axis=1), orphans] = True

    def nearness(self, roots: Iterable[str]) -> Floats:
        """How the language of some stemmed words divides among the fields."""
        words = self.knowledge.index.vocabulary.weighted([roots])
        return _shares(words.data @ self._word_fields[words.indices])

    def systems(self, findings: Sequence[int]) -> Floats:
        """How the information in some findings divides among the fields' organ systems."""
        return _shares(self.attended[:, findings] @ self.knowledge.index.information[findings])

    def _diseases_in(self, diagnosis: str) -> Sequence[int]:
        ontology = self.knowledge.ontology
        inside = (found for found, _, _ in named_spans(diagnosis, split_words(diagnosis), ontology.diseases))
        return ontology.link(diagnosis) or next(inside, [])

    def specialty_of(self, diagnosis: str) -> Profile | None:
        """Of the fields that own the disease, the one whose language describes it best."""
        if not (diseases := self._diseases_in(diagnosis)):
            return None
        nearness = np.asarray(self._disease_fields[diseases]).sum(axis=0)
        return self.profiles[np.where(self.owners[:, diseases].any(axis=1), nearness, -1).argmax()]

    @cached_property
    def _disease_fields(self) -> Floats:
        index = self.knowledge.index
        return np.asarray((index.descriptions + index.finding_words).T @ self._word_fields)

    def _owners_of(self, diagnosis: str) -> NDArray[np.bool_]:
        """The fields of a diagnosis in anyone's words."""
        if diseases := self._diseases_in(diagnosis):
            return np.asarray(self.owners[:, diseases].any(axis=1))
        nearness = self.nearness(stems(diagnosis))
        return np.asarray((nearness == nearness.max()) & (nearness > 0))


def _shares(amounts: Floats) -> Floats:
    return np.asarray(amounts / max(float(amounts.sum()), 1e-9), dtype=np.float32)
