"""From a study file to its arms: every combination once, with a name.

A named arm takes `[settings]`, then any key that has only one value in the grid, then its own keys. If it
names no model or no task, it is run with each of the grid's. Names are published and become folders, so none
holds a server's address.
"""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import count, product
from pathlib import PurePosixPath
from typing import NamedTuple

from expert_router.core.case import Case
from expert_router.core.errors import InputError
from expert_router.core.settings import SETTABLE, Settings
from expert_router.files.tables import listed
from expert_router.runs.comparison.rows import setting_words
from expert_router.runs.config import overridden
from expert_router.runs.strategies import STRATEGIES
from expert_router.studies.arm_router import ArmRouter
from expert_router.studies.study_file import Choice, StudyFile, Written, errors_from
from expert_router.tools.table import published

KNOWLEDGE, FITTED = "knowledge", "fitted"
_ADDRESSES = [name for name in SETTABLE if name.endswith("api_base")]
_OF_THE_MODEL = ("model", "api_base", "params")
_OF_TOOLS = ("tool_calls", "tool_rounds")
_OF_THE_CHAIR = ("conclusion_model", "conclusion_api_base", "conclusion_params")
_OF_THE_JUDGE = [name for name in SETTABLE if name.startswith("judge")]


@dataclass
class StudyArm:
    name: str
    short_name: str
    """Without its model. Neither name tells the task, so each is unique only within its own."""
    model_name: str
    is_named: bool
    repeats: dict[str, ArmRouter] = field(default_factory=dict)
    """By their keys."""

    @property
    def router(self) -> ArmRouter:
        return next(iter(self.repeats.values()))

    @property
    def settings(self) -> Settings:
        return self.router.settings


class _Wanted(NamedTuple):
    settings: Written
    model: Choice | None
    name: str
    """Empty in the grid."""


def _wanted(study: StudyFile) -> Iterator[_Wanted]:
    models: list[Choice | None] = [*study.grid["model"]] if "model" in study.grid else [None]
    others = [choices for key, choices in study.grid.items() if key != "model"]

    def laid(*layers: Choice | None) -> Written:
        return reduce(overridden, (layer.settings for layer in layers if layer), study.settings)

    if study.grid or not study.arms:
        yield from (_Wanted(laid(*chosen, model), model, "") for model, *chosen in product(models, *others))
    fixed = [choices[0] for choices in others if len(choices) == 1]
    for name, own in ((name, own) for name, repeats in study.arms.items() for own in repeats):
        # An arm that fell back to the provider's own server would send the cases somewhere else.
        for key in (key for key, choices in study.grid.items() if key in _ADDRESSES and choices[1:]):
            if key not in own:
                raise InputError(
                    f"{study.path}, [arms.{name}]: the grid has several {key}, so name one here."
                )
        same = [model for model in models if model and model.settings["model"] == own.get("model")]
        tasks: list[Choice | None] = [*study.grid.get("task", ())] if "task" not in own else []
        for model, task in product([next(iter(same), None)] if "model" in own else models, tasks or [None]):
            yield _Wanted(laid(*fixed, task, model, Choice(own)), model, name)


def study_tasks(study: StudyFile) -> list[str | None]:
    """None stands for the diagnosis."""
    return list(dict.fromkeys(wanted.settings.get("task") for wanted in _wanted(study)))


def _meant(settings: Written, decides: bool) -> Written:
    """Without the settings that its strategy has no use for. `decides` if any case asks for decisions."""
    unused = [*_OF_THE_MODEL] if settings.get("model") == "" else []
    if not settings.get("model") and not settings.get("profiles") and isinstance(settings.get("tools"), list):
        # Knowledge experts call no tool, but they read image models.
        unused += _OF_TOOLS
        settings = settings | {
            "tools": [tool for tool in settings["tools"] if str(tool).startswith("images.")]
        }
    unused += _OF_TOOLS * (not settings.get("tools") and not settings.get("profiles"))
    unused += _OF_THE_JUDGE if settings.get("task") else ["calibration"]
    unused += ["examples"] * (settings.get("strategy") != "few-shot")
    for name, strategy in STRATEGIES.items():
        if name == settings.get("strategy"):
            answers_once = strategy.generalists and not (decides or settings.get("seek"))
            unused += ["top_k"] * (not strategy.uses_top_k) + ["memory"] * bool(
                answers_once or not strategy.remembers
            )
            unused += _OF_THE_CHAIR * bool(strategy.generalists)
    return {name: value for name, value in settings.items() if name not in unused}


def _lacks_a_model(settings: Written) -> str:
    """What needs one, if there is none."""
    needy = (name for name, strategy in STRATEGIES.items() if strategy.needs_model)
    wanted = [
        *(name for name in needy if name == settings.get("strategy")),
        *["leads"] * bool(settings.get("leads")),
    ]
    return "" if settings.get("model") or not wanted else wanted[0]


def _is_seeded(router: ArmRouter) -> bool:
    settings = router.settings
    return (
        router.asks_a_model
        or settings.strategy == "random"
        or bool(settings.seek and settings.seek.random_requests)
    )


def _word(key: str, router: ArmRouter) -> str:
    if key not in Settings.model_fields:
        stems = [PurePosixPath(path).stem for path in router.paths.get(key, ())]
        return f"{key}={'+'.join(stems)}" if stems else ""
    settings, words = router.settings, key.replace("_", " ")
    value = settings.model_dump(mode="json", exclude_defaults=True).get(key)
    if key == "strategy":
        return settings.strategy
    if key == "top_k":
        return f"k={settings.top_k}" if STRATEGIES[settings.strategy].uses_top_k else ""
    if value is None or key in ("seed", "task") or key in _ADDRESSES:
        return ""
    if key == "leave_out":
        return f"without {'+'.join(value)}"
    if key == "tools":
        value = list(map(published, value))
    if isinstance(value, dict):
        return f"{'' if key == 'params' else words} {setting_words(value)}".strip()
    if isinstance(value, bool):
        return f"no {words}" if SETTABLE[key].default else words
    return "+" + "+".join(value) if isinstance(value, list) else f"{key}={value}"


def _model_names(models: Sequence[str | None]) -> dict[str | None, str]:
    """Without the provider, where that tells them apart."""
    short = {model: model.rpartition("/")[2] if model else KNOWLEDGE for model in models}
    return {
        model: name if [*short.values()].count(name) == 1 else model or name for model, name in short.items()
    }


def study_arms(study: StudyFile, cases: Iterable[Case]) -> list[StudyArm]:
    routed, left_out = [], []
    decides = any(stage.decide for case in cases for stage in case.stages)
    every = list(_wanted(study))
    # One variable for all would send one server's key to another.
    has_servers = any(
        len({str(w.settings[key]) for w in every if w.settings.get(key)}) > 1 for key in _ADDRESSES
    )
    for wanted in every:
        settings = _meant(wanted.settings, decides)
        if needy := _lacks_a_model(settings):
            left_out.append(wanted.name or needy)
            continue
        with errors_from(
            f"{study.path}, {f'[arms.{wanted.name}]' if wanted.name else '[settings] or [grid]'}"
        ):
            router = ArmRouter(settings, study, has_servers)
            if router.settings.seed and not _is_seeded(router):
                router = ArmRouter(settings | {"seed": 0}, study, has_servers)
        routed.append((wanted, router))
    if not routed:
        raise InputError(f"{study.path}: {listed(dict.fromkeys(left_out))} needs a model, and none is named.")
    if left_out:
        names = listed(dict.fromkeys(left_out))
        warnings.warn(f"Without a model, these arms are left out: {names}.", stacklevel=3)
    routers = [router for _, router in routed]
    if strangers := {name for r in routers for name in r.priced} - {
        name for r in routers for name in r.models
    }:
        raise InputError(f"{study.path} has a price for {min(strangers)!r}, which no arm uses.")
    return _named(study, routed)


def _named(study: StudyFile, routed: Sequence[tuple[_Wanted, ArmRouter]]) -> list[StudyArm]:
    usual = _model_names([router.settings.model for _, router in routed])
    varied = [key for key, choices in study.grid.items() if key != "model" and choices[1:]]
    has_models = len(usual) > 1 or len(study.grid.get("model", ())) > 1
    arms: dict[str, StudyArm] = {}
    for wanted, router in routed:
        is_fitted = router.settings.task and not router.settings.model
        model = (wanted.model and wanted.model.name) or (
            FITTED if is_fitted else usual[router.settings.model]
        )
        words = (_word(key, router) for key in dict.fromkeys(["strategy", *varied]))
        short = wanted.name or " ".join(filter(None, words))
        has_own_model = wanted.name and "model" in study.arms[wanted.name][0]
        name = f"{model} {short}" if has_models and not has_own_model else short
        arm = arms.setdefault(router.key(without={"seed"}), StudyArm(name, short, model, bool(wanted.name)))
        if wanted.name and not arm.is_named:
            arm.name, arm.short_name, arm.is_named = name, short, True
        elif wanted.name and arm.name != name:
            warnings.warn(f"The arm {name!r} means the same as {arm.name!r}, and is left out.", stacklevel=4)
        arm.repeats.setdefault(router.key(), router)
    taken: set[tuple[str | None, str]] = set()
    for arm in sorted(arms.values(), key=lambda arm: not arm.is_named):
        names = (arm.name + f" ({number})" * (number > 1) for number in count(1))
        arm.name = next(name for name in names if (arm.settings.task, name) not in taken)
        taken.add((arm.settings.task, arm.name))
    order = [arm.model_name for arm in arms.values()]
    return sorted(arms.values(), key=lambda arm: order.index(arm.model_name))
