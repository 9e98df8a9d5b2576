"""The SQLite files that hold the ledger and the reply cache."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from expert_router.core.errors import InputError, StorageError, on_os_error
from expert_router.files.storage import unused_name

_HEADER, _SUFFIXES = b"SQLite format 3", (".sqlite", ".sqlite3", ".db")


def is_damaged(path: Path) -> bool:
    """A file that was never a database may be the user's own, and does not count."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        if path.suffix not in _SUFFIXES and file.read(len(_HEADER)) != _HEADER:
            return False
    try:
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
    except sqlite3.OperationalError:
        return False  # It is locked or out of reach, which its first use will say.
    except sqlite3.DatabaseError:
        return True


def set_aside_if_damaged(path: Path) -> Path | None:
    """Its new name, if it was."""
    if not is_damaged(path):
        return None
    aside = unused_name(path, "damaged")
    for ending in ("-wal", "-shm", ""):
        if (part := Path(f"{path}{ending}")).exists():
            part.rename(f"{aside}{ending}")
    return aside


class SqliteTable:
    """One table in a file that only its owner can read. Each statement is saved at once."""

    def __init__(self, path: Path, table: str) -> None:
        self.path = path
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
            raise StorageError(f"Cannot write {self.path}: {error}. Mend that and try again.") from error
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path} cannot be used: {error}.") from error

    def close(self) -> None:
        self._connection.close()
