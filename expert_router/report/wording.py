"""What flags and measures mean, and the sentences that the page and the terminal share."""

from collections.abc import Iterable

from expert_router.core.display import either, risk
from expert_router.core.results import Result
from expert_router.eval.scoring.explaining import why_verdict
from expert_router.report.calls import caller
from expert_router.report.consultations import Failure
from expert_router.runs.corrections import Correction
from expert_router.runs.grades import Grade

FLAGS = {
    "names_answer": "The evidence shown holds the reference word for word.",
    "not_a_diagnosis": "The question asks for something other than a diagnosis.",
    "satisficing": "The panel ended sure of its first guess, with budget left and most items unseen.",
    "anchoring": "The panel ended on a diagnosis that later evidence had contradicted.",
    "premature_closure": "The panel ended unsure, with budget and items left.",
}
MEASURES = {
    "diagnosis F1": "The diagnoses decided against the true ones, with part credit for a near code.",
    "procedure F1": "The procedures decided against the true ones, with part credit for a near code.",
    "medication F1": "The drugs started and stopped against the true ones, by their ingredients.",
    "diagnosis": "The ClinFEScore of a stage's leading diagnosis against that stage's reference.",
    "differential": "The mean ClinFEScore of a stage's other diagnoses against the reference's.",
    "plan": "The mean ClinFEScore of the plan's first steps against the reference's.",
    "seeking: requests": "The requests that were sent.",
    "seeking: obtained": "The share of the available items that was released.",
    "seeking: precision": "The share of the requests that brought a key item.",
    "seeking: recall": "The share of the key items that was released.",
    "seeking: repeats": "Proposals that had been asked before, and requests for what was in hand.",
    "seeking: cost": "The sum of the prices of what was released.",
    **{f"seeking: {flag}": FLAGS[flag] for flag in ("satisficing", "anchoring", "premature_closure")},
}
RISK_SOURCES = {
    "log-probabilities": "The model's own chances of writing yes and no.",
    "stated": "The number that the model wrote.",
    "fitted": "A supervised model, fitted on other stays.",
    "mixed": "Opinions whose risks came about in different ways.",
}
_OF_DECISIONS = ("diagnosis F1", "procedure F1", "medication F1", "plan")


def leading_measures(names: Iterable[str]) -> list[str]:
    """The measures that come before the diagnosis: all the stage scores, in a run of decisions."""
    means = [name for name in names if name in MEASURES and not name.startswith("seeking")]
    return sorted(means, key=list(MEASURES).index) if {*means} & {*_OF_DECISIONS} else []


def case_flags(grade: Grade) -> tuple[str, ...]:
    return grade.flags + (grade.process.failings if grade.process else ())


def process_lines(grade: Grade) -> list[tuple[str, str, str]]:
    """The name, value and meaning of each of a case's process measures that is known."""

    def worded(name: str, value: float) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        return f"{value:.0%}" if name in ("obtained", "precision", "recall") else f"{value:,g}"

    known = grade.process.model_dump(exclude_none=True) if grade.process else {}
    return [(n.replace("_", " "), worded(n, v), MEASURES[f"seeking: {n}"]) for n, v in known.items()]


def verdict_reason(grade: Grade) -> str:
    score = grade.diagnosis_score or grade.score
    return why_verdict(score) if score else ""


def verdict_scope(grade: Grade) -> str:
    if not has_own_diagnosis_score(grade):
        return "The verdict and F1 come from one score, that of the whole conclusion."
    return (
        "The verdict is on the diagnosis alone. F1 is on the whole conclusion, with its findings and "
        "alternatives, so the two can differ."
    )


def has_own_diagnosis_score(grade: Grade) -> bool:
    """A judge gives one score for both, and so did format 1."""
    return grade.diagnosis_score not in (None, grade.score)


def risk_line(result: Result) -> str:
    """The risk and where it came from. Empty if there is none."""
    if result.risk is None:
        return ""
    before = (
        "" if result.uncalibrated_risk is None else f"{risk(result.uncalibrated_risk)} before calibration"
    )
    about = "; ".join(filter(None, [result.risk_source, before]))
    return f"{risk(result.risk)} ({about})" if about else risk(result.risk)


def failure_line(failure: Failure) -> str:
    where = "this stage" if failure.stage else "the conclusion"
    who = f" There was no usable answer from {', '.join(map(caller, failure.who))}." if failure.who else ""
    return f"The case failed at {where}.{who}"


def correction_line(correction: Correction) -> str:
    was, now = (f"'{either(names)}'" if names else "none" for names in (correction.was, correction.now))
    reason = f" Reason: {correction.reason}" if correction.reason else ""
    day = f"{correction.when:%Y-%m-%d}"
    return f"The reference was corrected after the run, on {day}, from {was} to {now}.{reason}"
