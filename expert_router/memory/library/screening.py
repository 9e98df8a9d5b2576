"""Which entries of a collection must be kept from a case.

It errs towards withholding. It cannot know a translation, a retelling with hardly a word in common, or a
patient's other visit if the cases have no `patient`. It is weaker for a case without a reference, and in a
live consultation, where only the evidence so far can be compared.
"""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from scipy.sparse import csr_array

from expert_router.cases.twins import (
    TWIN,
    CaseTrace,
    Likeness,
    TwinFinder,
    are_twins,
    share_a_name,
)
from expert_router.core.articles import article_keys
from expert_router.core.tool_call import OWN_ARTICLE
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness import are_one
from expert_router.knowledge.reading.patient import stated_age
from expert_router.memory.library.collection import Collection
from expert_router.text.hashed_words import Bags

_COPY = 0.65
"""The likeness from which a passage is a copy of the case, though it tells of no patient of that age."""
_AGE_WINDOW, _SHORT = 450, 4000


def _is_one_diagnosis(ontology: Ontology, one: str, other: str) -> bool:
    return share_a_name(one, other) or are_one(one, other, ontology)


def _short_documents(collection: Collection) -> Likeness:
    """Each as a whole. A patient's note may be among them, in passages that are too small to tell."""
    owners, words = collection.passages[:, 0], collection.passage_words
    is_short = np.array([len(entry.text) <= _SHORT for entry in collection.entries])
    cut = np.flatnonzero((is_short & (np.bincount(owners, minlength=len(is_short)) > 1))[owners])
    joining = csr_array((np.ones(len(cut), np.float32), (cut, owners[cut])), (len(owners), len(is_short)))
    return Likeness(Bags(words.words, csr_array(words.counts @ joining)))


class Screen:
    def __init__(self, collection: Collection, ontology: Ontology) -> None:
        self._collection, self._is_one = collection, partial(_is_one_diagnosis, ontology)
        entries = collection.entries
        self._owners = [number for number, entry in enumerate(entries) for _ in entry.traces]
        self._cases = TwinFinder([trace for entry in entries for trace in entry.traces], self._is_one)
        self._passages = Likeness(collection.passage_words) if collection.kind == "document" else None
        self._short = _short_documents(collection) if collection.kind == "document" else None

    @cached_property
    def _by_article(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, entry in enumerate(self._collection.entries):
            for key in article_keys(entry.address):
                found.setdefault(key, []).append(number)
        return found

    def withheld(self, case: CaseTrace) -> dict[int, str]:
        """The reason for each, by its place in the collection."""
        found = {self._owners[place]: reason for place, reason in self._cases.reasons(case).items()}
        for passage, likeness in self._passages.near(case.words).items() if self._passages else ():
            number, start, end, _ = self._collection.passages[passage].tolist()
            if likeness >= _COPY or self._tells_of(case, number, slice(start, end), likeness):
                found[number] = TWIN
        for number, likeness in self._short.near(case.words).items() if self._short else ():
            if likeness >= _COPY or self._tells_of(case, number, slice(_SHORT), likeness):
                found[number] = TWIN
        for key in article_keys(case.article or ""):
            found |= dict.fromkeys(self._by_article.get(key, ()), OWN_ARTICLE)
        return dict(sorted(found.items()))

    def _tells_of(self, case: CaseTrace, number: int, span: slice, likeness: float) -> bool:
        """A description of the disease is like the case too, and is what a library is for."""
        entry = self._collection.entries[number]
        text = entry.text[span]
        ages = (stated_age([text[start:]]) for start in range(0, len(text), _AGE_WINDOW))
        told = replace(case, diagnoses=(entry.title,))
        return case.age is not None and case.age in ages and are_twins(case, told, likeness, self._is_one)
