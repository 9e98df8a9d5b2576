"""Dense algebra that gives the same bits on any number of cores."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)
_locks: dict[int, threading.Lock] = {}
"""The limit holds for the whole process. Each has its own lock, as a forked child may inherit a held one."""


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS splits its sums among its threads, so their number changes the rounding."""
    with _locks.setdefault(os.getpid(), threading.Lock()), _libraries().limit(limits=1, user_api="blas"):
        yield
