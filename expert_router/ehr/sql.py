"""Read-only SQL, in a database of its own that holds one view's rows and nothing else."""

import json
import threading
from collections.abc import Iterator
from typing import Any

from expert_router.core.errors import InputError
from expert_router.ehr.database import RecordRow, connect, duckdb
from expert_router.ehr.schema import type_of
from expert_router.ehr.view import KNOWN_AT, PatientView

SECONDS, MEMORY, MOST_ROWS = 3.0, "200MB", 1000
_CELL_LENGTH = 300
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
"""These make a value of any size in one step, which neither the memory limit nor the clock can interrupt."""


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict):
        yield tree
    for branch in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _nodes(branch)


def _tables_read(connection: Any, query: str) -> set[str]:
    """DuckDB gives a syntax tree only for SELECT, so anything else ends here."""
    tree = json.loads(connection.execute("SELECT json_serialize_sql(?)", [query]).fetchone()[0])
    if tree["error"] or len(tree["statements"]) != 1:
        raise InputError(f"Write one SELECT statement. {tree.get('error_message', '')}".strip())
    for node in _nodes(tree):
        is_table = node.get("type") == "TABLE_FUNCTION"
        name = (node["function"] if is_table else node).get("function_name", "").lower()
        if (is_table and name not in _HARMLESS_TABLE_FUNCTIONS) or name in _GROWING_FUNCTIONS:
            raise InputError(f"The function {name} is not allowed.")
    return {node["table_name"].lower() for node in _nodes(tree) if node.get("table_name")}


def _load(connection: Any, view: PatientView, table: str) -> None:
    types = {column: "TIMESTAMP" if column == KNOWN_AT else type_of(column) for column in view.columns(table)}
    rows = json.dumps(view.rows(table), default=str)
    connection.execute(
        f"CREATE TABLE {table} AS SELECT unnest(from_json(?, '{json.dumps([types])}'), recursive := true)",
        [rows],
    )


def _interrupt_when_late(connection: Any, ended: threading.Event) -> None:
    """An interrupt reaches only the statement under way, and a query is first bound several times."""
    pause = SECONDS
    while not ended.wait(pause):
        connection.interrupt()
        pause = 0.05


def run_sql(view: PatientView, query: str) -> list[RecordRow]:
    """Up to one row more than `MOST_ROWS`, with every cell as text."""
    with connect(threads=1) as connection:
        connection.execute("SET enable_external_access = false")
        ended = threading.Event()
        clock = threading.Thread(target=_interrupt_when_late, args=(connection, ended), daemon=True)
        try:
            for table in sorted(_tables_read(connection, query) & set(view.database.tables)):
                _load(connection, view, table)
            connection.execute(f"SET memory_limit = '{MEMORY}'; SET lock_configuration = true")
            clock.start()
            cut = (
                connection.sql(query)
                .limit(MOST_ROWS + 1)
                .project(f"left(COLUMNS(*)::VARCHAR, {_CELL_LENGTH})")
            )
            names = connection.sql(query).columns
            return [dict(zip(names, values, strict=True)) for values in cut.fetchall()]
        except duckdb().InterruptException as error:
            raise InputError(f"The query took over {SECONDS:g} seconds.") from error
        except (duckdb().Error, RecursionError) as error:
            raise InputError(str(error).splitlines()[0]) from error
        finally:
            ended.set()
            if clock.is_alive():
                clock.join()
