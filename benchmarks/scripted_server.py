"""The tests' scripted model in a process of its own. It measures the runner, never accuracy."""

import multiprocessing
import random
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))

from model_server import Answer, ModelServer, Received, conclusion, opinion

NAMES = [
    "Frostbite",
    "Botulism",
    "Leprosy",
    "Brugada syndrome",
    "Gitelman syndrome",
    "Mastoiditis",
    "Seminoma",
]
FAULTS = [
    Answer(status=429, headers={"Retry-After": "1"}),
    Answer(status=500),
    Answer(status=503),
    Answer(drop=True),
    Answer("{}", drip_seconds=5),
]


def _serve(pipe: Connection, delay: float, fault_rate: float) -> None:
    luck = random.Random(0)

    def respond(request: Received) -> object:
        server.requests.clear()
        if luck.random() < fault_rate:
            return luck.choice(FAULTS)
        names = random.Random(zlib.crc32(request.prompt.encode())).sample(NAMES, 3)
        return conclusion(names[0]) if request.role == "chair" else opinion(*names)

    with ModelServer() as server:
        server.respond, server.delay = respond, delay
        pipe.send(server.url)
        pipe.recv()


@contextmanager
def scripted_server(delay: float = 0, fault_rate: float = 0) -> Iterator[str]:
    """Yields its address. Its answers depend only on the prompt."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(
        target=_serve, args=(theirs, delay, fault_rate), daemon=True
    )
    process.start()
    try:
        yield ours.recv()
    finally:
        ours.send("stop")
        process.join()
