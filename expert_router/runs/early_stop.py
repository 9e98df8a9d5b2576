"""Stopping a run whose cases all fail alike, before it has paid for the rest."""

import asyncio
import re

from expert_router.core.errors import UnavailableError
from expert_router.core.results import OK, Result

_ENOUGH_AT_FIRST, _ENOUGH_LATER = 4, 20
_OF_ONE_CASE = re.compile(r"\d+|'[^']{0,80}'")
_TELLING_LENGTH = 130
"""Further on, a server's words may quote the case."""


def _kind(cause: str) -> str:
    return _OF_ONE_CASE.sub("", cause)[:_TELLING_LENGTH]


class EarlyStop:
    """Failures often come sooner than answers, so the verdict waits for every case that has been started."""

    def __init__(self, *, has_worked: bool) -> None:
        self._enough = _ENOUGH_LATER if has_worked else _ENOUGH_AT_FIRST
        self._is_on = True
        self._running = 0
        self._causes: list[str] = []
        """Of the latest cases, which all failed alike."""
        self._changed = asyncio.Event()

    def started(self) -> None:
        self._running += 1

    def ended(self, result: Result, *, was_tried: bool) -> None:
        self._running -= 1
        if result.status == OK or (self._causes and _kind(result.status) != _kind(self._causes[0])):
            self._causes, self._enough = [], _ENOUGH_LATER
        # Where other cases have succeeded, one that fails again says nothing of the rest.
        if result.status != OK and not (was_tried and self._enough == _ENOUGH_LATER):
            self._causes.append(result.status)
        self._changed.set()

    def call_off(self) -> None:
        self._is_on = False
        self._changed.set()

    async def wait_for_verdict(self) -> None:
        """Returns when another case may be started."""
        is_first = self._enough == _ENOUGH_AT_FIRST
        while self._is_on and self._causes and len(self._causes) + self._running * is_first >= self._enough:
            if not self._running:
                cause = self._causes[0].removeprefix("failed: ").rstrip(".")
                raise UnavailableError(
                    f"The {'first' if is_first else 'last'} {len(self._causes)} cases all failed alike, so "
                    f"the run was stopped. {cause}. Mend that and run the same again."
                )
            self._changed.clear()
            await self._changed.wait()
            is_first = self._enough == _ENOUGH_AT_FIRST
