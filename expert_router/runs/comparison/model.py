"""What a comparison of runs holds."""

from pydantic import JsonValue

from expert_router.core import display
from expert_router.core.records import Record
from expert_router.eval.statistics import Difference, Estimate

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
    "ece": "Calibration: ECE (lower is better)",
    "brier": "Calibration: Brier (lower is better)",
}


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
    ece: Estimate | None = None
    """The expected calibration error of the top probability against `correct`. Lower is better."""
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

    def _repr_html_(self) -> str:
        rows = [
            [title[0].lower() + title[1:], *(_cell(arm, name) for arm in self.arms)]
            for name, title in (SHARE_TITLES | SCORE_TITLES).items()
            if getattr(self.arms[0], name)
        ]
        rows += [
            ["failed", *(f"{arm.failed:,}" for arm in self.arms)],
            ["experts a stage", *(f"{arm.experts_per_stage:.1f}" for arm in self.arms)],
            ["calls a case", *(f"{arm.calls:.1f}" for arm in self.arms)],
            ["cost a case", *("unknown" if arm.cost is None else f"${arm.cost:,.4f}" for arm in self.arms)],
        ]
        key = f"Brackets hold 95% intervals. Differences are from {self.arms[0].name}, paired by case."
        without = f", without {' or '.join(self.without)}" if self.without else ""
        return display.card(
            f"Comparison of {self.cases:,} cases{without}, {self.graded:,} with a reference",
            display.table(["", *(arm.name for arm in self.arms)], rows),
            display.paragraph(key if self.graded else ""),
            *map(display.paragraph, self.notes),
        )


def _cell(arm: Arm, figure: str) -> str:
    gap = arm.differences.get(figure)
    return str(getattr(arm, figure)) + (f"\n{gap:+z.3f}, p = {gap.p_value:.3f}" if gap else "")
