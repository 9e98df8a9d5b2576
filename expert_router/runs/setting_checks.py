"""Settings that do not go together, that would not be used, or that would pay for the same answer twice."""

import warnings
from collections.abc import Mapping, Sequence

from expert_router.core.case import Case
from expert_router.core.errors import InputError
from expert_router.core.settings import Settings, Spec
from expert_router.core.staging import arrivals
from expert_router.llm.transport import Transport
from expert_router.routing.weights import RoutingFile
from expert_router.runs.as_run import as_run
from expert_router.runs.calibration_file import CalibrationFile, calibrated_settings
from expert_router.runs.models import panel_models
from expert_router.runs.strategies import STRATEGIES
from expert_router.runs.tuning import Tuning
from expert_router.tools.calling import ToolPlan

_OF_DIAGNOSIS = ("seek", "leads", "library", "lessons", "routing", "judge_model")


def check_model_settings(settings: Spec, transports: Mapping[str, Transport]) -> None:
    name, strategy = settings.strategy, STRATEGIES[settings.strategy]
    if settings.prompts and not transports.keys() - {"judge"}:
        warnings.warn(f"No model was named, so the prompts in {settings.prompts} are not used.", stacklevel=4)
    if strategy.generalists and settings.conclusion_params:
        raise InputError(f"{name} makes no concluding call, so it has no use for conclusion_params.")
    if strategy.generalists and (unused := [use for use in transports if use.startswith("expert ")]):
        warnings.warn(
            f"{name} has no specialists, so the model and params of the {unused[0]} are not used.",
            stacklevel=4,
        )
    if strategy.temperature and settings.params.get("temperature") == 0:
        raise InputError(
            f"{name} needs samples that differ, and temperature=0 would make them the same. Give a higher "
            f"one, or leave it out for {strategy.temperature}."
        )
    if strategy.temperature and settings.params.get("seed") is not None:
        raise InputError(
            f"{name} needs samples that differ, and one seed among the params would make them the same. "
            "Use the seed setting (--seed), which gives each sample its own."
        )


def check_tool_settings(settings: Settings, plan: ToolPlan, has_library: bool) -> None:
    if "library" in plan.names and not has_library:
        raise InputError("The tool library needs a library. Name one with --library (library=[...]).")
    if not settings.model:
        return
    if has_library and "library" not in plan.names:
        guided = "the router and the leads" if settings.leads else "the router"
        warnings.warn(
            f"The model does not read the library, which guides only {guided}. For experts to search and "
            "cite it, add --tool library (tools=['library']), which takes more calls.",
            stacklevel=4,
        )
    if "images" in plan.names and not settings.images:
        warnings.warn(
            "The model gets only text from the image tools. For it to see their pictures, add --images.",
            stacklevel=4,
        )
    fewest = _fewest_for_a_round(settings, 0)
    if plan.of_expert and (settings.max_calls_per_case or fewest) < fewest:
        warnings.warn(
            f"max_calls_per_case={settings.max_calls_per_case} leaves no call for a round of tools. That "
            f"takes at least {fewest}, and more for a case with several stages.",
            stacklevel=4,
        )


def _fewest_for_a_round(settings: Settings, stages_to_come: int) -> int:
    strategy = STRATEGIES[settings.strategy]
    at_once = settings.top_k if strategy.uses_top_k and settings.strategy != "adaptive" else 1
    return (
        (3 + stages_to_come) * at_once + (not strategy.generalists) + strategy.routing_calls + strategy.steps
    )


def warn_of_cases_without_rounds(settings: Settings, plan: ToolPlan, cases: Sequence[Case]) -> None:
    """A cap that is too low for any case has been warned of already."""
    cap = settings.max_calls_per_case or 0
    if not (plan.of_expert and settings.model) or cap < _fewest_for_a_round(settings, 0):
        return
    firsts = (first for case in cases for first in arrivals(as_run(case, settings).stages)[:1])
    needs = [_fewest_for_a_round(settings, first.stages_to_come) for first in firsts]
    if short := [fewest for fewest in needs if cap < fewest]:
        warnings.warn(
            f"max_calls_per_case={cap} leaves no call for a round of tools in {len(short):,} of "
            f"{len(cases):,} cases, as their later stages keep theirs. That takes at least {max(short)}.",
            stacklevel=5,
        )


def warn_of_unused_routing(spec: Spec, routing: RoutingFile) -> None:
    limit, weights = ("threshold", "model_signals") if spec.model else ("worth_another_expert", "signals")
    is_used = spec.strategy == "adaptive" and getattr(routing, limit) is not None
    is_used |= spec.strategy in ("sparse", "adaptive", "debate") and bool(getattr(routing, weights))
    if spec.routing and not is_used:
        experts = "model" if spec.model else "knowledge"
        warnings.warn(
            f"Nothing in {spec.routing} applies to {spec.strategy} with {experts} experts. They read "
            f"{weights} and, in adaptive, {limit}.",
            stacklevel=4,
        )


def warn_of_same_requests(settings: Settings, transports: Mapping[str, Transport]) -> None:
    strategy = STRATEGIES[settings.strategy]
    if strategy.temperature and not transports["experts"].varies(strategy.temperature):
        warnings.warn(
            f"{settings.strategy} sends {transports['experts'].name} identical requests, so its samples may "
            "all be the same. Give the model a temperature above 0, and no seed.",
            stacklevel=5,
        )
    draws_lots = settings.strategy == "random" or (settings.seek and settings.seek.random_requests)
    models = panel_models(transports).values() if settings.seed and not draws_lots else ()
    if same := sorted({model.name for model in models if not model.varies(strategy.temperature)}):
        warnings.warn(
            f"seed={settings.seed} does not reach {', '.join(same)}, so this repeat sends identical requests "
            "to any other seed's, and may pay for the same answers again. For a new draw, give the model a "
            "temperature above 0, and no seed of its own.",
            stacklevel=5,
        )


def check_task_settings(spec: Spec, tuning: Tuning) -> None:
    if not spec.task:
        if spec.calibration or spec.strategy == "weighted-vote":
            wanted = "calibration" if spec.calibration else spec.strategy
            raise InputError(f"{wanted} is for the risk of an outcome. Name one with --task (task=).")
        return
    given = dict(spec) | {"library": spec.library or tuning.solved}
    if unusable := [name for name in _OF_DIAGNOSIS if given[name]]:
        raise InputError(f"{unusable[0]} is for diagnosis, so leave it out of the task {spec.task}.")
    if tuning.calibration:
        _check_calibration(spec, tuning.calibration)


def _check_calibration(spec: Spec, fitted: CalibrationFile) -> None:
    remedy = "Calibrate a dev run with these settings."
    if fitted.task != spec.task:
        raise InputError(f"{spec.calibration} is for {fitted.task}, and not for {spec.task}. {remedy}")
    if spec.strategy not in fitted.curves:
        strategies = " and ".join(fitted.curves)
        raise InputError(f"{spec.calibration} is for {strategies}, and not for {spec.strategy}. {remedy}")
    now = calibrated_settings(spec)
    if changed := [f"{name} was {was!r}" for name, was in fitted.settings.items() if now.get(name) != was]:
        warnings.warn(
            f"{spec.calibration} may not suit this run, since in its own {' and '.join(changed)}. {remedy}",
            stacklevel=5,
        )
