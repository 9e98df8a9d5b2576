"""Formats 1 and 2 of a consultation, which kept its whole state in LangGraph's checkpoints."""

import json
import sqlite3
from typing import Any

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer


def last_checkpoint(connection: sqlite3.Connection) -> dict[str, Any] | None:
    row = connection.execute(
        "SELECT type, checkpoint FROM checkpoints WHERE thread_id = 'consultation'"
        " ORDER BY checkpoint_id DESC LIMIT 1"
    ).fetchone()
    if row is None:
        return None
    values = JsonPlusSerializer(allowed_msgpack_modules=None).loads_typed(row)["channel_values"]
    # A step that was killed while it was being saved is whole, but still the graph's input.
    saved: dict[str, Any] | None = values.get("__start__", values).get("saved")
    return saved


def replace_checkpoints(connection: sqlite3.Connection, format_version: int) -> None:
    """Leave only the format's number, where an earlier release looks for it before it refuses the file."""
    checkpoint = {
        "v": 4,
        "id": "00000000-0000-6000-8000-000000000000",
        "ts": "2000-01-01T00:00:00+00:00",
        "channel_values": {"saved": {"format_version": format_version}},
        "channel_versions": {"saved": "1"},
        "versions_seen": {},
    }
    connection.execute("DROP TABLE IF EXISTS writes")
    connection.execute("DROP TABLE IF EXISTS checkpoints")
    connection.execute(
        "CREATE TABLE checkpoints AS SELECT 'consultation' AS thread_id, '' AS checkpoint_ns,"
        " ? AS checkpoint_id, NULL AS parent_checkpoint_id, 'json' AS type, ? AS checkpoint, ? AS metadata",
        [checkpoint["id"], json.dumps(checkpoint).encode(), json.dumps({"step": 0}).encode()],
    )
