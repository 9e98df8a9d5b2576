"""What each source of a library is: a public set, a user's documents, or solved cases."""

import hashlib
import os
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import cast

from expert_router.cases.loading import DATA_SETS, load_cases
from expert_router.cases.readers.answers import reference_heading_rank
from expert_router.cases.readers.paths import MAX_FILES
from expert_router.cases.twins import trace_of
from expert_router.core.case import NOT_A_DIAGNOSIS, Case, Split, accepted_names
from expert_router.core.errors import InputError, on_os_error
from expert_router.files.tables import listed
from expert_router.memory.library.documents import PROSE_SUFFIXES, is_json, json_records, read_documents
from expert_router.memory.library.entry import Entry, Kind
from expert_router.memory.library.medquad import ARCHIVE, read_medquad

MAX_FOLDER_BYTES = 2**30

_NAMES = (*DATA_SETS, "medquad")
_ENDING = re.compile(r":(dev|test|cases|documents)$")
_NOT_DOCUMENTS = {"readme", "license", "licence", "changelog"}
_NOTES_TRIED = 9


@dataclass(frozen=True)
class LibrarySource:
    name: str
    kind: Kind
    digest: str
    """Of its content."""
    read: Callable[[], list[Entry]]


def split_ending(source: str) -> tuple[str, str]:
    """`mac:dev` is a half of a set, and `notes:cases` or `notes:documents` says how to read a folder."""
    ending = _ENDING.search(source)
    return (source[: ending.start()], ending[1]) if ending else (source, "")


def located(source: str, locate: Callable[[str], Path]) -> str:
    """The source, with `locate` applied to its path if it is one."""
    name, ending = split_ending(source)
    return source if name.lower() in _NAMES else str(locate(name)) + f":{ending}" * bool(ending)


def open_source(source: str) -> LibrarySource:
    given, ending = split_ending(source)
    split = cast(Split, ending) if ending in ("dev", "test") else None
    if given.lower() == "medquad":
        if ending not in ("", "documents"):
            raise InputError(f"medquad holds documents, so leave out :{ending}.")
        return LibrarySource("medquad", "document", ARCHIVE.sha256, read_medquad)
    if given.lower() in DATA_SETS:
        return solved_cases(given.lower(), load_cases(given, split=split))
    path = Path(given)
    if not os.path.exists(path):  # noqa: PTH110
        near = get_close_matches(path.name.lower(), _NAMES, 1)
        raise InputError(
            f"The library {given!r:.300} does not exist. "
            + (
                f"Did you mean {near[0]}?"
                if near
                else "Name usmle, medquad, another data set, a file or a folder."
            )
        )
    name = path.name if path.is_dir() else path.name.partition(".")[0]
    files, others = _files(path)
    if ending != "documents" and (ending or not files or _holds_cases([*files.values()])):
        return solved_cases(name, load_cases(path, split=split))
    if not files:
        raise InputError(f"{path} holds no documents ({', '.join(PROSE_SUFFIXES)}, .json or .jsonl).")
    if others:
        warnings.warn(f"{path}: the library leaves out {listed(others)}, which it cannot read.", stacklevel=2)
    return LibrarySource(name, "document", _digest_of(files), lambda: read_documents(files))


def solved_cases(name: str, cases: Sequence[Case]) -> LibrarySource:
    if not (solved := [case for case in cases if case.reference]):
        raise InputError(
            f"The library {name} was read as cases, and none has a reference. If it holds documents, give "
            "them as JSON Lines with a title and a text, or as a folder of files."
        )
    if unsolved := [case.id for case in cases if not case.reference]:
        warnings.warn(
            f"The library {name} leaves out {listed(unsolved)}, which have no reference.", stacklevel=3
        )
    content = "\n".join(case.model_dump_json(exclude={"split", "source", "metadata"}) for case in solved)
    return LibrarySource(
        name, "case", hashlib.sha256(content.encode()).hexdigest(), lambda: [*map(_entry, solved)]
    )


def _entry(case: Case) -> Entry:
    first, *others = accepted_names(case.reference)
    return Entry(
        id=case.id,
        title=first,
        text="\n".join(item.text for stage in case.stages for item in stage.evidence if item.text),
        address=case.article or "",
        other_names=tuple(others),
        is_diagnosis=NOT_A_DIAGNOSIS not in case.flags,
        traces=(trace_of(case),),
    )


def _files(path: Path) -> tuple[dict[str, Path], list[str]]:
    """Those that could be documents, by their paths within `path`, and the names of the others."""
    found = {"": path} if not path.is_dir() else {}
    with on_os_error(InputError, f"{path} cannot be read"):
        for folder, subfolders, names in os.walk(path):
            subfolders[:] = [name for name in subfolders if not name.startswith((".", "__"))]
            shown = (Path(folder, name) for name in names if not name.startswith((".", "~$")))
            found |= {
                f.relative_to(path).as_posix(): f for f in shown if f.stem.lower() not in _NOT_DOCUMENTS
            }
            if len(found) > MAX_FILES:
                raise InputError(f"{path} is over the limit of {MAX_FILES:,} files. Split it.")
        files = {
            name: file
            for name, file in sorted(found.items())
            if file.is_file() and (is_json(file) or file.suffix.lower() in PROSE_SUFFIXES)
        }
        if sum(file.stat().st_size for file in files.values()) > MAX_FOLDER_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_FOLDER_BYTES // 2**30} GiB. Split it.")
    return files, sorted(found.keys() - files.keys())


def _holds_cases(files: Sequence[Path]) -> bool:
    tried = files[:: -(-len(files) // _NOTES_TRIED)]
    return 2 * sum(map(_is_solved, tried)) > len(tried)


def _is_solved(path: Path) -> bool:
    """An article has a section headed "Diagnosis" too, but it is long and about nobody in particular."""
    if is_json(path):
        record = next((record for _, record in json_records(path)), None)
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
            case = load_cases(path, limit=1)[0]
    except InputError:
        return False
    names = accepted_names(case.reference)
    return bool(names) and len(names[0].split()) <= 25 and (is_json(path) or trace_of(case).age is not None)


def _digest_of(files: dict[str, Path]) -> str:
    digest = hashlib.sha256()
    for name, path in files.items():
        with on_os_error(InputError, f"{path} cannot be read"), path.open("rb") as file:
            named = (name or path.name).encode(errors="replace")
            digest.update(named + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
