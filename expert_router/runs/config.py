"""Settings from a TOML file."""

import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from expert_router.core.errors import InputError
from expert_router.core.limits import Limits
from expert_router.files.decoding import read_text

_PATHS = ("profiles", "knowledge")


def _remedy(name: str, allowed: Collection[str]) -> str:
    if "key" in name:
        return "Keys belong in the environment."
    if name in Limits.model_fields:
        return "It belongs under [limits]."
    close = get_close_matches(name, allowed, 1)
    return f"Did you mean {close[0]!r}?" if close else f"There are: {', '.join(sorted(allowed))}."


def read_config(path: Path, known: Collection[str]) -> dict[str, Any]:
    try:
        values = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    values = {name.replace("-", "_"): value for name, value in values.items()}
    limits = values.get("limits", {})
    if not isinstance(limits, dict):
        raise InputError(f"{path}: limits should be a table, headed [limits].")
    values["limits"] = {name.replace("-", "_"): value for name, value in limits.items()}
    for given, allowed in ((values, known), (values["limits"], Limits.model_fields)):
        for name in sorted(given.keys() - set(allowed)):
            raise InputError(f"{path}: there is no setting {name!r} here. {_remedy(name, allowed)}")
    return values | {name: path.parent / str(values[name]) for name in _PATHS if name in values}
