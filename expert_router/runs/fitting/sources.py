"""Which runs a router can be fitted on, and their graded cases."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from expert_router.core.errors import InputError
from expert_router.core.results import OK
from expert_router.experts.profile import load_profiles
from expert_router.experts.roster import Roster
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.routing.top_k import TopKRouter
from expert_router.runs.fitting.observed import ObservedCase, observe
from expert_router.runs.run import Run, require_diagnoses
from expert_router.runs.strategies import STRATEGIES


def check_runs(runs: Sequence[Run]) -> None:
    if not runs:
        raise InputError("Name at least one run folder to fit on.")
    for run in runs:
        require_diagnoses(run, "the router of diagnoses cannot be fitted on it")
        settings = run.info.settings
        if STRATEGIES[settings.strategy].generalists:
            raise InputError(
                f"{run.path} is a {settings.strategy} run, which has no specialists to route among. "
                "Fit on a sparse, dense or adaptive run."
            )
        if settings.seek:
            raise InputError(
                f"{run.path} is a seeking run, whose turns cannot be replayed. Fit on a staged run."
            )
        if bool(settings.model) != bool(runs[0].info.settings.model):
            raise InputError(
                f"Of {runs[0].path} and {run.path}, one used a model and the other knowledge experts. "
                "They are routed differently, so fit them apart."
            )
    if len({run.path.resolve() for run in runs}) < len(runs):
        raise InputError("A run folder is named twice, so its cases would count double.")


def observed_cases(runs: Sequence[Run], profiles: Path | None) -> Iterator[ObservedCase]:
    extra = sorted({expert for run in runs for expert in run.info.settings.extra_experts})
    roster = Roster(load_profiles(profiles, extra), load_knowledge(Sources.packaged()))
    for run in runs:
        settings = run.info.settings
        top_k = TopKRouter(roster, settings.top_k, for_models=bool(settings.model))
        is_sequential = top_k.for_models and settings.strategy == "adaptive"
        verdicts = {grade.case_id: grade.verdict for grade in run.grades}
        for result in run.results:
            if result.status != OK or verdicts.get(result.case_id, "not scored") == "not scored":
                continue
            if unknown := {expert for stage in result.stages for expert in stage.experts} - {*roster.ids}:
                raise InputError(
                    f"{run.path}, case {result.case_id!r}: {min(unknown)} is not a shipped expert. "
                    "Give the folder that holds its profile, with --profiles."
                )
            case = observe(result, verdicts[result.case_id] == "correct", top_k, is_sequential)
            if case.stages:
                yield case
