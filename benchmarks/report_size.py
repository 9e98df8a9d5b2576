"""The report of 3,000 cases: its size against the run's own files, and its speed against a report of 30.

The cases are the bundled examples over and over. Each is packed by itself, so repeats win nothing.
One run is by knowledge experts, and one by a scripted model on loopback, so that it has prompts.
It needs playwright, and Chromium on PATH.

python benchmarks/report_size.py
"""

import argparse
import json
import shutil
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from expert_router import ExpertRouter, load_cases, write_report

sys.path.append(str(Path(__file__).parent.parent / "tests"))

import offline_chromium
from model_server import ModelServer

FEW, MANY = 30, 3000
TRIES = 7


def grown(source: Path, cases: int) -> Path:
    folder = source.with_name(f"{source.name}-{cases}")
    shutil.copytree(source, folder)
    for file in (folder / "results.jsonl", folder / "grades.jsonl"):
        records = [json.loads(line) for line in file.read_bytes().splitlines()]
        with file.open("w") as stream:
            for number, record in enumerate(islice(cycle(records), cases)):
                print(json.dumps(record | {"case_id": f"case-{number}"}, separators=(",", ":")), file=stream)
    if not (folder / "calls.sqlite").exists():
        return folder
    originals = islice(cycle(record["case_id"] for record in records), cases)
    with closing(sqlite3.connect(folder / "calls.sqlite")) as ledger, ledger:
        if calls := ledger.execute("SELECT * FROM calls").fetchall():
            ledger.execute("DELETE FROM calls")
            ledger.executemany(
                f"INSERT INTO calls VALUES ({', '.join('?' * len(calls[0]))})",
                (
                    (f"case-{n}", *call[1:])
                    for n, was in enumerate(originals)
                    for call in calls
                    if call[0] == was
                ),
            )
    return folder


def seconds(browser: Browser, report: Path) -> tuple[float, float]:
    """Until the table is there, and from there until a case is."""
    with browser.new_page(offline=True) as page:
        started = time.perf_counter()
        page.goto(report.as_uri())
        page.wait_for_selector(".cases a")
        opened = time.perf_counter()
        page.evaluate("location.hash = 'case=case-20'")
        page.wait_for_selector(".timeline")
        return opened - started, time.perf_counter() - opened


def written(folder: Path, prompts: bool) -> tuple[Path, float]:
    started = time.perf_counter()
    return write_report(
        folder, path=folder / f"{prompts}.html", prompts=prompts
    ), time.perf_counter() - started


def measure(browser: Browser, title: str, folders: list[Path], prompts: bool) -> None:
    written(folders[0], prompts)  # Whatever is loaded once is not counted.
    (few, short), (many, long) = (written(folder, prompts) for folder in folders)
    stored = [many.with_name(name) for name in ("results.jsonl", "calls.sqlite")]
    size, raw = many.stat().st_size, sum(file.stat().st_size for file in stored if file.exists())
    print(f"{title}, {MANY:,} cases:")
    print(f"  It is {size / 1e6:.1f} MB, {size / raw:.2f} of the size of the results and the ledger.")
    each = (long / MANY) / (short / FEW)
    print(f"  Writing it takes {each:.1f} times as long a case as with {FEW} cases ({long:.1f} s in all).")
    tries = [(seconds(browser, few), seconds(browser, many)) for _ in range(TRIES)]
    for step, name in enumerate(("Opening it", "Opening a case")):
        small, large = (median(pair[side][step] for pair in tries) for side in (0, 1))
        print(f"  {name} takes {large / small:.1f} times as long as with {FEW} cases ({large:.2f} s).")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    if not offline_chromium.PROGRAM:
        sys.exit("No Chromium or Chrome is on PATH.")
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as server:
        routers = {"knowledge": ExpertRouter(), "model": ExpertRouter("openai/scripted", api_base=server.url)}
        runs = [
            r.run(load_cases("examples"), Path(scratch, name), progress=False) for name, r in routers.items()
        ]
        knowledge, model = ([grown(run.path, cases) for cases in (FEW, MANY)] for run in runs)
        with sync_playwright() as playwright:
            browser = offline_chromium.launch(playwright)
            measure(browser, "Knowledge experts", knowledge, prompts=True)
            measure(browser, "A model, with prompts", model, prompts=True)
            measure(browser, "A model, without prompts", model, prompts=False)


if __name__ == "__main__":
    main()
