"""Finding ICD codes by the words of their titles."""

from functools import lru_cache

import numpy as np

from expert_router.core.case import Decision
from expert_router.ehr.database import RecordFiles
from expert_router.ehr.lines import code_of
from expert_router.knowledge.ranker.index import Floats, stems
from expert_router.text.vocabulary import Vocabulary

CODE_TABLES = {"diagnosis": "d_icd_diagnoses", "procedure": "d_icd_procedures"}
_NEAR_ENOUGH = 0.5
_UNSAID = frozenset(stems("unspecified nos or and not otherwise specified elsewhere classified"))


def _bag(title: str) -> list[str]:
    return [root for root in stems(title) if root not in _UNSAID]


class CodeBook:
    def __init__(self, database: RecordFiles, kind: str) -> None:
        rows = [
            row for row in database.dictionary(CODE_TABLES[kind]) if row["long_title"] and row["icd_code"]
        ]
        # Of equally near titles, the full code that adds no detail comes first.
        rows.sort(key=lambda row: ("unspecified" not in row["long_title"].lower(), -len(row["icd_code"])))
        self._codes, self._titles = [code_of(row) for row in rows], [row["long_title"] for row in rows]
        self._versions = np.array([row["icd_version"] for row in rows])
        bags = list(map(_bag, self._titles))
        self._vocabulary = Vocabulary.fit(bags)
        self._by_word = self._vocabulary.unit_rows(bags).T.tocsr()
        self.codes_for = lru_cache(20_000)(self._codes_for)

    def _nearness(self, words: str) -> Floats:
        asked = self._vocabulary.unit_rows([_bag(words)])
        known = asked.nnz / max(len(set(_bag(words))), 1)
        return np.asarray(np.round(asked.data @ self._by_word[asked.indices] * known**0.5, 5))

    def search(self, words: str, count: int) -> list[tuple[str, str]]:
        """Codes with their titles, the nearest first."""
        nearness = self._nearness(words)
        return [
            (self._codes[n], self._titles[n])
            for n in np.argsort(-nearness, kind="stable")[:count]
            if nearness[n] > 0
        ]

    def _codes_for(self, name: str) -> tuple[str, ...]:
        """The nearest code in each version of ICD that has one near enough."""
        nearness = self._nearness(name)
        best = (
            int(np.argmax(nearness * (self._versions == version)))
            for version in (10, 9)
            if version in self._versions
        )
        return tuple(dict.fromkeys(self._codes[n] for n in best if nearness[n] >= _NEAR_ENOUGH))


@lru_cache(2)
def code_book(database: RecordFiles, kind: str) -> CodeBook:
    return CodeBook(database, kind)


def coded(decision: Decision, database: RecordFiles) -> Decision:
    """With a code in each version, since the panel cannot know which one the admission will be billed in."""
    if decision.kind not in CODE_TABLES:
        return decision
    codes = (*code_book(database, decision.kind).codes_for(decision.name), *decision.codes)
    return decision.model_copy(
        update={"codes": tuple({code.partition(":")[0]: code for code in codes}.values())}
    )
