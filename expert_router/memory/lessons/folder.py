"""A folder of lessons: a YAML file for each expert, and what is needed to know their cases again.

Nothing in it is de-identified. lessons.json holds each case's id, patient, age and reference, and hashes from
which its words, though not their order, can be guessed.
"""

import base64
import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import yaml
from pydantic import ValidationError, field_validator

from expert_router.cases.twins import CaseTrace
from expert_router.core.errors import InputError
from expert_router.core.records import Record, first_fault
from expert_router.files.decoding import read_text
from expert_router.files.storage import atomic_file, refuse_newer
from expert_router.files.yaml_files import YAML_SUFFIXES, yaml_records
from expert_router.memory.lessons.lesson import MAX_LESSONS, Lesson
from expert_router.memory.library.entry import Contents, Entry
from expert_router.memory.library.sources import LibrarySource
from expert_router.text.hashed_words import Hashes

FORMAT = 1
CASES_FILE = "lessons.json"

_HEADING = """\
# Edit, add or delete lessons as you see fit. Only `diagnosis` and some `cues` or `advice` are needed.
# Leave `from` as it is: it keeps a lesson from the cases that it was learnt from, and from their twins.
"""
_WIDTH = 100
_NOT_A_WORD = re.compile(r"\W+")


class _StoredCase(Record):
    id: str | None
    patient: str | None
    age: float | None
    diagnoses: tuple[str, ...]
    words: str
    """Little-endian 32-bit hashes, in base 64."""

    form_words: str = ""

    @field_validator("words", "form_words")
    @classmethod
    def _whole(cls, words: str) -> str:
        _unpacked(words)
        return words

    def as_trace(self) -> CaseTrace:
        words, form_words = _unpacked(self.words), _unpacked(self.form_words)
        return CaseTrace(words, self.id, self.patient, None, self.age, self.diagnoses, form_words)


def _packed(words: Hashes) -> str:
    return base64.b64encode(words.astype("<u4").tobytes()).decode()


def _unpacked(words: str) -> Hashes:
    return np.frombuffer(base64.b64decode(words, validate=True), "<u4")


class _CasesFile(Record):
    format: int
    cases: dict[str, _StoredCase]


def lesson_files(folder: Path) -> list[Path]:
    found = (path for path in folder.glob("[!.]*") if path.suffix.lower() in YAML_SUFFIXES)
    return sorted(found)


def write_lessons(
    folder: Path, lessons: Mapping[str, Sequence[Lesson]], traces: Mapping[str, CaseTrace]
) -> list[Path]:
    used = {case for own in lessons.values() for lesson in own for case in lesson.cases}
    cases = {
        key: _StoredCase(
            **vars(trace) | {"words": _packed(trace.words), "form_words": _packed(trace.form_words)}
        )
        for key, trace in traces.items()
        if key in used
    }
    texts = {CASES_FILE: _CasesFile(format=FORMAT, cases=cases).model_dump_json()}
    for expert, own in sorted(lessons.items()):
        plain = [lesson.model_dump(mode="json", by_alias=True, exclude_defaults=True) for lesson in own]
        texts[f"{expert}.yaml"] = "\n".join([_HEADING, *map(_as_yaml, plain)])
    for name, text in texts.items():
        with atomic_file(folder / name) as file:
            file.write(text.encode())
    return lesson_files(folder)


def _dumped(value: object, *, inline: bool = False) -> str:
    return yaml.safe_dump(value, allow_unicode=True, width=10**6, default_flow_style=inline)


def _as_yaml(lesson: dict[str, object]) -> str:
    """Advice stands a sentence a line. The other lists run on, and break only between their items."""
    lines = []
    for key, value in lesson.items():
        if key == "advice" or not isinstance(value, list):
            lines += _dumped({key: value}).splitlines()
            continue
        lines.append(f"{key}: [")
        for item in (_dumped([item], inline=True).strip()[1:-1] for item in value):
            if len(lines[-1]) + len(item) > _WIDTH and not lines[-1].endswith("["):
                lines[-1:] = [lines[-1].rstrip(), "  "]
            lines[-1] += f"{item}, "
        lines[-1] = lines[-1].removesuffix(", ") + "]"
    return "- " + "\n  ".join(lines) + "\n"


def read_lessons(folder: Path) -> LibrarySource:
    """A snapshot. Its digest is of what the files say, and not of how they are laid out."""
    if not (files := lesson_files(folder) if folder.is_dir() else []):
        raise InputError(f"{folder} is not a folder of lessons: it holds no .yaml file. `learn` writes one.")
    traces, entries, digest = _read_traces(folder / CASES_FILE), list[Entry](), hashlib.sha256()
    experts = [_NOT_A_WORD.sub("_", path.stem.lower()) for path in files]
    for expert, path in zip(experts, files, strict=True):
        if experts.count(expert) > 1:
            raise InputError(f"{folder} has more than one file for {expert}. Join them.")
        records = yaml_records(read_text(path), path)
        if len(records) > 10 * MAX_LESSONS:
            raise InputError(f"{path} is over the limit of {10 * MAX_LESSONS:,} lessons.")
        for number, (line, record) in enumerate(records, 1):
            lesson = _lesson(record, traces, f"{path}, line {line}")
            entries.append(lesson.as_entry(expert, number, traces))
            digest.update(f"{expert} {lesson.model_dump_json()}".encode())
    for trace in traces.values():
        digest.update(repr(trace).encode() + trace.words.tobytes() + trace.form_words.tobytes())
    if not entries:
        raise InputError(f"{folder} holds no lessons.")
    return LibrarySource("lessons", "lesson", digest.hexdigest(), partial(Contents, entries))


def _lesson(record: object, traces: Mapping[str, CaseTrace], where: str) -> Lesson:
    if not isinstance(record, dict):
        raise InputError(f"{where}: a lesson should begin with '- diagnosis:'.")
    try:
        lesson = Lesson.model_validate(record)
    except ValidationError as error:
        fault = error.errors()[0]
        keys = "diagnosis, cues, advice, mistaken_for, right, wrong and from"
        cause = {
            "extra_forbidden": f"there is no key {fault['loc'][0]!r}. A lesson has {keys}",
            "string_type": f"{fault['loc'][0]} should be plain text. Put it in quotes if it holds a colon",
        }.get(fault["type"], first_fault(error))
        raise InputError(f"{where}: in the lesson that begins here, {cause}.") from None
    if not (lesson.cues or lesson.advice):
        raise InputError(f"{where}: a lesson needs cues or advice, by which it is matched to a case.")
    if unknown := [case for case in lesson.cases if case not in traces]:
        raise InputError(
            f"{where}: {CASES_FILE} does not have the case {unknown[0]!r}, so its twins cannot be told. "
            "Put back the file that `learn` wrote with these lessons."
        )
    return lesson


def _read_traces(path: Path) -> dict[str, CaseTrace]:
    if not path.exists():
        return {}
    text = read_text(path)
    refuse_newer(path, "format", FORMAT, f"{path} is in")
    try:
        stored = _CasesFile.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {first_fault(error)}.") from None
    return {key: case.as_trace() for key, case in stored.cases.items()}
