"""Looking words up in a collection, as an expert does."""

from collections.abc import Collection as Container
from dataclasses import dataclass

import numpy as np

from expert_router.memory.library.collection import Collection, Query
from expert_router.memory.library.entry import Entry, Kind
from expert_router.text.hashed_words import Hashes, hashed_words

_RESCORED = 200
_IN_TITLE = 0.7
_ASIDE = 0.6
"""For a case whose answer is a test or a treatment."""


@dataclass(frozen=True)
class LibraryHit:
    entry: Entry
    kind: Kind
    start: int
    """Of the passage that fits best."""
    end: int
    score: float


def hits_in(collection: Collection, query: Query, withheld: Container[int]) -> list[LibraryHit]:
    """A rare word decides more than several common ones, and more again in a title."""
    weights = query.stress * query.rarity
    is_known, rows = collection.passage_words.rows(query.words)
    scores = collection.passage_words.counts[rows].T @ weights[is_known]
    owners = np.ascontiguousarray(collection.passages[:, 0])
    fitting, hits = np.flatnonzero(scores > 0), dict[int, LibraryHit]()
    for passage in fitting[np.argsort(-scores[fitting], kind="stable")]:
        number, start, end, _ = collection.passages[passage].tolist()
        if len(hits) == _RESCORED:
            break
        if number not in hits and number not in withheld:
            entry = collection.entries[number]
            title = np.unique(hashed_words(entry.title))
            is_in_title = np.isin(query.words, title)
            named = float((weights * query.rarity) @ is_in_title) * is_in_title.sum() / max(len(title), 1)
            score = float(scores[passage] + _IN_TITLE * named)
            if is_in_title.all():
                # Its opening says more of a disease than the passage that names it most, a list of links.
                _, start, end, _ = collection.passages[np.searchsorted(owners, number)].tolist()
            is_an_aside = collection.kind == "case" and not entry.is_diagnosis
            hits[number] = LibraryHit(
                entry, collection.kind, start, end, score * (_ASIDE if is_an_aside else 1)
            )
    return list(hits.values())


def words_in(collection: Collection, words: Hashes, withheld: Container[int]) -> set[int]:
    """Those that some entry has. What only a withheld one has must not be known to be there."""
    is_known, rows = collection.passage_words.rows(words)
    owners = (collection.passages[collection.passage_words.counts[[row]].indices, 0] for row in rows)
    return {
        word
        for word, entries in zip(words[is_known].tolist(), owners, strict=True)
        if not np.isin(entries, [*withheld]).all()
    }
