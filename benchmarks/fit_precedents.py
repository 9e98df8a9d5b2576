"""Searches for the `Tuning` of decisions by precedent, on the dev patients.

python benchmarks/fit_precedents.py mimic-iv-demo

It replaces no file: copy what it prints into the defaults of that class, in expert_router/ehr/precedents.py.
It comes last, and no other fit uses it. It needs a folder in the format of MIMIC-IV. The shipped defaults are
from PhysioNet's demo, which is not distributed with this project.
"""

import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from weights_output import fit_parser, write_fit

from expert_router import Case, load_cases
from expert_router.ehr.database import open_database
from expert_router.ehr.precedents import Precedents, Tuning, load_precedents
from expert_router.tasks.decision_f1 import decision_f1

CHOICES = {
    "neighbours": (15, 30, 60, 120),
    "sharpness": (1.0, 2.0, 3.0),
    "carried": (0.15, 0.25, 0.4, 0.6),
    "telling": (0.0, 0.3, 0.6, 1.0),
}
LEAST = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6)
KINDS = ("diagnosis", "procedure", "medication")


def merit(cases: list[Case], precedents: Precedents, tuning: Tuning) -> tuple[float, Tuning, list[float]]:
    """The sum of the three F1s, each at its best threshold."""
    scores = {(kind, least): [] for kind in KINDS for least in LEAST}
    for case in cases:
        for number, stage in enumerate(case.stages, 1):
            evidence = [item for earlier in case.stages[:number] for item in earlier.evidence]
            ranked = precedents.supported(case.patient, number, evidence, tuning)
            for (kind, least), kept in scores.items():
                if true := [decision for decision in stage.reference.decisions if decision.kind == kind]:
                    kept.append(
                        decision_f1([d for s, d in ranked if s >= least and d.kind == kind][:60], true)
                    )
    best = [max((fmean(scores[kind, least]), least) for least in LEAST) for kind in KINDS]
    return (
        sum(f1 for f1, _ in best),
        replace(tuning, least=tuple(least for _, least in best)),
        [f1 for f1, _ in best],
    )


def main() -> None:
    parser = fit_parser(__doc__)
    parser.add_argument("folder", type=Path, help="a database in the format of MIMIC-IV")
    options = parser.parse_args()
    cases = load_cases(options.folder, split="dev")
    precedents = load_precedents(open_database(options.folder.resolve()))
    found = merit(cases, precedents, Tuning())
    for name, values in CHOICES.items():
        others = [replace(found[1], **{name: value}) for value in values if value != getattr(found[1], name)]
        found = max(
            [found, *(merit(cases, precedents, other) for other in others)], key=lambda tried: tried[0]
        )
        print(found[1], [round(f1, 3) for f1 in found[2]], file=sys.stderr)
    write_fit(repr(found[1]), options.out)


if __name__ == "__main__":
    main()
