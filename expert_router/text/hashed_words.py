"""Bags of words held as numbers, so that bags from anywhere can be compared and none holds any text."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from expert_router.text.words import stem, word_keys

Hashes = NDArray[np.uint32]

_WORD_OR_NUMBER = re.compile(r"\d++(?:[.,/]\d++)++|[^\W_]++")


def hashed(roots: Iterable[str]) -> Hashes:
    return np.array([crc32(root.encode(errors="replace")) for root in roots], dtype=np.uint32)


@lru_cache(300_000)
def _hash_of(word: str) -> int:
    """0 for a word that says nothing."""
    roots = [word.replace(",", "")] if word[0].isdigit() else [stem(key) for key in word_keys(word)]
    return crc32(roots[0].encode(errors="replace")) if roots and roots[0] not in ("a", "s") else 0


def hashed_words(text: str) -> Hashes:
    """The stems of a text in order. A number, such as 125/83, stays whole."""
    hashes = np.fromiter(map(_hash_of, _WORD_OR_NUMBER.findall(text)), dtype=np.uint32)
    return hashes[hashes > 0]


class Bags:
    """How often each word stands in each of many bags."""

    def __init__(self, words: Hashes, counts: csr_array) -> None:
        self.words = words
        """In order."""
        self.counts = counts
        """A row for each word and a column for each bag, so that a query reads only its own rows."""

    @classmethod
    def of(cls, bags: Sequence[Hashes]) -> "Bags":
        every = np.concatenate([np.zeros(0, np.uint32), *bags])
        words = np.unique(every)
        rows = np.searchsorted(words, every)
        columns = np.repeat(np.arange(len(bags), dtype=np.int32), [len(bag) for bag in bags])
        places = (rows.astype(np.int32), columns)
        return cls(words, csr_array((np.ones(len(rows), np.float32), places), (len(words), len(bags))))

    @property
    def holders(self) -> NDArray[np.integer]:
        """How many bags hold each word."""
        return np.diff(self.counts.indptr)

    def rows(self, words: Hashes) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        """Which of `words` any bag holds, and the rows of those."""
        return places_in(self.words, words)


def places_in(ordered: Hashes, words: Hashes) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    places = np.searchsorted(ordered, words)
    is_known = places < len(ordered)
    is_known[is_known] = ordered[places[is_known]] == words[is_known]
    return is_known, places[is_known]
