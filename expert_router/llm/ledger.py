"""A record of every request."""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import JsonValue

from expert_router.core.records import Record
from expert_router.core.usage import Usage
from expert_router.llm.account import Account
from expert_router.llm.budget import Spending
from expert_router.llm.sqlite_table import SqliteTable
from expert_router.llm.transport import Message, Reply, Request

CallOutcome = Literal["answered", "cached", "failed", "interrupted"]

_INLINE_IMAGE = re.compile(r'(?<="data:image/)(\w+);base64,[^"]+')


class Call(Record):
    """One request to a model, or one call of a tool."""

    case_id: str | None
    """The case. None for a judge."""
    stage: int | None
    """Counted from 1. None for the conclusion."""
    role: str
    """An expert's id, "router", "conclusion", "gatekeeper", "judge", "images" or a server's "check"."""
    model: str
    """The model that was asked. Empty for a tool."""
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
    reasoning: str | None = None
    """What the model thought before its reply, if the server gave that apart from the text."""
    refused: bool = False
    """The server turned it away or was not reached, so it counts against no cap."""
    turn: int = 0
    """Its place, from 1, among the requests of a question in which tools were offered. Otherwise 0."""
    tool_calls: list[Message] = []
    """The native calls that the model's reply made, in OpenAI's format."""
    tool: str | None = None
    """The tool that was called, if this is no request to a model. Its output is the `reply`."""
    arguments: JsonValue = None
    """What the tool was given."""


_COLUMNS = list(Call.model_fields)


def _call(row: Sequence[Any]) -> Call:
    values = {name: value for name, value in zip(_COLUMNS, row, strict=False) if value is not None}
    parsed = {
        name: json.loads(values[name]) for name in ("prompt", "tool_calls", "arguments") if name in values
    }
    return Call.model_validate({"case_id": None, "stage": None} | values | parsed)


class LedgerReader:
    """A ledger's calls, one case at a time. It writes nothing, and what it cannot read is left out."""

    def __init__(self, path: Path) -> None:
        self._connection: sqlite3.Connection | None = None
        self._entries = defaultdict[str, list[int]](list)
        # Only "immutable" leaves no file behind and works in a read-only folder, but it skips the log,
        # which holds the latest calls of a run that is going on or was killed.
        for mode in ["mode=ro"] * Path(f"{path}-wal").exists() + ["immutable=1"]:
            with suppress(sqlite3.Error):
                self._connection = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&{mode}", uri=True)
                for entry, case_id in self._connection.execute("SELECT rowid, case_id FROM calls"):
                    self._entries[case_id].append(entry)
            if self._entries:
                break
            self.close()

    def calls_of(self, case_id: str) -> list[Call]:
        """Those of every try, in the order sent."""
        calls = []
        for entry in self._entries.get(case_id, ()):
            assert self._connection is not None
            with suppress(sqlite3.Error, ValueError, KeyError, TypeError):
                found = self._connection.execute("SELECT * FROM calls WHERE rowid = ?", [entry])
                calls.append(_call(found.fetchone()))
        return calls

    def close(self) -> None:
        if self._connection:
            self._connection.close()


class Ledger(SqliteTable):
    def __init__(self, path: Path) -> None:
        super().__init__(path, f"calls ({', '.join(_COLUMNS)})")
        self._columns = [row[1] for row in self.execute("PRAGMA table_info(calls)")]

    def _add_columns(self) -> None:
        """A ledger of an earlier format is left as it is until there is something to write."""
        if len(self._columns) < len(_COLUMNS):
            present = [row[1] for row in self.execute("PRAGMA table_info(calls)")]
            for name in _COLUMNS[len(present) :]:
                self.execute(f"ALTER TABLE calls ADD COLUMN {name}")
            self._columns = _COLUMNS

    def open_entry(self, request: Request, model: str, account: Account, retry: int, at_most: float) -> int:
        """Written before the request leaves, so that one cut short by a kill is still counted."""
        prompt = _INLINE_IMAGE.sub(r"\1", json.dumps(request.messages))
        asked = {"role": request.role, "model": model, "retry": retry, "prompt": prompt, "at_most": at_most}
        return self._insert(asked | {"turn": request.turn}, account)

    def open_tool_entry(self, role: str, tool: str, arguments: JsonValue, account: Account) -> int:
        asked = {"role": role, "tool": tool, "arguments": json.dumps(arguments)}
        return self._insert({"model": "", "retry": 0, "prompt": "[]", "at_most": 0.0} | asked, account)

    def close_tool_entry(self, entry: int, output: str, error: str, is_cached: bool, seconds: float) -> None:
        outcome = "failed" if error else "cached" if is_cached else "answered"
        said = {"error": error} if error else {"reply": output}
        self._update(entry, {"outcome": outcome, "seconds": round(seconds, 3), "cost": 0.0, **said})

    def _insert(self, values: Mapping[str, object], account: Account) -> int:
        self._add_columns()
        values = {"case_id": account.case_id, "stage": account.stage, "outcome": "interrupted", **values}
        inserted = self.execute(
            f"INSERT INTO calls (started, {', '.join(values)}) VALUES (?{', ?' * len(values)})",
            [datetime.now(UTC).isoformat(), *values.values()],
        )
        return inserted.lastrowid or 0

    def close_entry(
        self,
        entry: int,
        outcome: CallOutcome,
        answer: Reply | Exception,
        at_most: float | None,
        seconds: float,
    ) -> None:
        """`at_most` is None for a request that was refused."""
        values: dict[str, object] = {"outcome": outcome, "seconds": round(seconds, 3)}
        values |= {"at_most": at_most or 0.0, "refused": at_most is None}
        if isinstance(answer, Reply):
            values |= {
                "served_by": answer.served_by,
                "reply": answer.text,
                "reasoning": answer.reasoning or None,
                "prompt_tokens": answer.prompt_tokens,
                "completion_tokens": answer.completion_tokens,
                "cost": 0.0 if outcome == "cached" else answer.cost,
                "tool_calls": answer.calling and json.dumps(answer.calling["tool_calls"]),
            }
        else:
            values["error"] = str(answer)
        self._update(entry, values)

    def _update(self, entry: int, values: Mapping[str, object]) -> None:
        self.execute(
            f"UPDATE calls SET {', '.join(f'{name} = ?' for name in values)} WHERE rowid = ?",
            [*values.values(), entry],
        )

    def calls(self) -> Iterator[Call]:
        for row in self.execute("SELECT * FROM calls ORDER BY rowid"):
            yield _call(row)

    @property
    def _is_of_a_model(self) -> str:
        return "tool IS NULL" if "tool" in self._columns else "1"

    def paid(self) -> Usage:
        """Every request that was really sent and every tool that was really called, over all tries."""
        calls, retries, read, written, cost, unknown = self.execute(
            "SELECT count(*), total(retry > 0), total(prompt_tokens), total(completion_tokens), total(cost),"
            " total(outcome = 'answered' AND cost IS NULL) FROM calls"
            f" WHERE outcome != 'cached' AND {self._is_of_a_model}"
        ).fetchone()
        tools, failed = self.execute(
            "SELECT count(*), total(outcome = 'failed') FROM calls"
            f" WHERE outcome != 'cached' AND NOT {self._is_of_a_model}"
        ).fetchone()
        return Usage(
            calls=calls,
            retries=retries,
            prompt_tokens=read,
            completion_tokens=written,
            cost=None if unknown else round(cost, 10),
            tool_calls=tools,
            tool_calls_failed=failed,
        )

    def spending(self) -> Spending:
        counts = "refused IS NOT 1" if "refused" in self._columns else "1"
        return Spending(
            *self.execute(
                "SELECT count(*), total(cost), total(CASE WHEN cost IS NULL THEN at_most END) FROM calls"
                f" WHERE outcome != 'cached' AND {counts} AND {self._is_of_a_model}"
            ).fetchone()
        )

    def is_empty(self) -> bool:
        return self.execute("SELECT 1 FROM calls LIMIT 1").fetchone() is None

    def note_loss(self, at_most: float) -> None:
        """One entry stands for those of a lost ledger, so that their cost is unknown and not 0."""
        self.execute(
            "INSERT INTO calls (role, model, retry, started, prompt, at_most, outcome, error)"
            " VALUES ('lost', '', 0, ?, '[]', ?, 'answered', 'The earlier ledger was lost.')",
            [datetime.now(UTC).isoformat(), at_most],
        )
