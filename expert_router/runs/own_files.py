"""The versions of the user's prompts and routing, by what they hold and not by where they lie."""

import hashlib
from pathlib import Path

from expert_router.core.errors import InputError
from expert_router.core.settings import Spec


def _digest(files: dict[str, Path]) -> str:
    try:
        held = sorted((name, file.read_bytes()) for name, file in files.items())
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
    return hashlib.sha256(repr(held).encode()).hexdigest()[:12]


def own_files(spec: Spec) -> dict[str, str]:
    found = {}
    if spec.prompts:
        if not spec.prompts.is_dir():
            raise InputError(f"prompts should be a folder, and {spec.prompts} is not one.")
        found["prompts folder"] = _digest({f.name: f for f in spec.prompts.glob("[!.]*") if f.is_file()})
    if spec.routing:
        found["routing file"] = _digest({"": spec.routing})
    return found
