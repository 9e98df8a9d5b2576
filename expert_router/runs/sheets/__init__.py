"""Clinicians' grades of runs on a blinded sheet, and the scores that they are set against."""

from expert_router.runs.sheets.export import export_sheet
from expert_router.runs.sheets.grading import correlate_run, correlate_runs
from expert_router.runs.sheets.scores import score_run

__all__ = ["correlate_run", "correlate_runs", "export_sheet", "score_run"]
