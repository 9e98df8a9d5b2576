"""Keeping within the caps while requests are in flight.

The most that a request could cost is set aside before it leaves, so a run stops a little short of `max_cost`.
Only a provider that reports more than its list price can take a run past it, by the requests in flight before
that is seen. A request made without a price counts nothing against a later cap, and the caps cannot see a
LangChain model's own retries and fallbacks.
"""

import asyncio
import json
from collections.abc import Iterable
from typing import NamedTuple

from expert_router.core.errors import LimitError
from expert_router.core.settings import Limits
from expert_router.llm.transport import Price, Request

_MOST_IMAGE_TOKENS = 50_000


def dollars(price: Price, read: int, written: int) -> float:
    return (price[0] * read + price[1] * written) / 1e6


def prompt_texts(request: Request) -> tuple[list[str], int]:
    """The texts of a request, and how many images it has."""
    texts, images = [json.dumps(request.tools)] if request.tools else [], 0
    for message in request.messages:
        if message.get("tool_calls"):
            texts.append(
                json.dumps([message["content"], [call["function"] for call in message["tool_calls"]]])
            )
            continue
        parts = [{"text": content}] if isinstance(content := message["content"], str) else content
        texts += [part["text"] for part in parts if "text" in part]
        images += sum("text" not in part for part in parts)
    return texts, images


def most_it_can_cost(request: Request, price: Price, max_tokens: int) -> float:
    """No tokenizer makes more than a token of a byte."""
    texts, images = prompt_texts(request)
    size = sum(len(text.encode()) for text in [*texts, json.dumps(request.schema)])
    return dollars(price, size + images * _MOST_IMAGE_TOKENS, max_tokens)


class Spending(NamedTuple):
    """What counts against the caps."""

    calls: int = 0
    paid: float = 0.0
    held: float = 0.0
    """The most that was spent on requests whose cost was never learnt."""


def total_spending(parts: Iterable[Spending]) -> Spending:
    return Spending(*map(sum, zip(*parts, strict=True)))


class Budget:
    def __init__(self, limits: Limits, earlier: Spending) -> None:
        self._limits = limits
        self._calls, self._paid, self._held = earlier
        self._reserved: list[float] = []
        self._settled = asyncio.Event()

    async def reserve(self, at_most: float) -> None:
        """Wait until the request fits whatever those in flight turn out to cost."""
        while stop := self._cap_passed(at_most):
            if not self._reserved:
                raise LimitError(stop)
            self._settled.clear()
            await self._settled.wait()
        self._calls += 1
        self._reserved.append(at_most)

    def settle(self, reserved: float, cost: float | None, *, counts: bool) -> None:
        """A request that was refused, or never left, does not count. One of unknown cost counts in full."""
        self._reserved.remove(reserved)
        self._calls -= not counts
        if counts and cost is None:
            self._held += reserved
        self._paid += cost or 0.0
        self._settled.set()

    def _cap_passed(self, at_most: float) -> str | None:
        most_calls, most_cost = self._limits.max_calls, self._limits.max_cost
        if most_calls is not None and self._calls >= most_calls:
            return f"Stopped at max_calls: {self._calls} of {most_calls} requests are spent."
        if most_cost is None or self._paid + self._held + sum(self._reserved) + at_most <= most_cost:
            return None
        why = " for requests whose cost was never learnt, as after a time-out or a kill" * bool(self._held)
        return (
            f"Stopped at max_cost: of ${most_cost:g}, ${self._paid:.4f} was paid and ${self._held:.4f} is "
            f"held{why}. The next request could cost ${at_most:.4f}."
        )
