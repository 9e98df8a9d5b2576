"""Sparse multi-stage expert routing for research on diagnostic reasoning. Not a medical device."""

from importlib import import_module
from typing import TYPE_CHECKING

# Type checkers read the imports. At run time each name is imported when it is first used.
if TYPE_CHECKING:
    from expert_router.api import ExpertRouter as ExpertRouter
    from expert_router.cases import check_cases as check_cases
    from expert_router.cases import load_cases as load_cases
    from expert_router.core.case import Case as Case
    from expert_router.core.case import Evidence as Evidence
    from expert_router.core.case import Stage as Stage
    from expert_router.core.errors import ExpertRouterError as ExpertRouterError
    from expert_router.core.errors import InputError as InputError
    from expert_router.core.errors import LimitError as LimitError
    from expert_router.core.errors import ModelError as ModelError
    from expert_router.core.limits import Limits as Limits
    from expert_router.core.results import Result as Result
    from expert_router.core.results import StageResult as StageResult
    from expert_router.core.settings import Seeking as Seeking
    from expert_router.eval.agreement import Agreement as Agreement
    from expert_router.eval.agreement import correlate as correlate
    from expert_router.eval.agreement import correlate_pairs as correlate_pairs
    from expert_router.eval.agreement import text_baselines as text_baselines
    from expert_router.eval.scoring import CorpusScore as CorpusScore
    from expert_router.eval.scoring import Score as Score
    from expert_router.eval.scoring import Scorer as Scorer
    from expert_router.eval.scoring import clinfescore as clinfescore
    from expert_router.files.rows import to_csv as to_csv
    from expert_router.files.rows import to_frame as to_frame
    from expert_router.report.case_view import show_case as show_case
    from expert_router.report.comparison_plot import plot_comparison as plot_comparison
    from expert_router.report.html_file import write_report as write_report
    from expert_router.report.scatter import plot_agreement as plot_agreement
    from expert_router.runs import Run as Run
    from expert_router.runs import load_run as load_run
    from expert_router.runs.comparison.model import Comparison as Comparison
    from expert_router.runs.comparison.pairing import compare as compare
    from expert_router.runs.consultation import Consultation as Consultation
    from expert_router.runs.sheets import correlate_run as correlate_run
    from expert_router.runs.sheets import export_sheet as export_sheet
    from expert_router.runs.sheets import score_run as score_run
    from expert_router.runs.trajectories import export_trajectories as export_trajectories

_EXPORTS = {
    "api": ["ExpertRouter"],
    "cases": ["check_cases", "load_cases"],
    "core.case": ["Case", "Evidence", "Stage"],
    "core.errors": ["ExpertRouterError", "InputError", "LimitError", "ModelError"],
    "core.limits": ["Limits"],
    "core.results": ["Result", "StageResult"],
    "core.settings": ["Seeking"],
    "eval.agreement": ["Agreement", "correlate", "correlate_pairs", "text_baselines"],
    "eval.scoring": ["CorpusScore", "Score", "Scorer", "clinfescore"],
    "files.rows": ["to_csv", "to_frame"],
    "report.case_view": ["show_case"],
    "report.comparison_plot": ["plot_comparison"],
    "report.html_file": ["write_report"],
    "report.scatter": ["plot_agreement"],
    "runs": ["Run", "load_run"],
    "runs.comparison.model": ["Comparison"],
    "runs.comparison.pairing": ["compare"],
    "runs.consultation": ["Consultation"],
    "runs.sheets": ["correlate_run", "export_sheet", "score_run"],
    "runs.trajectories": ["export_trajectories"],
}
_HOMES = {name: home for home, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
