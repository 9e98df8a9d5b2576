"""What each specialist is for.

The shipped profiles, with their `checks` and `must_not_miss`, are model-written. No clinician has reviewed
them.
"""

import difflib
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from expert_router.core.errors import InputError
from expert_router.core.protocols import Profile
from expert_router.core.records import first_fault
from expert_router.files.yaml_files import YAML_SUFFIXES, read_yaml

_BUNDLED = Path(__file__).with_name("profiles")
_OPTIONAL = _BUNDLED / "optional"
_EXPECTED = {
    "checks": "a text, or a list of texts",
    "must_not_miss": "a text, or a list of texts",
    "instructions": "a text",
    "examples": "a list, each item a text or named parts such as 'case:' and 'answer:', and none empty",
    "model": "a LiteLLM name, such as openai/gpt-4o",
    "api_base": "an address that starts with http:// or https://",
    "params": "values by name that JSON can hold, as in {temperature: 0.7}",
    "tools": "a list of names, as in [knowledge, library], or [] for none",
}

GENERALIST = Profile(id="generalist", field="general medicine", attends_to="the whole patient")


def _read_folder(folder: Path) -> dict[str, tuple[Path, dict[str, Any]]]:
    paths = sorted(path for path in folder.glob("*") if path.suffix.lower() in YAML_SUFFIXES)
    if not paths:
        raise InputError(f"{folder} is not a folder of profiles: it holds no .yaml file.")
    found = {}
    for path in paths:
        content = read_yaml(path)
        if not isinstance(content, dict):
            raise InputError(f"{path} should hold keys such as 'field:', or 'drop: true'.")
        found[re.sub(r"\W+", "_", path.stem.lower())] = (path, content)
    return found


def optional_profiles() -> list[str]:
    """The ids of the shipped experts that join only when asked for."""
    return sorted(path.stem for path in _OPTIONAL.glob("*.yaml"))


def _is_web_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname)


def _bad_value(path: Path, key: str) -> InputError:
    """It does not repeat the value, which may be secret."""
    return InputError(f"{path}, {key}: should be {_EXPECTED[key]}.")


def _profile(name: str, path: Path, content: dict[str, Any]) -> Profile:
    for key in ("checks", "must_not_miss"):
        if isinstance(items := content.get(key), list) and all(isinstance(item, str) for item in items):
            content = content | {key: "; ".join(items)}
    if isinstance(content.get("tools"), str):
        content = content | {"tools": [content["tools"]]}
    try:
        profile = Profile.model_validate(content | {"id": name})
    except ValidationError as error:
        if (key := str(error.errors()[0]["loc"][0])) in _EXPECTED:
            raise _bad_value(path, key) from None
        raise InputError(f"{path}, {first_fault(error)}.") from None
    if profile.model is not None and not profile.model.strip():
        raise _bad_value(path, "model")
    if profile.api_base is not None and not _is_web_address(profile.api_base):
        raise _bad_value(path, "api_base")
    if not all(profile.examples):
        raise _bad_value(path, "examples")
    return profile


def load_profiles(changes: Path | None = None, extra: Iterable[str] = ()) -> list[Profile]:
    """The 17 default profiles, and the optional ones that `extra` names.

    A file in `changes` edits the one of its name, drops it, or adds a new one.
    """
    files = _read_folder(_BUNDLED)
    for name in [extra] if isinstance(extra, str) else extra:
        if name in optional_profiles():
            files[name] = _read_folder(_OPTIONAL)[name]
        elif name not in files:
            raise InputError(
                f"There is no optional expert {name!r}. Choose from {', '.join(optional_profiles())}, "
                "or write a profile of your own."
            )
    for name, (path, content) in (_read_folder(changes) if changes else {}).items():
        if name not in files and not content.keys() & {"field", "drop"}:
            near = difflib.get_close_matches(name, files, 1)
            hint = f" Did you mean {near[0]}?" if near else ""
            hint = (
                f" To add the optional one, use --extra-expert {name}."
                if name in optional_profiles()
                else hint
            )
            raise InputError(
                f"{path}: there is no expert {name!r} to edit, and a new one needs a field.{hint}"
            )
        if not content.pop("drop", False):
            files[name] = (path, (files[name][1] if name in files else {}) | content)
        elif files.pop(name, None) is None:
            raise InputError(f"{path}: there is no expert {name!r} to drop.")
    if not files:
        raise InputError(f"{changes} drops every expert.")
    return [_profile(name, path, content) for name, (path, content) in sorted(files.items())]
