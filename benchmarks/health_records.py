"""Decision F1 on a database in the format of MIMIC-IV, beside always giving the most frequent answers.

python benchmarks/health_records.py FOLDER --out runs/records [--limit N] [--model NAME --api-base URL]
python benchmarks/health_records.py FOLDER --out runs/records --memory

Each admission is run with its evidence handed over (curated), and with seeking. Its precedents are those of
every other patient, in either split. The baseline gives the N most frequent decisions of the other patients,
with N chosen on dev. Intervals and tests resample patients. The rows "all" include the dev patients, on whom
the settings were tuned.

`--memory` gives the peak memory of the same admissions among ten times the patients, as a ratio.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import duckdb
import numpy as np
from markdown_table import print_table

from expert_router import Case, ExpertRouter, load_cases
from expert_router.ehr.database import open_database
from expert_router.ehr.precedents import Precedents, load_precedents
from expert_router.eval.statistics import Bootstrap, mean
from expert_router.tasks.decision_f1 import decision_f1

KINDS = ("diagnosis", "procedure", "medication")
COUNTS = (1, 2, 3, 5, 8, 10, 12, 15, 20, 25)
COPIES, ADMISSIONS = 10, 100


def most_frequent(precedents: Precedents, cases: list[Case], kind: str, count: int) -> dict[str, float]:
    scores = {}
    for case in cases:
        stages = [
            decision_f1(precedents.most_frequent(case.patient, number, kind, count), true)
            for number, stage in enumerate(case.stages, 1)
            if (true := [decision for decision in stage.reference.decisions if decision.kind == kind])
        ]
        if stages:
            scores[case.id] = fmean(stages)
    return scores


def accuracy(options: argparse.Namespace) -> None:
    cases = load_cases(options.folder, limit=options.limit)
    precedents, dev = (
        load_precedents(open_database(options.folder.resolve())),
        [c for c in cases if c.split == "dev"],
    )
    runs = {
        name: ExpertRouter(options.model, api_base=options.api_base, seek=seek).run(
            cases, options.out / name, progress=False
        )
        for name, seek in (("curated", False), ("seeking", True))
    }
    rows = []
    for kind in KINDS:
        count = max(COUNTS, key=lambda n: sum(most_frequent(precedents, dev, kind, n).values()))
        baseline = most_frequent(precedents, cases, kind, count)
        for split in ("test", None):
            chosen = [case for case in cases if case.id in baseline and split in (None, case.split)]
            if not chosen:
                continue
            bootstrap = Bootstrap([case.patient for case in chosen])
            scores = [
                {g.case_id: g.stage_scores.get(f"{kind} F1") for g in run.grades} for run in runs.values()
            ]
            means = [mean(np.array([arm[case.id] for case in chosen])) for arm in (baseline, *scores)]
            leads = (bootstrap.difference(own, means[0]).p_value for own in means[1:])
            figures = (f"{bootstrap.estimate(own):.3f}" for own in means)
            rows.append(
                [
                    kind,
                    f"{split or 'all'} ({len(chosen)})",
                    count,
                    *figures,
                    ", ".join(f"{p:.3f}" for p in leads),
                ]
            )
    print_table(["decision", "admissions", "N", "the N most frequent", *runs, "p"], rows)
    print({name: f"{run.summary.failed} of {run.summary.cases} failed" for name, run in runs.items()})
    print(runs["seeking"].summary.process)


def enlarged(folder: Path, target: Path) -> Path:
    """Each patient ten times, under new ids."""
    target.mkdir(parents=True, exist_ok=True)
    for file in folder.glob("*/*.csv.gz"):
        table = duckdb.read_csv(str(file), all_varchar=True)
        ids = [
            f"{name}::BIGINT + copy * 100000000 AS {name}"
            for name in ("subject_id", "hadm_id")
            if name in table.columns
        ]
        copies = f"SELECT rows.* REPLACE ({', '.join(ids)}) FROM rows, range({COPIES}) AS copies(copy)"
        (table.query("rows", copies) if ids else table).to_csv(str(target / file.name))
    return target


def memory(options: argparse.Namespace) -> None:
    peaks = []
    for name, folder in (
        ("once", options.folder),
        ("ten-times", enlarged(options.folder, options.out / "files")),
    ):
        command = ["run", folder, "--seek", "--limit", ADMISSIONS, "--out", options.out / name]
        process = subprocess.Popen(
            [sys.executable, "-m", "expert_router", *map(str, command)], stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        peaks.append(usage.ru_maxrss)
    print(f"The same admissions among {COPIES} times the patients: memory x{peaks[1] / peaks[0]:.2f}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--limit", type=int)
    parser.add_argument("--model")
    parser.add_argument("--api-base")
    parser.add_argument("--memory", action="store_true", help="measure peak memory instead")
    arguments = parser.parse_args()
    (memory if arguments.memory else accuracy)(arguments)
