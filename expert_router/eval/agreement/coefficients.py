"""Measures of association as statistics over weights; a weight of two counts an item twice."""

import numpy as np

from expert_router.eval.statistics import Floats, Statistic


class _Ties:
    """The items of a column, grouped by equal value in rising order."""

    def __init__(self, values: Floats) -> None:
        self.level = np.unique(values, return_inverse=True)[1]
        self._order = np.argsort(self.level, kind="stable")
        self._starts = np.flatnonzero(np.diff(self.level[self._order], prepend=-1))

    def sizes(self, weights: Floats) -> Floats:
        return np.add.reduceat(weights[:, self._order], self._starts, axis=1)

    def ranks(self, weights: Floats) -> Floats:
        """Mid-ranks less one half."""
        sizes = self.sizes(weights)
        by_level: Floats = sizes.cumsum(axis=1) - sizes / 2
        return by_level[:, self.level]

    def unequal_pairs(self, weights: Floats) -> Floats:
        pairs: Floats = (weights.sum(axis=1) ** 2 - (self.sizes(weights) ** 2).sum(axis=1)) / 2
        return pairs


def _dot(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", first, second)
    return products


def _correlation(x: Floats, y: Floats, weights: Floats) -> Floats:
    total = weights.sum(axis=1, keepdims=True)
    x = x - (weights * x).sum(axis=1, keepdims=True) / total
    y = y - (weights * y).sum(axis=1, keepdims=True) / total
    weighted_x = weights * x
    return np.clip(_dot(weighted_x, y) / np.sqrt(_dot(weighted_x, x) * _dot(weights * y, y)), -1, 1)


def unit_range(values: Floats) -> Floats:
    """The values stretched to run from 0 to 1; all 0 if they are the same."""
    shifted: Floats = values - values.min()
    return shifted / (shifted.max() or 1.0)


def pearson(x: Floats, y: Floats) -> Statistic:
    x_ties, y_ties = _Ties(x), _Ties(y)
    x, y = unit_range(x), unit_range(y)

    def statistic(weights: Floats) -> Floats:
        # Rounding leaves a constant column with a tiny variance, so its ties are counted instead.
        varies = x_ties.unequal_pairs(weights) * y_ties.unequal_pairs(weights) > 0
        return np.where(varies, _correlation(x, y, weights), np.nan)

    return statistic


def spearman(x: Floats, y: Floats) -> Statistic:
    """Spearman's rho, with tied values sharing their mean rank."""
    x_ties, y_ties = _Ties(x), _Ties(y)
    return lambda weights: _correlation(x_ties.ranks(weights), y_ties.ranks(weights), weights)


def kendall(x: Floats, y: Floats) -> Statistic:
    """Kendall's tau-b."""
    x_ties, y_ties = _Ties(x), _Ties(y)
    both = _Ties((x_ties.level * len(y) + y_ties.level).astype(np.float64))
    by_x = np.lexsort((y, x))
    # In the order of x, a discordant pair is one whose level of y falls. Each is counted at the highest
    # bit in which the two levels differ, which takes a pass for each bit rather than for each pair.
    passes = []
    for bit in range(int(y_ties.level.max()).bit_length()):
        order = by_x[np.argsort(y_ties.level[by_x] >> (bit + 1), kind="stable")]
        higher_bits = y_ties.level[order] >> (bit + 1)
        passes.append((order, (y_ties.level[order] >> bit) & 1, np.searchsorted(higher_bits, higher_bits)))

    def statistic(weights: Floats) -> Floats:
        discordant = np.zeros(len(weights))
        for order, is_set, group_start in passes:
            ordered = weights[:, order]
            high = ordered * is_set
            high_before = high.cumsum(axis=1) - high
            discordant += _dot(ordered - high, high_before - high_before[:, group_start])
        in_x, in_y = x_ties.unequal_pairs(weights), y_ties.unequal_pairs(weights)
        in_both = in_x + in_y - both.unequal_pairs(weights)
        return np.clip((in_both - 2 * discordant) / np.sqrt(in_x * in_y), -1, 1)

    return statistic


def auroc(scores: Floats, truth: Floats) -> Statistic:
    """The chance that a yes (1) outscores a no (0), ties counting half. Other items take no part."""
    ties, yes, no = _Ties(scores), truth == 1, truth == 0

    def statistic(weights: Floats) -> Floats:
        positive, negative = weights * yes, weights * no
        area: Floats = _dot(positive, ties.ranks(negative)) / (positive.sum(axis=1) * negative.sum(axis=1))
        return area

    return statistic


def krippendorff(ratings: Floats) -> Statistic:
    """Krippendorff's alpha for interval data, from items by raters with NaN where there is no rating."""
    counts = (~np.isnan(ratings)).sum(axis=1)
    values = np.where((counts > 1)[:, None], ratings - np.nanmin(ratings), np.nan)
    counts = np.where(counts > 1, counts, 0)
    sums, squares = np.nansum(values, axis=1), np.nansum(values**2, axis=1)
    within = (counts * squares - sums**2) / np.maximum(counts - 1, 1)

    def statistic(weights: Floats) -> Floats:
        total, all_squares = weights @ counts, weights @ squares
        overall = (total * all_squares - (weights @ sums) ** 2) / (total - 1)
        return np.where(overall > 1e-12 * all_squares, 1 - weights @ within / overall, np.nan)

    return statistic
