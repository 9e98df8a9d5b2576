"""Joining scores to labels, and measuring their agreement."""

import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np

from expert_router.core.case import Reference
from expert_router.core.errors import InputError
from expert_router.eval.agreement import coefficients
from expert_router.eval.agreement.labels import Labels
from expert_router.eval.agreement.raters import rater_agreement
from expert_router.eval.agreement.results import Agreement, Baseline, LeftOut, Point
from expert_router.eval.statistics import Bootstrap, Floats, Statistic, check_resampling
from expert_router.files.tables import listed

Measure = Literal["f1", "precision", "recall"]

_FEWEST_ITEMS = 3
_FEW_CASES = 20
_WORST, _LEAST_GAP = 10, 0.25


class NoCorrelationError(InputError):
    """The input is sound, but too small or too uniform to have a correlation."""


@dataclass(frozen=True)
class ScoredItem:
    id: str
    score: float | None
    case: str | None = None
    baselines: Mapping[str, float | None] = field(default_factory=dict)
    prediction: str | None = None
    reference: Reference | None = None


@dataclass(frozen=True)
class AgreementOptions:
    """Checked before any text is scored."""

    measure: Measure
    seed: int
    resamples: int

    def __post_init__(self) -> None:
        if self.measure not in get_args(Measure):
            raise InputError(f"The measure must be one of {listed(get_args(Measure))}, not {self.measure!r}.")
        check_resampling(self.seed, self.resamples)


def join(ids: Collection[str], labels: Labels) -> tuple[list[str], list[LeftOut]]:
    """The ids that have a label, and everything on either side that has no partner."""
    known = set(ids)
    strays = [name for name in labels.given if name not in known]
    if known and strays and known.isdisjoint(labels.given):
        raise InputError(
            f"No id is shared: the scores have {listed(ids, 3)} and the labels have {listed(strays, 3)}."
            + _near_miss(known, strays)
        )
    left_out = [
        LeftOut(id=name, reason="blank label" if name in labels.given else "no label with this id")
        for name in ids
        if not labels.votes(name)
    ]
    left_out += [LeftOut(id=name, reason="no score with this id") for name in strays]
    return [name for name in ids if labels.votes(name)], left_out


def require_variation(
    kind: str, values: Sequence[float], left_out: Sequence[LeftOut], scale: Sequence[str] = ()
) -> None:
    """Refuse values that cannot be correlated with anything."""
    if len(values) < _FEWEST_ITEMS:
        cause = f"A correlation needs at least {_FEWEST_ITEMS} labelled scores; there are {len(values)}."
    elif min(values) == max(values):
        shown = repr(scale[int(values[0])]) if scale and values[0].is_integer() else f"{values[0]:g}"
        cause = f"The {kind} are constant: all {len(values)} are {shown}, so no correlation exists."
    else:
        return
    raise NoCorrelationError(" ".join([cause, *_left_out_notes(left_out)]))


def measure_agreement(
    items: Sequence[ScoredItem],
    labels: Labels,
    left_out: Sequence[LeftOut],
    settings: AgreementOptions,
    signature: str | None,
    subject: str = "",
) -> Agreement:
    """The agreement of items that all have a label. Each of its notes is also a warning, after `subject`."""
    left_out = [*left_out, *(LeftOut(id=i.id, reason="not scored") for i in items if i.score is None)]
    items = [item for item in items if item.score is not None]
    points = [
        Point(
            id=i.id, score=i.score, label=labels.value(i.id), prediction=i.prediction, reference=i.reference
        )
        for i in items
    ]
    require_variation("labels", [point.label for point in points], left_out, labels.scale)
    require_variation("scores", [point.score for point in points], left_out)

    # In a fixed order, the same data give the same intervals however their rows were sorted.
    order = sorted(range(len(points)), key=lambda n: (points[n].score, points[n].label, points[n].id))
    items, ordered = [items[n] for n in order], [points[n] for n in order]
    scores, values = np.array([p.score for p in ordered]), np.array([p.label for p in ordered])
    bootstrap = _by_case(items, settings)
    truth, tie_notes = _yes_or_no(items, labels)
    own = _statistics(scores, values, truth)
    baselines, baseline_notes = _baselines(items, values, truth, own, bootstrap)
    raters, rater_notes = rater_agreement([labels.given[item.id] for item in items], scores, bootstrap)
    cautions = _cautions(bootstrap, own["spearman"])
    notes = [*_left_out_notes(left_out), *tie_notes, *baseline_notes, *rater_notes, *cautions]
    for note in notes:
        warnings.warn(subject + note, stacklevel=3)
    return Agreement(
        **_estimates(own, bootstrap),
        n=len(points),
        cases=bootstrap.clusters,
        measure=settings.measure if signature else "score",
        signature=signature,
        scale=labels.scale,
        baselines=baselines,
        raters=raters,
        worst=_worst(ordered, scores, values),
        left_out=tuple(left_out),
        notes=tuple(notes),
        seed=settings.seed,
        resamples=settings.resamples,
        points=tuple(points),
    )


def _by_case(items: Sequence[ScoredItem], settings: AgreementOptions) -> Bootstrap:
    caseless = [item.id for item in items if item.case is None]
    if 0 < len(caseless) < len(items):
        raise InputError(f"The case id is blank for {listed(caseless)}. Give every item its case, or none.")
    bootstrap = Bootstrap(
        (item.case or item.id for item in items), seed=settings.seed, resamples=settings.resamples
    )
    if bootstrap.clusters == 1:
        raise NoCorrelationError(
            f"Every item belongs to the case {items[0].case!r}, so cases cannot be resampled. "
            "Leave the case ids out to resample items."
        )
    return bootstrap


def _yes_or_no(items: Sequence[ScoredItem], labels: Labels) -> tuple[Floats | None, list[str]]:
    """The majority of each item as 1, 0, or 0.5 for a tie, if the labels take just two values."""
    votes = [labels.votes(item.id) for item in items]
    levels = {vote for cast in votes for vote in cast}
    if len(levels) != 2:
        return None, []
    truth = (np.sign([2 * cast.count(max(levels)) - len(cast) for cast in votes]) + 1) / 2
    if not ((truth == 0).any() and (truth == 1).any()):
        return None, ["There is no AUROC: the raters' majority never falls on one of the two labels."]
    tied = [item.id for item, majority in zip(items, truth, strict=True) if majority == 0.5]
    note = f"Left out of the AUROC only, as the raters are evenly split: {listed(tied)}."
    return truth, [note] if tied else []


def _statistics(scores: Floats, labels: Floats, truth: Floats | None) -> dict[str, Statistic]:
    found = {
        "spearman": coefficients.spearman(scores, labels),
        "pearson": coefficients.pearson(scores, labels),
        "kendall": coefficients.kendall(scores, labels),
    }
    return found if truth is None else found | {"auroc": coefficients.auroc(scores, truth)}


def _estimates(statistics: Mapping[str, Statistic], bootstrap: Bootstrap) -> dict[str, Any]:
    return {"auroc": None} | {name: bootstrap.estimate(statistic) for name, statistic in statistics.items()}


def _baselines(
    items: Sequence[ScoredItem],
    labels: Floats,
    truth: Floats | None,
    own: Mapping[str, Statistic],
    bootstrap: Bootstrap,
) -> tuple[dict[str, Baseline], list[str]]:
    found, notes = {}, []
    for name in items[0].baselines:
        if blank := [item.id for item in items if item.baselines[name] is None]:
            notes.append(
                f"The baseline {name!r} is not shown: a paired test needs it for every item, "
                f"and it is blank for {listed(blank)}."
            )
            continue
        scores = np.array([item.baselines[name] for item in items], dtype=np.float64)
        if not np.ptp(scores):
            notes.append(f"The baseline {name!r} is not shown: it is constant, {scores[0]:g} for every item.")
            continue
        theirs = _statistics(scores, labels, truth)
        lead = {key: bootstrap.difference(own[key], statistic) for key, statistic in theirs.items()}
        found[name] = Baseline(**_estimates(theirs, bootstrap), lead=lead)
    return found, notes


def _worst(points: Sequence[Point], scores: Floats, labels: Floats) -> tuple[Point, ...]:
    gaps = np.abs(coefficients.unit_range(scores) - coefficients.unit_range(labels)).round(9)
    widest = np.argsort(-gaps, kind="stable")[:_WORST]
    return tuple(points[index] for index in widest if gaps[index] > _LEAST_GAP)


def _cautions(bootstrap: Bootstrap, statistic: Statistic) -> list[str]:
    if bootstrap.clusters < _FEW_CASES:
        return [f"With only {bootstrap.clusters} cases the intervals and p-values are rough."]
    if (share := bootstrap.undefined_share(statistic)) > 0.05:
        return [
            f"Nearly all labels or scores are the same ({share:.0%} of resamples were constant), "
            "so the intervals are rough."
        ]
    return []


def _left_out_notes(left_out: Sequence[LeftOut]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for item in left_out:
        by_reason.setdefault(item.reason, []).append(item.id)
    notes = [f"Left out {len(ids):,} ({reason}): {listed(ids)}." for reason, ids in by_reason.items()]
    if hint := _near_miss(
        by_reason.get("no label with this id", ()), by_reason.get("no score with this id", ())
    ):
        notes[-1] += hint
    return notes


def _near_miss(scored: Iterable[str], labelled: Iterable[str]) -> str:
    def loosely(name: str) -> str:
        return name.casefold().removesuffix(".0").lstrip("0")

    spellings = {loosely(name): name for name in scored}
    for name in labelled:
        if twin := spellings.get(loosely(name)):
            return (
                f" Is {name!r} meant to be {twin!r}? Ids must match exactly; spreadsheets drop leading zeros."
            )
    return ""
