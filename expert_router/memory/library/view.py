"""A library and lessons as one case may see them. There is no other way in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from expert_router.cases.twins import CaseTrace
from expert_router.core.case import Evidence
from expert_router.knowledge.ranker.base import Assessment, KnowledgeBase
from expert_router.knowledge.ranker.index import stems
from expert_router.memory.library.collection import Collection, Query
from expert_router.memory.library.entry import Entry, Kind
from expert_router.memory.library.screening import Screen
from expert_router.memory.library.support import Found, support_weights, supported
from expert_router.text.hashed_words import hashed, hashed_words

_LESSONS_SHOWN, _BEARS_ON = 3, 0.1


@dataclass(frozen=True)
class Hit:
    entry: Entry
    kind: Kind
    start: int
    """Of the passage that fits best."""
    end: int
    score: float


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
        chosen: dict[int | str, Entry] = {}
        for collection, matches in self._assess(evidence)[0]:
            for account in matches.accounts[matches.cosine >= _BEARS_ON].tolist():
                entry = collection.entries[collection.account_entries[account]]
                is_own = expert == entry.expert or expert not in self._library.specialists
                if collection.kind == "lesson" and is_own:
                    chosen.setdefault(collection.diagnoses[account], entry)
        return list(chosen.values())[:_LESSONS_SHOWN]

    def search(self, words: str, count: int, kinds: Sequence[Kind] = ("case", "document")) -> list[Hit]:
        """The entries that fit best, each with its best passage."""
        query, hits = Query(hashed_words(words), self._knowledge.index), []
        for collection, withheld in self._parts:
            if collection.kind not in kinds:
                continue
            scores, seen = collection.passage_scores(query), set(withheld)
            fitting = np.flatnonzero(scores > 0)
            for passage in fitting[np.argsort(-scores[fitting], kind="stable")]:
                number, start, end, _ = collection.passages[passage].tolist()
                if len(seen) == len(withheld) + count:
                    break
                if number not in seen:
                    seen.add(number)
                    hits.append(
                        Hit(collection.entries[number], collection.kind, start, end, float(scores[passage]))
                    )
        return sorted(hits, key=lambda hit: -hit.score)[:count]

    def open(self, entry_id: str) -> tuple[Entry, Kind] | None:
        """None alike for what is withheld and what does not exist."""
        if entry_id in self.withheld or not (place := self._library.places.get(entry_id)):
            return None
        collection = self._library.collections[place[0]]
        return None if collection.kind == "lesson" else (collection.entries[place[1]], collection.kind)
