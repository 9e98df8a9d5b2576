"""Keeping within the caps while requests are in flight."""

import asyncio
import json

from expert_router.core.errors import LimitError
from expert_router.core.settings import Limits
from expert_router.llm.transport import Price, Request

_MOST_IMAGE_TOKENS = 50_000


def dollars(price: Price, read: int, written: int) -> float:
    return (price[0] * read + price[1] * written) / 1e6


def prompt_texts(request: Request) -> tuple[list[str], int]:
    """The texts of a request, and how many images it has."""
    contents = [message["content"] for message in request.messages]
    parts = [part for c in contents for part in ([{"text": c}] if isinstance(c, str) else c)]
    return [part["text"] for part in parts if "text" in part], sum("text" not in part for part in parts)


def most_it_can_cost(request: Request, price: Price, max_tokens: int) -> float:
    """No tokenizer makes more than a token of a byte."""
    texts, images = prompt_texts(request)
    size = sum(len(text.encode()) for text in [*texts, json.dumps(request.schema)])
    return dollars(price, size + images * _MOST_IMAGE_TOKENS, max_tokens)


class Budget:
    def __init__(self, limits: Limits, calls: int = 0, spent: float = 0.0) -> None:
        self._limits = limits
        self._calls, self._spent = calls, spent
        self._reserved: list[float] = []
        self._settled = asyncio.Event()

    async def reserve(self, at_most: float) -> None:
        """Wait until the request fits whatever those in flight turn out to cost."""
        limits = self._limits
        while limits.max_cost is not None and self._spent + sum(self._reserved) + at_most > limits.max_cost:
            if not self._reserved:
                raise LimitError(
                    f"Stopped at max_cost: up to ${self._spent:.4f} of ${limits.max_cost:g} is spent, "
                    f"and the next request could cost ${at_most:.4f}."
                )
            self._settled.clear()
            await self._settled.wait()
        if limits.max_calls is not None and self._calls >= limits.max_calls:
            raise LimitError(f"Stopped at max_calls: {self._calls} of {limits.max_calls} requests are spent.")
        self._calls += 1
        self._reserved.append(at_most)

    def settle(self, reserved: float, spent: float, *, was_sent: bool = True) -> None:
        self._reserved.remove(reserved)
        self._spent += spent
        self._calls -= not was_sent
        self._settled.set()
