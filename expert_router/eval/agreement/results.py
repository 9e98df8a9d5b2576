"""The figures of agreement between a score and labels."""

from pydantic import Field

from expert_router.core import display
from expert_router.core.case import Reference
from expert_router.core.records import Record, with_fields_in_help
from expert_router.eval.statistics import Difference, Estimate

COEFFICIENTS = {"spearman": "Spearman", "pearson": "Pearson", "kendall": "Kendall", "auroc": "AUROC"}


@with_fields_in_help
class Point(Record):
    """One item that has both a score and a label."""

    id: str
    """Its id, or its position from 0 where the values came without ids."""
    score: float
    """What the score gave it."""
    label: float
    """Its label as a number: the mean over raters, and for a word its place on the scale from 0."""
    prediction: str | None = None
    """The text that was scored, where known."""
    reference: Reference | None = None
    """What it was scored against, where known."""


@with_fields_in_help
class LeftOut(Record):
    """An item that takes no part in the figures."""

    id: str
    """Its id."""
    reason: str
    """`blank label`, `no label with this id`, `no score with this id`, `not scored` or `no reference`."""


class _Coefficients(Record):
    spearman: Estimate
    """Spearman's rank correlation with the labels."""
    pearson: Estimate
    """Pearson's linear correlation with the labels."""
    kendall: Estimate
    """Kendall's tau-b with the labels."""
    auroc: Estimate | None
    """Area under the ROC curve, if the labels take just two values; the higher one is the yes."""


@with_fields_in_help
class Baseline(_Coefficients):
    """Another score of the same items, and how far the main score is ahead of it.

    Both scores see the same resamples. The p-values are not corrected for the number of comparisons.
    """

    lead: dict[str, Difference]
    """The main score's figure less this one's, with the paired test, by the name of the coefficient."""


@with_fields_in_help
class Raters(Record):
    """How well the raters agree with one another: the ceiling that a score can be held to.

    Set `spearman` against `score_spearman`, and not against the Spearman of the agreement: the mean of all
    raters is easier to agree with than the mean of the rest.
    """

    names: tuple[str, ...]
    """The raters whose labels could be set against the others'."""
    n: int
    """How many items have two labels or more."""
    spearman: Estimate
    """Each rater's Spearman with the mean of the others, averaged over the raters."""
    pearson: Estimate
    """The same with Pearson's correlation."""
    alpha: Estimate
    """Krippendorff's alpha for interval data."""
    score_spearman: Estimate | None
    """`spearman` with the score in each rater's place, for a like-for-like comparison."""


@with_fields_in_help
class Agreement(_Coefficients):
    """How well a score agrees with labels. Every interval is a 95% bootstrap interval.

    With several raters, AUROC goes by their majority and leaves out ties. Resamples in which a side is
    constant are skipped.
    """

    n: int
    """How many items the figures rest on."""
    cases: int
    """How many cases those belong to. Cases are what is resampled."""
    measure: str
    """What was correlated: ClinFEScore's `f1`, `precision` or `recall`, or `score` for plain numbers."""
    signature: str | None
    """The version and settings of ClinFEScore, where it made the scores."""
    scale: tuple[str, ...]
    """The words of the labels from lowest to highest; empty for numbers."""
    baselines: dict[str, Baseline]
    """Other scores of the same items, by name."""
    raters: Raters | None
    """The raters' agreement among themselves, if there are several."""
    worst: tuple[Point, ...]
    """Up to ten items whose score and label are over 0.25 apart, once each runs from 0 to 1. Widest first."""
    left_out: tuple[LeftOut, ...]
    """Every item that takes no part, with the reason."""
    notes: tuple[str, ...]
    """What a reader should know before trusting the figures."""
    seed: int
    """The seed of the bootstrap."""
    resamples: int
    """How many resamples it drew."""
    points: tuple[Point, ...] = Field(default=(), exclude=True, repr=False)
    """Every item that takes part. It is not written to JSON."""

    def __str__(self) -> str:
        figures = (
            f"{title} {figure}" for name, title in COEFFICIENTS.items() if (figure := getattr(self, name))
        )
        return ", ".join([f"n = {self.n}", *figures])

    def _repr_html_(self) -> str:
        names = [name for name in COEFFICIENTS if getattr(self, name)]
        scores = [(self.measure, self), *self.baselines.items()]
        rows = [[title, *(getattr(score, name) for name in names)] for title, score in scores]
        if self.raters:
            blanks = [None] * (len(names) - 2)
            rows.append(["raters among themselves", self.raters.spearman, self.raters.pearson, *blanks])
        worst = [(p.id, f"{p.score:.3f}", f"{p.label:g}", p.prediction) for p in self.worst]
        return display.card(
            f"Agreement with {self.n:,} labels",
            display.table(["score", *(COEFFICIENTS[name] for name in names)], rows),
            display.paragraph(f"Brackets hold 95% intervals. Items left out: {len(self.left_out):,}."),
            *map(display.paragraph, self.notes),
            display.folded(
                "Worst disagreements", display.table(("id", "score", "label", "prediction"), worst)
            ),
        )
