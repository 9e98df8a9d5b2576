"""ClinFEScore: grading a clinical text against a reference by its facts."""

from expert_router.eval.scoring.corpus import CorpusScore
from expert_router.eval.scoring.score import Fact, Match, Score, Unmatched
from expert_router.eval.scoring.scorer import Scorer, clinfescore

__all__ = ["CorpusScore", "Fact", "Match", "Score", "Scorer", "Unmatched", "clinfescore"]
