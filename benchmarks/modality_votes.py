"""Whether averaging more modality agents worsens calibration, from the opinions in runs of `vote`.

python benchmarks/modality_votes.py runs/outcomes/*/vote

The runs are those of benchmarks/outcomes.toml. Each row is the mean over every choice of so many agents, on
the cases that have a known outcome and every modality.
"""

import argparse
from itertools import combinations

import numpy as np
from markdown_table import print_table

from expert_router import load_run
from expert_router.eval.risk import TITLES, risk_statistic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", metavar="RUN")
    for path in parser.parse_args().runs:
        run = load_run(path)
        known = [result for result in run.results if result.outcome.happened is not None]
        happened = np.array([result.outcome.happened for result in known], dtype=float)
        votes = [{o.expert: o.risk for stage in r.stages for o in stage.opinions} for r in known]
        agents = list(dict.fromkeys(agent for vote in votes for agent in vote))
        complete = [number for number, vote in enumerate(votes) if len(vote) == len(agents)]
        risks = np.array([[votes[number][agent] for agent in agents] for number in complete])

        rows = []
        for size in range(1, len(agents) + 1):
            figures = [
                risk_statistic(risks[:, chosen].mean(axis=1), happened[complete])(np.ones((1, len(risks))))[0]
                for chosen in combinations(range(len(agents)), size)
            ]
            rows.append([size, *(f"{figure:.3f}" for figure in np.mean(figures, axis=0))])
        print(f"{run.info.settings.task}: {len(complete):,} cases with every modality\n")
        print_table(["agents averaged", *TITLES.values()], rows)


if __name__ == "__main__":
    main()
