"""Staged cases: their model, the public data sets and the readers of users' files."""

from expert_router.cases.checking import CaseCheck, check_cases
from expert_router.cases.loading import load_cases
from expert_router.core.case import NOT_A_DIAGNOSIS, QUESTION, Case, Evidence, Reference, Split, Stage

__all__ = [
    "NOT_A_DIAGNOSIS",
    "QUESTION",
    "Case",
    "CaseCheck",
    "Evidence",
    "Reference",
    "Split",
    "Stage",
    "check_cases",
    "load_cases",
]
