"""What a comparison of runs holds."""

from pydantic import JsonValue

from expert_router.eval.statistics import Difference, Estimate
from expert_router.records import Record


class Arm(Record):
    """One run, or several that differ only in their seed. Quality is None if no case has a reference."""

    name: str
    """Its first folder's name, with as many parent folders as make it unique."""
    runs: tuple[str, ...]
    """Its folders."""
    repeats: int
    """How many there are."""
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
    """The share whose ClinFEScore verdict is "correct"."""
    clinfescore: Estimate | None = None
    """The mean F1. A case that was not scored adds nothing to the sum."""
    ece: Estimate | None = None
    """The expected calibration error of the top probability against top-1. Lower is better."""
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
    """This arm less the first, case by case, under the figure's name. Empty for the first arm."""
    spread: dict[str, float]
    """The standard deviation between the repeats, under the figure's name. Empty without repeats."""


class Comparison(Record):
    """Runs over the same cases, side by side."""

    cases: int
    """The cases compared. It is the denominator of what was spent."""
    graded: int
    """Those with a reference. It is the denominator of quality."""
    without: tuple[str, ...]
    """The flags whose cases were left out."""
    left_out: int
    """How many cases that was."""
    score_signature: str
    """The version and settings of ClinFEScore, which all runs share."""
    arms: tuple[Arm, ...]
    """In the order given. The others are tested against the first."""
    notes: tuple[str, ...]
    """What a reader should know about these figures."""
