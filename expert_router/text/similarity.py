"""Embeddings of short texts, each computed once."""

import threading
from collections.abc import Iterable, Sequence

import numpy as np

from expert_router.text.encoder import Encoder, Vectors

_KEPT = 50_000


class Similarity:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._vectors: dict[str, Vectors] = {}
        self._rarities: dict[str, float] = {}
        # A panel fuses on one thread while its user may score on another.
        self._lock = threading.RLock()

    def prepare(self, texts: Iterable[str]) -> None:
        """Encode in one batch what will be compared. Text by text is many times slower."""
        wanted = set(texts)
        with self._lock:
            if len(self._vectors) > _KEPT:
                self._vectors = {text: vector for text, vector in self._vectors.items() if text in wanted}
                self._rarities = {text: self._rarities[text] for text in self._vectors}
            if missing := sorted(wanted - self._vectors.keys()):
                self._vectors.update(zip(missing, self._encoder.encode(missing), strict=True))
                self._rarities.update(zip(missing, self._encoder.rarities(missing), strict=True))

    def rarities(self, words: Sequence[str]) -> list[float]:
        with self._lock:
            self.prepare(words)
            return [self._rarities[word] for word in words]

    def cosines(self, rows: Sequence[str], columns: Sequence[str]) -> Vectors:
        """Rounded, since the last digits of an embedding depend on what it was batched with."""
        with self._lock:
            self.prepare([*rows, *columns])
            left, right = (np.array([self._vectors[text] for text in texts]) for texts in (rows, columns))
        return np.asarray(np.round(left @ right.T, 2))


def ramp(value: float, low: float, high: float) -> float:
    """0 at `low` and below, 1 at `high` and above."""
    return min(1.0, max(0.0, (value - low) / (high - low)))
