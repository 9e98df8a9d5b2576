"""What a gate has learnt of one model's server, and when the next request may go to it."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from expert_router.core.errors import UnavailableError
from expert_router.llm.cut_prompts import CutPrompts
from expert_router.llm.faults import PassingError
from expert_router.llm.outage import Outage
from expert_router.llm.pace import Pace

Notify = Callable[[str, bool], None]
"""Is told why requests are held back, or "" once they are not, and whether that is worth a line in a log."""
_WORTH_TELLING_AFTER, _LONG_PAUSE = 1.0, 20.0
_BETWEEN_LINES = {"down": 60.0, "paused": 120.0, "slowed": 600.0}


def log_delay(text: str, is_news: bool) -> None:
    if is_news:
        logging.getLogger(__name__).warning(text)


def _clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"


class ServerWatch:
    def __init__(self, model: str, outage_wait: float, notify: Notify) -> None:
        self._model, self._outage_wait, self._notify = model, outage_wait, notify
        self._pace, self.outage, self.cut_prompts = Pace(), Outage(outage_wait), CutPrompts()
        self._answered = asyncio.Event()
        self._callers = 0
        self._given_up = self._shown = ""
        self._told = dict.fromkeys(_BETWEEN_LINES, -math.inf)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """An outage that nobody is waiting out is not held against a call that comes hours later."""
        self._callers += 1
        try:
            yield
        finally:
            self._callers -= 1
            if not self._callers:
                self._given_up = ""
                self.outage.forget()

    async def wait_for_turn(self) -> None:
        while not self._given_up:
            now = time.monotonic()
            if (left := max(self._pace.next_at, self.outage.next_at) - now) <= 0:
                self._pace.sent(now)
                self.outage.sent(now)
                return
            self._answered.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(min(left, 1)):
                    await self._answered.wait()
            self._tell()
        raise UnavailableError(self._given_up)

    def answered(self, sent_at: float) -> None:
        if self.outage.is_on:
            self._pace.skip_to(time.monotonic())
        self.outage.answered(sent_at)
        self._answered.set()
        self._tell()

    def failed(self, fault: PassingError, sent_at: float) -> None:
        now = time.monotonic()
        if fault.kind == "adjusted":
            return
        if fault.kind == "throttled":
            if self.outage.is_on:
                self._pace.skip_to(now)
            self._pace.refused(sent_at, now, fault.wait)
        self.outage.failed(fault, now)
        self._tell()

    def give_up_if_hopeless(self, fault: PassingError) -> None:
        """Every call that is waiting ends with this one."""
        now = time.monotonic()
        if not self.outage.is_hopeless(fault, now):
            return
        waited = f"No request was answered for {self.outage.seconds(now):.0f} seconds."
        if fault.kind == "throttled" and fault.wait:
            waited = f"The server asks for a wait of {fault.wait:,.0f} seconds."
        remedy = f" {waited} Run the same again later, or raise outage_wait." * self.outage.was_ever_up
        self._given_up = f"{fault}{'' if str(fault).endswith(('.', '?')) else '.'}{remedy}"
        self._pace = Pace()
        raise UnavailableError(self._given_up)

    def _tell(self) -> None:
        now, outage = time.monotonic(), self.outage
        kind = text = ""
        if outage.is_on and outage.was_ever_up and outage.seconds(now) >= _WORTH_TELLING_AFTER:
            waited = f"{_clock(outage.seconds(now))} of {_clock(self._outage_wait)}"
            kind, text = "down", f"waiting out an outage of {self._model}, {waited}"
        elif self._pace.has_slowed:
            kind, text = "slowed", f"slowed by the rate limit of {self._model}"
            if (pause := self._pace.next_at - now) > _LONG_PAUSE:
                kind, text = "paused", f"{text}, which asks for a pause of {_clock(pause)}"
        is_news = bool(kind) and now - self._told[kind] >= _BETWEEN_LINES[kind]
        if is_news:
            self._told[kind] = now
        if is_news or text != self._shown:
            self._shown = text
            self._notify(text, is_news)
