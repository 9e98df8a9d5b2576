"""Sending one request until it is answered, through throttling, passing faults and outages."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable

from expert_router.core.errors import ModelError, UnavailableError
from expert_router.llm.faults import ForbiddenError, PassingError
from expert_router.llm.server_watch import ServerWatch
from expert_router.llm.transport import Reply

_TRIES, _TIMEOUTS, _LEAST_SECONDS = 9, 3, 60.0
_CHECK_AT = 0.6
"""The share of its tries after which a call makes sure that the fault is its own and not the server's."""
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_STATED_PAUSE = 0.25, 4.0, 60.0


async def until_answered(
    send: Callable[[int], Awaitable[Reply]],
    send_check: Callable[[], Awaitable[Reply]],
    server: ServerWatch,
    timeout: float,
) -> Reply:
    """`send` is told how many tries came before. `send_check` sends a request that cannot be at fault.

    A call is given up only if it goes on failing while the server answers others.
    """
    retry = faults = 0
    seconds, is_own_fault, last_failed = 0.0, False, 0.0
    while True:
        try:
            return await send(retry)
        except PassingError as error:
            fault, retry = error, retry + 1
        except ForbiddenError as error:
            # If it is the account that is forbidden, the check raises the same.
            await _is_up(send_check, server)
            raise ModelError(str(error)) from error
        if fault.kind in ("throttled", "unreachable") or server.outage.is_confirmed:
            server.give_up_if_hopeless(fault)
        if fault.kind in ("throttled", "adjusted"):
            continue
        faults, seconds = faults + 1, seconds + fault.seconds
        used = max(faults / _TRIES, seconds / max(_TIMEOUTS * timeout, _LEAST_SECONDS))
        if used >= 1 and is_own_fault:
            raise ModelError(f"{fault} (given up after {faults} tries)")
        now, must_know = time.monotonic(), used >= _CHECK_AT and not is_own_fault
        if must_know and server.outage.answered_up_to > last_failed and not server.outage.is_on:
            is_own_fault = True
        elif fault.kind == "unreachable":
            faults, seconds, is_own_fault = min(faults, 1), 0.0, False
        elif must_know or server.outage.is_due_for_a_check or server.outage.is_hopeless(fault, now):
            if await _is_up(send_check, server):
                is_own_fault |= must_know
            else:
                faults, seconds, is_own_fault = 0, 0.0, False
        last_failed = now
        pause = min(_FIRST_PAUSE * 2 ** max(faults - 1, 0), _LONGEST_PAUSE) * random.uniform(0.5, 1)
        await asyncio.sleep(max(pause, min(fault.wait, _LONGEST_STATED_PAUSE)))


async def _is_up(send_check: Callable[[], Awaitable[Reply]], server: ServerWatch) -> bool:
    try:
        await send_check()
    except PassingError as fault:
        server.outage.is_confirmed = True
        server.give_up_if_hopeless(fault)
        return False
    except UnavailableError:
        raise
    except ModelError:
        pass  # A refusal is an answer.
    return True
