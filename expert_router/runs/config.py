"""Settings from a TOML file."""

import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from expert_router.core.errors import InputError
from expert_router.core.settings import PARAMS_SETTINGS, SETTABLE, Limits, is_path
from expert_router.files.decoding import read_text
from expert_router.llm.params import checked_params, overlaid


def _remedy(name: str, allowed: Collection[str]) -> str:
    if "key" in name:
        return "Keys belong in the environment."
    if name in Limits.model_fields:
        return "It belongs under [limits]."
    if name in ("temperature", "top_p", "reasoning_effort", "extra_headers", "api_version"):
        return "It belongs under [params]."
    close = get_close_matches(name, allowed, 1)
    return f"Did you mean {close[0]!r}?" if close else f"There are: {', '.join(sorted(allowed))}."


def _read(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    values = {name.replace("-", "_"): value for name, value in values.items()}
    limits = values.get("limits", {})
    if not isinstance(limits, dict):
        raise InputError(f"{path}: limits should be a table, headed [limits].")
    values["limits"] = {name.replace("-", "_"): value for name, value in limits.items()}
    for given, allowed in ((values, SETTABLE), (values["limits"], Limits.model_fields)):
        for name in sorted(given.keys() - set(allowed)):
            raise InputError(f"{path}: there is no setting {name!r} here. {_remedy(name, allowed)}")
    paths = {name: Path(str(values[name])).expanduser() for name in values if is_path(SETTABLE[name])}
    return values | {name: path.parent / given for name, given in paths.items()}


def read_config(path: Path, overrides: dict[str, Any]) -> dict[str, Any]:
    """The file's settings. Limits, seeking and parameters are overridden field by field."""
    settings = _read(path)
    merged = {"limits": settings["limits"] | dict(overrides.get("limits") or {})}
    if isinstance(settings.get("seek"), dict) and overrides.get("seek", False) is not False:
        merged["seek"] = settings["seek"] | ({} if overrides["seek"] is True else dict(overrides["seek"]))
    for name in PARAMS_SETTINGS:
        written = checked_params(settings.get(name), f"{path}, {name}")
        merged[name] = overlaid(written, checked_params(overrides.get(name), name))
    return settings | overrides | merged
