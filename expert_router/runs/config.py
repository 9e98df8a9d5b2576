"""Settings from a TOML file."""

import tomllib
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from expert_router.cases.decoding import read_text
from expert_router.errors import InputError

_PATHS = ("profiles", "knowledge")


def read_config(path: Path, known: Collection[str]) -> dict[str, Any]:
    try:
        values = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    values = {name.replace("-", "_"): value for name, value in values.items()}
    for name in values.keys() - set(known):
        guess = next((f"Did you mean {close!r}?" for close in get_close_matches(name, known, 1)), "")
        remedy = (
            "Keys belong in the environment." if "key" in name else guess or "Caps belong under [limits]."
        )
        raise InputError(f"{path}: there is no setting {name!r}. {remedy}")
    return values | {name: path.parent / str(values[name]) for name in _PATHS if name in values}
