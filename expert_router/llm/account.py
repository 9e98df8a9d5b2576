"""On whose behalf requests are made."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Protocol

from expert_router.core.errors import ModelError
from expert_router.core.usage import Usage
from expert_router.llm.transport import Reply, Request


class Caller(Protocol):
    async def call(self, request: Request, account: "Account") -> Reply:
        """Get the reply and add what it took to `account`, or raise `ModelError` or `LimitError`."""


@dataclass
class Account:
    """One case's running total. It outlives a failure, so that failed cases are counted too."""

    caller: Caller | None = None
    case_id: str | None = None
    stage: int | None = None
    most_calls: int | None = None
    usage: Usage = field(default_factory=Usage)
    unusable: list[str] = field(default_factory=list)
    """Cache keys of replies that could not be used. If the case fails, its next try must not meet them."""
    latest: list[str] = field(default_factory=list)
    """Cache keys of the replies at this stage."""
    withheld: dict[str, str] = field(default_factory=dict)
    """By id, what tools kept from this case, and why."""

    def check_cap(self) -> None:
        if self.most_calls is not None and self.usage.needed_calls >= self.most_calls:
            raise ModelError("The case has reached its cap on calls.")


_account: ContextVar[Account] = ContextVar("account")


@contextmanager
def charged_to(account: Account) -> Iterator[None]:
    """Make the requests of this task, and of the tasks it starts, on `account`."""
    token = _account.set(account)
    try:
        yield
    finally:
        _account.reset(token)


def current_account() -> Account:
    return _account.get(None) or Account()
