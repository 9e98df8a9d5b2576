"""The report of 3,000 cases: its size against the results', and its speed against a report of 30.

The cases are the bundled examples over and over. Each is packed by itself, so repeats win nothing.
It needs playwright, and Chromium on PATH.
"""

import argparse
import json
import shutil
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from expert_router import ExpertRouter, load_cases, write_report

sys.path.append(str(Path(__file__).parent.parent / "tests"))

import offline_chromium

FEW, MANY = 30, 3000
TRIES = 7


def grown(source: Path, cases: int) -> Path:
    folder = source.with_name(str(cases))
    shutil.copytree(source, folder)
    for file in (folder / "results.jsonl", folder / "grades.jsonl"):
        records = [json.loads(line) for line in file.read_bytes().splitlines()]
        with file.open("w") as stream:
            for number, record in enumerate(islice(cycle(records), cases)):
                print(json.dumps(record | {"case_id": f"case-{number}"}, separators=(",", ":")), file=stream)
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


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    if not offline_chromium.PROGRAM:
        sys.exit("No Chromium or Chrome is on PATH.")
    with tempfile.TemporaryDirectory() as scratch:
        run = ExpertRouter().run(load_cases("examples"), Path(scratch, "examples"), progress=False)
        few, many = (write_report(grown(run.path, cases)) for cases in (FEW, MANY))
        size, raw = many.stat().st_size, many.with_name("results.jsonl").stat().st_size
        print(f"The report of {MANY:,} cases is {size / 1e6:.1f} MB, {size / raw:.2f} of its results' size.")
        with sync_playwright() as playwright:
            browser = offline_chromium.launch(playwright)
            tries = [(seconds(browser, few), seconds(browser, many)) for _ in range(TRIES)]
    for step, name in enumerate(("Opening it", "Opening a case")):
        small, large = (median(pair[side][step] for pair in tries) for side in (0, 1))
        print(f"{name} takes {large / small:.1f} times as long as with {FEW} cases ({large:.2f} s).")


if __name__ == "__main__":
    main()
