"""A flag for every setting, made from the spec."""

import inspect
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from expert_router.cli.options import named_params
from expert_router.core.settings import PARAMS_SETTINGS, SETTABLE, Limits, Seeking

_Command = TypeVar("_Command", bound=Callable[..., None])

MODELS, TOOLS, SEEKING, SPENDING = "Models", "Tools", "Seeking evidence", "Spending and pace"
_PANELS = {
    MODELS: ("model", "api_base", "params", "images", "leads", "tracing"),
    TOOLS: ("tools", "tool_calls", "tool_rounds", "tool_timeout"),
    SEEKING: ("seek", *Seeking.model_fields),
    SPENDING: ("max_calls_per_case", "concurrency", *Limits.model_fields),
}
_METAVARS = {
    "model": "NAME",
    "api_base": "URL",
    "params": "KEY=VALUE",
    "routing": "FILE",
    "calibration": "FILE",
    "examples": "CASES",
    "task": "NAME",
    "leave_out": "MODALITY",
    "cost": "DOLLARS",
    "timeout": "SECONDS",
    "wait": "SECONDS",
}
# Prices are tables, which the command reads in its own way.
_FIELDS = {
    name: field
    for name, field in (SETTABLE | Seeking.model_fields | Limits.model_fields).items()
    if name not in ("limits", "prices")
}


def option(help: str, metavar: str | None, panel: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel=panel, show_default=False)


def switch(name: str, help: str, panel: str | None = None) -> Any:
    return typer.Option(name, help=help, rich_help_panel=panel)


def _is_switch(name: str) -> bool:
    return name == "seek" or _FIELDS[name].annotation is bool


def _flag(name: str) -> str:
    """One that is repeated names a single item: `extra_experts` is `--extra-expert`."""
    return "--" + (name.removesuffix("s") if _is_repeated(name) else name).replace("_", "-")


def _is_repeated(name: str) -> bool:
    return get_origin(_FIELDS[name].annotation) in (tuple, dict)


def _plain_type(annotation: Any) -> Any:
    """Without None and without bounds, which the spec checks."""
    is_plain = get_origin(annotation) in (None, Literal)
    return annotation if is_plain else _plain_type(get_args(annotation)[0])


def _annotation(name: str, field: FieldInfo) -> Any:
    panel = next((panel for panel, endings in _PANELS.items() if name.endswith(endings)), None)
    flag, help, kind = name.replace("_", "-"), field.description or "", _plain_type(field.annotation)
    if _is_switch(name):
        flag, help = (f"no-{flag}", f"Turn this off: {help}") if field.default else (flag, help)
        return Annotated[bool, switch(f"--{flag}", help, panel)]
    usual = {int: "N", float: "N", Path: "DIR"}.get(kind)
    metavar = next((shown for ending, shown in _METAVARS.items() if name.endswith(ending)), usual)
    if _is_repeated(name):
        help += " The value is JSON or text." * (name in PARAMS_SETTINGS) + " Repeatable."
        repeated = typer.Option(_flag(name), help=help, metavar=metavar or "NAME", rich_help_panel=panel)
        return Annotated[list[str] | None, repeated]
    default = "" if field.default is None else f" The default is {field.default}."
    return Annotated[kind | None, option(help + default, metavar, panel)]


def with_settings(command: _Command) -> _Command:
    """The command takes them as its last, starred argument."""
    *own, _ = inspect.signature(command).parameters.values()
    more = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_annotation(name, field)
        )
        for name, field in _FIELDS.items()
    ]
    vars(command)["__signature__"] = inspect.Signature([*own, *more])
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *more]}
    return command


def typed_settings(flags: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """Those of `names` that were typed, since only they may override a settings file."""
    switched = {
        name: not _FIELDS[name].default if flags[name] else None for name in flags if _is_switch(name)
    }
    lists = {name: flags[name] or None for name in flags if _is_repeated(name)}
    tables = {name: named_params(flags[name], _flag(name)) or None for name in PARAMS_SETTINGS}
    typed = {**flags, **switched, **lists, **tables}
    return {name: value for name, value in typed.items() if name in names and value is not None}
