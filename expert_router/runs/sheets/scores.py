"""ClinFEScore of a run's conclusions."""

from pathlib import Path

from expert_router.core.results import OK, Result
from expert_router.eval.scoring import Score, Scorer
from expert_router.eval.scoring.arithmetic import not_scored
from expert_router.eval.scoring.scorer import shared_scorer
from expert_router.runs.run import Run
from expert_router.runs.sheets.systems import gradable_runs


def score_run(run: Run | str | Path, *, scorer: Scorer | None = None) -> dict[str, Score]:
    """ClinFEScore of each conclusion by case id; "not scored" where a case failed or has no reference.

    Args:
        run: A run of diagnoses, or its folder. Nothing in it is changed.
        scorer: ClinFEScore with other settings than the default.
    """
    results = gradable_runs(run)[0].results
    scorer = scorer or shared_scorer()
    pairs = {r.case_id: (r.conclusion, r.reference) for r in results if r.status == OK and r.reference}
    by_id = dict(zip(pairs, scorer.score_all(list(pairs.values())), strict=True))
    return {
        result.case_id: by_id.get(result.case_id) or not_scored("", scorer.signature, _why_not(result))
        for result in results
    }


def _why_not(result: Result) -> str:
    return "The case has no reference." if result.status == OK else f"The case failed: {result.status}"
