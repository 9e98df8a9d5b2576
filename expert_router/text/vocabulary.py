"""Bags of words as sparse rows, weighted by how rare each word is."""

from collections import Counter
from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import qr
from scipy.sparse import csr_array, diags_array

Bags = Iterable[Iterable[str]]

# The usual constants of Okapi BM25.
_SATURATION, _LENGTH_PENALTY = 1.2, 0.75


def scale_rows(matrix: csr_array, factors: NDArray[np.floating]) -> csr_array:
    return csr_array(diags_array(factors.astype(np.float32)) @ matrix)


def unit_rows(matrix: csr_array) -> csr_array:
    return scale_rows(matrix, 1 / np.maximum(np.sqrt(matrix.power(2).sum(axis=1)), 1e-9))


def topic_basis(documents: csr_array, topics: int) -> NDArray[np.float32]:
    """Latent semantic analysis by seeded subspace iteration: a row for each word, a column for each topic."""
    basis = np.random.default_rng(0).standard_normal((documents.shape[1], topics), dtype=np.float32)
    for _ in range(2):
        basis = qr(documents.T @ (documents @ basis), mode="economic")[0]
    return np.ascontiguousarray(basis, dtype=np.float32)


class Vocabulary:
    def __init__(self, words: list[str], rarity: NDArray[np.float32]) -> None:
        self.words = words
        self.rarity = rarity
        """Inverse document frequency."""
        self.numbers = {word: number for number, word in enumerate(words)}

    @classmethod
    def fit(cls, bags: Bags) -> Self:
        documents = [set(bag) for bag in bags]
        counts = Counter(word for document in documents for word in document)
        words = sorted(counts)
        return cls(words, np.log(len(documents) / np.array([counts[w] for w in words])).astype(np.float32))

    def counts(self, bags: Bags) -> csr_array:
        """How often each known word stands in each bag."""
        columns: list[int] = []
        bounds = [0]
        for bag in bags:
            columns += [self.numbers[word] for word in bag if word in self.numbers]
            bounds.append(len(columns))
        ones = np.ones(len(columns), dtype=np.float32)
        matrix = csr_array(
            (ones, np.array(columns, dtype=np.int32), bounds), (len(bounds) - 1, len(self.words))
        )
        matrix.sum_duplicates()
        return matrix

    def weighted(self, bags: Bags) -> csr_array:
        """The rarity of each word that a bag holds."""
        matrix = self.counts(bags)
        matrix.data = self.rarity[matrix.indices]
        return matrix

    def unit_rows(self, bags: Bags) -> csr_array:
        """Rows whose products are cosines."""
        return unit_rows(self.weighted(bags))

    def bm25(self, counts: csr_array) -> csr_array:
        """What each word of a query adds to each document's Okapi BM25 score."""
        lengths = counts.sum(axis=1)
        damping = _SATURATION * (
            1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths / lengths[lengths > 0].mean()
        )
        matrix = counts.copy()
        saturated = matrix.data / (matrix.data + np.repeat(damping, np.diff(matrix.indptr)))
        matrix.data = (self.rarity[matrix.indices] * saturated).astype(np.float32)
        return matrix
