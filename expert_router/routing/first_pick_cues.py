"""How much a text resembles what patients bring to each expert."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve

from expert_router.core.protocols import Profile
from expert_router.experts.profile import load_profiles, optional_profiles
from expert_router.files.yaml_files import read_yaml
from expert_router.knowledge.cache import compiled
from expert_router.knowledge.ranker.index import pairs, stems
from expert_router.knowledge.ranker.ranking import shipped_weights
from expert_router.text.encoder import DEFAULT_ENCODER, Vectors, load_encoder
from expert_router.text.threads import one_blas_thread

Column = NDArray[np.float64]

_CUES_FILE = Path(__file__).with_suffix(".yaml")
_NEAREST = 3
_SHARPNESS, _RIDGE = 2.0, 0.5
_HALF_WEIGHT_AT = 10
_FEW_CUES, _MANY_CUES, _ALLOWANCE = 10, 60, 0.05
_BETWEEN_PHRASES = re.compile(r"[,;\n]|\band\b")


@cache
def shipped_cues() -> dict[str, tuple[str, ...]]:
    listed = read_yaml(_CUES_FILE)
    assert isinstance(listed, dict)
    return {expert: tuple(cue.strip() for cue in text.split(";")) for expert, text in listed.items()}


def cues_of(profile: Profile) -> tuple[str, ...]:
    own = filter(None, map(str.strip, _BETWEEN_PHRASES.split(profile.attends_to)))
    return (profile.field, *own, *shipped_cues().get(profile.id, ()))


@cache
def _shipped_vectors() -> dict[str, Vectors]:
    cues = sorted({cue for profile in load_profiles(extra=optional_profiles()) for cue in cues_of(profile)})
    parts = compiled(
        "specialty-cues", [DEFAULT_ENCODER, *cues], lambda: {"vectors": load_encoder().encode(cues)}
    )
    return dict(zip(cues, parts["vectors"], strict=True))


def _vectors(cues: Sequence[str]) -> Vectors:
    new = sorted(set(cues) - _shipped_vectors().keys())
    known = _shipped_vectors() | dict(zip(new, load_encoder().encode(new) if new else (), strict=True))
    return np.array([known[cue] for cue in cues])


@lru_cache(256)
def _vector_of(text: str) -> Vectors:
    """A story begins with the same words at every stage."""
    return np.asarray(load_encoder().encode([text])[0])


def _kernel(cosines: NDArray[np.floating]) -> Column:
    return np.asarray(np.exp(_SHARPNESS * (cosines.astype(float) - 1)))


class CueMatcher:
    """`cues` holds each expert's phrases, and every column is in that order."""

    def __init__(self, cues: tuple[tuple[str, ...], ...]) -> None:
        every, counts = [cue for own in cues for cue in own], [len(own) for own in cues]
        self._vectors = _vectors(every)
        self._owners = np.repeat(np.eye(len(cues)), counts, axis=0)
        # The nearest of many cues is nearer by chance, so a user's short profile would seldom win.
        self._allowances = _ALLOWANCE * np.log(_MANY_CUES / np.clip(counts, _FEW_CUES, _MANY_CUES))
        with one_blas_thread():
            between = _kernel(self._vectors @ self._vectors.T) + _RIDGE * np.eye(len(self._vectors))
            self._votes = solve(between, self._owners - self._owners.mean(axis=0), assume_a="pos")
        uses: dict[str, Column] = {}
        for cue, owners in zip(every, self._owners, strict=True):
            for term in {*stems(cue), *pairs(stems(cue))}:
                uses[term] = uses.get(term, 0) + owners
        common = shipped_weights().commonness
        self._terms = {term: n / (n.sum() + 1) * (1 - common.get(term, 0)) ** 2 for term, n in uses.items()}

    def by_meaning(self, text: str) -> dict[str, Column]:
        """The mean cosine of each expert's nearest cues, and a kernel ridge vote among all the cues."""
        vector = _vector_of(text)
        with one_blas_thread():
            cosines = self._vectors @ vector
            votes = _kernel(cosines) @ self._votes
        nearest = [np.sort(cosines[own > 0])[-_NEAREST:].mean(dtype=float) for own in self._owners.T]
        return {"nearest_cues": np.array(nearest) + self._allowances, "all_cues": votes}

    def by_words(self, roots: Sequence[str]) -> Column:
        """Shared words and pairs of words. The rarer and the earlier count for more."""
        weights: dict[str, float] = {}
        for terms in (roots, pairs(roots)):
            for place, term in enumerate(terms):
                weights.setdefault(term, 1 / (1 + place / _HALF_WEIGHT_AT))
        total = np.zeros(self._owners.shape[1])
        for term, weight in weights.items():
            total += weight * self._terms.get(term, 0)
        return np.asarray(total / np.sqrt(total.sum() + 0.5))


cue_matcher = lru_cache(4)(CueMatcher)
