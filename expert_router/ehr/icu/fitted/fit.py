"""A finished fit, and its file."""

import json
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from expert_router.ehr.icu.fitted.curves import Scale
from expert_router.ehr.icu.fitted.trees import Trees
from expert_router.ehr.icu.fitted.weights import Weights
from expert_router.files.storage import atomic_file

FOLDS = 5


class Fit(NamedTuple):
    scale: Scale
    """Its arrays are by stage."""
    folds: list[Weights]
    fold_of: dict[str, int]
    """For each stay, the fold whose models were fitted without it."""
    aurocs: dict[str, float]


def write_fit(fit: Fit, path: Path) -> None:
    facts = json.dumps([fit.fold_of, fit.aurocs]).encode()
    arrays = {"facts": np.frombuffer(facts, dtype=np.uint8), **fit.scale._asdict()}
    for fold, weights in enumerate(fit.folds):
        for name, part in weights._asdict().items():
            pieces = part._asdict() if isinstance(part, Trees) else {"array": part}
            arrays |= {f"{fold}.{name}.{piece}": array for piece, array in pieces.items()}
    with atomic_file(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def _part(arrays: Any, name: str) -> Any:
    if f"{name}.array" in arrays:
        return arrays[f"{name}.array"]
    return Trees(*(arrays[f"{name}.{piece}"] for piece in Trees._fields))


def read_fit(path: Path) -> Fit | None:
    """None unless the file is there and whole."""
    try:
        # numpy would parse an array's header before its checksum is known.
        with zipfile.ZipFile(path) as archive:
            if archive.testzip():
                return None
        with np.load(path, allow_pickle=False) as arrays:
            scale = Scale(*(arrays[name] for name in Scale._fields))
            folds = [
                Weights(*(_part(arrays, f"{n}.{name}") for name in Weights._fields)) for n in range(FOLDS)
            ]
            return Fit(scale, folds, *json.loads(arrays["facts"].tobytes()))
    except (OSError, ValueError, EOFError, KeyError, RuntimeError, zipfile.BadZipFile):
        return None
