"""The batch runner under rate limits, outages, faults, kills and load, on MAC.

python benchmarks/runner.py [PART...]

A scripted server on loopback answers, with 32 requests in flight. Times leave out start-up and scoring,
unless they say otherwise.

  limits      A limit on prompt tokens a minute, as a bucket or a sliding window, with and without
              Retry-After. The time is a ratio to the least that the limit allows.
  outage      A minute of 503s or of dropped connections in mid-run, against an unbroken run.
  faults      A fifth of the requests meet a fault. A run that is killed ten times is set against one
              that is not.
  throughput  The time against the ideal of calls times delay over requests in flight, with and without
              the processes that read and encode the evidence.
  scaling     Time and peak memory of 300 cases against 30, with knowledge experts.
"""

import argparse
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from scripted_server import Answer, scripted_server

from expert_router import Run, load_cases, load_run

KILLS, DELAY, IN_FLIGHT = 10, 0.5, 32
CASES, TOKENS_A_MINUTE, OUTAGE_SECONDS = 100, 200_000, 60
AS_SHIPPED = "from expert_router.cli import main; main()"
IN_ONE_PROCESS = f"from expert_router import api; api._MANY_AT_ONCE *= 1000; {AS_SHIPPED}"


def start(cases: object, out: Path, *options: object, program: str = AS_SHIPPED) -> subprocess.Popen:
    arguments = [sys.executable, "-c", program, "run", cases, "--out", out, *options]
    return subprocess.Popen(list(map(str, arguments)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def with_model(address: str) -> list[object]:
    return ["--model", "openai/scripted", "--api-base", address, "--concurrency", IN_FLIGHT]


def lines_in(folder: Path) -> int:
    file = folder / "results.jsonl"
    return file.read_bytes().count(b"\n") if file.exists() else 0


def answers(run: Run) -> list[dict]:
    return [
        result.model_dump(exclude={"usage"}) | {"calls": result.usage.needed_calls} for result in run.results
    ]


def faults(folder: Path) -> None:
    ids, luck = [case.id for case in load_cases("mac")], random.Random(0)
    with scripted_server(fault_rate=0.2) as address:
        options = [*with_model(address), "--timeout", 3]
        start("mac", folder / "unbroken", *options).wait()
        for lines in sorted(luck.sample(range(len(ids) - 2 * IN_FLIGHT), KILLS)):
            process, before = start("mac", folder / "killed", *options), lines_in(folder / "killed")
            while lines_in(folder / "killed") <= max(lines, before) and process.poll() is None:
                time.sleep(0.1)
            time.sleep(luck.uniform(0, 0.2))
            process.kill()
            assert process.wait() != 0, "the run ended before it could be killed"
        start("mac", folder / "killed", *options).wait()
    unbroken, killed = (load_run(folder / name) for name in ("unbroken", "killed"))
    for run in (unbroken, killed):
        once_each = [result.case_id for result in run.results] == ids and lines_in(run.path) == len(ids)
        outcomes = [call.outcome for call in run.ledger()]
        counts = {outcome: outcomes.count(outcome) for outcome in sorted(set(outcomes))}
        print(f"{run.path.name}: every case once: {once_each}; failed: {run.summary.failed}; {counts}")
    print(f"Killed {KILLS} times, the same results and calls: {answers(killed) == answers(unbroken)}")


def limits(folder: Path) -> None:
    """The account's first minute of tokens is there at the start, so only the rest must be waited for."""
    for slides, says_when in product((False, True), repeat=2):
        limit = {"tokens": TOKENS_A_MINUTE, "seconds": 60, "slides": slides, "says_when": says_when}
        out = folder / f"limit-{slides}-{says_when}"
        with scripted_server(delay=DELAY, limit=limit) as address:
            start("mac", out, *with_model(address), "--limit", CASES).wait()
        run = load_run(out)
        summary, refused = run.summary, [call.refused for call in run.ledger()]
        minutes = summary.paid.prompt_tokens / TOKENS_A_MINUTE - 1
        # A sliding window gives each token back a whole minute later, and not before.
        allowed = 60 * (math.ceil(minutes) if slides else minutes)
        print(
            f"{'Sliding window' if slides else 'Bucket'}, {'with' if says_when else 'without'} Retry-After: "
            f"{summary.cases} cases, {summary.failed} failed, {summary.expert_failures} opinions lost, "
            f"{sum(refused) / len(refused):.1%} of {len(refused)} requests refused, "
            f"{run.info.seconds / allowed:.2f} times the {allowed:.0f} s that the limit allows."
        )


def outage(folder: Path) -> None:
    runs, priced = {}, ["--limit", CASES, "--price", "openai/scripted=2.5,10"]
    for name, answer in {"unbroken": None, "503": Answer(status=503), "dropped": Answer(drop=True)}.items():
        with scripted_server(delay=DELAY, outage=answer and (300, OUTAGE_SECONDS, answer)) as address:
            code = start("mac", folder / f"outage-{name}", *with_model(address), *priced).wait()
        run = runs[name] = load_run(folder / f"outage-{name}")
        calls, unbroken = list(run.ledger()), runs["unbroken"]
        print(
            f"{name}: exit code {code}; the unbroken run's results: {answers(run) == answers(unbroken)}; "
            f"{sum(call.refused for call in calls)} requests refused; "
            f"${sum(call.at_most for call in calls if call.cost is None):.2f} held; "
            f"longer by {(run.info.seconds - unbroken.info.seconds) / OUTAGE_SECONDS:.2f} of the outage."
        )


def throughput(folder: Path) -> None:
    for name, program in {"as shipped": AS_SHIPPED, "in one process": IN_ONE_PROCESS}.items():
        with scripted_server(delay=DELAY) as address:
            start("mac", folder / name, *with_model(address), program=program).wait()
        run = load_run(folder / name)
        ideal = run.summary.paid.calls * DELAY / IN_FLIGHT
        print(f"{run.summary.paid.calls} calls, {name}, take {run.info.seconds / ideal:.2f} times the ideal.")


def scaling(folder: Path) -> None:
    figures = []
    for limit in (30, 300):
        out = folder / f"scaling-{limit}"
        started = time.perf_counter()
        usage = os.wait4(start("mac", out, "--limit", limit).pid, 0)[2]
        figures.append((load_run(out).info.seconds, time.perf_counter() - started, usage.ru_maxrss))
    cases, whole, memory = (many / few for few, many in zip(*figures, strict=True))
    print(f"Ten times the cases: time x{cases:.1f} (x{whole:.1f} with start-up), memory x{memory:.2f}.")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (limits, outage, faults, throughput, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}; all by default")
    names = parser.parse_args().parts or parts
    if unknown := set(names) - set(parts):
        parser.error(f"there is no part called {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            parts[name](Path(scratch))
