"""The size of a consultation's file, and the time of one addition, as short additions pile up.

python benchmarks/consultation_size.py [ADDITIONS...]

The additions are the sentences of the bundled examples, over and over. They go to knowledge experts, and to a
scripted model that answers at once. The time is the median of the last ten.
"""

import argparse
import sqlite3
import tempfile
import time
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from scripted_server import scripted_server

from expert_router import ExpertRouter, load_cases


def sentences() -> list[str]:
    texts = [item.text for case in load_cases("examples") for stage in case.stages for item in stage.evidence]
    return [sentence for text in texts for sentence in text.split(". ")]


def prompt_bytes(path: Path) -> float:
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT total(length(prompt)) FROM calls").fetchone()[0]


def measure(experts: str, router: ExpertRouter, counts: list[int]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        live, seconds = router.consultation(Path(scratch, "live.sqlite")), []
        for count, sentence in enumerate(islice(cycle(sentences()), max(counts)), 1):
            started = time.perf_counter()
            live.add(sentence)
            seconds.append(time.perf_counter() - started)
            if count in counts:
                size = sum(file.stat().st_size for file in Path(scratch).iterdir())
                megabytes = f"{size / 1e6:.2f} | {prompt_bytes(live.path) / 1e6:.2f}"
                print(f"| {experts} | {count} | {megabytes} | {median(seconds[-10:]):.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("additions", nargs="*", type=int, default=[50, 100, 200])
    counts = parser.parse_args().additions
    print("| experts | additions | file, MB | the ledger's prompts in it, MB | seconds an addition |")
    print("|---|---|---|---|---|")
    measure("knowledge", ExpertRouter(), counts)
    with scripted_server() as address:
        measure("scripted model", ExpertRouter("openai/scripted", api_base=address), counts)


if __name__ == "__main__":
    main()
