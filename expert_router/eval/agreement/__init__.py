"""How well a score agrees with people's labels."""

from expert_router.eval.agreement.accuracy import Grading
from expert_router.eval.agreement.baselines import text_baselines
from expert_router.eval.agreement.from_files import correlate_pairs
from expert_router.eval.agreement.from_values import correlate
from expert_router.eval.agreement.results import Agreement, Baseline, LeftOut, Point, Raters

__all__ = [
    "Agreement",
    "Baseline",
    "Grading",
    "LeftOut",
    "Point",
    "Raters",
    "correlate",
    "correlate_pairs",
    "text_baselines",
]
