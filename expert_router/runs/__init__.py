"""Batches of cases: the run folder, and the figures made from it."""

from expert_router.runs.run import Run, load_run

__all__ = ["Run", "load_run"]
