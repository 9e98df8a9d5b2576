"""From a path to the reader of what it holds."""

import re
from collections.abc import Callable
from pathlib import Path

from expert_router.cases.readers.case_columns import is_usual
from expert_router.cases.readers.case_table import read_table_file
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.notes import NOTE_SUFFIXES, OLD_FORMAT, OLD_SUFFIXES, read_notes
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.records import read_record_file, read_record_files
from expert_router.core.errors import InputError, on_os_error
from expert_router.files.decoding import MAX_BYTES, read_text
from expert_router.files.tables import heading_key, listed
from expert_router.files.tables.reading import RECORD_SUFFIXES

MAX_FILES = 100_000

NOT_CONTENT = {"readme", "license", "licence", "changelog"}


def _read_text_file(path: Path, options: ReadOptions) -> LoadedCases:
    """A note, unless it is a table: spreadsheets save tab-separated text as `.txt`."""
    named = set(map(heading_key, options.headings))
    for line in read_text(path, options.encoding).lstrip().split("\n", 5)[:5]:
        cells = [cell.strip('" ') for cell in re.split("[\t,;]", line[:2000])]
        known = [cell for cell in cells if is_usual(cell) or heading_key(cell) in named]
        if len(known) >= 2 and not any(":" in cell or cell.endswith(".") for cell in cells):
            return read_table_file(path, options)
    return read_notes([path], options)


FILE_READERS: dict[str, Callable[[Path, ReadOptions], LoadedCases]] = {
    **dict.fromkeys(RECORD_SUFFIXES, read_record_file),
    **dict.fromkeys((".csv", ".tsv", ".tab", ".xlsx", ".xlsm"), read_table_file),
    **dict.fromkeys((*NOTE_SUFFIXES, *OLD_SUFFIXES), lambda path, options: read_notes([path], options)),
    ".txt": _read_text_file,
}
# What a folder may hold: the endings of its files, and the reader of all of them together.
FOLDER_READERS = {
    "notes": (NOTE_SUFFIXES, read_notes),
    "JSON and YAML files": (RECORD_SUFFIXES, read_record_files),
}


def read_folder(folder: Path, options: ReadOptions) -> LoadedCases:
    """Read the kind of file that a folder has most of. Subfolders are not read."""
    entries = _entries(folder)
    files = [path for path in entries if path.is_file() and path.stem.lower() not in NOT_CONTENT]
    found = (
        (kind, read, [path for path in files if path.suffix.lower() in suffixes])
        for kind, (suffixes, read) in FOLDER_READERS.items()
    )
    kind, read, chosen = max(found, key=lambda row: len(row[2]))
    old = [path for path in files if path.suffix.lower() in OLD_SUFFIXES]
    if old and not chosen:
        raise InputError(f"{folder} holds {listed(path.name for path in old)}: {OLD_FORMAT}.")
    if not chosen:
        has = f"It has {listed(path.name for path in entries)}: name one." if entries else "It is empty."
        raise InputError(f"{folder} holds no notes (.txt, .md, .docx, .pdf) and no JSON or YAML files. {has}")
    if len(chosen) > MAX_FILES or sum(path.stat().st_size for path in chosen) > MAX_BYTES:
        raise InputError(
            f"{folder} is over the limit of {MAX_FILES:,} files or {MAX_BYTES // 2**20} MiB. Split it."
        )
    loaded = read(chosen, options)
    loaded.skip((path.name for path in old), OLD_FORMAT)
    others = (path.name + "/" * path.is_dir() for path in set(entries).difference(chosen, old))
    loaded.skip(others, f"only the folder's {kind} of cases are read")
    return loaded


def _entries(folder: Path) -> list[Path]:
    """What is not hidden or an editor's lock file, with `2` before `10`."""
    with on_os_error(InputError, f"{folder} cannot be read"):
        visible = [path for path in folder.iterdir() if not path.name.startswith((".", "~$"))]
    return sorted(
        visible, key=lambda path: (re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.lower()), path)
    )
