"""A second process that takes over one kind of work, so that the first is free for requests."""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Protocol

Job = Callable[[tuple[str, ...]], Any]


class Assistable(Protocol):
    assistant: Job | None
    """While it is set, it is asked first. If it gives None, it has gone, and its owner must do the work."""

    def job_elsewhere(self) -> Callable[[], Job]:
        """What another process calls to get the same job. It must be small, and fit to pickle."""


class _Assistant:
    """Multiprocessing would run the user's script again, or fork a process that has threads."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._lock = threading.Lock()

    def exchange(self, message: object) -> Any:
        assert self.process.stdin is not None and self.process.stdout is not None
        with self._lock, suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.process.stdin.write(pickle.dumps(message))
            self.process.stdin.flush()
            return pickle.loads(pickle.load(self.process.stdout))
        return None


@contextmanager
def assisted(owner: Assistable) -> Iterator[None]:
    assistant = _Assistant()

    def join_when_ready() -> None:
        if assistant.exchange(owner.job_elsewhere()) is not None:
            owner.assistant = assistant.exchange

    starting = threading.Thread(target=join_when_ready, daemon=True)
    starting.start()
    try:
        yield
    finally:
        assistant.process.kill()
        starting.join()
        owner.assistant = None
        with suppress(OSError), assistant.process:
            pass


def _serve() -> None:
    """It ends with an error when the other end of its pipe closes."""
    if sys.platform != "win32":
        os.nice(5)  # On few cores, a reply that has come must be read first: it holds a slot.
    gc.set_threshold(100_000)
    job, texts = pickle.load(sys.stdin.buffer)(), ("A first text, to warm up with.",)
    while True:
        # As one string of bytes it is read in one go, without a wait for the interpreter lock at each piece.
        pickle.dump(pickle.dumps(job(texts)), sys.stdout.buffer)
        sys.stdout.buffer.flush()
        texts = pickle.load(sys.stdin.buffer)


if __name__ == "__main__":
    _serve()
