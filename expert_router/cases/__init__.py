"""Staged cases: their model, the public data sets and the reader of users' files."""

from expert_router.cases.loading import load_cases
from expert_router.cases.model import NOT_A_DIAGNOSIS, QUESTION, Case, Evidence, Reference, Split, Stage

__all__ = ["NOT_A_DIAGNOSIS", "QUESTION", "Case", "Evidence", "Reference", "Split", "Stage", "load_cases"]
