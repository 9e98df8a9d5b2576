"""How the time to score grows from N pairs to 10 N, each run in a fresh scorer with no pair repeated.

python benchmarks/score_scaling.py

The pairs are those of CRAFT-MD, MTS-Dialog and K-QA, shuffled. Loading the scorer is not timed.
"""

import argparse
import random
import time

from labelled_pairs import SETS

from expert_router import Scorer
from expert_router.knowledge.ontology.sameness import load_sameness


def seconds(pairs: list[tuple[str, str]]) -> float:
    load_sameness.cache_clear()
    scorer = Scorer()
    started = time.perf_counter()
    scorer.score_all(pairs)
    return time.perf_counter() - started


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    pairs = sorted({(pair.prediction, pair.reference) for build in SETS.values() for pair in build()})
    random.Random(0).shuffle(pairs)
    tenth = len(pairs) // 10
    seconds(pairs[-20:])
    few, many = seconds(pairs[:tenth]), seconds(pairs[: 10 * tenth])
    print(f"{10 * tenth} pairs take {many / few:.1f} times as long as {tenth}.")


if __name__ == "__main__":
    main()
