"""What a reader should know about a comparison's figures."""

from collections.abc import Iterator, Mapping, Sequence

from expert_router.files.tables import listed
from expert_router.runs.cohort import predictions
from expert_router.runs.comparison.arms import ArmRuns
from expert_router.runs.comparison.model import Arm, Comparison
from expert_router.runs.grades import Grade
from expert_router.runs.info import EXPERT_MODEL
from expert_router.runs.outcome_words import is_mixed, on_partial_baselines, on_the_events, source_words
from expert_router.runs.risk_figures import risk_sources
from expert_router.runs.run import Run
from expert_router.runs.summary import incomplete_cases

_FEW_CASES = 30


def notes_on(
    arms: Sequence[ArmRuns], measured: Sequence[Arm], ids: set[str], graded: set[str], rescored: Sequence[Run]
) -> Iterator[str]:
    if rescored:
        yield (
            "Graded by an earlier version of ClinFEScore, and scored afresh with today's default for this "
            f"comparison only: {', '.join(str(run.path) for run in rescored)}."
        )
    if offline := [arm.name for arm in arms if _has_no_model(arm.runs[0])]:
        where = "every arm" if len(offline) == len(arms) else ", ".join(offline)
        yield (
            f"Knowledge experts answered in {where}. They make no model calls, so their figures show whether "
            "the right fields were consulted, not quality per model call."
        )
    yield from _on_the_cases(arms, ids)
    if not graded and not any(arm.measures for arm in measured):
        yield "No case has a reference, so only what was spent is compared."
    elif len(graded or ids) < _FEW_CASES:
        yield f"With fewer than {_FEW_CASES} graded cases, intervals from resampling are too narrow."
    counted = " They count as wrong, and in ECE and Brier as wrong with probability 1." * bool(graded)
    yield from _on_lost_answers(arms, measured, ids, counted)
    for arm in arms:
        if unread := sum(grade.is_unscored for grades in arm.grades(graded) for grade in grades):
            yield f"In {arm.name}, {unread:,} of the answers could not be scored. They count as 0."
    yield from _on_the_arms(arms, measured)


def notes_on_risks(
    arms: Sequence[ArmRuns], comparison: Comparison, ids: set[str], kept: set[str]
) -> Iterator[str]:
    if offline := [arm.name for arm in arms if _has_no_model(arm.runs[0])]:
        where = "any arm" if len(offline) == len(arms) else ", ".join(offline)
        yield f"No language model was asked in {where}, so those figures say nothing of one."
    yield from _on_the_cases(arms, ids)
    if not comparison.graded:
        yield "No case has a known outcome, so only what was spent is compared."
    yield from on_the_events(comparison.graded, comparison.events or 0)
    counted = " Each counts with the mean risk of its run's answered cases." * bool(comparison.graded)
    yield from _on_lost_answers(arms, comparison.arms, ids, counted)
    sizes = {baseline.name: comparison.graded - baseline.failed for baseline in comparison.baselines}
    yield from on_partial_baselines(sizes, comparison.graded)
    yield from _on_the_risks({arm.name: [g for grades in arm.grades(kept) for g in grades] for arm in arms})
    yield from _on_the_arms(arms, comparison.arms)


def _on_the_risks(grades: Mapping[str, Sequence[Grade]]) -> Iterator[str]:
    sources = {name: found for name, own in grades.items() if (found := risk_sources(own))}
    if is_mixed({source: count for own in sources.values() for source, count in own.items()}):
        each = "; ".join(f"{name}: {source_words(own)}" for name, own in sources.items())
        yield f"The risks came from different sources, which may explain a difference ({each})."
    if calibrated := [
        name for name, own in grades.items() if any(p.uncalibrated_risk is not None for p in predictions(own))
    ]:
        yield f"The risks were calibrated in {', '.join(calibrated)}."


def _follows_a_setting(version: str, measured: Sequence[Arm]) -> bool:
    """It differs only because the strategy or the ablation does."""
    if version in ("strategy prompts", "examples"):
        return len({arm.versions[version] for arm in measured} - {None}) == 1
    return version == "risk models" and "leave_out" in measured[0].settings


def _on_the_arms(arms: Sequence[ArmRuns], measured: Sequence[Arm]) -> Iterator[str]:
    if "stop_after" in measured[0].settings:
        yield "The arms stopped after different stages, so they did not have the same evidence."
    if versions := [name for name in measured[0].versions if not _follows_a_setting(name, measured)]:
        yield f"The arms differ in versions ({', '.join(versions)}), which may explain a difference."
    if len(arms) == 1 and len(arms[0].runs) > 1:
        yield "The runs differ only in their seed, so they are one arm, with nothing to be tested against."


def _has_no_model(run: Run) -> bool:
    return not run.info.settings.model and not any(n.startswith(EXPERT_MODEL) for n in run.info.versions)


def _on_the_cases(arms: Sequence[ArmRuns], ids: set[str]) -> Iterator[str]:
    sizes = {arm.name: max(run.info.case_count for run in arm.runs) for arm in arms}
    if larger := [f"{name} has {size:,}" for name, size in sizes.items() if size > len(ids)]:
        yield (
            f"Only {len(ids):,} cases are paired, so a run with more has other figures in its own report: "
            f"{', '.join(larger)}. If the cases were chosen by one run's answers, the tests are biased."
        )
    if corrected := {c.case_id for arm in arms for run in arm.runs for c in run.corrections} & ids:
        yield f"References were corrected after the cases were run: {listed(sorted(corrected))}."


def _on_lost_answers(
    arms: Sequence[ArmRuns], measured: Sequence[Arm], ids: set[str], counted: str
) -> Iterator[str]:
    if failed := ", ".join(f"{arm.failed:,} in {arm.name}" for arm in measured if arm.failed):
        yield f"Failed cases: {failed}.{counted}"
    lacking = {arm.name: sum(map(incomplete_cases, arm.grades(ids))) for arm in arms}
    if incomplete := ", ".join(f"{count:,} in {name}" for name, count in lacking.items() if count):
        yield f"Cases that were concluded without an expert who was woken: {incomplete}."
