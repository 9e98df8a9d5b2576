"""The entries of one source, indexed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from expert_router.cases.twins import share_of_cases
from expert_router.knowledge.cache import Compiled
from expert_router.knowledge.ranker.features import RARE
from expert_router.knowledge.ranker.index import DiseaseIndex, Floats
from expert_router.memory.library.entry import Entry, Kind
from expert_router.memory.library.indexing import known_words
from expert_router.memory.library.subjects import Subject
from expert_router.text.hashed_words import Bags, Hashes
from expert_router.text.words import name_key

Numbers = NDArray[np.intp]
_RETRIEVED = 200


class Query:
    def __init__(self, words: Hashes, index: DiseaseIndex) -> None:
        self.words, counts = np.unique(words, return_counts=True)
        surprise = np.log(np.maximum(share_of_cases(self.words), RARE)) / np.log(RARE)
        self.stress = np.asarray(np.sqrt(np.minimum(counts, 4)) * surprise, np.float32)
        known = known_words(index)
        self.rarity = known.rarity(self.words, np.zeros(len(self.words), int), 0)
        """Of each word, where a collection does not have it."""
        self.topics = known.topics(self.words, csr_array([self.stress * self.rarity]))[0]


@dataclass(frozen=True)
class Matches:
    """The accounts that are most like a query, the likest first."""

    accounts: Numbers
    cosine: Floats
    bm25: Floats
    best_passage: Floats
    topics: Floats


class Collection:
    def __init__(self, name: str, kind: Kind, digest: str, entries: Sequence[Entry], parts: Compiled) -> None:
        self.name, self.kind, self.digest, self.entries = name, kind, digest, entries
        self.passages: NDArray[np.int32] = parts["passages"]
        """A row for each: its entry, its start and end in that entry's text, and its account or -1."""
        self.passage_words = Bags(parts["words"], parts["passage_weights"])
        self.account_entries = np.array([entry for entry, _, _ in parts["accounts"]], np.intp)
        self.subjects = [Subject(disease, outsider) for _, disease, outsider in parts["accounts"]]
        self.left_out: list[str] = parts.get("left_out", [])
        """What could not be read, each in a sentence."""
        self._rarity: Floats = parts["rarity"]
        self._weights: csr_array = parts["account_weights"]
        self._lengths: Floats = parts["account_lengths"]
        self._topics: Floats = parts["account_topics"]

    @cached_property
    def diagnoses(self) -> list[int | str]:
        """For each account: its disease's number, or what the spellings of its outsider have in common."""
        return [name_key(s.outsider) if s.outsider or s.disease is None else s.disease for s in self.subjects]

    @cached_property
    def recurrence(self) -> float:
        """The share of its cases whose diagnosis another has too: the chance that it has the next case's."""
        cases: dict[int | str, set[int]] = {}
        for diagnosis, entry in zip(self.diagnoses, self.account_entries.tolist(), strict=True):
            cases.setdefault(diagnosis, set()).update(map(id, self.entries[entry].traces))
        counts = [len(own) for own in cases.values()]
        return sum(count for count in counts if count > 1) / (sum(counts) + 1)

    def passage_scores(self, query: Query) -> Floats:
        is_known, rows = self.passage_words.rows(query.words)
        return np.asarray(self.passage_words.counts[rows].T @ query.stress[is_known], np.float32)

    def matches(self, query: Query, withheld: Sequence[int]) -> Matches:
        is_known, rows = self.passage_words.rows(query.words)
        rarity = query.rarity.copy()
        rarity[is_known] = self._rarity[rows]
        direction = query.stress * rarity / (np.linalg.norm(query.stress * rarity) + 1e-6)
        weights = self._weights[rows].T
        cosine = weights @ direction[is_known] / (self._lengths + 1e-6)
        cosine[np.isin(self.account_entries, withheld)] = 0
        floor = np.partition(cosine, -_RETRIEVED)[-_RETRIEVED] if len(cosine) > _RETRIEVED else 0
        found = np.flatnonzero(cosine >= max(floor, 1e-6))
        found = found[np.argsort(-cosine[found], kind="stable")[:_RETRIEVED]]

        scale = np.float32(np.sqrt(len(query.words) + 20))
        bm25 = best = (weights @ query.stress[is_known])[found] / scale
        if self.kind == "document":
            of_accounts = np.zeros(len(cosine) + 1, np.float32)
            np.maximum.at(of_accounts, self.passages[:, 3], self.passage_scores(query))
            best = of_accounts[found] / scale
        return Matches(found, cosine[found], bm25, best, self._topics[found] @ query.topics)
