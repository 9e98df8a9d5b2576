"""Stopping a run whose first cases all fail alike, before it has paid for the rest."""

import asyncio
import re

from expert_router.core.errors import UnavailableError
from expert_router.core.results import OK, Result

_ENOUGH = 4
_OF_ONE_CASE = re.compile(r"\d+|'[^']{0,80}'")
_TELLING_LENGTH = 130
"""Further on, a server's words may quote the case."""


class EarlyStop:
    """Failures often come sooner than answers, so the verdict waits for every case that has been started."""

    def __init__(self, *, is_needed: bool) -> None:
        self._is_needed = is_needed
        self._running = 0
        self._causes: list[str] = []
        self._changed = asyncio.Event()

    def started(self) -> None:
        self._running += 1

    def ended(self, result: Result) -> None:
        self._running -= 1
        if self._is_needed:
            self._causes.append(result.status)
            kinds = {_OF_ONE_CASE.sub("", cause)[:_TELLING_LENGTH] for cause in self._causes}
            self._is_needed = result.status != OK and len(kinds) == 1
        self._changed.set()

    def call_off(self) -> None:
        self._is_needed = False
        self._changed.set()

    async def wait_for_verdict(self) -> None:
        """Returns when another case may be started."""
        while self._is_needed and self._causes and len(self._causes) + self._running >= _ENOUGH:
            if not self._running:
                cause = self._causes[0].removeprefix("failed: ").rstrip(".")
                raise UnavailableError(
                    f"The first {len(self._causes)} cases all failed alike, so the run was stopped. "
                    f"{cause}. Mend that and run the same again."
                )
            self._changed.clear()
            await self._changed.wait()
