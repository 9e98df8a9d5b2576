"""The raters' agreement among themselves."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from expert_router.eval.agreement import coefficients
from expert_router.eval.agreement.labels import AGREED
from expert_router.eval.agreement.results import Raters
from expert_router.eval.statistics import Bootstrap, Floats, Statistic
from expert_router.files.tables import listed

_FEWEST_SHARED = 3


def rater_agreement(
    given: Sequence[Mapping[str, float]], scores: Floats, bootstrap: Bootstrap
) -> tuple[Raters | None, list[str]]:
    """The ceiling from each item's labels by rater, and notes on the raters that it could not use."""
    names = sorted({rater for labels in given for rater in labels} - {AGREED})
    if len(names) < 2:
        return None, []
    ratings = np.array([[labels.get(rater, np.nan) for rater in names] for labels in given])
    overlaps = (~np.isnan(ratings)).sum(axis=1) > 1
    panels = {}
    for index, name in enumerate(names):
        shared = np.flatnonzero(overlaps & ~np.isnan(ratings[:, index]))
        own, others = (
            ratings[shared, index],
            np.nanmean(np.delete(ratings[shared], index, axis=1), axis=1).round(12),
        )
        if len(shared) >= _FEWEST_SHARED and np.ptp(own) and np.ptp(others):
            panels[name] = (shared, own, others)
    notes = []
    if unused := [name for name in names if name not in panels]:
        notes.append(
            f"Not in the raters' ceiling: {listed(unused)}. They share fewer than {_FEWEST_SHARED} items "
            "with the other raters, or the labels of those items are constant on one side."
        )
    if not panels:
        return None, notes

    def averaged(
        coefficient: Callable[[Floats, Floats], Statistic], stand_in: Floats | None = None
    ) -> Statistic:
        parts = [
            (shared, coefficient(own if stand_in is None else stand_in[shared], others))
            for shared, own, others in panels.values()
        ]

        def statistic(weights: Floats) -> Floats:
            values = np.array([part(weights[:, shared]) for shared, part in parts])
            average: Floats = np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0)
            return average

        return statistic

    by_score = averaged(coefficients.spearman, scores)
    raters = Raters(
        names=tuple(panels),
        n=int(overlaps.sum()),
        spearman=bootstrap.estimate(averaged(coefficients.spearman)),
        pearson=bootstrap.estimate(averaged(coefficients.pearson)),
        alpha=bootstrap.estimate(coefficients.krippendorff(ratings)),
        score_spearman=bootstrap.estimate(by_score) if bootstrap.is_defined(by_score) else None,
    )
    return raters, notes
