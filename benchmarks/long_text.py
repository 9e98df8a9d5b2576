"""How time grows with the length of a text, at each entry point that meets users' or models' words.

Each text is one piece repeated, at full length and at a quarter of it, so 4 is linear and 16 is quadratic.
The figures are ratios of processor time within one run. A text that passes the time limit counts as a hang.

python benchmarks/long_text.py [--length 8000] [--only ENTRY_POINT...]
"""

import argparse
import csv
import gc
import json
import multiprocessing
import string
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import count
from pathlib import Path

from markdown_table import print_table
from scripted_server import ModelServer

from expert_router import Case, ExpertRouter, InputError, ModelError, Scorer, load_cases, write_report
from expert_router.eval.scoring.inputs import MAX_CHARACTERS
from expert_router.llm.replies import parse_reply
from expert_router.llm.transport import Reply
from expert_router.protocols import Chart
from expert_router.tasks.replies import ConclusionReply

PROSE = "On day {n} the patient had fever and a dry cough, but no chest pain. A chest film showed pneumonia. "
PIECES = [
    PROSE,
    *string.punctuation,
    *" \t\n\r1aA",
    *["- ", ". ", ", ", "a ", "1 ", "1.", "a-", "a/", "( ", "()", "(a) ", "| ", "|-", "-\n", "\r\n", "a\n"],
    *["no ", "and ", "not a ", "fever ", "fever, ", "no fever, ", "asthma ", "asthma, ", "asthma\n"],
    *["asthma or ", "asthma with ", "asthma due to ", "asthma (", "likely asthma; ", "left ", "type {n} "],
    *[
        "stage II ",
        "HER2 positive ",
        "CT ",
        "chest CT and ",
        "sodium {n} ",
        "word{n} ",
        "AB{n}, ",
        "(no gout{n}) ",
    ],
    *["Diagnosis: ", "Diagnosis: asthma.\n", "{n}. Asthma\n", "1. Gout\n", "- Asthma ({n}%)\n"],
    *["Sodium: {n} mmol/L\n", "Test {n}: normal\n", "History:\n", "# Plan\n", "| gout | {n} |\n"],
    *["1. Gout\n2. Asthma\n", "Plan: rest. ", "effusion {n}, left, ", "gout (GT) ", "Gout. Stage II, "],
    *["<think>", "<think></think>", '{"', '{"a": 1} ', '{"name": "gout"}, ', '{"a": x\n'],
]
ANSWER = "Pneumonia with sepsis"
OPENING = "A 40-year-old man has fever and a cough."
NEGLIGIBLE = 0.02
"""Seconds. The ratio of two shorter times is noise."""

Work = Callable[[], object]
scorer, router = cache(Scorer), cache(ExpertRouter)


@cache
def judge() -> tuple[ModelServer, Scorer]:
    server = ModelServer().__enter__()
    return server, Scorer(model="openai/scripted", api_base=server.url)


def judged(text: str, _: Path) -> Work:
    server, judging = judge()
    fact = {"reference": ANSWER, "prediction": "Gout", "role": "diagnosis", "verdict": "related"}
    server.respond = lambda request: text + json.dumps({"facts": [fact | {"reason": text}]})
    return partial(judging.score, "Gout " + text[5:], ANSWER)


def case_of(text: str, reference: str = ANSWER) -> Case:
    tests = [
        {"modality": "laboratory", "text": "Sodium" + text + "118"},
        {"modality": "imaging", "text": "CT"},
    ]
    return Case(id="long", stages=[OPENING, tests], reference=reference)


def requested(text: str, _: Path) -> Work:
    chart = Chart(case_of(" ").stages)
    return lambda: (chart.parts(text), chart.answer(text, 2, ()))


def graded(text: str, folder: Path) -> Work:
    return partial(router().run, [case_of(" ", "Gout " + text[5:])], folder / "run", progress=False)


def table(text: str, folder: Path) -> Work:
    with (folder / "cases.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["id", "history", "diagnosis"], [1, text, "Gout"], [2, OPENING, text]])
    return partial(load_cases, folder / "cases.csv")


def written(name: str, opening: str, text: str, folder: Path) -> Work:
    (folder / name).write_text(f"{opening}{text}\nDiagnosis: Gout\n", encoding="utf-8")
    return partial(load_cases, folder / name)


ENTRY_POINTS: dict[str, Callable[[str, Path], Work]] = {
    "prediction": lambda text, _: partial(scorer().score, text[1:] + "x", ANSWER),
    "reference": lambda text, _: partial(scorer().score, ANSWER, text[1:] + "x"),
    "both": lambda text, _: partial(scorer().score, text[5:] + " gout", "Gout " + text[5:]),
    "judge": judged,
    "reply": lambda text, _: partial(parse_reply, Reply(text, "stop", 0, 0, ""), ConclusionReply),
    "run": lambda text, _: lambda: router().diagnose(case_of(text)),
    "request": requested,
    "chart": lambda text, _: lambda: Chart(case_of(text).stages).answer("serum sodium", 2, ()),
    "grading": graded,
    "report": lambda text, folder: partial(write_report, graded(text, folder)()),
    "table": table,
    "raw-table": partial(written, "cases.csv", "id,history,diagnosis\n1,"),
    "note": partial(written, "note.txt", f"History: {OPENING}\nSodium"),
}


def repeated(piece: str, length: int) -> str:
    pieces = (piece.replace("{n}", str(n)) for n in count(1))
    return "".join(next(pieces) for _ in range(length))[:length]


def seconds(entry_point: str, piece: str, length: int) -> float:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        work = ENTRY_POINTS[entry_point](repeated(piece, length), Path(folder))
        # One collection over the loaded ontologies would outweigh a short text.
        gc.freeze()
        started = time.process_time()
        with suppress(InputError, ModelError):
            work()
        return time.process_time() - started


def timings(entry_point: str, length: int, limit: float) -> Iterator[tuple[str, list[float] | None]]:
    """In a worker, since only killing its process stops a pattern that hangs."""
    waiting = list(PIECES)
    while waiting:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(seconds, (entry_point, PROSE, 500))
            try:
                while waiting:
                    piece = waiting.pop(0)
                    jobs = (pool.apply_async(seconds, (entry_point, piece, n)) for n in (length // 4, length))
                    yield piece, [job.get(limit) for job in jobs]
            except multiprocessing.TimeoutError:
                yield piece, None


def row(entry_point: str, length: int, limit: float) -> list[object]:
    times = dict(timings(entry_point, length, limit))
    ended = {piece: pair for piece, pair in times.items() if pair}
    growth = {piece: long / max(short, NEGLIGIBLE / 4) for piece, (short, long) in ended.items()}
    steep = [f"{p!r} {growth[p]:.0f}" for p in sorted(growth, key=growth.get, reverse=True) if growth[p] > 8]
    slowest = max(ended, key=lambda piece: ended[piece][1])
    against_prose = f"{ended[slowest][1] / ended[PROSE][1]:.1f}" if PROSE in ended else "-"
    hangs = [repr(piece) for piece in times if piece not in ended]
    cells = [
        f"{max(growth.values()):.1f}",
        ", ".join(steep),
        f"{slowest!r:.24} {against_prose}",
        ", ".join(hangs),
    ]
    return [entry_point, *(cell.replace("|", r"\|") or "none" for cell in cells)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=ENTRY_POINTS, default=list(ENTRY_POINTS))
    parser.add_argument("--length", type=int, default=MAX_CHARACTERS, help="characters in the longer text")
    parser.add_argument("--limit", type=float, default=30, help="seconds after which a text is a hang")
    options = parser.parse_args()
    print_table(
        ["entry point", "steepest growth", "growth over 8", "slowest, in times prose", "hangs"],
        [row(name, options.length, options.limit) for name in options.only],
    )


if __name__ == "__main__":
    main()
