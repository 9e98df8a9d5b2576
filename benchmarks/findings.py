"""How many of the findings that are read in a seeded sample of dev cases are right.

python benchmarks/findings.py --sheet sheet.csv [--sample 8]

The first call writes the sheet. Put 1 or 0 in each row's column `right`, and the same call gives the share.

The sample is of MAC, MedQA and NEJM. A row is right only if both its concept and its status are. The rules
were mended on the errors of samples 1 to 6, so those would flatter them. What the reading misses is not
counted, and the interval takes the findings as independent.
"""

import argparse
import csv
import random
from collections.abc import Iterator
from pathlib import Path

from expert_router import Case, load_cases
from expert_router.cases.findings import located_findings
from expert_router.eval.statistics import wilson

SIZES = {"mac": 18, "medqa": 8, "nejm": 4}
CONTEXT = 150


def sample(number: int) -> Iterator[Case]:
    """No case is in two samples."""
    for name, size in SIZES.items():
        cases = list(load_cases(name, split="dev"))
        random.Random(0).shuffle(cases)
        yield from cases[(number - 1) * size : number * size]


def rows_of(case: Case) -> Iterator[dict[str, str]]:
    for finding, text, start in located_findings(case):
        context = text[max(0, start - CONTEXT) : start + len(finding["text"]) + CONTEXT]
        yield {"case": case.id, **finding, "context": context, "right": ""}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sheet", type=Path, required=True)
    parser.add_argument("--sample", type=int, default=7, help="the rules were mended on 1 to 6")
    options = parser.parse_args()
    if not options.sheet.exists():
        rows = [row for case in sample(options.sample) for row in rows_of(case)]
        with options.sheet.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        print(f"{len(rows)} findings to label in {options.sheet}")
        return
    with options.sheet.open(encoding="utf-8", newline="") as file:
        labels = [row["right"].strip() for row in csv.DictReader(file)]
    if unlabelled := sum(label not in ("0", "1") for label in labels):
        parser.error(f"{unlabelled} rows of {options.sheet} have no label yet.")
    share = wilson(right := labels.count("1"), len(labels))
    print(f"{right} of {len(labels)} right: {share.value:.1%} [{share.ci[0]:.1%}, {share.ci[1]:.1%}]")


if __name__ == "__main__":
    main()
