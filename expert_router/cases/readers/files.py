"""From a path to the reader of what it holds."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from expert_router.cases.readers.case_columns import is_usual
from expert_router.cases.readers.case_table import read_table_file
from expert_router.cases.readers.notes import NOTE_SUFFIXES, read_notes
from expert_router.cases.readers.reading import LoadedCases, ReadOptions
from expert_router.cases.readers.records import cases_of_records, read_record_file
from expert_router.core.errors import InputError
from expert_router.files.decoding import MAX_BYTES, read_text
from expert_router.files.tables import heading_key, listed
from expert_router.files.tables.reading import RECORD_SUFFIXES
from expert_router.files.tables.records import records_in

MAX_FILES = 100_000

_NOT_CASES = {"readme", "license", "licence", "changelog"}


def _read_text_file(path: Path, naming: ReadOptions) -> LoadedCases:
    """A note, unless it is a table: spreadsheets save tab-separated text as `.txt`."""
    named = set(map(heading_key, naming.headings))
    for line in read_text(path).lstrip().split("\n", 5)[:5]:
        cells = [cell.strip('" ') for cell in re.split("[\t,;]", line[:2000])]
        known = [cell for cell in cells if is_usual(cell) or heading_key(cell) in named]
        if len(known) >= 2 and not any(":" in cell or cell.endswith(".") for cell in cells):
            return read_table_file(path, naming)
    return read_notes([path], naming)


FILE_READERS: dict[str, Callable[[Path, ReadOptions], LoadedCases]] = {
    **dict.fromkeys(RECORD_SUFFIXES, read_record_file),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".xlsx", ".xlsm"), read_table_file),
    **dict.fromkeys(NOTE_SUFFIXES, lambda path, naming: read_notes([path], naming)),
    ".txt": _read_text_file,
}


def read_folder(folder: Path, naming: ReadOptions) -> LoadedCases:
    """Read a folder's notes, or its JSON and YAML files if it has more of those. Subfolders are not read."""
    entries = _entries(folder)
    files = [path for path in entries if path.is_file() and path.stem.lower() not in _NOT_CASES]
    notes = [path for path in files if path.suffix.lower() in NOTE_SUFFIXES]
    chosen = max(notes, [path for path in files if path.suffix.lower() in RECORD_SUFFIXES], key=len)
    if not chosen:
        has = f"It has {listed(path.name for path in entries)}: name one." if entries else "It is empty."
        raise InputError(f"{folder} holds no notes (.txt, .md) and no JSON or YAML files. {has}")
    if len(chosen) > MAX_FILES or sum(path.stat().st_size for path in chosen) > MAX_BYTES:
        raise InputError(
            f"{folder} is over the limit of {MAX_FILES:,} files or {MAX_BYTES // 2**20} MiB. Split it."
        )
    if chosen is notes:
        reading = read_notes(notes, naming)
    else:
        records = [record for path in chosen for record in records_in(path) or _refuse_empty(path)]
        reading = cases_of_records(str(folder), records, naming, folder)
    reading.pass_over(
        (path.name + "/" * path.is_dir() for path in set(entries).difference(chosen)),
        f"only the folder's {'notes' if chosen is notes else 'JSON and YAML files'} of cases are read",
    )
    return reading


def _refuse_empty(path: Path) -> NoReturn:
    raise InputError(f"{path} holds no cases. Remove it from the folder.")


def _entries(folder: Path) -> list[Path]:
    """What is not hidden or an editor's lock file, with `2` before `10`."""
    try:
        visible = [path for path in folder.iterdir() if not path.name.startswith((".", "~$"))]
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from error
    return sorted(
        visible, key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.lower()), path)
    )
