"""One event loop on a thread of its own, so that blocking calls work anywhere, Jupyter included.

Model clients and their limits belong to the loop they first ran on, so all of them run on this one.
"""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

from expert_router.core.errors import InputError

_Value = TypeVar("_Value")
_starting = threading.Lock()
_BETWEEN_LOOKS = 0.2


def _thread_name() -> str:
    return f"expert-router-{os.getpid()}"


def _keep_running(loop: asyncio.AbstractEventLoop) -> None:
    """A task that calls sys.exit stops its loop, before whoever awaits the task has been told."""
    while True:
        with suppress(SystemExit, KeyboardInterrupt):
            loop.run_forever()


@cache
def _loop_of(thread_name: str) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=_keep_running, args=[loop], name=thread_name, daemon=True).start()
    return loop


def _loop(purpose: str = "") -> asyncio.AbstractEventLoop:
    # A forked child inherits the loop but not its thread, so the name has the process in it.
    with _starting:
        return _loop_of(_thread_name() + purpose)


@cache
def _computer_of(_process: int, is_long: bool) -> ThreadPoolExecutor:
    # More threads would only fight over the interpreter lock, which long work mostly lets go of.
    return ThreadPoolExecutor(3 if is_long else 1, thread_name_prefix="expert-router-compute")


async def compute_aside(function: Callable[..., _Value], *arguments: object, is_long: bool = False) -> _Value:
    """Long work has its own queue. Otherwise cases under way would wait behind each wave of new ones."""
    computer = _computer_of(os.getpid(), is_long)
    return await asyncio.get_running_loop().run_in_executor(
        computer, copy_context().run, function, *arguments
    )


def wait_for(work: Coroutine[Any, Any, _Value]) -> _Value:
    """Block until `work` is done. On Ctrl-C it is cancelled, and has tidied up before this returns."""
    if threading.current_thread().name == _thread_name():
        work.close()
        raise InputError(
            "A call that waits, such as diagnose(), cannot be made inside an expert, router or memory: "
            "it would wait for itself. Use `await context.ask(...)` or `await router.adiagnose(case)`."
        )
    ended = threading.Event()

    async def watched() -> _Value:
        try:
            return await work
        finally:
            ended.set()

    future = start_in_background(watched())
    try:
        # On Windows, Ctrl-C cannot interrupt a wait that has no time limit.
        while not wait([future], _BETWEEN_LOOKS).done and not future.cancelled():
            pass
        return future.result()
    except KeyboardInterrupt:
        future.cancel()
        ended.wait(10)
        raise


def start_in_background(work: Coroutine[Any, Any, _Value]) -> Future[_Value]:
    return asyncio.run_coroutine_threadsafe(work, _loop())


async def await_in_background(work: Coroutine[Any, Any, _Value]) -> _Value:
    """Await `work` from any other loop."""
    return await asyncio.wrap_future(start_in_background(work))


async def await_apart(work: Coroutine[Any, Any, _Value]) -> _Value:
    """On a second loop, where work that blocks holds up no request and no time-out."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, _loop("-apart")))
