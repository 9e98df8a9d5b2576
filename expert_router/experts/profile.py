"""What each specialist is for."""

import re
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, ValidationError

from expert_router.cases.yaml_files import read_yaml
from expert_router.errors import InputError
from expert_router.records import Record

_BUNDLED = Path(__file__).with_name("profiles")


class Profile(Record):
    """A specialist's field."""

    model_config = ConfigDict(extra="forbid")

    id: str
    """Its name in results and referrals."""
    field: str
    """The specialty in words."""
    attends_to: str = ""
    """The evidence that it looks at first."""
    branches: tuple[str, ...] = ()
    """Mondo ids of the families of disease that it owns."""
    systems: tuple[str, ...] = ()
    """HPO ids of the organ systems whose findings call for it."""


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
            first = error.errors()[0]
            raise InputError(f"{path}, {'.'.join(map(str, first['loc']))}: {first['msg']}.") from error
    return profiles
