"""Accuracy against the budget of requests, for knowledge experts or for whichever model is given.

python benchmarks/seeking.py --out runs/seeking [--cases medqa] [--budgets 3 6 12] [--model NAME]

At each budget, chosen requests with the guards on and off are set against random ones, which are drawn from
the questions that knowledge experts choose among. The lead is in the share correct in the top 5, paired by
case, and its p is not corrected. All the evidence, and the opening alone, are the two bounds. The dev cases
of OncoRounds are among those that the questions and the matcher were fitted on.
"""

import argparse
from pathlib import Path

from markdown_table import print_table

from expert_router import ExpertRouter, compare, load_cases

ARMS = {
    "guards on": {},
    "guards off": {"closure_guard": False, "second_opinion_guard": False},
    "random": {"random_requests": True},
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--out", type=Path, required=True)
parser.add_argument("--cases", default="medqa")
parser.add_argument("--split", choices=["dev", "test", "all"], default="test")
parser.add_argument("--limit", type=int)
parser.add_argument("--budgets", type=int, nargs="+", default=[3, 6, 12])
parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS))
parser.add_argument("--model")
parser.add_argument("--api-base")
options = parser.parse_args()
cases = load_cases(
    options.cases, split=None if options.split == "all" else options.split, limit=options.limit
)


def run(name: str, seek: object):
    router = ExpertRouter(options.model, api_base=options.api_base, seek=seek)
    return router.run(cases, options.out / Path(options.cases).stem / name.replace(" ", "-"), progress=False)


given = run("given", False)
rows = [("all given", "", given, None), ("opening only", 0, run("opening", {"budget": 0}), None)]
for budget in options.budgets:
    runs = {name: run(f"{name} {budget}", {"budget": budget, **ARMS[name]}) for name in options.arms}
    rows += [
        (name, budget, arm, None if name == "random" else runs.get("random")) for name, arm in runs.items()
    ]

table = []
for name, budget, arm, random in rows:
    figures = compare(given, arm).arms[1] if arm is not given else compare(given, rows[1][2]).arms[0]
    lead = compare(random, arm).arms[1].differences["correct_top_5"] if random else None
    process = (arm.summary.process.get(key) for key in ("requests", "obtained", "premature_closure"))
    table.append(
        [
            name,
            budget,
            f"{figures.correct_top_5:.3f}",
            f"{lead.value:+.3f}, {lead.p_value:.3f}" if lead else "",
            f"{figures.clinfescore.value:.3f}",
            *("" if value is None else f"{value:.2f}" for value in process),
        ]
    )
print_table(
    [
        "arm",
        "budget",
        "correct in the top 5",
        "lead on random, p",
        "ClinFEScore",
        "requests",
        "obtained",
        "premature closure",
    ],
    table,
)
for name, budget, arm, _ in rows:
    if arm.summary.stage_scores:
        print(name, budget, arm.summary.stage_scores)
