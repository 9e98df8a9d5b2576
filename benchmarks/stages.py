"""Accuracy stage by stage, with intervals, and whether the router found the right field.

python benchmarks/stages.py RUN...

Several folders are taken as repeats: the stages are the first one's.

The shares are of cases with a correct entry in the first 1, 5 and 10 places of the fused differential, with
Wilson's intervals, and then the same by exact concept. "Right specialty" is the share of cases, among those
whose reference Mondo has, where an expert heard at the last stage owns it.
"""

import argparse

import numpy as np
from markdown_table import print_table

from expert_router import Run, load_run
from expert_router.eval.statistics import wilson
from expert_router.experts.profile import load_profiles
from expert_router.experts.roster import Roster
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge


def share(hits: int, cases: int) -> str:
    estimate = wilson(hits, cases)
    return f"{100 * estimate.value:.1f} [{100 * estimate.ci[0]:.0f}, {100 * estimate.ci[1]:.0f}]"


def print_stages(run: Run) -> None:
    flags = sorted({flag for grade in run.grades for flag in grade.flags})
    groups = {"all": run.grades} | {
        f"without {f}": [g for g in run.grades if f not in g.flags] for f in flags
    }
    rows = []
    for name, grades in groups.items():
        for stage in range(max((len(grade.stages) for grade in grades), default=0)):
            reached = [grade.stages[stage] for grade in grades if stage < len(grade.stages)]
            correct, exact = (
                [sum(rank is not None and rank <= k for rank in ranks) for k in (1, 5, 10)]
                for ranks in ([s.correct_rank for s in reached], [s.rank for s in reached])
            )
            exactly = ", ".join(f"{100 * hits / len(grades):.1f}" for hits in exact)
            tops = (share(hits, len(grades)) for hits in correct)
            rows.append([f"{name} ({len(grades)})", stage + 1, *tops, exactly])
    print_table(["cases", "stage", "correct", "in the top 5", "in the top 10", "by exact concept"], rows)


def right_specialty(runs: list[Run], roster: Roster) -> str:
    """Whether an expert whose opinion counted at the last stage owns the reference, where Mondo has it."""
    hits = []
    for result in (result for run in runs for result in run.results):
        diseases = (
            roster.knowledge.ontology.link(result.reference) if isinstance(result.reference, str) else []
        )
        rounds = next((stage.routing for stage in reversed(result.stages) if stage.routing), ())
        heard = [roster.ids.index(e) for r in rounds for e in r.experts + r.standing if e in roster.ids]
        if diseases and (heard or not rounds):
            hits.append(bool(roster.owners[np.ix_(heard, diseases)].any()))
    return f"{np.mean(hits):.1%}" if hits else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", metavar="RUN")
    runs = [load_run(folder) for folder in parser.parse_args().runs]
    print_stages(runs[0])
    roster = Roster(load_profiles(), load_knowledge(Sources.packaged()))
    print(f"right specialty: {right_specialty(runs, roster)}")


if __name__ == "__main__":
    main()
