"""Every line of surface.txt is promised for good. Add lines with `python tests/promises/test_surface.py`."""

import inspect
import typing
from pathlib import Path

import typer.main
from pydantic import BaseModel

import expert_router
from expert_router import protocols
from expert_router.cli import app
from expert_router.runs.info import RunInfo

PINNED = Path(__file__).with_name("surface.txt")


def _callable(name, function):
    yield f"{name}()"
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(parameters):
        where = f" at {place}" if parameter.kind == parameter.POSITIONAL_OR_KEYWORD else ""
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        yield f"{name}({parameter.name}{where}{default})"


def _models_in(annotation):
    if inspect.isclass(annotation) and not typing.get_args(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from _models_in(argument)


def _class(kind, seen):
    """Its members, and those of the records that it leads to."""
    if kind in seen:
        return
    seen.add(kind)
    name, reached = kind.__name__, []
    for field, info in getattr(kind, "model_fields", {}).items():
        yield f"{name}.{field}"
        reached.append(info.annotation)
    ours = [
        base
        for base in kind.__mro__
        if base.__module__.startswith("expert_router") and base.__name__ != "Record"
    ]
    for member in sorted({m for base in ours for m in vars(base) if not m.startswith(("_", "model_"))}):
        value = inspect.getattr_static(kind, member)
        if inspect.isroutine(getattr(kind, member)) and not hasattr(value, "attrname"):
            yield from _callable(f"{name}.{member}", getattr(kind, member))
        else:
            yield f"{name}.{member}"
        function = getattr(value, "func", None) or getattr(value, "fget", value)
        reached.append(getattr(function, "__annotations__", {}).get("return"))
    for model in (model for annotation in reached for model in _models_in(annotation)):
        yield from _class(model, seen)


def surface():
    seen = set()
    for module in (expert_router, protocols):
        for name in module.__all__:
            value = getattr(module, name)
            yield f"{module.__name__}.{name}"
            if inspect.isfunction(value) or name in ("ExpertRouter", "Scorer"):
                yield from _callable(name, value)
            returned = getattr(value, "__annotations__", {}).get("return")
            for kind in [value] if inspect.isclass(value) else _models_in(returned):
                yield from _class(kind, seen)
    yield from _class(RunInfo, seen)
    for name, command in typer.main.get_command(app).commands.items():
        for parameter in command.params:
            yield from (f"expert-router {name} {option}" for option in parameter.opts)


def test_nothing_promised_has_gone_and_nothing_public_is_unlisted():
    pinned, current = set(PINNED.read_text("utf-8").splitlines()), set(surface())

    assert sorted(pinned - current) == []
    assert sorted(current - pinned) == []


if __name__ == "__main__":
    earlier = PINNED.read_text("utf-8").splitlines() if PINNED.exists() else []
    PINNED.write_text("\n".join(sorted({*earlier, *surface()})) + "\n", "utf-8")
