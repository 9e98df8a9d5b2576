"""Read-only SQL on one view's rows, in a process of its own whose time and memory are limited."""

import atexit
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from expert_router.core.errors import InputError, on_os_error
from expert_router.ehr import sql_worker
from expert_router.ehr.schema import type_of
from expert_router.ehr.view import KNOWN_AT, PatientView

SECONDS = 3.0
_ROWS_AT_ONCE = 2000
_MEMORY = f"{sql_worker.MEGABYTES} MB of memory"


class _OutOfMemoryError(InputError):
    pass


class _Worker:
    """Multiprocessing would run the user's script again, or fork a process that has threads."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._seconds_left = SECONDS
        atexit.register(self._stop)

    def run(self, view: PatientView, query: str) -> list[str]:
        """The process is kept for the next query, since starting takes longer than most of them."""
        with self._lock:
            self._seconds_left = SECONDS
            if self._process and self._process.poll() is None:
                # Earlier queries may have left it short of memory, so only a new process refuses for that.
                with suppress(_OutOfMemoryError):
                    return self._query(view, query)
            self._start()
            return self._query(view, query)

    def _query(self, view: PatientView, query: str) -> list[str]:
        try:
            for table in sorted(set(self._timed("tables_read", query)) & set(view.database.tables)):
                self._load(view, table)
            lines: list[str] = self._timed("select", query)
            return lines
        finally:
            if self._process:
                try:
                    self._call("clear")
                except InputError:
                    self._stop()

    def _load(self, view: PatientView, table: str) -> None:
        types = {name: "TIMESTAMP" if name == KNOWN_AT else type_of(name) for name in view.columns(table)}
        rows = view.rows(table)
        for first in range(0, len(rows) or 1, _ROWS_AT_ONCE):
            self._call("load", table, types, rows[first : first + _ROWS_AT_ONCE])

    def _timed(self, step: str, query: str) -> Any:
        started = time.monotonic()
        try:
            return self._call(step, query, seconds=max(self._seconds_left, 0.001))
        finally:
            self._seconds_left -= time.monotonic() - started

    def _call(self, step: str, *arguments: object, seconds: float | None = None) -> Any:
        started = time.monotonic()
        answer = self._exchange(json.dumps([step, arguments, seconds], default=str) + "\n")
        if answer is None and seconds and time.monotonic() - started >= seconds:
            raise InputError(f"The query took over {SECONDS:g} seconds.")
        if answer is None:
            raise _OutOfMemoryError(f"The query ended its process, which has {_MEMORY}.")
        if "out_of_memory" in answer:
            self._stop()
            raise _OutOfMemoryError(f"The query needed over {_MEMORY}.")
        if "refusal" in answer:
            raise InputError(answer["refusal"])
        return answer["value"]

    def _exchange(self, line: str) -> dict[str, Any] | None:
        """None if the process has ended. One that is interrupted is ended, lest its answer be misread."""
        assert self._process and self._process.stdin and self._process.stdout
        answer = None
        try:
            with suppress(OSError, ValueError):
                self._process.stdin.write(line.encode())
                self._process.stdin.flush()
                answer = json.loads(self._process.stdout.readline())
        finally:
            if answer is None:
                self._stop()
        return answer

    def _start(self) -> None:
        self._stop()
        # It must find the packages that we found, even where the user's script changed the path.
        folders = [*filter(None, sys.path), Path(__file__).parents[2]]
        with on_os_error(InputError, "The process for SQL could not be started"):
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", sql_worker.__name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))},
            )
        if self._exchange("") is None:
            raise InputError(f"The process for SQL failed. To see why, run: python -m {sql_worker.__name__}")

    def _stop(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


@cache
def _worker_of(process_id: int) -> _Worker:
    """A forked process must not share its parent's."""
    return _Worker()


def run_sql(view: PatientView, query: str) -> list[str]:
    """A line for each row, up to one more than `MOST_ROWS`."""
    return _worker_of(os.getpid()).run(view, query)
