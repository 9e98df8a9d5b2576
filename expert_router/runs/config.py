"""Settings from a TOML file."""

import tomllib
from collections.abc import Collection
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from expert_router.cases.loading import is_data_set
from expert_router.core.errors import InputError
from expert_router.core.settings import PARAMS_SETTINGS, SETTABLE, Limits, is_path
from expert_router.files.decoding import read_text
from expert_router.files.nesting import check_nesting, nested_too_deeply
from expert_router.llm.params import checked_params, overlaid
from expert_router.memory.library.sources import located


def remedy(name: str, allowed: Collection[str], within: str = "") -> str:
    """`within` begins the headings of the file's settings."""
    if "key" in name:
        return "Keys belong in the environment."
    if name in Limits.model_fields:
        return f"It belongs under [{within}limits]."
    if name in ("temperature", "top_p", "reasoning_effort", "extra_headers", "api_version"):
        return f"It belongs under [{within}params]."
    close = get_close_matches(name, allowed, 1)
    return f"Did you mean {close[0]!r}?" if close else f"There are: {', '.join(sorted(allowed))}."


def beside(path: Path, name: str, value: object) -> Path:
    """The path that a setting names, counted from the file's folder."""
    try:
        given = path.parent / Path(str(value)).expanduser()
        # Only the system knows which names it takes. What is missing is reported by its reader.
        with suppress(FileNotFoundError, NotADirectoryError):
            given.stat()
    except (OSError, RuntimeError, ValueError) as error:
        cause = str(getattr(error, "strerror", error)).rstrip(".")
        raise InputError(f"{path}, {name}: {value!r:.60} cannot be used as a path: {cause}.") from error
    return given


def _with_folder_beside(path: Path, tool: object) -> object:
    """An image model that is no folder there is a name on the hub."""
    job, _, model = (part.strip() for part in str(tool).partition("="))
    folder = beside(path, "tools", model) if job.startswith("images.") and model else None
    return f"{job}={folder.resolve()}" if folder and folder.is_dir() else tool


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    except ValueError as error:
        raise InputError(f"{path} holds a number that is too long.") from error
    except RecursionError:
        raise nested_too_deeply(str(path)) from None
    check_nesting(values, str(path))
    return values


def written_settings(values: dict[str, Any], path: Path, where: str, within: str = "") -> dict[str, Any]:
    """A table of the file `path` as settings. `where` names it in a message."""
    values = {name.replace("-", "_"): value for name, value in values.items()}
    limits = values.get("limits", {})
    if not isinstance(limits, dict):
        raise InputError(f"{where}: limits should be a table, headed [{within}limits].")
    values["limits"] = {name.replace("-", "_"): value for name, value in limits.items()}
    for given, allowed in ((values, SETTABLE), (values["limits"], Limits.model_fields)):
        for name in sorted(given.keys() - set(allowed)):
            raise InputError(f"{where}: there is no setting {name!r} here. {remedy(name, allowed, within)}")
    paths = {
        name: values[name] and beside(path, name, values[name]) for name in values if is_path(SETTABLE[name])
    }
    if "library" in values:
        given = [values["library"]] if isinstance(values["library"], str) else values["library"]
        if not isinstance(given, list) or not all(isinstance(source, str) for source in given):
            raise InputError(
                f'{where}: library should be a list of names and paths, as in ["usmle", "papers"].'
            )
        values["library"] = [located(source, partial(beside, path, "library")) for source in given if source]
    if isinstance(examples := values.get("examples"), str) and examples and not is_data_set(examples):
        values["examples"] = str(beside(path, "examples", examples))
    if isinstance(values.get("tools"), list):
        values["tools"] = [_with_folder_beside(path, tool) for tool in values["tools"]]
    params = {name: checked_params(values.get(name), f"{where}, {name}") for name in PARAMS_SETTINGS}
    return values | paths | params


def overridden(settings: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """Limits, seeking and parameters are overridden field by field."""
    merged = {"limits": settings["limits"] | dict(overrides.get("limits") or {})}
    if isinstance(settings.get("seek"), dict) and overrides.get("seek", False) is not False:
        merged["seek"] = settings["seek"] | ({} if overrides["seek"] is True else dict(overrides["seek"]))
    for name in PARAMS_SETTINGS:
        merged[name] = overlaid(settings[name], checked_params(overrides.get(name), name))
    return settings | overrides | merged


def read_config(path: Path, overrides: dict[str, Any]) -> dict[str, Any]:
    return overridden(written_settings(read_toml(path), path, str(path)), overrides)
