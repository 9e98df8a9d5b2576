"""Processor time of two short commands with warm caches, as a ratio to another commit's.

python benchmarks/start_up.py COMMIT...

They are `run examples`, and the same with a model and `--dry-run`. This tree and each commit take turns, and
each time is the median of three, after one round that warms the caches.
"""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from statistics import median

ROOT = Path(__file__).parent.parent
COMMANDS = {"run examples": [], "--dry-run": ["--model", "openai/gpt-4o", "--dry-run"]}
REPEATS = 3


def seconds(source: Path, options: list[str], cache: Path) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        before = os.times()
        subprocess.run(
            [sys.executable, "-m", "expert_router", "run", "examples", "--out", "run", *options],
            cwd=scratch,
            env=os.environ | {"PYTHONPATH": str(source), "EXPERT_ROUTER_CACHE": str(cache)},
            capture_output=True,
            check=True,
        )
        after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def compare(commits: list[str], folder: Path) -> None:
    sources = {"this tree": ROOT} | {commit: folder / f"source-{n}" for n, commit in enumerate(commits)}
    for commit in commits:
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(sources[commit], filter="data")
    for name, options in COMMANDS.items():
        rounds = [
            [seconds(source, options, folder / "cache") for source in sources.values()]
            for _ in range(REPEATS + 1)
        ]
        ours, *others = map(median, zip(*rounds[1:], strict=True))
        ratios = (
            f"{ours / other:.2f} of {commit}'s {other:.1f} s"
            for commit, other in zip(commits, others, strict=True)
        )
        print(f"{name}: {ours:.1f} s, which is {' and '.join(ratios)}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commits", nargs="+", metavar="COMMIT", help="to compare with")
    commits = parser.parse_args().commits
    with tempfile.TemporaryDirectory() as scratch:
        compare(commits, Path(scratch))
