"""A case as the settings have it run."""

from expert_router.core.case import QUESTION, USUAL_QUESTIONS, Case, Evidence, Outcome, Stage
from expert_router.core.settings import Settings
from expert_router.core.staging import as_one_stage


def outcome_asked(case: Case, task: str) -> Outcome:
    known = case.outcomes.get(task, Outcome())
    return known.model_copy(update={"question": known.question or USUAL_QUESTIONS.get(task, "")})


def _without(stage: Stage, modalities: tuple[str, ...]) -> Stage:
    return stage.model_copy(
        update={"evidence": tuple(e for e in stage.evidence if e.modality not in modalities)}
    )


def _posed(stages: tuple[Stage, ...], question: str) -> tuple[Stage, ...]:
    """The question joins the first evidence, in place of any other question and of any decisions."""
    plain = [Stage(name=stage.name, evidence=_without(stage, (QUESTION,)).evidence) for stage in stages]
    first = next((number for number, stage in enumerate(plain) if stage.evidence), 0)
    asked = (*plain[first].evidence, Evidence(modality=QUESTION, text=question))
    plain[first] = plain[first].model_copy(update={"evidence": asked})
    return tuple(plain)


def as_run(case: Case, settings: Settings) -> Case:
    """Its `outcomes` hold the one that is asked for, if any is."""
    stages = case.stages[: settings.stop_after]
    if settings.leave_out:
        stages = tuple(_without(stage, settings.leave_out) for stage in stages)
    if settings.one_stage:
        stages = (as_one_stage(stages),)
    if not settings.task:
        return case.model_copy(update={"stages": stages, "outcomes": {}})
    outcome = outcome_asked(case, settings.task)
    posed = {"stages": _posed(stages, outcome.question), "outcomes": {settings.task: outcome}}
    return case.model_copy(update=posed | {"reference": None})
