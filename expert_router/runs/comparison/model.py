"""What a comparison of runs holds."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field, JsonValue

from expert_router.core.records import Record, stored_if_set, with_fields_in_help
from expert_router.eval.statistics import Difference, Estimate
from expert_router.files.rows import frame_of
from expert_router.runs.comparison.exports import tables_html, write_tables
from expert_router.runs.comparison.rows import table_rows

if TYPE_CHECKING:
    from pandas import DataFrame

BASELINE = "baseline"
"""Stands for the strategy in the row of a severity score or a supervised model."""

SHARE_TITLES = {
    "correct": "Correct",
    "correct_top_5": "Correct in the top 5",
    "correct_top_10": "Correct in the top 10",
    "top_1": "Top-1 by exact concept",
    "top_5": "Top-5 by exact concept",
    "top_10": "Top-10 by exact concept",
}
SCORE_TITLES = {
    "clinfescore": "Mean ClinFEScore",
    "precision": "Mean precision",
    "recall": "Mean recall",
    "auroc": "AUROC",
    "auprc": "AUPRC",
    "ece": "Calibration: ECE (lower is better)",
    "brier": "Calibration: Brier (lower is better)",
}


@with_fields_in_help
class Arm(Record):
    """One run, or several that differ only in their seed. Quality is None if no case has a reference.

    Shares run from 0 to 1. The mean F1 is not the harmonic mean of the mean precision and recall.
    """

    name: str
    """Its name in a study, or else its first folder's, with as many parent folders as make it unique."""
    runs: tuple[str, ...]
    """Its folders."""
    repeats: int
    """How many there are."""
    model: str | None = None
    """The experts' model. None for knowledge experts."""
    strategy: str = ""
    """Who was consulted."""
    top_k: int | None = None
    """None if the strategy has no use for it."""
    settings: dict[str, JsonValue]
    """Its value of each setting in which the arms differ."""
    versions: dict[str, str | None]
    """Its value of each version in which the arms differ."""
    failed: int
    """Cases that reached no conclusion, added up over the repeats. They stay in every denominator."""
    top_1: Estimate | None = None
    """The share of cases whose conclusion puts the reference first, by exact concept."""
    top_5: Estimate | None = None
    """The same for the first five places."""
    top_10: Estimate | None = None
    """The same for the first ten."""
    correct: Estimate | None = None
    """The headline: the share whose diagnosis ClinFEScore calls correct."""
    correct_top_5: Estimate | None = None
    """The share with a correct entry in the first five places. None for a judge's grades of format 1."""
    correct_top_10: Estimate | None = None
    """The same for the first ten."""
    clinfescore: Estimate | None = None
    """The mean F1. A case that was not scored adds nothing to the sum."""
    precision: Estimate | None = None
    """ClinFEScore's mean precision, counted in the same way."""
    recall: Estimate | None = None
    """Its mean recall."""
    auroc: Estimate | None = stored_if_set()
    """The area under the ROC curve, where an outcome is predicted."""
    auprc: Estimate | None = stored_if_set()
    """The average precision of the same risks."""
    ece: Estimate | None = None
    """The expected calibration error of the top probability against `correct`, or of the risks."""
    brier: Estimate | None = None
    """The Brier score of the same. Lower is better."""
    measures: dict[str, Estimate] = {}
    """Scores against stages' own references, and process measures, over the cases that have each."""
    experts_per_stage: float
    """The mean over stages at which experts were picked."""
    consultations: float
    """How many times experts were consulted, per case."""
    calls: float
    """Model requests per case."""
    tokens: float | None
    """Read and written per case. None if calls were made and the server reported none."""
    cost: float | None
    """US dollars per case. None if any price is unknown."""
    seconds: float
    """The whole run's wall time over its number of cases, so it falls with concurrency."""
    differences: dict[str, Difference]
    """This arm less the one that it is tested against, case by case, under the figure's name."""
    against: str | None = None
    """The name of that arm. None for the first, which has no differences."""
    p_holm: dict[str, float] = {}
    """Each difference's p-value, corrected by Holm's method for the number of tests of that figure."""
    spread: dict[str, float]
    """The standard deviation between the repeats, under the figure's name. Empty without repeats."""


@with_fields_in_help
class Comparison(Record):
    """Runs over the same cases, side by side.

    A failed case counts as wrong, with what it spent. `Arm` has the figures of each run.
    """

    cases: int
    """The cases compared. It is the denominator of what was spent."""
    graded: int
    """Those with a reference, or a known outcome. It is the denominator of quality."""
    without: tuple[str, ...]
    """The flags whose cases were left out."""
    left_out: int
    """How many cases that was."""
    score_signature: str
    """The version and settings of ClinFEScore, which all runs share."""
    arms: tuple[Arm, ...]
    """In the order given."""
    notes: tuple[str, ...]
    """What a reader should know about these figures."""
    task: str | None = stored_if_set()
    """The outcome that the runs predict. None for diagnosis."""
    events: int | None = stored_if_set()
    """The graded cases in which it happened."""
    baselines: tuple[Arm, ...] = Field(default=(), exclude_if=lambda baselines: not baselines)
    """Severity scores and supervised models, as arms without runs. A case that one `failed` is left out."""

    def to_frame(self) -> "DataFrame":
        """A row for each arm and baseline, with every figure, its interval and its tests.

        The ends of an interval are named as in `f1_low` and `f1_high`, and a test as in `f1_difference`,
        `f1_p` and `f1_p_holm`. An unknown figure is empty.
        """
        return frame_of(table_rows({"": self}))

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write those rows as `.csv`, `.tsv` or `.xlsx`, or the tables for a paper as `.md` or `.tex`.

        The `.tex` file compiles alone, and as the input of a paper that loads graphicx.
        """
        write_tables({"": self}, Path(path).expanduser())

    def _repr_html_(self) -> str:
        return tables_html("Comparison", {"": self})
