"""What each source of a library is: a public set, a user's documents, or solved cases."""

import hashlib
import os
import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import cast

from expert_router.cases.forms import without_form
from expert_router.cases.loading import DATA_SETS, load_cases
from expert_router.cases.readers.notes import NOTE_SUFFIXES
from expert_router.cases.references import is_meaningless
from expert_router.cases.twins import text_of, trace_of, with_forms_marked
from expert_router.core.case import NOT_A_DIAGNOSIS, QUESTION, Case, Split, accepted_names, evidence_of
from expert_router.core.errors import InputError
from expert_router.files.tables import listed
from expert_router.memory.library.documents import read_documents
from expert_router.memory.library.entry import Contents, Entry, Kind
from expert_router.memory.library.folders import digest_of, document_files, holds_cases
from expert_router.memory.library.medquad import ARCHIVE, read_medquad

_NAMES = (*DATA_SETS, "medquad")
_ENDING = re.compile(r":(dev|test|cases|documents)$")


@dataclass(frozen=True)
class LibrarySource:
    name: str
    kind: Kind
    digest: str
    """Of its content."""
    read: Callable[[], Contents]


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
        return LibrarySource("medquad", "document", ARCHIVE.sha256, lambda: Contents(read_medquad()))
    if given.lower() in DATA_SETS:
        return solved_cases(given.lower(), [*filter(is_solved, load_cases(given, split=split))])
    path = Path(given)
    if not os.path.exists(path):  # noqa: PTH110
        if os.path.exists(given.rpartition(":")[0]):  # noqa: PTH110
            raise InputError(f"The library {given!r:.300} should end in :dev, :test, :cases or :documents.")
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
    files, others = document_files(path)
    if ending == "cases" or (ending != "documents" and (not files or holds_cases([*files.values()]))):
        folders = dict.fromkeys(file.parent for file in files.values()) if path.is_dir() else {}
        return solved_cases(
            name, [case for part in folders or [path] for case in load_cases(part, split=split)]
        )
    if split:
        raise InputError(f"{path} was read as documents, which have no halves. Leave out :{split}.")
    if not files:
        raise InputError(f"{path} holds no documents ({', '.join(NOTE_SUFFIXES)}, .json or .jsonl).")
    if others:
        warnings.warn(f"{path}: the library leaves out {listed(others)}, which it cannot read.", stacklevel=2)
    return LibrarySource(name, "document", digest_of(files), partial(read_documents, files))


def is_solved(case: Case) -> bool:
    return not all(map(is_meaningless, accepted_names(case.reference)))


def solved_cases(name: str, cases: Sequence[Case]) -> LibrarySource:
    if not (solved := list(filter(is_solved, cases))):
        raise InputError(
            f"The library {name} was read as cases, and none has a reference. If it holds documents, give "
            "them as JSON Lines with a title and a text, or as a folder of files."
        )
    if unsolved := [case.id for case in cases if not is_solved(case)]:
        warnings.warn(
            f"The library {name} leaves out {listed(unsolved)}, whose references name no diagnosis.",
            stacklevel=3,
        )
    content = "\n".join(case.model_dump_json(exclude={"split", "source", "metadata"}) for case in solved)
    return LibrarySource(
        name, "case", hashlib.sha256(content.encode()).hexdigest(), partial(_entries, solved)
    )


def _entries(cases: Sequence[Case]) -> Contents:
    traces, form = with_forms_marked([*map(trace_of, cases)], [text_of(evidence_of(case)) for case in cases])
    entries, ids = [], Counter[str]()
    for case, trace in zip(cases, traces, strict=True):
        # Subfolders may use the same ids.
        ids[case.id] += 1
        first, *others = accepted_names(case.reference)
        questions = (item.text for item in evidence_of(case) if item.modality == QUESTION)
        entries.append(
            Entry(
                id=case.id + f"#{ids[case.id]}" * (ids[case.id] > 1),
                title=first,
                text="\n".join([without_form(text_of(evidence_of(case)), form), *questions]),
                address=case.article or "",
                other_names=tuple(others),
                is_diagnosis=NOT_A_DIAGNOSIS not in case.flags,
                traces=(trace,),
            )
        )
    return Contents(entries)
