"""Pairing the facts of two texts one to one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import linear_sum_assignment

Relation = Literal["same", "similar", "subtype", "parent", "related", "conflict", "contradiction"]
IN_FULL = ("same", "similar", "subtype")
"""The relations in which one fact says all that the other does."""


@dataclass(frozen=True)
class Likeness:
    """What a fact of the prediction is to a fact of the reference."""

    relation: Relation
    precision: float
    recall: float
    reason: str
    affinity: float = 0.0
    """For a contradiction: how alike the facts are apart from it."""
    leaves_out: bool = False
    """The prediction's name lacks a word of the reference's, and counts as the same all the same."""

    @classmethod
    def mutual(cls, relation: Relation, credit: float, reason: str) -> "Likeness":
        return cls(relation, credit, credit, reason)

    @classmethod
    def contradiction(cls, reason: str, affinity: float) -> "Likeness":
        return cls("contradiction", 0.0, 0.0, reason, affinity)


Pairs = dict[tuple[int, int], Likeness]
"""By the numbers of the prediction's fact and the reference's."""

_CONTRADICTION_PULL = 0.6
"""A clear contradiction claims its partner ahead of a weak match, but not of a good one."""


def one_to_one(candidates: Mapping[tuple[int, int], Likeness]) -> Pairs:
    """The pairs with the most credit in all, no fact being used twice."""
    if not candidates:
        return {}
    gains = np.zeros([max(numbers) + 1 for numbers in zip(*candidates, strict=True)])
    for place, likeness in candidates.items():
        gains[place] = (likeness.precision + likeness.recall) / 2 + _CONTRADICTION_PULL * likeness.affinity
    chosen = zip(*(numbers.tolist() for numbers in linear_sum_assignment(gains, maximize=True)), strict=True)
    return {(row, column): candidates[row, column] for row, column in chosen if gains[row, column] > 0}
