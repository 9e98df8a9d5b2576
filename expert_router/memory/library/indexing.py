"""From entries to the matrices that they are searched with."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from expert_router.cases.twins import share_of_cases
from expert_router.knowledge.cache import Compiled
from expert_router.knowledge.ranker.index import DiseaseIndex, Floats
from expert_router.memory.library.abbreviations import Abbreviations
from expert_router.memory.library.entry import Entry, Kind
from expert_router.memory.library.passages import DocumentPassage, passages_of
from expert_router.memory.library.subjects import Subject, subjects_of
from expert_router.text.hashed_words import Bags, Hashes, hashed, hashed_words, places_in
from expert_router.text.negation import CueScopes, Status
from expert_router.text.threads import one_blas_thread
from expert_router.text.vocabulary import Vocabulary, unit_rows

_PRIOR_TEXTS = 200
"""What is known of a word already counts as so many texts, so that a small library scores as a large one."""
_RAREST = 5e-4
_WORD = re.compile(r"\S+")


class KnownWords:
    """What the knowledge base knows of each word, by its hash."""

    def __init__(self, index: DiseaseIndex) -> None:
        words = hashed(index.vocabulary.words)
        self._order = np.argsort(words)
        self._words, self._index = words[self._order], index

    def rows(self, words: Hashes) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        is_known, places = places_in(self._words, words)
        return is_known, self._order[places]

    def rarity(self, words: Hashes, holders: NDArray[np.integer], texts: int) -> Floats:
        """Inverse document frequency, given how many of some `texts` hold each word."""
        shares, (is_known, rows) = share_of_cases(words), self.rows(words)
        shares[is_known] = np.maximum(shares[is_known], np.exp(-self._index.vocabulary.rarity[rows]))
        seen = (holders + _PRIOR_TEXTS * shares) / (texts + _PRIOR_TEXTS)
        return np.asarray(-np.log(np.clip(seen, _RAREST, 0.95)), np.float32)

    @one_blas_thread()
    def topics(self, words: Hashes, weights: csr_array) -> Floats:
        """For each row of `weights`, its direction in the knowledge base's space of topics."""
        is_known, rows = self.rows(words)
        topics = weights[:, np.flatnonzero(is_known)] @ self._index.word_topics[rows]
        return np.asarray(topics / (np.linalg.norm(topics, axis=1, keepdims=True) + 1e-6), np.float32)


known_words = cache(KnownWords)


def index_entries(entries: Sequence[Entry], kind: Kind, index: DiseaseIndex) -> Compiled:
    """An *account* is all that one entry says of one diagnosis. Diagnoses are ranked by their accounts."""
    places: list[tuple[int, int, int, int]] = []
    bags: list[Hashes] = []
    accounts: dict[tuple[int, Subject], int] = {}
    is_document = kind == "document"
    abbreviations = Abbreviations((entry.title for entry in entries), index.ontology)
    for number, entry in enumerate(entries):
        passages = list(passages_of(entry.text)) if is_document else [DocumentPassage(0, len(entry.text), ())]
        subjects = subjects_of(entry, passages, index.ontology, abbreviations, is_document=is_document)
        for passage, subject in zip(passages, subjects, strict=True):
            account = accounts.setdefault((number, subject), len(accounts)) if subject else -1
            places.append((number, passage.start, passage.end, account))
            text = _affirmed(entry.text) if kind == "case" else entry.text[passage.start : passage.end]
            bags.append(hashed_words("\n".join([entry.title, *passage.headings[:1], text])))

    table, of_passages = np.array(places, np.int32).reshape(-1, 4), Bags.of(bags)
    counted = np.flatnonzero(table[:, 3] >= 0)
    joining = csr_array(
        (np.ones(len(counted), np.float32), (table[counted, 3], counted)), (len(accounts), len(table))
    )
    known, counts = known_words(index), csr_array(of_passages.counts.T)
    of_accounts = csr_array(joining @ counts)
    holders = np.bincount(of_accounts.indices, minlength=len(of_passages.words))
    rarity = known.rarity(of_passages.words, holders, len(accounts))
    weighted = _bm25(of_accounts, rarity)
    return {
        "words": of_passages.words,
        "rarity": rarity,
        "passages": table,
        "passage_weights": csr_array(_bm25(counts, rarity).T),
        "account_weights": csr_array(weighted.T),
        "account_lengths": np.sqrt(weighted.power(2).sum(axis=1)),
        "account_topics": known.topics(of_passages.words, unit_rows(weighted)),
        "accounts": [[number, *subject] for number, subject in accounts],
    }


def _affirmed(text: str) -> str:
    """A patient is not like another for what one has and the other denies."""
    scopes = CueScopes(text)
    words = ((word[0], word.span()) for word in _WORD.finditer(text))
    return " ".join(word for word, span in words if scopes.status(*span) >= Status.POSSIBLE)


def _bm25(counts: csr_array, rarity: Floats) -> csr_array:
    return Vocabulary([], rarity).bm25(counts) if counts.nnz else counts
