"""The table of tasks."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from expert_router.core.case import Stage
from expert_router.core.results import Result, StageResult
from expert_router.core.settings import Settings
from expert_router.eval.scoring.scorer import shared_scorer
from expert_router.tasks.base import BaseTask
from expert_router.tasks.decisions import DecisionsTask
from expert_router.tasks.diagnosis import DiagnosisTask
from expert_router.tasks.outcome import OutcomeTask

TASKS: tuple[type[BaseTask], ...] = (DiagnosisTask, DecisionsTask, OutcomeTask)
"""A case gets the last one that takes it."""


def task_for(stages: Sequence[Stage], settings: Settings) -> type[BaseTask]:
    return next(task for task in reversed(TASKS) if task.takes(stages, settings))


def stage_scores(result: Result, settings: Settings) -> dict[str, float]:
    """Against each stage's own reference. A judge is not used, since it would be paid for every pair."""
    by_part = defaultdict[str, dict[int, float]](dict)
    can_plan = settings.model or any(d.kind == "plan" for stage in result.stages for d in stage.decisions)
    for number, reference in enumerate(result.stage_references, 1):
        stage = result.stages[number - 1] if number <= len(result.stages) else StageResult(name="")
        measured = [task.measures(stage, reference, shared_scorer()) for task in TASKS if reference]
        for part, score in (pair for scores in measured for pair in scores.items()):
            if can_plan or part != "plan":
                by_part[part][number] = score
    return {
        name: round(score, 4)
        for part, scores in by_part.items()
        for name, score in {
            part: fmean(scores.values()),
            **{f"{part}, stage {n}": s for n, s in scores.items()},
        }.items()
    }
