"""Telling when two cases are one: the same id or patient, or the same story in other words."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from expert_router.core.case import Case, Evidence, accepted_names
from expert_router.core.staging import about_patient
from expert_router.knowledge.ranker.ranking import shipped_weights
from expert_router.knowledge.reading.patient import stated_age
from expert_router.text.hashed_words import Bags, Hashes, hashed, hashed_words, places_in
from expert_router.text.words import word_keys

SAME_CASE, SAME_PATIENT, OWN_ARTICLE, TWIN = "same case", "same patient", "own article", "twin"

_RARE = 0.02
_CHANCE = 100.0
"""The weight of a few rare words, which any two short texts may share."""
_TWIN_FROM = {(False, False): 0.45, (True, False): 0.3, (False, True): 0.3, (True, True): 0.17}
"""The likeness that makes a twin, by whether the ages are the same and whether the diagnoses are."""
_NEARLY_EQUAL = 0.8


@dataclass(frozen=True)
class CaseTrace:
    """What is needed to know a case again. It holds none of its sentences."""

    words: Hashes = field(repr=False, compare=False)
    id: str | None = None
    patient: str | None = None
    article: str | None = None
    age: float | None = None
    diagnoses: tuple[str, ...] = ()


def trace_of(case: Case) -> CaseTrace:
    evidence = (item for stage in case.stages for item in stage.evidence)
    return trace_of_evidence(evidence, case.id, case.patient, case.article, accepted_names(case.reference))


def trace_of_evidence(
    evidence: Iterable[Evidence],
    case_id: str,
    patient: str | None = None,
    article: str | None = None,
    diagnoses: tuple[str, ...] = (),
) -> CaseTrace:
    texts = [item.text for item in about_patient(evidence)]
    words = np.unique(hashed_words("\n".join(texts)))
    return CaseTrace(words, case_id, patient, article, stated_age(texts), diagnoses)


@cache
def _everyday_words() -> tuple[Hashes, NDArray[np.float32]]:
    commonness = shipped_weights().commonness
    words = hashed(commonness)
    order = np.argsort(words)
    return words[order], np.array(list(commonness.values()), np.float32)[order]


def share_of_cases(words: Hashes) -> NDArray[np.float32]:
    """The share of clinical cases at large that hold each word. It is 0 for any but everyday words."""
    everyday, shares = _everyday_words()
    is_known, places = places_in(everyday, words)
    found = np.zeros(len(words), np.float32)
    found[is_known] = shares[places]
    return found


def share_a_name(one: str, other: str) -> bool:
    """Whether one diagnosis has all the words of the other."""
    ours, theirs = set(word_keys(one)), set(word_keys(other))
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


class TwinFinder:
    """A word weighs less the more cases hold it, here or at large, so that a shared form makes no twins."""

    def __init__(
        self, traces: Sequence[CaseTrace], is_one_diagnosis: Callable[[str, str], bool] = share_a_name
    ) -> None:
        self._traces, self._is_one_diagnosis = traces, is_one_diagnosis
        self._bags = Bags.of([trace.words for trace in traces])
        # A few copies of one case must not make its words look common.
        here = (self._bags.holders - 3) / (len(traces) + 10)
        self._weights = _weights(np.maximum(share_of_cases(self._bags.words), here))
        self._sizes = self._bags.counts.T @ self._weights
        self._by_key: dict[tuple[str, str | None], list[int]] = {}
        for number, trace in enumerate(traces):
            for key in ((SAME_CASE, trace.id), (SAME_PATIENT, trace.patient)):
                self._by_key.setdefault(key, []).append(number)

    def likeness(self, trace: CaseTrace) -> NDArray[np.float64]:
        """To each case, from 0 to 1: roughly the share of the shorter one's words that the longer has."""
        is_known, rows = self._bags.rows(trace.words)
        size = float(self._weights[rows].sum() + _weights(share_of_cases(trace.words[~is_known])).sum())
        shared = self._bags.counts[rows].T @ self._weights[rows]
        shorter, longer = np.minimum(self._sizes, size), np.maximum(self._sizes, size)
        is_copy = (shared >= _NEARLY_EQUAL * longer) & (shared > 0)
        return np.where(is_copy, 1.0, shared / (shorter**0.75 * longer**0.25 + _CHANCE))

    def twins(self, trace: CaseTrace) -> list[int]:
        likeness = self.likeness(trace)
        near = np.flatnonzero(likeness >= min(_TWIN_FROM.values())).tolist()
        return [number for number in near if self._is_twin(trace, self._traces[number], likeness[number])]

    def _is_twin(self, one: CaseTrace, other: CaseTrace, likeness: float) -> bool:
        same_age = one.age is not None and one.age == other.age
        return likeness >= _TWIN_FROM[same_age, False] or (
            likeness >= _TWIN_FROM[same_age, True]
            and any(self._is_one_diagnosis(*pair) for pair in product(one.diagnoses, other.diagnoses))
        )

    def reasons(self, trace: CaseTrace) -> dict[int, str]:
        """Why each case that is too close to this one is so, by its place."""
        found = dict.fromkeys(self.twins(trace), TWIN)
        for key in ((SAME_PATIENT, trace.patient), (SAME_CASE, trace.id)):
            found |= dict.fromkeys(self._by_key.get(key, ()) if key[1] else (), key[0])
        return dict(sorted(found.items()))


def _weights(shares: NDArray[np.floating]) -> NDArray[np.float32]:
    return np.asarray(np.log(np.clip(shares, _RARE, 0.9)) ** 2, np.float32)
