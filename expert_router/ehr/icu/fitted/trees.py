"""Scikit-learn's regression trees as plain arrays, which are stored without a pickle and read by numpy."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from expert_router.ehr.icu.hourly import Floats


class Trees(NamedTuple):
    """Trees whose answers add up. All but `roots` is by node."""

    roots: NDArray[np.int32]
    children: NDArray[np.int32]
    """Left and right. Those of a leaf are itself."""
    feature: NDArray[np.int32]
    threshold: Floats
    value: Floats

    @classmethod
    def exported(cls, estimators: Sequence[Any], rate: float, start: float) -> "Trees":
        """They answer `start`, plus `rate` times the sum of the estimators' predictions."""
        parts = []
        for tree in (estimator.tree_ for estimator in estimators):
            children = np.column_stack([tree.children_left, tree.children_right])
            children = np.where(children < 0, np.arange(tree.node_count)[:, None], children)
            value = rate * tree.value[:, 0, 0] + start / len(estimators)
            parts.append(cls(np.zeros(1, np.int32), children, tree.feature.clip(0), tree.threshold, value))
        return cls.joined(parts)

    @classmethod
    def joined(cls, parts: Sequence["Trees"], weight: float = 1) -> "Trees":
        starts = np.cumsum([0, *(len(part.value) for part in parts[:-1])])
        moved = list(zip(parts, starts, strict=True))
        return cls(
            np.concatenate([part.roots + start for part, start in moved]).astype(np.int32),
            np.concatenate([part.children + start for part, start in moved]).astype(np.int32),
            np.concatenate([part.feature for part in parts]).astype(np.int32),
            np.concatenate([part.threshold for part in parts]),
            np.concatenate([part.value for part in parts]) * weight,
        )

    def predict(self, rows: Floats) -> Floats:
        """The rows must be float32, as scikit-learn's are, and hold no NaN."""
        nodes = np.tile(self.roots, (len(rows), 1))
        row = np.arange(len(rows))[:, None]
        while True:
            right = rows[row, self.feature[nodes]] > self.threshold[nodes]
            below = self.children[nodes, right.astype(np.intp)]
            if np.array_equal(below, nodes):
                answers: Floats = self.value[nodes].sum(axis=1)
                return answers
            nodes = below
