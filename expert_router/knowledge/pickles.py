"""Reading the lists that two packages ship as pickles."""

import bz2
import pickle
from pathlib import Path
from typing import Any, NoReturn


class _PlainData(pickle.Unpickler):
    """Without classes, a pickle can run no code."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"{module}.{name} is not plain data")


def unpickled(path: Path) -> Any:
    with bz2.open(path) as file:
        return _PlainData(file).load()
