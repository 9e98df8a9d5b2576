"""What each specialist is for."""

import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from expert_router.core.errors import InputError
from expert_router.core.protocols import Profile
from expert_router.core.records import first_fault
from expert_router.files.yaml_files import read_yaml

_BUNDLED = Path(__file__).with_name("profiles")


GENERALIST = Profile(id="generalist", field="general medicine", attends_to="the whole patient")


def _read_folder(folder: Path) -> dict[str, tuple[Path, dict[str, Any]]]:
    paths = sorted(path for path in folder.glob("*") if path.suffix.lower() in (".yaml", ".yml"))
    if not paths:
        raise InputError(f"{folder} is not a folder of profiles: it holds no .yaml file.")
    found = {}
    for path in paths:
        content = read_yaml(path)
        if not isinstance(content, dict):
            raise InputError(f"{path} should hold keys such as 'field:', or 'drop: true'.")
        found[re.sub(r"\W+", "_", path.stem.lower())] = (path, content)
    return found


def load_profiles(changes: Path | None = None) -> list[Profile]:
    """The bundled profiles. A file in `changes` edits the one of its name, drops it, or adds a new one."""
    files = _read_folder(_BUNDLED)
    for name, (path, content) in (_read_folder(changes) if changes else {}).items():
        if not content.pop("drop", False):
            files[name] = (path, (files[name][1] if name in files else {}) | content)
        elif files.pop(name, None) is None:
            raise InputError(f"{path}: there is no expert {name!r} to drop.")
    if not files:
        raise InputError(f"{changes} drops every expert.")
    profiles = []
    for name, (path, content) in sorted(files.items()):
        try:
            profiles.append(Profile.model_validate(content | {"id": name}))
        except ValidationError as error:
            raise InputError(f"{path}, {first_fault(error)}.") from error
    return profiles
