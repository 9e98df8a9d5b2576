"""The SQLite files that hold the ledger and the reply cache."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from expert_router.core.errors import InputError, StorageError, on_os_error


class SqliteTable:
    """One table in a file that only its owner can read. Each statement is saved at once."""

    def __init__(self, path: Path, table: str) -> None:
        self._path = path
        with on_os_error(StorageError, f"Cannot write {path}"):
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(mode=0o600)
        self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False, timeout=30)
        self.execute("PRAGMA journal_mode = WAL")
        self.execute("PRAGMA synchronous = NORMAL")
        self.execute(f"CREATE TABLE IF NOT EXISTS {table}")

    def execute(self, statement: str, values: Sequence[Any] = ()) -> sqlite3.Cursor:
        try:
            return self._connection.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise StorageError(f"Cannot write {self._path}: {error}. Mend that and try again.") from error
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self._path} cannot be used: {error}.") from error

    def close(self) -> None:
        self._connection.close()
