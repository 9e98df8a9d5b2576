"""The figures of arms that predict an outcome, and their baselines as rows beside them.

Repeats are measured one by one and their figures averaged, since averaging their risks would make an
ensemble.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from expert_router.eval.statistics import Floats
from expert_router.runs.cohort import MeasuredRisks, ResampledCohort, baseline_risks, filled, predictions
from expert_router.runs.comparison.arms import ArmRuns
from expert_router.runs.comparison.figures import Repeats
from expert_router.runs.comparison.model import BASELINE, Arm


def _measured(cohort: ResampledCohort, repeats: Repeats) -> MeasuredRisks | None:
    risks = [[prediction.risk for prediction in predictions(grades)] for grades in repeats]
    has_any = any(risk is not None for repeat in risks for risk in repeat)
    return cohort.measured(*map(filled, risks)) if has_any else None


def _distinct_baselines(arms: Sequence[ArmRuns], known: set[str]) -> Iterator[tuple[str, Floats]]:
    """One that differs between arms, as where they saw other evidence, has a row for each of its forms."""
    forms: dict[str, dict[str, Floats]] = {}
    for arm in arms:
        for name, risks in baseline_risks(arm.grades(known)[0]).items():
            seen = forms.setdefault(name, {})
            if not any(
                np.allclose(risks, other, rtol=0, atol=1e-9, equal_nan=True) for other in seen.values()
            ):
                seen[arm.name] = risks
    left_out = {arm.name: "+".join(arm.runs[0].info.settings.leave_out) for arm in arms}
    labels: set[str] = set()
    for name, seen in forms.items():
        for owner, risks in seen.items():
            label = f"{name} without {left_out[owner]}" if left_out[owner] and len(seen) > 1 else name
            label = f"{name} (as in {owner})" if label in labels else label
            labels.add(label)
            yield label + f" ({BASELINE})" * any(label == arm.name for arm in arms), risks


def _baseline_row(name: str, own: MeasuredRisks, **tests: Any) -> Arm:
    nothing: dict[str, Any] = dict.fromkeys(
        ("repeats", "experts_per_stage", "consultations", "calls", "tokens", "cost", "seconds"), 0
    )
    return Arm(
        name=name,
        runs=(),
        strategy=BASELINE,
        settings={},
        versions={},
        failed=int((~own.has_risk).sum()),
        spread={},
        **nothing | own.estimates() | tests,
    )


def with_risk_figures(
    arms: Sequence[ArmRuns], spent: Sequence[Arm], known: set[str]
) -> tuple[tuple[Arm, ...], tuple[Arm, ...]]:
    """The arms with their figures over the cases `known`, and the baselines."""
    cohort = ResampledCohort(arms[0].grades(known)[0])
    measured = {arm.name: own for arm in arms if (own := _measured(cohort, arm.grades(known)))}

    def tests(own: MeasuredRisks, against: str | None) -> dict[str, Any]:
        return cohort.differences(own, measured[against]) if against in measured else {}

    def completed(arm: Arm) -> Arm:
        if not (own := measured.get(arm.name)):
            return arm
        differences = tests(own, arm.against) | arm.differences
        spread = own.spread() | arm.spread if arm.repeats > 1 else {}
        return arm.model_copy(update={**own.estimates(), "differences": differences, "spread": spread})

    first = next((arm.name for arm in arms if arm.against is None), None)
    baselines = {name: cohort.measured(risks) for name, risks in _distinct_baselines(arms, known)}
    return tuple(map(completed, spent)), tuple(
        _baseline_row(name, own, against=first, differences=tests(own, first))
        for name, own in baselines.items()
    )
