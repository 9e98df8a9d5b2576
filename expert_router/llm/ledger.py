"""A record of every request."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from expert_router.core.records import Record
from expert_router.core.usage import Usage
from expert_router.llm.account import Account
from expert_router.llm.sqlite_table import SqliteTable
from expert_router.llm.transport import Message, Reply, Request

CallOutcome = Literal["answered", "cached", "failed", "interrupted"]

_INLINE_IMAGE = re.compile(r'(?<="data:image/)(\w+);base64,[^"]+')


class Call(Record):
    """One request."""

    case_id: str | None
    """The case. None for a judge."""
    stage: int | None
    """Counted from 1. None for the conclusion."""
    role: str
    """An expert's id, "router", "conclusion" or "judge"."""
    model: str
    """The model that was asked."""
    retry: int
    """How many times this request had failed before."""
    started: datetime
    """When it was sent."""
    prompt: list[Message]
    """The messages, less the bytes of any image."""
    outcome: CallOutcome
    """It is "interrupted" if the run ended before an answer came."""
    at_most: float
    """The US dollars that count against `max_cost`: its cost or, if that is unknown, the most it could be."""
    served_by: str | None = None
    """The model that really answered."""
    reply: str | None = None
    """Its text."""
    error: str | None = None
    """Why there was none."""
    prompt_tokens: int = 0
    """Tokens read."""
    completion_tokens: int = 0
    """Tokens written."""
    cost: float | None = None
    """In US dollars. None if unknown."""
    seconds: float | None = None
    """How long it took."""


_COLUMNS = list(Call.model_fields)


class Ledger(SqliteTable):
    def __init__(self, path: Path) -> None:
        super().__init__(path, f"calls ({', '.join(_COLUMNS)})")

    def open_entry(self, request: Request, model: str, account: Account, retry: int, at_most: float) -> int:
        """Written before the request leaves, so that one cut short by a kill is still counted."""
        prompt, now = _INLINE_IMAGE.sub(r"\1", json.dumps(request.messages)), datetime.now(UTC).isoformat()
        inserted = self.execute(
            "INSERT INTO calls (case_id, stage, role, model, retry, started, prompt, at_most, outcome)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'interrupted')",
            [account.case_id, account.stage, request.role, model, retry, now, prompt, at_most],
        )
        return inserted.lastrowid or 0

    def close_entry(
        self, entry: int, outcome: CallOutcome, answer: Reply | Exception, at_most: float, seconds: float
    ) -> None:
        values: dict[str, object] = {"outcome": outcome, "at_most": at_most, "seconds": round(seconds, 3)}
        if isinstance(answer, Reply):
            values |= {
                "served_by": answer.served_by,
                "reply": answer.text,
                "prompt_tokens": answer.prompt_tokens,
                "completion_tokens": answer.completion_tokens,
                "cost": 0.0 if outcome == "cached" else answer.cost,
            }
        else:
            values["error"] = str(answer)
        self.execute(
            f"UPDATE calls SET {', '.join(f'{name} = ?' for name in values)} WHERE rowid = ?",
            [*values.values(), entry],
        )

    def calls(self) -> Iterator[Call]:
        for row in self.execute("SELECT * FROM calls ORDER BY rowid"):
            values = {name: value for name, value in zip(_COLUMNS, row, strict=True) if value is not None}
            yield Call.model_validate(
                {"case_id": None, "stage": None} | values | {"prompt": json.loads(values["prompt"])}
            )

    def paid(self) -> Usage:
        """Every request that was really sent, over all tries."""
        calls, retries, read, written, cost, unknown = self.execute(
            "SELECT count(*), total(retry > 0), total(prompt_tokens), total(completion_tokens), total(cost),"
            " total(outcome = 'answered' AND cost IS NULL) FROM calls WHERE outcome != 'cached'"
        ).fetchone()
        return Usage(
            calls=calls,
            retries=retries,
            prompt_tokens=read,
            completion_tokens=written,
            cost=None if unknown else round(cost, 10),
        )

    def dollars_at_most(self) -> float:
        return float(self.execute("SELECT total(at_most) FROM calls").fetchone()[0])
