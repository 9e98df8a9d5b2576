"""The files of a run folder."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from expert_router.errors import InputError
from expert_router.graph.results import Result
from expert_router.graph.settings import Settings
from expert_router.records import Record
from expert_router.storage import atomic_file

FORMAT_VERSION = 1

_Stored = TypeVar("_Stored", bound=BaseModel)


class RunInfo(Record):
    """What was run. It is stored as run.json."""

    format_version: int = FORMAT_VERSION
    """The version of the folder's format."""
    settings: Settings
    """The choices that change answers."""
    versions: dict[str, str]
    """Of the package, the ontologies, the weights, the profiles and the prompts."""
    cases_hash: str
    """SHA-256 of the cases."""
    case_count: int
    """How many cases were asked for."""
    seconds: float = 0.0
    """Wall time spent on the cases, after start-up."""


def _parse(kind: type[_Stored], text: str | bytes, where: str) -> _Stored:
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise InputError(f"{where} is damaged: {f'{field}: ' if field else ''}{first['msg']}.") from error


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.info_file = path / "run.json"
        self.results_file = path / "results.jsonl"
        self.grades_file = path / "grades.jsonl"
        self.summary_file = path / "summary.json"

    def create(self, info: RunInfo) -> None:
        if self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
            raise InputError(f"{self.path} already holds something. Name a new or empty folder for the run.")
        try:
            self.write(self.info_file, info)
            self.results_file.touch(mode=0o600)
        except OSError as error:
            raise InputError(f"Cannot write to {self.path}: {error.strerror}.") from error

    def write(self, file: Path, record: BaseModel) -> None:
        with atomic_file(file) as stream:
            stream.write(record.model_dump_json(indent=2).encode() + b"\n")

    def write_lines(self, file: Path, records: Iterable[BaseModel]) -> None:
        with atomic_file(file) as stream:
            stream.writelines(record.model_dump_json().encode() + b"\n" for record in records)

    def read(self, file: Path, kind: type[_Stored]) -> _Stored:
        return _parse(kind, file.read_bytes(), str(file))

    def read_lines(self, file: Path, kind: type[_Stored]) -> Iterator[_Stored]:
        with file.open("rb") as stream:
            for number, line in enumerate(stream, 1):
                if line.strip():
                    yield _parse(kind, line, f"{file}, line {number},")

    def info(self) -> RunInfo:
        if not self.info_file.is_file():
            raise InputError(f"{self.path} is not a run folder: it has no run.json.")
        try:
            version = json.loads(self.info_file.read_bytes())["format_version"]
        except (ValueError, KeyError, TypeError):
            version = None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(
                f"{self.path} is in run format {version}, and this version of expert-router reads up to "
                f"{FORMAT_VERSION}. Upgrade expert-router to open it."
            )
        return self.read(self.info_file, RunInfo)

    def add(self, result: Result) -> None:
        with self.results_file.open("ab") as stream:
            stream.write(result.model_dump_json().encode() + b"\n")

    def results(self) -> Iterator[Result]:
        return self.read_lines(self.results_file, Result)

    def put_in_order(self, case_ids: Iterable[str]) -> None:
        """Cases finish in any order. Rewrite the results in theirs, holding one line at a time."""
        with self.results_file.open("rb") as source, atomic_file(self.results_file) as target:
            offsets, offset = {}, 0
            for line in source:
                offsets[json.loads(line)["case_id"]] = offset
                offset += len(line)
            for case_id in case_ids:
                source.seek(offsets[case_id])
                target.write(source.readline())
