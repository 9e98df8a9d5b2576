"""Dense algebra that gives the same bits on any number of cores."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache

from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)


@dataclass
class _Limit:
    """It holds for the whole process, from the first thread that needs it to the last."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    users: int = 0
    in_force: ExitStack = field(default_factory=ExitStack)


_limits: dict[int, _Limit] = {}
"""Each process has its own, as a forked child may inherit a held lock."""


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS splits its sums among its threads, so their number changes the rounding."""
    limit = _limits.setdefault(os.getpid(), _Limit())
    with limit.lock:
        if not limit.users:
            limit.in_force.enter_context(_libraries().limit(limits=1, user_api="blas"))
        limit.users += 1
    try:
        yield
    finally:
        with limit.lock:
            limit.users -= 1
            if not limit.users:
                limit.in_force.close()
