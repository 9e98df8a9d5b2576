"""ClinFEScore: grading a clinical text against a reference by its facts.

Each text is read into facts (`facts`), which are paired one to one for the most credit (`comparing`), weighed
by their roles (`weighting`) and added up (`arithmetic`). `Scorer` lists the limits that a user meets. These
are known too:

  - One foreign word in Latin letters looks like an unknown English name, and is scored as one.
  - A plan is found by words such as "plan", "recommend" and "start", so a bare regimen counts as a finding.
  - A pair whose texts are both near the longest allowed is slow.
"""

from expert_router.eval.scoring.corpus import CorpusScore
from expert_router.eval.scoring.score import Fact, Match, Score, Unmatched
from expert_router.eval.scoring.scorer import Scorer, clinfescore

__all__ = ["CorpusScore", "Fact", "Match", "Score", "Scorer", "Unmatched", "clinfescore"]
