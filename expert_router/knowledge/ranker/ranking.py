"""From features to a probability for every disease.

benchmarks/fit_ranker.py fits the weights on the packaged ontologies, with MAC's dev cases weighing most.
The priors therefore favour rare disease, and are not prevalence in a clinic. The ranker is poor at common
disease and at picture quizzes.
"""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from expert_router.knowledge.ranker.features import Features
from expert_router.knowledge.ranker.index import Floats


@dataclass(frozen=True)
class RankerWeights:
    """A conditional logit over all diseases and one more outcome: none of them."""

    features: dict[str, float]
    none_of_them: float
    ceiling: float
    power: float
    """The logit is too sure of its favourites, so its p is reported as ceiling * p ** power."""
    commonness: dict[str, float]
    """The share of cases that hold each everyday word stem or HPO id. Such words say little."""

    def probabilities(self, features: Features) -> Floats:
        scores = np.zeros_like(next(iter(features.values())), dtype=np.float32)
        for name, weight in self.features.items():
            scores += np.float32(weight) * features[name]
        highest = max(float(scores.max()), self.none_of_them)
        odds = np.exp(scores - np.float32(highest))
        shares = odds / np.float32(odds.sum() + np.exp(self.none_of_them - highest))
        return self.calibrated(shares)

    def calibrated(self, shares: Floats) -> Floats:
        return np.asarray(np.float32(self.ceiling) * shares ** np.float32(self.power))

    def shares(self, probabilities: Floats) -> Floats:
        """The logit's own p again. What they leave of 1 is the share of "none of them"."""
        return np.asarray((probabilities / np.float32(self.ceiling)) ** np.float32(1 / self.power))


@cache
def shipped_weights() -> RankerWeights:
    return RankerWeights(**json.loads(files(__package__).joinpath("weights.json").read_text("utf-8")))
