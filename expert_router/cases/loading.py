"""From a data set's name or a file's path to the cases that were asked for."""

import os
from collections.abc import Callable
from numbers import Integral
from pathlib import Path
from typing import get_args

from expert_router.cases.datasets.mac import read_mac
from expert_router.cases.datasets.medqa import read_medqa
from expert_router.cases.datasets.nejm import read_nejm
from expert_router.cases.datasets.oncorounds import read_oncorounds
from expert_router.cases.model import Case, Split
from expert_router.cases.readers.case_file import read_case_file
from expert_router.errors import InputError

DATA_SETS: dict[str, Callable[[], list[Case]]] = {
    "examples": lambda: read_case_file(Path(__file__).with_name("examples.jsonl")),
    "mac": read_mac,
    "nejm": read_nejm,
    "medqa": read_medqa,
    "oncorounds": read_oncorounds,
}

READERS: dict[str, Callable[[Path], list[Case]]] = {
    ".jsonl": read_case_file,
    ".ndjson": read_case_file,
    ".json": read_case_file,
}


def load_cases(
    source: str | os.PathLike[str], *, split: Split | None = None, limit: int | None = None
) -> list[Case]:
    """Read the cases of a data set or a file, in their order.

    Args:
        source: "examples", "mac", "nejm", "medqa", or the path of a `.jsonl` or `.json` file.
        split: Keep only "dev" or "test". Cases that name no split alternate, starting with "dev".
        limit: Keep only the first so many, after the split is taken.

    Raises:
        InputError: The source cannot be read, or the selection is empty.
    """
    if split is not None and split not in get_args(Split):
        raise InputError(f"split should be 'dev' or 'test', not {split!r}.")
    if limit is not None and (isinstance(limit, bool) or not isinstance(limit, Integral) or limit < 1):
        raise InputError(f"limit should be a whole number of at least 1, not {limit!r}.")

    cases = [_with_split(case, position) for position, case in enumerate(_read(source))]
    if not cases:
        raise InputError(f"{source} holds no cases.")
    chosen = [case for case in cases if split in (None, case.split)]
    if not chosen:
        raise InputError(f"{source} has no cases in the {split!r} split: all are in {cases[0].split!r}.")
    return chosen[:limit]


def _read(source: str | os.PathLike[str]) -> list[Case]:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Cases come from a data set's name or a path, not a {type(source).__name__}.")
    if isinstance(source, str) and source.lower() in DATA_SETS:
        return DATA_SETS[source.lower()]()

    path = Path(source).expanduser()
    if reader := READERS.get(path.suffix.lower()):
        return reader(path)
    problem = "is not a kind of case file that can be read" if path.suffix else "is no data set or case file"
    raise InputError(
        f"{os.fspath(source)!r} {problem}. "
        f"Name a data set ({', '.join(DATA_SETS)}) or a file that ends in {', '.join(READERS)}."
    )


def _with_split(case: Case, position: int) -> Case:
    return case if case.split else case.model_copy(update={"split": "test" if position % 2 else "dev"})
