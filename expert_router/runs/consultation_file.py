"""A consultation's tables in its SQLite file: a row for each stage, and one for everything else.

They hold plain data that names no class, so opening a file runs no code from it. A file of format 1 or 2 is
rewritten when it is opened, and one of format 3 at its next step. A release that knows only those then
refuses it.
"""

import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import zstandard
from filelock import FileLock

from expert_router.core.errors import InputError, StorageError
from expert_router.core.opinion import Notes, Opinion
from expert_router.core.records import Record
from expert_router.core.results import StageResult
from expert_router.core.settings import Settings
from expert_router.core.usage import Usage
from expert_router.llm.ledger import Ledger
from expert_router.runs.old_consultations import last_checkpoint, replace_checkpoints

FORMAT_VERSION = 4


class SavedConsultation(Record):
    settings: Settings
    versions: dict[str, str] | None = None
    """Of the user's models, prompts and routing, where the settings do not tell. Format 1 kept none."""
    stages: tuple[StageResult, ...] = ()
    notes: dict[str, Notes] = {}
    last_opinions: dict[str, Opinion] = {}
    counted: tuple[Opinion, ...] = ()
    usage: Usage = Usage()
    added: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()


@dataclass(frozen=True)
class _StageRows:
    """Each stage's JSON, compressed with that of the stage before as the dictionary.

    A stage lists the ids of all the evidence read and cited so far, so uncompressed rows would keep growing.
    """

    rows: tuple[bytes, ...] = ()
    stages: tuple[StageResult, ...] = ()
    last_json: bytes = b""

    def with_stages(self, new: Sequence[StageResult]) -> Self:
        rows, text = list(self.rows), self.last_json
        for stage in new:
            compressor = zstandard.ZstdCompressor(dict_data=_dictionary(text), write_checksum=True)
            text = json.dumps(stage.model_dump(mode="json")).encode()
            rows.append(compressor.compress(text))
        return type(self)(tuple(rows), (*self.stages, *new), text)

    def with_rows(self, new: Sequence[bytes]) -> Self:
        stages, text = list(self.stages), self.last_json
        for row in new:
            text = zstandard.ZstdDecompressor(dict_data=_dictionary(text)).decompress(row)
            stages.append(StageResult.model_validate(json.loads(text)))
        return type(self)((*self.rows, *new), tuple(stages), text)


def _dictionary(text: bytes) -> zstandard.ZstdCompressionDict:
    return zstandard.ZstdCompressionDict(text, dict_type=zstandard.DICT_TYPE_RAWCONTENT)


def _has_table(connection: sqlite3.Connection, name: str) -> bool:
    return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone())


def _shrink(connection: sqlite3.Connection) -> None:
    """It is tried at every step, so a kill or a full disk after a migration only puts it off."""
    free, pages = (connection.execute(f"PRAGMA {n}_count").fetchone()[0] for n in ("freelist", "page"))
    if free > pages / 4:
        with suppress(sqlite3.OperationalError):
            connection.execute("PRAGMA temp_store = MEMORY")  # No copy of the case goes to another folder.
            connection.execute("VACUUM")


class ConsultationFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._known = _StageRows()

    def update(self, change: Callable[[SavedConsultation | None], SavedConsultation]) -> SavedConsultation:
        """Apply `change` to what the file holds, and save the result. It may add stages, but alter none."""
        with self._locked() as connection:
            before = self._read(connection)
            after = change(before)
            if after != before or not _has_table(connection, "consultation"):
                self._write(connection, after)
            _shrink(connection)
        return after

    @contextmanager
    def _locked(self) -> Iterator[sqlite3.Connection]:
        Ledger(self._path).close()  # This makes the file, privately, or says why it cannot be used.
        try:
            with (
                FileLock(f"{self._path}.lock"),
                closing(sqlite3.connect(self._path, isolation_level=None, timeout=30)) as connection,
            ):
                yield connection
        except sqlite3.OperationalError as error:
            raise StorageError(f"Cannot write {self._path}: {error}. Mend that and try again.") from error

    def _read(self, connection: sqlite3.Connection) -> SavedConsultation | None:
        try:
            stored = self._stored(connection)
            return SavedConsultation.model_validate(stored) if stored else None
        except (InputError, sqlite3.OperationalError):
            raise
        except (ValueError, KeyError, sqlite3.DatabaseError, zstandard.ZstdError) as error:
            raise InputError(f"{self._path} is damaged: {str(error).splitlines()[0]}.") from error

    def _stored(self, connection: sqlite3.Connection) -> dict[str, Any] | None:
        if not _has_table(connection, "consultation"):
            self._known = _StageRows()
            old = last_checkpoint(connection) if _has_table(connection, "checkpoints") else None
            return old and self._not_newer(old)
        [(text,)] = connection.execute("SELECT state FROM consultation")
        state = self._not_newer(json.loads(text))
        rows = tuple(row for (row,) in connection.execute("SELECT stage FROM stages ORDER BY number"))
        if len(rows) != state["stage_count"]:
            raise ValueError(f"it has {len(rows)} of its {state['stage_count']} stages")
        # Only new rows are parsed, unless another file has taken this one's place.
        known = self._known if rows[: len(self._known.rows)] == self._known.rows else _StageRows()
        self._known = known.with_rows(rows[len(known.rows) :])
        return state | {"stages": self._known.stages}

    def _not_newer(self, state: dict[str, Any]) -> dict[str, Any]:
        if state["format_version"] > FORMAT_VERSION:
            raise InputError(f"{self._path} was saved by a newer version. Upgrade expert-router to open it.")
        return state

    def _write(self, connection: sqlite3.Connection, saved: SavedConsultation) -> None:
        had = len(self._known.rows)
        known = self._known.with_stages(saved.stages[had:])
        state = {"format_version": FORMAT_VERSION, "stage_count": len(saved.stages)}
        state |= saved.model_dump(mode="json", exclude={"stages"})
        # Some builds of SQLite overwrite what is dropped, which would need as much disk again.
        connection.execute("PRAGMA secure_delete = FAST")
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if not _has_table(connection, "consultation"):
                replace_checkpoints(connection, FORMAT_VERSION)
                connection.execute("CREATE TABLE consultation (state TEXT NOT NULL)")
                connection.execute("CREATE TABLE stages (number INTEGER PRIMARY KEY, stage BLOB NOT NULL)")
            connection.executemany("INSERT INTO stages VALUES (?, ?)", enumerate(known.rows[had:], had + 1))
            connection.execute("REPLACE INTO consultation (rowid, state) VALUES (1, ?)", [json.dumps(state)])
        self._known = known
