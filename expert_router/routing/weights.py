"""What benchmarks/fit_router.py fitted."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files


@dataclass(frozen=True)
class RouterWeights:
    signals: dict[str, float]
    worth_another_expert: float
    """The unclaimed probability for which the adaptive router wakes one more expert."""
    most_useful: list[str]
    """The experts in the order in which each covers most of the dev cases that those before it miss."""


@cache
def shipped_weights() -> RouterWeights:
    return RouterWeights(**json.loads(files(__package__).joinpath("weights.json").read_text("utf-8")))
