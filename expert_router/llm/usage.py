"""Counting what models are asked."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from expert_router.errors import ModelError
from expert_router.records import Record


class Usage(Record):
    """What was spent on models. Knowledge experts spend nothing."""

    calls: int = 0
    """Requests sent, whether or not they were answered."""
    prompt_tokens: int = 0
    """Tokens read, as the server reported them."""
    completion_tokens: int = 0
    """Tokens written, as the server reported them."""
    cost: float | None = 0.0
    """In US dollars, or None if the price of any answered call is unknown."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            prompt_tokens=self.prompt_tokens + other.prompt_tokens,
            completion_tokens=self.completion_tokens + other.completion_tokens,
            cost=None if self.cost is None or other.cost is None else round(self.cost + other.cost, 10),
        )


@dataclass
class Account:
    """One case's running total. It outlives a failure, so that failed cases are counted too."""

    usage: Usage = Usage()  # noqa: RUF009 - it is immutable
    most_calls: int | None = None

    def count_call(self) -> None:
        if self.most_calls is not None and self.usage.calls >= self.most_calls:
            raise ModelError("The case has reached its cap on calls.")
        self.usage += Usage(calls=1)


_account: ContextVar[Account | None] = ContextVar("account", default=None)


@contextmanager
def charged_to(account: Account) -> Iterator[None]:
    """Count the requests made in this task, and in the tasks it starts, on `account`."""
    token = _account.set(account)
    try:
        yield
    finally:
        _account.reset(token)


def current_account() -> Account:
    return _account.get() or Account()
