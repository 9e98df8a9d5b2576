"""Compiled knowledge on disk: plain arrays, keyed by everything they were made from."""

import hashlib
import json
import logging
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from scipy.sparse import csr_array

from expert_router.core.errors import InputError
from expert_router.files.storage import atomic_file, cache_folder

Compiled = dict[str, Any]
"""Named parts, each an array, a sparse matrix or JSON data."""

_log = logging.getLogger(__name__)


def code_fingerprint(*modules: str) -> str:
    """Changes with the named modules of this package, so that no cache outlives the code that made it."""
    sources = ((Path(__file__).parents[1] / f"{name}.py").read_bytes() for name in modules)
    return hashlib.sha256(b"".join(sources)).hexdigest()


def _pack(parts: Compiled) -> dict[str, NDArray[Any]]:
    arrays = {}
    for name, part in parts.items():
        if isinstance(part, np.ndarray):
            arrays[f"{name}.array"] = part
        elif isinstance(part, csr_array):
            for piece in ("data", "indices", "indptr", "shape"):
                arrays[f"{name}.{piece}"] = np.asarray(getattr(part, piece))
        else:
            arrays[f"{name}.json"] = np.frombuffer(json.dumps(part).encode(), dtype=np.uint8)
    return arrays


def _read(path: Path) -> Compiled | None:
    parts: Compiled = {}
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            for entry in arrays.files:
                name, _, kind = entry.rpartition(".")
                if kind == "array":
                    parts[name] = arrays[entry]
                elif kind == "json":
                    parts[name] = json.loads(arrays[entry].tobytes())
                elif kind == "data":
                    pieces = (arrays[entry], arrays[f"{name}.indices"], arrays[f"{name}.indptr"])
                    parts[name] = csr_array(pieces, shape=tuple(arrays[f"{name}.shape"]))
    except (OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile):
        return None
    return parts


def compiled(
    name: str, made_from: list[str], build: Callable[[], Compiled], *, quietly: bool = False
) -> Compiled:
    """What `build` returns, from the cache if it is there and whole."""
    key = hashlib.sha256("\n".join(made_from).encode()).hexdigest()[:16]
    path = cache_folder() / "knowledge" / f"{name}-{key}.npz"
    if (parts := _read(path)) is not None:
        return parts
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if (parts := _read(path)) is None:
                if not quietly:
                    _log.warning("Compiling the %s. This happens once.", name.replace("-", " "))
                parts = build()
                with atomic_file(path) as file:
                    np.savez(file, allow_pickle=False, **_pack(parts))
    except OSError as error:
        raise InputError(
            f"Cannot compile {path}: {error}. EXPERT_ROUTER_CACHE names another folder for it."
        ) from error
    return parts
