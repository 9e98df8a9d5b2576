"""Telling when two cases are one: the same id or patient, or the same story in other words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from expert_router.cases.forms import Story, form_sentences, without_form
from expert_router.cases.patients import pseudonym
from expert_router.core.articles import article_keys
from expert_router.core.case import Case, Evidence, accepted_names, evidence_of
from expert_router.core.staging import about_patient
from expert_router.core.tool_call import OWN_ARTICLE
from expert_router.knowledge.ranker.features import RARE
from expert_router.knowledge.ranker.ranking import shipped_weights
from expert_router.knowledge.reading.patient import stated_age
from expert_router.text.hashed_words import Bags, Hashes, hashed, hashed_words, places_in
from expert_router.text.words import name_key, word_keys

SAME_CASE, SAME_PATIENT, TWIN = "same case", "same patient", "twin"

NameTest = Callable[[str, str], bool]

_ONE_WORD = 5.0
_CHANCE = 150.0
"""The weight of a few rare words, which any two short texts may share."""
_TWIN_FROM = {(False, False): 0.43, (True, False): 0.28, (False, True): 0.32, (True, True): 0.16}
"""The likeness that makes a twin, by whether the ages are the same and whether the diagnoses are."""
_NEARLY_EQUAL, _NEARLY_ALL = 0.8, 0.95
_LONGEST_ROW_NUMBER = 4


@dataclass(frozen=True)
class CaseTrace:
    """What is needed to know a case again. It holds none of its sentences."""

    words: Hashes = field(repr=False, compare=False)
    id: str | None = None
    patient: str | None = None
    article: str | None = None
    age: float | None = None
    diagnoses: tuple[str, ...] = ()
    form_words: Hashes = field(default_factory=lambda: hashed([]), repr=False, compare=False)
    """Those of its words that only its hospital's form holds."""

    @property
    def keys(self) -> list[tuple[str, str]]:
        """What no other case may share with it, each after the reason, and the strongest reason last."""
        articles = [(OWN_ARTICLE, key) for key in article_keys(self.article or "")]
        # A short number is a row's, and every file has those.
        own_id = None if self.id and self.id.isdigit() and len(self.id) <= _LONGEST_ROW_NUMBER else self.id
        patients = ((SAME_PATIENT, name and pseudonym(name)) for name in (own_id, self.patient))
        named = (*patients, (SAME_CASE, own_id))
        return [*articles, *((reason, name) for reason, name in named if name)]


def text_of(evidence: Iterable[Evidence]) -> str:
    return "\n".join(item.text for item in about_patient(evidence))


def trace_of(case: Case) -> CaseTrace:
    return trace_of_evidence(
        evidence_of(case), case.id, case.patient, case.article, accepted_names(case.reference)
    )


def trace_of_evidence(
    evidence: Iterable[Evidence],
    case_id: str,
    patient: str | None = None,
    article: str | None = None,
    diagnoses: tuple[str, ...] = (),
) -> CaseTrace:
    told = about_patient(evidence)
    age = stated_age([item.text for item in told])
    return CaseTrace(np.unique(hashed_words(text_of(told))), case_id, patient, article, age, diagnoses)


def with_forms_marked(
    traces: Sequence[CaseTrace], texts: Sequence[str]
) -> tuple[list[CaseTrace], frozenset[str]]:
    """The traces of cases from one place, given their texts, and the sentences of that place's forms."""
    pairs = list(zip(traces, texts, strict=True))
    form = form_sentences(
        [Story(text, t.age, name_key(t.diagnoses[0]) if t.diagnoses else None) for t, text in pairs]
    )
    marked = (
        replace(trace, form_words=np.setdiff1d(trace.words, hashed_words(own))) if own != text else trace
        for trace, text in pairs
        for own in [without_form(text, form)]
    )
    return list(marked), form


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


class Likeness:
    """A word weighs less the more cases hold it, here or at large, so that a shared form makes no twins."""

    def __init__(self, bags: Bags, form_words: Sequence[Hashes] = ()) -> None:
        self._bags = Bags(bags.words, bags.counts.sign())
        # A few copies of one case must not make its words look common.
        here = (bags.holders - 3) / (bags.counts.shape[1] + 10)
        shares = np.maximum(share_of_cases(bags.words), here)
        of_forms, counts = np.unique(np.concatenate([hashed([]), *form_words]), return_counts=True)
        is_known, rows = bags.rows(of_forms)
        shares[rows[2 * counts[is_known] > bags.holders[rows]]] = 1
        self._weights = _weights(shares)
        self._sizes = self._bags.counts.T @ self._weights

    def near(self, words: Hashes) -> dict[int, float]:
        """For each bag that could be a twin, roughly the share of the shorter's words that the longer has."""
        is_known, rows = self._bags.rows(words)
        size = float(self._weights[rows].sum() + _weights(share_of_cases(words[~is_known])).sum())
        shared = self._bags.counts[rows].T @ self._weights[rows]
        shorter, longer = np.minimum(self._sizes, size), np.maximum(self._sizes, size)
        is_within = (shared >= _NEARLY_ALL * shorter) & (2 * shorter >= longer) & (shared > _CHANCE / 3)
        is_copy = ((shared >= _NEARLY_EQUAL * longer) | is_within) & (shared > _ONE_WORD)
        likeness = np.where(is_copy, 1.0, shared / (shorter**0.75 * longer**0.25 + _CHANCE))
        near = np.flatnonzero(likeness >= min(_TWIN_FROM.values()))
        return dict(zip(near.tolist(), likeness[near].tolist(), strict=True))


def _weights(shares: NDArray[np.floating]) -> NDArray[np.float32]:
    return np.asarray(np.log(np.clip(shares, RARE, 0.9)) ** 2, np.float32)


def are_twins(one: CaseTrace, other: CaseTrace, likeness: float, is_one_diagnosis: NameTest) -> bool:
    same_age = one.age is not None and one.age == other.age
    return likeness >= _TWIN_FROM[same_age, False] or (
        likeness >= _TWIN_FROM[same_age, True]
        and any(is_one_diagnosis(*pair) for pair in product(one.diagnoses, other.diagnoses))
    )


class TwinFinder:
    def __init__(self, traces: Sequence[CaseTrace], is_one_diagnosis: NameTest = share_a_name) -> None:
        self._traces, self._is_one_diagnosis = traces, is_one_diagnosis
        self._likeness = Likeness(Bags.of([t.words for t in traces]), [t.form_words for t in traces])
        self._by_key: dict[tuple[str, str], list[int]] = {}
        for number, trace in enumerate(traces):
            for key in trace.keys:
                self._by_key.setdefault(key, []).append(number)

    def twins(self, trace: CaseTrace) -> Iterator[int]:
        return (
            number
            for number, likeness in self._likeness.near(trace.words).items()
            if are_twins(trace, self._traces[number], likeness, self._is_one_diagnosis)
        )

    def reasons(self, trace: CaseTrace) -> dict[int, str]:
        """Why each case that is too close to this one is so, by its place."""
        found = {n: SAME_CASE if self._traces[n].id == trace.id else TWIN for n in self.twins(trace)}
        for key in trace.keys:
            found |= dict.fromkeys(self._by_key.get(key, ()), key[0])
        return dict(sorted(found.items()))
