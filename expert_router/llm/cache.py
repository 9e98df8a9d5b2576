"""Replies that were paid for once, and what tools gave.

A tool's output never expires, so that a resumed run sees what its first try saw. Runs that share a cache
therefore never see newer search results.
"""

import hashlib
import json
import warnings
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from expert_router.llm.sqlite_table import SqliteTable
from expert_router.llm.transport import Reply, Request, Transport

_Kept = TypeVar("_Kept")


def cache_key(request: Request, transport: Transport, max_tokens: int) -> str:
    asked = [request.messages, request.schema, request.temperature, request.seed, max_tokens]
    whole: list[object] = [
        transport.name,
        transport.address,
        *asked,
        *filter(None, [transport.identity, transport.params]),
    ]
    whole += [{"tools": request.tools}] if request.tools else []
    whole += ["logprobs"] * request.wants_logprobs
    return hashlib.sha256(json.dumps(whole, sort_keys=True).encode()).hexdigest()


class ReplyCache(SqliteTable):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "replies_1 (key TEXT PRIMARY KEY, reply TEXT NOT NULL)")

    def get(self, key: str) -> Reply | None:
        return self.read(key, lambda text: Reply(**json.loads(text)))

    def put(self, reply: Reply) -> None:
        # An earlier release that shares the file would take a field that it does not know for damage.
        fields = {name: value for name, value in asdict(reply).items() if value is not None or name == "cost"}
        self.write(reply.key, json.dumps(fields))

    def read(self, key: str, parse: Callable[[str], _Kept]) -> _Kept | None:
        row = self.execute("SELECT reply FROM replies_1 WHERE key = ?", [key]).fetchone()
        try:
            return parse(row[0]) if row else None
        except (ValueError, TypeError, AttributeError):
            warnings.warn(f"A reply in {self.path} is damaged, so it is asked for again.", stacklevel=1)
            return None

    def write(self, key: str, text: str) -> None:
        self.execute("INSERT OR REPLACE INTO replies_1 VALUES (?, ?)", [key, text])

    def forget(self, keys: Iterable[str]) -> None:
        for key in keys:
            self.execute("DELETE FROM replies_1 WHERE key = ?", [key])
