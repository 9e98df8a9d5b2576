"""Replies that were paid for once."""

import hashlib
import json
import warnings
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from expert_router.llm.sqlite_table import SqliteTable
from expert_router.llm.transport import Reply, Request, Transport


def cache_key(request: Request, transport: Transport, max_tokens: int) -> str:
    asked = [request.messages, request.schema, request.temperature, request.seed, max_tokens]
    whole = [transport.name, transport.address, *asked, *filter(None, [transport.identity, transport.params])]
    return hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()


class ReplyCache(SqliteTable):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "replies_1 (key TEXT PRIMARY KEY, reply TEXT NOT NULL)")

    def get(self, key: str) -> Reply | None:
        row = self.execute("SELECT reply FROM replies_1 WHERE key = ?", [key]).fetchone()
        try:
            return Reply(**json.loads(row[0])) if row else None
        except (ValueError, TypeError, AttributeError):
            warnings.warn(f"A reply in {self.path} is damaged, so it is asked for again.", stacklevel=1)
            return None

    def put(self, reply: Reply) -> None:
        self.execute("INSERT OR REPLACE INTO replies_1 VALUES (?, ?)", [reply.key, json.dumps(asdict(reply))])

    def forget(self, keys: Iterable[str]) -> None:
        for key in keys:
            self.execute("DELETE FROM replies_1 WHERE key = ?", [key])
