"""A user's file or folder as a library: which files count, and whether they hold cases or documents."""

import hashlib
import os
import warnings
from collections.abc import Sequence
from pathlib import Path

from expert_router.cases.loading import read_selection
from expert_router.cases.readers.answers import reference_heading_rank
from expert_router.cases.readers.notes import NOTE_SUFFIXES
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.paths import MAX_FILES, NOT_CONTENT
from expert_router.cases.twins import trace_of
from expert_router.core.case import accepted_names
from expert_router.core.errors import InputError, on_os_error
from expert_router.files.tables import heading_key
from expert_router.memory.library.documents import is_json, json_records

MAX_FOLDER_BYTES = 2**30

_NOTES_TRIED = 9


def document_files(path: Path) -> tuple[dict[str, Path], list[str]]:
    """Those that could be documents, by their paths within `path`, and the names of the others."""
    found = {"": path} if not path.is_dir() else {}
    with on_os_error(InputError, f"{path} cannot be read"):
        for folder, subfolders, names in os.walk(path):
            subfolders[:] = [name for name in subfolders if not name.startswith((".", "__"))]
            shown = (Path(folder, name) for name in names if not name.startswith((".", "~$")))
            found |= {f.relative_to(path).as_posix(): f for f in shown if f.stem.lower() not in NOT_CONTENT}
            if len(found) > MAX_FILES:
                raise InputError(f"{path} is over the limit of {MAX_FILES:,} files. Split it.")
        files = {
            name: file
            for name, file in sorted(found.items())
            if file.is_file() and (is_json(file) or file.suffix.lower() in NOTE_SUFFIXES)
        }
        if sum(file.stat().st_size for file in files.values()) > MAX_FOLDER_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_FOLDER_BYTES // 2**30} GiB. Split it.")
    return files, sorted(found.keys() - files.keys())


def holds_cases(files: Sequence[Path]) -> bool:
    tried = files[:: -(-len(files) // _NOTES_TRIED)]
    return 2 * sum(map(_is_a_case_file, tried)) > len(tried)


def _is_a_case_file(path: Path) -> bool:
    """An article has a section headed "Diagnosis" too, but it is long and about nobody in particular."""
    if is_json(path):
        try:
            record = next((record for _, record in json_records(path)), None)
        except InputError:
            return False
        keys = (
            [key for key in record if key.lower() not in ("answer", "disease")]
            if isinstance(record, dict)
            else []
        )
        if "stages" in keys or any(reference_heading_rank(key) is not None for key in keys):
            return True
        if {"title", "text", "sections"} & {key.lower() for key in keys}:
            return False
    try:
        with warnings.catch_warnings(action="ignore"):
            loaded = read_selection(path, ReadOptions(), None, 1)
    except InputError:
        return False
    case, headings = loaded.cases[0], [heading for heading, use in loaded.used.items() if use == "reference"]
    is_final = any(heading_key(heading) != "diagnosis" for heading in headings)
    is_of_a_patient = is_json(path) or is_final or trace_of(case).age is not None
    return is_of_a_patient and any(len(name.split()) <= 25 for name in accepted_names(case.reference))


def digest_of(files: dict[str, Path]) -> str:
    digest = hashlib.sha256()
    for name, path in files.items():
        with on_os_error(InputError, f"{path} cannot be read"), path.open("rb") as file:
            named = (name or path.name).encode(errors="replace")
            digest.update(named + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
