"""The time between requests to one server, for all the cases and experts of a process.

Separate processes do not share it, so runs that go on at once must divide a service's rate between them.
"""

import asyncio
import time
from weakref import WeakKeyDictionary

from expert_router.tools.online.addresses import Origin
from expert_router.tools.tool import ToolError

LONGEST_WAIT = 20.0
_LONGEST_REST = 600.0
_MARGIN = 1.1
"""Requests that leave evenly do not arrive evenly."""


class ServerPace:
    def __init__(self) -> None:
        self._queue = asyncio.Lock()
        self._next_at = self._rests_until = 0.0

    async def wait(self, rate: float, name: str) -> None:
        async with self._queue:
            while (delay := max(self._next_at, self._rests_until) - time.monotonic()) > 0:
                if (rest := self._rests_until - time.monotonic()) > LONGEST_WAIT:
                    raise ToolError(f"{name} takes no requests for {rest:.0f} seconds. Go on without it.")
                await asyncio.sleep(delay)
            self._next_at = time.monotonic() + _MARGIN / rate

    def rest(self, seconds: float) -> None:
        """A server that refuses one request is spared the others too."""
        self._rests_until = max(self._rests_until, time.monotonic() + min(seconds, _LONGEST_REST))


_paces: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[Origin, ServerPace]] = WeakKeyDictionary()


def pace_of(origin: Origin) -> ServerPace:
    """Every run of a process is on one loop, and a lock belongs to its loop."""
    return _paces.setdefault(asyncio.get_running_loop(), {}).setdefault(origin, ServerPace())
