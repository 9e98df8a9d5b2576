"""The tests' scripted model in a process of its own. It measures the runner, never accuracy."""

import multiprocessing
import random
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))

from model_server import Answer, ModelServer, Received, TokenLimit, conclusion, opinion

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


@dataclass
class Troubles:
    delay: float = 0
    fault_rate: float = 0
    limit: dict = field(default_factory=dict)
    """The arguments of a `TokenLimit`."""
    outage: tuple[int, float, Answer] | None = None
    """After how many requests it begins, how long it lasts, and what a request then gets."""


def _serve(pipe: Connection, troubles: Troubles) -> None:
    luck, times = random.Random(0), []
    limit = TokenLimit(**troubles.limit) if troubles.limit else None

    def refusal(request: Received) -> Answer | None:
        server.requests.clear()
        times.append(time.monotonic())
        if troubles.outage:
            after, seconds, answer = troubles.outage
            if len(times) > after and times[-1] - times[after] < seconds:
                return answer
        return limit.refusal(request) if limit else None

    def respond(request: Received) -> object:
        if luck.random() < troubles.fault_rate:
            return luck.choice(FAULTS)
        names = random.Random(zlib.crc32(request.prompt.encode())).sample(NAMES, 3)
        return conclusion(names[0]) if request.role == "chair" else opinion(*names)

    with ModelServer() as server:
        server.refusal, server.respond, server.delay = refusal, respond, troubles.delay
        pipe.send(server.url)
        pipe.recv()


@contextmanager
def scripted_server(**troubles: object) -> Iterator[str]:
    """Yields its address. Its answers depend only on the prompt."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(
        target=_serve, args=(theirs, Troubles(**troubles)), daemon=True
    )
    process.start()
    try:
        yield ours.recv()
    finally:
        ours.send("stop")
        process.join()
