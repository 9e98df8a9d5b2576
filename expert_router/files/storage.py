"""Where caches live, and how files are written so that a reader never sees half of one."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import BinaryIO

from platformdirs import user_cache_path

from expert_router.core.errors import InputError


def cache_folder() -> Path:
    chosen = os.environ.get("EXPERT_ROUTER_CACHE")
    return Path(chosen).expanduser() if chosen else user_cache_path("expert-router")


def unused_name(path: Path, word: str) -> Path:
    """A name beside `path`, such as calls.damaged-1.sqlite."""
    names = (path.with_name(f"{path.stem}.{word}-{number}{path.suffix}") for number in count(1))
    return next(name for name in names if not name.exists())


def refuse_newer(file: Path, key: str, newest: int, subject: str) -> None:
    try:
        version = json.loads(file.read_bytes())[key]
    except (ValueError, KeyError, TypeError, RecursionError):
        return
    if isinstance(version, int) and version > newest:
        raise InputError(
            f"{subject} format {version}, and this version of expert-router reads up to {newest}. "
            "Upgrade expert-router to open it."
        )


@contextmanager
def atomic_file(path: Path) -> Iterator[BinaryIO]:
    """Open a private file that takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    partial = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
