"""The figures of a run that predicts an outcome. Failed cases stay in every denominator."""

from collections import Counter
from collections.abc import Sequence

from expert_router.core.records import Record, with_fields_in_help
from expert_router.eval.statistics import Difference, Estimate, holm_by_figure
from expert_router.runs.cohort import (
    MeasuredRisks,
    ResampledCohort,
    baseline_risks,
    filled,
    predictions,
    with_known_outcome,
)
from expert_router.runs.grades import Grade, by_stage, stage_of

NO_SOURCE = "not recorded"


@with_fields_in_help
class RiskFigures(Record):
    """How well one set of risks foretold the outcome."""

    auroc: Estimate | None = None
    """The chance that a case with the outcome has a higher risk than one without. None without both kinds."""
    auprc: Estimate | None = None
    """Average precision. Risks that say nothing get about the share with the outcome. None likewise."""
    brier: Estimate
    """The mean squared gap between the risk and the outcome, 1 or 0. Lower is better."""
    ece: Estimate
    """The expected calibration error, in ten bins of equal width. Lower is better."""


@with_fields_in_help
class BaselineFigures(RiskFigures):
    """A severity score or a supervised model, and the panel's tests against it."""

    cases: int
    """Those that it gave a risk. Its figures and both sides of its differences are over these alone."""
    differences: dict[str, Difference]
    """The panel less this baseline, under the figure's name."""
    p_holm: dict[str, float]
    """Each difference's p-value, corrected by Holm's method for the number of baselines."""


@with_fields_in_help
class StageRiskFigures(Record):
    """The fused risk after one stage."""

    name: str
    """The stage's name, or its number if cases name it differently."""
    answered: int
    """The cases that had a risk by then. The others are given the mean of theirs."""
    figures: RiskFigures | None
    """None if the strategy gives no risk there."""


@with_fields_in_help
class OutcomeFigures(Record):
    """How a run predicted its outcome."""

    task: str
    """The outcome's name."""
    cases: int
    """Those whose outcome is known. It is the denominator."""
    events: int
    """Those of them in which it happened."""
    failed: int
    """Those of them that got no risk. Each is given the mean risk of the others."""
    panel: RiskFigures | None = None
    """For the conclusion's risk. None if no case has both a risk and a known outcome."""
    uncalibrated: RiskFigures | None = None
    """The same before calibration, if the run was calibrated."""
    stages: tuple[StageRiskFigures, ...] = ()
    """Stage by stage. A case with fewer stages carries its last risk forward."""
    baselines: dict[str, BaselineFigures] = {}
    """By name."""
    sources: dict[str, int]
    """How many of the run's risks came from each source, the commonest first."""


def _figures(cohort: ResampledCohort, risks: Sequence[float | None]) -> RiskFigures | None:
    if all(risk is None for risk in risks):
        return None
    return RiskFigures(**cohort.measured(filled(risks)).estimates())


def _stages(cohort: ResampledCohort, known: Sequence[Grade]) -> tuple[StageRiskFigures, ...]:
    stages = []
    for number, (name, _) in enumerate(by_stage(known)):
        risks = [stage.risk if (stage := stage_of(grade, number)) else None for grade in known]
        answered = len(risks) - risks.count(None)
        # A strategy that waits answers early only for the few cases whose later stages are empty.
        figures = _figures(cohort, risks) if 2 * answered >= len(risks) else None
        stages.append(StageRiskFigures(name=name, answered=answered, figures=figures))
    return tuple(stages)


def _baselines(
    cohort: ResampledCohort, known: Sequence[Grade], panel: MeasuredRisks | None
) -> dict[str, BaselineFigures]:
    measured = {name: cohort.measured(risks) for name, risks in baseline_risks(known).items()}
    tests = {name: cohort.differences(panel, own) if panel else {} for name, own in measured.items()}
    corrected = dict(zip(tests, holm_by_figure(list(tests.values())), strict=True))
    return {
        name: BaselineFigures(
            **own.estimates(),
            cases=int(own.has_risk.sum()),
            differences=tests[name],
            p_holm=corrected[name],
        )
        for name, own in measured.items()
    }


def risk_sources(grades: Sequence[Grade]) -> dict[str, int]:
    sources = Counter(p.risk_source or NO_SOURCE for p in predictions(grades) if p.risk is not None)
    return dict(sorted(sources.items(), key=lambda item: (-item[1], item[0])))


def outcome_figures(grades: Sequence[Grade]) -> OutcomeFigures | None:
    """None for a run that diagnoses."""
    if not (every := predictions(grades)):
        return None
    known = with_known_outcome(grades)
    given = predictions(known)
    risks = [prediction.risk for prediction in given]
    counts = OutcomeFigures(
        task=every[0].task,
        cases=len(known),
        events=sum(bool(prediction.happened) for prediction in given),
        failed=risks.count(None),
        sources=risk_sources(grades),
    )
    if not known:
        return counts
    cohort = ResampledCohort(known)
    panel = cohort.measured(filled(risks)) if counts.failed < counts.cases else None
    figures = {
        "panel": RiskFigures(**panel.estimates()) if panel else None,
        "uncalibrated": _figures(cohort, [prediction.uncalibrated_risk for prediction in given]),
        "stages": _stages(cohort, known),
        "baselines": _baselines(cohort, known, panel),
    }
    return counts.model_copy(update=figures)
