"""How the time to index a library, and the time a case, grow with ten times the library.

python benchmarks/library_scaling.py

The library is one, and then ten, varied copies of MedQuAD and USMLE. Knowledge experts diagnose dev cases of
MedQA with each, and with none. The figures are processor times, and that of a case is the least of three
rounds.
"""

import argparse
import json
import os
import random
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from unittest.mock import patch

from markdown_table import print_table

from expert_router import Case, ExpertRouter, load_cases
from expert_router.memory.library.medquad import read_medquad

CASES, ROUNDS = 40, 3


def varied(text: str, copy: int, dice: random.Random) -> str:
    """One word in twenty is new in each copy, as a larger library has a larger vocabulary."""
    return " ".join(w + "x" * copy if w.isalpha() and dice.random() < 0.05 else w for w in text.split(" "))


def save(path: Path, records: Iterable[dict]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def copies_of_the_public_libraries(count: int, folder: Path) -> list[Path]:
    dice, pages, cases, copies = random.Random(0), read_medquad(), load_cases("usmle"), range(1, count + 1)
    documents = ({"title": page.title, "text": varied(page.text, n, dice)} for n in copies for page in pages)
    solved = (
        {"id": f"{n} {c.id}", "reference": c.reference, "flags": c.flags, "stages": [varied(text, n, dice)]}
        for n in copies
        for c in cases
        for text in [c.stages[0].evidence[0].text]
    )
    return [
        save(folder / f"documents-{count}.jsonl", documents),
        save(folder / f"solved-{count}.jsonl", solved),
    ]


def seconds_a_case(router: ExpertRouter, cases: list[Case], mark: str) -> float:
    """The mark makes the texts new, or the knowledge base would remember them."""
    fresh = [
        Case(
            id=c.id,
            reference=c.reference,
            stages=[[f"{e.text}\n{mark}" for e in s.evidence] for s in c.stages],
        )
        for c in cases
    ]
    started = time.process_time()
    for case in fresh:
        router.diagnose(case)
    return (time.process_time() - started) / len(cases)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    cases, routers, indexing = load_cases("medqa", split="dev", limit=CASES), {0: ExpertRouter()}, {}
    seconds_a_case(ExpertRouter(library="examples"), cases, "start")
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, EXPERT_ROUTER_CACHE=folder):
        for count in (1, 10):
            sources, started = copies_of_the_public_libraries(count, Path(folder)), time.process_time()
            routers[count] = ExpertRouter(library=sources)
            indexing[count] = time.process_time() - started
    a_case = dict.fromkeys(routers, float("inf"))
    for turn in range(ROUNDS):
        for count, router in routers.items():
            a_case[count] = min(a_case[count], seconds_a_case(router, cases, "." * (count + 1) + "," * turn))
    rows = [
        ["none", "-", f"{a_case[0] * 1000:.0f}"],
        *([f"{count} times", f"{indexing[count]:.1f}", f"{a_case[count] * 1000:.0f}"] for count in indexing),
        ["ratio", f"{indexing[10] / indexing[1]:.1f}", f"{a_case[10] / a_case[1]:.2f}"],
    ]
    print_table(["library", "seconds to index", "milliseconds a case"], rows)


if __name__ == "__main__":
    main()
