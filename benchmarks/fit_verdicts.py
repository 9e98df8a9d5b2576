"""Fits the verdict's thresholds, for the best balanced accuracy.

python benchmarks/fit_verdicts.py --out expert_router/eval/scoring/thresholds.json

It is the last of the score's three fits, after fit_conclusions.py and fit_sameness.py. It needs only the dev
splits of CRAFT-MD and MTS-Dialog, which are downloaded.
"""

import json
import sys

import numpy as np
from labelled_pairs import labelled_pairs
from weights_output import fit_parser, write_fit

from expert_router import Scorer
from expert_router.eval.scoring import arithmetic

# MTS-Dialog's labels are fact F1s. These are the ones from which a summary counts as each.
CORRECT_FROM, PARTLY_FROM = 0.9, 1 / 3


def best_cut(scores: np.ndarray, truth: np.ndarray) -> float:
    """The middle of the cuts with the best balanced accuracy."""
    cuts = np.arange(5, 100, 5) / 100
    merits = np.array([(scores >= cut)[truth].mean() + (scores < cut)[~truth].mean() for cut in cuts])
    best = cuts[merits == merits.max()]
    print(
        f"cut {best[len(best) // 2]}: balanced accuracy {merits.max() / 2:.3f} on {len(scores)} pairs",
        file=sys.stderr,
    )
    return float(best[len(best) // 2])


def main() -> None:
    out = fit_parser(__doc__).parse_args().out
    rows = []
    for name in ("CRAFT-MD", "MTS-Dialog"):
        pairs = labelled_pairs(name, "dev")
        for pair, score in zip(
            pairs, Scorer().score_all((p.prediction, p.reference) for p in pairs), strict=True
        ):
            # CRAFT-MD calls a subtype wrong and a parent right. That rule of its own is not to be learnt.
            if name == "CRAFT-MD" and any(match.relation in ("subtype", "parent") for match in score.matches):
                continue
            is_consistent = arithmetic.is_consistent(score.matches + score.contradicted)
            eligible = score.verdict == "correct" if score.aspects else is_consistent
            rows.append((score.f1 or 0.0, eligible, float(pair.label)))
    f1, eligible, labels = np.array(rows).T
    thresholds = {
        "correct": best_cut(f1 * eligible, labels >= CORRECT_FROM),
        "partly": best_cut(f1, labels >= PARTLY_FROM),
    }
    write_fit(json.dumps(thresholds), out)


if __name__ == "__main__":
    main()
