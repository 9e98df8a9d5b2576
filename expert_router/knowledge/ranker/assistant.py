"""A second process that reads evidence, so that the first has its core free for requests."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from expert_router.knowledge.ranker.base import KnowledgeBase, Scored, load_knowledge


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

    def exchange(self, message: object) -> Scored | None:
        """None if it has gone, and the caller must do the work itself."""
        assert self.process.stdin is not None and self.process.stdout is not None
        with self._lock, suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
            pickle.dump(message, self.process.stdin)
            self.process.stdin.flush()
            answer: Scored = pickle.load(self.process.stdout)
            return answer
        return None


@contextmanager
def assisted(knowledge: KnowledgeBase) -> Iterator[None]:
    assistant = _Assistant()

    def join_when_ready() -> None:
        if assistant.exchange(knowledge.ontology.sources):
            knowledge.assistant = assistant.exchange

    starting = threading.Thread(target=join_when_ready, daemon=True)
    starting.start()
    try:
        yield
    finally:
        assistant.process.kill()
        starting.join()
        knowledge.assistant = None
        with suppress(OSError), assistant.process:
            pass


def _serve() -> None:
    """It ends with an error when the other end of its pipe closes."""
    knowledge, texts = load_knowledge(pickle.load(sys.stdin.buffer)), ("A first text, to warm up with.",)
    while True:
        pickle.dump(knowledge.score(texts), sys.stdout.buffer)
        sys.stdout.buffer.flush()
        texts = pickle.load(sys.stdin.buffer)


if __name__ == "__main__":
    _serve()
