"""The process that runs SQL. It answers each line of JSON with one, and imports little but DuckDB.

Its memory is limited only on Linux. Elsewhere DuckDB's own limit applies, and a single huge value such as
`range(60000000)` can take gigabytes before the time is up. No other system has been tested.
"""

import faulthandler
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from expert_router.core.errors import InputError
from expert_router.ehr.database import RecordRow, connect, duckdb

MEGABYTES, MOST_ROWS, ROW_LENGTH = 200, 1000, 2000
_CELL_LENGTH = 300
_SPARE_BYTES = 20 * 10**6
"""For what the limit does not count: the stack, and DuckDB's code as more of it is loaded."""
_HARMLESS_TABLE_FUNCTIONS = ("unnest", "range", "generate_series")
_GROWING_FUNCTIONS = (
    "repeat",
    "lpad",
    "rpad",
    "list_resize",
    "array_resize",
    "bitstring",
    "printf",
    "format",
    "bar",
)
"""The plainest ways to make a huge value in one step, for systems that cannot limit a process's memory."""


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    for branch in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _nodes(branch)


def _empty_database() -> Any:
    connection = connect(threads=1, memory_limit=f"{MEGABYTES}MB")
    connection.execute("SET enable_external_access = false; SET lock_configuration = true")
    return connection


class _QueryDatabase:
    """Its methods are the steps that the caller can ask for."""

    def __init__(self) -> None:
        self._connection = _empty_database()

    def clear(self) -> None:
        """So that no query meets the rows of another."""
        self._connection.close()
        self._connection = _empty_database()

    def tables_read(self, query: str) -> list[str]:
        """DuckDB gives a syntax tree only for SELECT, so anything else ends here."""
        [(text,)] = self._connection.execute("SELECT json_serialize_sql(?)", [query]).fetchall()
        tree = json.loads(text)
        if tree["error"] or len(tree["statements"]) != 1:
            raise InputError(f"Write one SELECT statement. {tree.get('error_message', '')}".strip())
        for node in _nodes(tree):
            is_table = node.get("type") == "TABLE_FUNCTION"
            name = (node["function"] if is_table else node).get("function_name", "").lower()
            if (is_table and name not in _HARMLESS_TABLE_FUNCTIONS) or name in _GROWING_FUNCTIONS:
                raise InputError(f"The function {name} is not allowed.")
        return sorted({node["table_name"].lower() for node in _nodes(tree) if node.get("table_name")})

    def load(self, table: str, types: dict[str, str], rows: list[RecordRow]) -> None:
        columns = ", ".join(f'"{column}" {kind}' for column, kind in types.items())
        self._connection.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
        self._connection.execute(
            f"INSERT INTO {table} SELECT unnest(from_json(?, '{json.dumps([types])}'), recursive := true)",
            [json.dumps(rows)],
        )

    def select(self, query: str) -> list[str]:
        """Each row is cut here, one character past the limit, so that the caller is never sent much."""
        result = self._connection.sql(query)
        cut = result.limit(MOST_ROWS + 1).project(f"left(COLUMNS(*)::VARCHAR, {_CELL_LENGTH})")
        names = result.columns
        return [
            "; ".join(f"{name} {cell}" for name, cell in zip(names, row, strict=True))[: ROW_LENGTH + 1]
            for row in cut.fetchall()
        ]


def _limit_memory() -> None:
    """DuckDB's own limit counts its tables and buffers, but not the values that a query builds."""
    if sys.platform == "linux":
        import resource

        status = re.findall(r"\b(\w+):\s+(\d+) kB", Path("/proc/self/status").read_text())
        size = {name: int(kilobytes) * 1024 for name, kilobytes in status}
        room = MEGABYTES * 10**6 - size["VmRSS"] - _SPARE_BYTES
        # VmData counts the threads' unused stacks too, which depend on the number of cores.
        wanted, (_, ceiling) = size["VmData"] + room, resource.getrlimit(resource.RLIMIT_DATA)
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A dump would hold the patient's rows.


def _answer(database: _QueryDatabase, step: str, arguments: list[Any]) -> dict[str, Any]:
    try:
        return {"value": getattr(database, step)(*arguments)}
    except (MemoryError, duckdb().OutOfMemoryException):
        return {"out_of_memory": True}
    except Exception as error:  # The caller has no other way to learn the cause.
        return {"refusal": str(error)[:ROW_LENGTH].partition("\n")[0]}


def _serve() -> None:
    """It ends when the other end of its pipe closes."""
    database = _QueryDatabase()
    _limit_memory()
    print("{}", flush=True)
    for line in sys.stdin:
        step, arguments, seconds = json.loads(line)
        if seconds:
            # This ends the process even inside one long call of DuckDB's, and even if the caller has died.
            faulthandler.dump_traceback_later(seconds, exit=True)
        answer = _answer(database, step, arguments)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    _serve()
