"""The files of a run folder.

  run.json          `RunInfo`
  results.jsonl     a `Result` a line, with the reference that it was run with
  grades.jsonl      a `Grade` a line
  summary.json      `Summary`, which is there only while the grades are whole and current
  corrections.json  `CorrectionsFile`, if references were corrected
  calls.sqlite      the ledger and the reply cache, if there is a model or a tool

With knowledge experts, the same input gives the same results.jsonl, byte for byte. Another kind of processor,
or another version of NumPy or SciPy, may round the last digits differently.
"""

import errno
import os
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from expert_router.core.errors import InputError, StorageError
from expert_router.core.records import first_fault
from expert_router.core.results import OK, Result, is_incomplete
from expert_router.files.storage import atomic_file, refuse_newer, unused_name
from expert_router.files.tables import and_more
from expert_router.runs.corrections import CORRECTIONS_FORMAT, Correction, CorrectionsFile, corrected, latest
from expert_router.runs.info import FORMAT_VERSION, RunInfo

_Stored = TypeVar("_Stored", bound=BaseModel)
_CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS, errno.ENOTDIR)
_RUN_AGAIN = " Run the same again, which sets that line aside and works its case out afresh."


Completion = Literal["whole", "incomplete", "failed"]


def completion_of(result: Result) -> Completion:
    return "failed" if result.status != OK else "incomplete" if is_incomplete(result) else "whole"


class Recorded(NamedTuple):
    offset: int
    line: int


class Survey(NamedTuple):
    """How the earlier tries left a folder."""

    completions: dict[str, Completion]
    damaged: list[int]
    """The numbers of the lines of results that cannot be read."""


class _WithCaseId(BaseModel):
    case_id: str


def _parse(kind: type[_Stored], text: str | bytes, where: str, remedy: str = "") -> _Stored:
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"{where} is damaged: {first_fault(error)}.{remedy}") from error


def write_record(file: Path, record: BaseModel) -> None:
    with atomic_file(file) as stream:
        stream.write(record.model_dump_json(indent=2).encode() + b"\n")


def write_lines(file: Path, records: Iterable[BaseModel]) -> None:
    with atomic_file(file) as stream:
        stream.writelines(record.model_dump_json().encode() + b"\n" for record in records)


def read_record(file: Path, kind: type[_Stored]) -> _Stored:
    return _parse(kind, file.read_bytes(), str(file))


def read_lines(file: Path, kind: type[_Stored]) -> Iterator[_Stored]:
    with file.open("rb") as stream:
        for number, line in enumerate(stream, 1):
            if line.strip():
                yield _parse(kind, line, f"{file}, line {number},")


@contextmanager
def holding(marker: Path, kind: str) -> Iterator[None]:
    """Keep other processes out of the folder of `marker`. The system lets go if this one is killed."""
    path = marker.parent
    if not marker.exists() and path.exists() and (not path.is_dir() or any(path.glob("[!.]*"))):
        raise InputError(f"{path} already holds something else. Name a new or empty folder for the {kind}.")
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path / ".lock", blocking=False):
            yield
    except Timeout as error:
        raise InputError(f"Another process is running in {path}. Wait for it, or end it.") from error
    except OSError as error:
        if error.errno not in _CANNOT_WRITE:
            raise
        raise StorageError(
            f"Cannot write to {path}: {error.strerror}. Mend that and run the same again to go on."
        ) from error


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.info_file = path / "run.json"
        self.results_file = path / "results.jsonl"
        self.grades_file = path / "grades.jsonl"
        self.calls_file = path / "calls.sqlite"
        self.summary_file = path / "summary.json"
        self.corrections_file = path / "corrections.json"

    def held(self) -> AbstractContextManager[None]:
        return holding(self.info_file, "run")

    def begin(self, info: RunInfo) -> None:
        """Make ready for more results: the old figures go, and so does any half-written line."""
        self.summary_file.unlink(missing_ok=True)
        write_record(self.info_file, info)
        self.results_file.touch(mode=0o600)
        os.truncate(self.results_file, sum(len(line) for line in self._whole_lines()))

    def note_time(self, info: RunInfo, seconds: float) -> None:
        # On a full disk, the error to show is the one that ended the run.
        with suppress(OSError):
            write_record(
                self.info_file, info.model_copy(update={"seconds": round(info.seconds + seconds, 2)})
            )

    def info(self) -> RunInfo:
        if (self.path / "study.json").exists():
            raise InputError(f"{self.path} is a study. Name its run folders, as in {self.path}/SET/ARM.")
        if not self.info_file.is_file():
            raise InputError(f"{self.path} is not a run folder: it has no run.json.")
        refuse_newer(self.info_file, "format_version", FORMAT_VERSION, f"{self.path} is in run")
        return read_record(self.info_file, RunInfo)

    def add(self, result: Result) -> None:
        size = self.results_file.stat().st_size
        try:
            with self.results_file.open("ab") as stream:
                stream.write(result.model_dump_json().encode() + b"\n")
        except OSError:
            os.truncate(self.results_file, size)
            raise

    def _whole_lines(self) -> Iterator[bytes]:
        if self.results_file.exists():
            with self.results_file.open("rb") as stream:
                yield from (line for line in stream if line.endswith(b"\n"))

    def recorded(self) -> dict[str, Recorded]:
        """Where each case's latest result is. A case that was tried again has more than one."""
        found, offset = {}, 0
        for number, line in enumerate(self._whole_lines(), 1):
            if line.strip():
                heading = _parse(_WithCaseId, line, f"{self.results_file}, line {number},", _RUN_AGAIN)
                found[heading.case_id] = Recorded(offset, number)
            offset += len(line)
        return found

    def survey(self, known: Collection[str]) -> Survey:
        found = Survey({}, [])
        for number, line in enumerate(self._whole_lines(), 1):
            with suppress(ValidationError):
                if (result := Result.model_validate_json(line)).case_id in known:
                    found.completions[result.case_id] = completion_of(result)
                    continue
            if line.strip():
                found.damaged.append(number)
        return found

    def set_aside(self, damaged: Collection[int]) -> None:
        """Move these lines of the results to a file of their own."""
        aside = unused_name(self.results_file, "damaged")
        self.summary_file.unlink(missing_ok=True)
        with atomic_file(self.results_file) as kept, atomic_file(aside) as moved:
            for number, line in enumerate(self._whole_lines(), 1):
                (moved if number in damaged else kept).write(line)
        lines = f"Line {min(damaged)}{and_more(len(damaged) - 1)}"
        warnings.warn(
            f"{lines} of {self.results_file} could not be read. What was damaged is now in {aside.name}, and "
            "is worked out again.",
            stacklevel=4,
        )

    def _lines_at(self, places: Iterable[Recorded]) -> Iterator[tuple[int, bytes]]:
        for place in places:
            with self.results_file.open("rb") as stream:
                stream.seek(place.offset)
                yield place.line, stream.readline()

    def results(self) -> Iterator[Result]:
        """With their references as last corrected."""
        corrections = latest(self.corrections())
        for number, line in self._lines_at(self.recorded().values()):
            result = _parse(Result, line, f"{self.results_file}, line {number},", _RUN_AGAIN)
            yield corrected(result, corrections.get(result.case_id))

    def corrections(self) -> tuple[Correction, ...]:
        if not self.corrections_file.exists():
            return ()
        refuse_newer(self.corrections_file, "format", CORRECTIONS_FORMAT, f"{self.corrections_file} is in")
        return read_record(self.corrections_file, CorrectionsFile).corrections

    def add_corrections(self, made: Iterable[Correction]) -> None:
        # The old grades must not be taken for those of the new references.
        self.summary_file.unlink(missing_ok=True)
        write_record(self.corrections_file, CorrectionsFile(corrections=(*self.corrections(), *made)))

    def put_in_order(self, case_ids: Iterable[str]) -> None:
        """Cases finish in any order. Rewrite the results in theirs, holding one line at a time."""
        recorded = self.recorded()
        with atomic_file(self.results_file) as target:
            target.writelines(line for _, line in self._lines_at(recorded[case_id] for case_id in case_ids))
