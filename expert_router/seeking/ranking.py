"""Which item a request mainly means. Rules find those that answer it, and fitted weights settle doubts."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from expert_router.seeking.items import Item
from expert_router.seeking.matching import GOOD_ENOUGH, covers, embedded, fits, reports
from expert_router.seeking.meaning import (
    LONGEST_REQUEST,
    Meaning,
    request_meaning,
    telling_stems,
    without_sample,
)
from expert_router.seeking.parts import head_of, parts_of

_AS_GOOD = 0.12
_IN_THE_RUNNING = 0.3
_EARLY_WORDS = 6
"""A word this far into a request counts half as much as the first."""

Column = NDArray[np.float64]
Marks = NDArray[np.bool_]


@cache
def ranking_weights() -> dict[str, float]:
    return dict(json.loads(files(__package__).joinpath("ranking.json").read_text("utf-8")))


def _best(fit: Column) -> Marks:
    return fit >= max(GOOD_ENOUGH, fit.max() - _AS_GOOD)


def _word_shares(request: str, texts: Sequence[Collection[str]]) -> list[float]:
    """How much of the request each text has. Early words count more, and so do those that few texts have."""
    words = dict.fromkeys(telling_stems(request))
    weights = {word: 1 / (1 + place / _EARLY_WORDS) for place, word in enumerate(words)}
    spread, total = Counter(word for text in texts for word in set(text)), sum(weights.values())
    return [sum(weights[w] / spread[w] ** 0.5 / total for w in weights if w in text) for text in texts]


@dataclass(frozen=True)
class _Part:
    """One thing that a request asks for. Each array has an entry for each item."""

    text: str
    items: Sequence[Item]

    @cached_property
    def head(self) -> str:
        return head_of(self.text)

    @cached_property
    def asked(self) -> Meaning:
        return without_sample(request_meaning(self.head))

    @cached_property
    def fit(self) -> Column:
        return np.array(fits(self.text, self.items))

    @cached_property
    def head_fit(self) -> Column:
        return self.fit if self.head == self.text else np.array(fits(self.head, self.items))

    @cached_property
    def reported(self) -> Marks:
        return np.array([reports(self.asked, item) for item in self.items])

    @cached_property
    def covered(self) -> Marks:
        return np.array([covers(self.asked, item) for item in self.items])

    @cached_property
    def answers(self) -> Marks:
        """The items whose headings fit best or, if none fits, those that hold the test all the same."""
        by_heading = _best(self.head_fit) | _best(self.fit)
        if not by_heading.any():
            return self.reported | self.covered
        words = self.asked.words
        has_its_words: Marks = np.array([bool(words) and words <= item.title.words for item in self.items])
        return by_heading | (has_its_words & self.reported) if has_its_words.any() else by_heading

    @cached_property
    def rivals(self) -> Marks:
        """A description lists many things and fits any one loosely, so it need not be among the best."""
        is_described: Marks = np.array([bool(item.description) for item in self.items])
        if not is_described.any():
            return self.answers
        fitting: Marks = np.maximum(self.fit, self.head_fit) >= _IN_THE_RUNNING
        return self.answers | (is_described & (fitting | self.reported | self.covered))


class Match:
    """One request against the items of a case, at a stage and with some of them held."""

    def __init__(self, request: str, items: Sequence[Item], stage: int, held: Collection[str]) -> None:
        self._request, self._items, self._stage = request[:LONGEST_REQUEST], items, stage
        is_new = np.array([item.label not in held for item in items], dtype=bool)
        parts = [_Part(text, items) for text in parts_of(self._request)] if items else []
        answered = [part for part in parts if part.answers.any()]
        unmet = [part for part in answered if (part.answers & is_new).any()]
        self._parts = unmet or answered
        found = [part.rivals & is_new if unmet else part.answers for part in self._parts]
        self.candidates = [place for place in range(len(items)) if any(marks[place] for marks in found)]
        """The places of the items to choose among. They are held ones only if nothing new answers."""

    @cached_property
    def features(self) -> dict[str, Column]:
        items, first = self._items, self._parts[0]
        labels, asked = [set(telling_stems(item.label)) for item in items], set(telling_stems(self._request))
        whole, head = embedded((self._request, first.head))
        headings = embedded(tuple(item.heading or item.label for item in items))
        kinds = first.asked.enquiries
        columns: dict[str, object] = {
            "answers the first part": first.answers,
            "reports the first part": first.reported,
            "lists the first part": [any(kinds & test.enquiries for test in item.listed) for item in items],
            "lists it first": [any(kinds & test.enquiries for test in item.listed[:1]) for item in items],
            "words in the heading": _word_shares(self._request, [telling_stems(i.heading) for i in items]),
            "words in the label": _word_shares(self._request, labels),
            "words among its tests": _word_shares(self._request, [item.names for item in items]),
            "label in the request": [len(label & asked) / max(len(label), 1) for label in labels],
            "heading near the request": headings @ whole,
            "heading near the first part": headings @ head,
            "ready at the bedside": [item.is_bedside and item.stage <= self._stage for item in items],
            "of this stage": [item.stage == self._stage for item in items],
        }
        return {name: np.asarray(column, dtype=np.float64) for name, column in columns.items()}

    def meant(self, weights: Mapping[str, float]) -> Item | None:
        """The weights were fitted on described items. Among others, the first part's best ready one wins."""
        places = self.candidates
        if len(places) > 1 and any(self._items[place].description for place in places):
            scores = np.sum([weights[name] * column for name, column in self.features.items()], axis=0)
            return self._items[max(places, key=lambda place: round(scores[place], 4))]
        return self._items[max(places, key=self._plain_order)] if places else None

    def _plain_order(self, place: int) -> tuple[bool, bool, float]:
        first = self._parts[0]
        is_ready = self._items[place].stage <= self._stage
        return first.answers[place], is_ready, first.head_fit[place] + first.fit[place]
