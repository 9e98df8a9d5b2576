"""A library and lessons as one case may see them. There is no other way in."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from expert_router.cases.twins import CaseTrace
from expert_router.core.case import Evidence
from expert_router.knowledge.ranker.base import Assessment, KnowledgeBase
from expert_router.knowledge.ranker.index import stems
from expert_router.memory.library.collection import Collection, Query
from expert_router.memory.library.entry import Entry, Kind
from expert_router.memory.library.screening import Screen
from expert_router.memory.library.searching import LibraryHit, hits_in, words_in
from expert_router.memory.library.support import Found, support_weights, supported
from expert_router.text.hashed_words import Hashes, hashed, hashed_words

_LESSONS_SHOWN, _PLAUSIBLE = 3, 0.02
_BEARS_ON, _CLOSE = 0.1, 0.2
_WORTH_SEARCHING = 0.2
"""The share of a query's weight that must be in words which some entry has."""
_WORTH_SHOWING = 0.35
"""The share of the best result's score."""


class Library:
    def __init__(
        self, collections: Sequence[Collection], knowledge: KnowledgeBase, specialists: Sequence[str] = ()
    ) -> None:
        self.collections, self.knowledge, self.specialists = collections, knowledge, specialists
        self._screens = [Screen(collection, knowledge.ontology) for collection in collections]

    @cached_property
    def places(self) -> dict[str, tuple[int, int]]:
        """By id, the collection of each entry and its place there."""
        return {e.id: (n, place) for n, c in enumerate(self.collections) for place, e in enumerate(c.entries)}

    def view(self, case: CaseTrace) -> "LibraryView":
        return LibraryView(self, [screen.withheld(case) for screen in self._screens])


class LibraryView:
    def __init__(self, library: Library, withheld: Sequence[dict[int, str]]) -> None:
        self._library, self._knowledge = library, library.knowledge
        self._parts = list(zip(library.collections, withheld, strict=True))
        self.withheld = {c.entries[n].id: why for c, reasons in self._parts for n, why in reasons.items()}
        """The reason for each entry that is kept from this case, by its id."""
        self.identity = [[c.name, c.digest] for c in library.collections if c.kind != "lesson"]
        # The router and every expert at a stage ask about the same evidence.
        self._assessed: tuple[tuple[Evidence, ...], Found, Assessment] | None = None

    def found(self, assessment: Assessment) -> Found:
        """What is like the evidence. Only what the patient has is looked up, and not what is denied."""
        reading, labels = assessment.reading, self._knowledge.ontology.labels
        roots = [root for passage in reading.passages for sentence in passage.affirmed for root in sentence]
        roots += [root for finding in reading.present for root in stems(labels[finding])]
        query = Query(hashed(roots), self._knowledge.index)
        return [(collection, collection.matches(query, [*withheld])) for collection, withheld in self._parts]

    def _assess(self, evidence: Iterable[Evidence]) -> tuple[Found, Assessment]:
        evidence, last = tuple(evidence), self._assessed
        if last is None or last[0] != evidence:
            alone = self._knowledge.assess(evidence)
            found = self.found(alone)
            self._assessed = last = (evidence, found, supported(alone, found, support_weights()))
        return last[1:]

    def assess(self, evidence: Iterable[Evidence]) -> Assessment:
        return self._assess(evidence)[1]

    def lessons(self, expert: str, evidence: Sequence[Evidence]) -> list[Entry]:
        """Those that bear on the evidence, the closest first. A generalist has every specialist's."""
        if all(collection.kind != "lesson" for collection, _ in self._parts):
            return []
        found, assessment = self._assess(evidence)
        outsiders = {outsider.name: outsider.probability for outsider in assessment.outsiders}
        chosen: dict[int | str, Entry] = {}
        for collection, matches in (pair for pair in found if pair[0].kind == "lesson"):
            for account, cosine in zip(matches.accounts.tolist(), matches.cosine.tolist(), strict=True):
                entry = collection.entries[collection.account_entries[account]]
                disease, outsider = collection.subjects[account]
                chance = outsiders.get(outsider, 0) if outsider else assessment.probabilities[disease]
                # Counted cues match many a case by chance, and what a user wrote does not.
                is_plausible = chance >= _PLAUSIBLE or cosine >= _CLOSE or not entry.traces
                is_own = expert == entry.expert or expert not in self._library.specialists
                if cosine >= _BEARS_ON and is_plausible and is_own:
                    chosen.setdefault(collection.diagnoses[account], entry)
        return list(chosen.values())[:_LESSONS_SHOWN]

    def search(self, words: str, kinds: Sequence[Kind]) -> list[LibraryHit]:
        """The entries that fit, each with its best passage, and the best first."""
        query = Query(hashed_words(words), self._knowledge.index)
        weights = query.stress * query.rarity**2
        is_held = np.isin(query.words, [*self._held(query.words, kinds)])
        if weights[is_held].sum() < _WORTH_SEARCHING * weights.sum():
            return []
        hits = [hit for c, withheld in self._parts if c.kind in kinds for hit in hits_in(c, query, withheld)]
        floor = _WORTH_SHOWING * max((hit.score for hit in hits), default=0)
        return sorted((hit for hit in hits if hit.score >= floor), key=lambda hit: -hit.score)

    def lacking(self, words: Sequence[str], kinds: Sequence[Kind]) -> list[str]:
        """Those of the words that no entry has."""
        held = self._held(np.unique(hashed_words(" ".join(words))), kinds)
        return [word for word in words if not held.issuperset(hashed_words(word).tolist())]

    def _held(self, words: Hashes, kinds: Sequence[Kind]) -> set[int]:
        return {
            word for c, withheld in self._parts if c.kind in kinds for word in words_in(c, words, withheld)
        }

    def open(self, entry_id: str) -> tuple[Entry, Kind] | None:
        """None alike for what is withheld and what does not exist."""
        if entry_id in self.withheld or not (place := self._library.places.get(entry_id)):
            return None
        collection = self._library.collections[place[0]]
        return None if collection.kind == "lesson" else (collection.entries[place[1]], collection.kind)
