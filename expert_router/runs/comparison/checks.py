"""Refusing runs whose comparison would mislead."""

from collections.abc import Sequence
from itertools import combinations

from expert_router.core.errors import InputError
from expert_router.core.results import Result
from expert_router.files.tables import listed
from expert_router.runs.run import Run, stored_grades

_IDS_SHOWN = 5


def check_comparable(runs: Sequence[Run]) -> None:
    for first, second in combinations(runs, 2):
        if first.path.samefile(second.path):
            raise InputError(f"{second.path} is given twice. Name each run folder once.")
        _check_leads(first, second)
    for run in runs:
        _check_finished(run)
    for run in runs[1:]:
        _check_cases(runs[0], run)


def _check_leads(first: Run, second: Run) -> None:
    one, other = first.info.settings, second.info.settings
    if one.leads != other.leads and one.strategy != other.strategy:
        raise InputError(
            f"{first.path} ({one.strategy}) and {second.path} ({other.strategy}) differ in strategy, and "
            f"only {(first if one.leads else second).path} was shown leads, so a difference could come from "
            "either. Keep leads the same across strategies, or compare one strategy with and without them."
        )


def _check_finished(run: Run) -> None:
    # Counting results spares an interrupted run from being graded only to be refused.
    done = len(stored_grades(run) or run.results)
    if done < run.info.case_count:
        raise InputError(
            f"{run.path} is unfinished: only {done:,} of its {run.info.case_count:,} cases are done. "
            "Finish it before comparing."
        )


def _check_cases(first: Run, second: Run) -> None:
    ours, theirs = ([grade.case_id for grade in run.grades] for run in (first, second))
    if extras := [
        f"Only {run.path} has {listed(sorted(extra), _IDS_SHOWN)}."
        for run, extra in ((first, set(ours) - set(theirs)), (second, set(theirs) - set(ours)))
        if extra
    ]:
        raise InputError(f"The runs' cases differ. {' '.join(extras)} Run both on the same cases.")
    if first.info.cases_hash == second.info.cases_hash:
        return
    others = {result.case_id: result for result in second.results}
    changed = [result.case_id for result in first.results if _differ(result, others[result.case_id])]
    how = "but other content: the hashes of their stages and references differ"
    if changed:
        how = f"but other content: the evidence or the reference differs in {listed(changed, _IDS_SHOWN)}"
    raise InputError(
        f"{first.path} and {second.path} have the same case ids, {how}. Run both on the same list of cases."
    )


def _differ(one: Result, other: Result) -> bool:
    if any(stage.inquiry for stage in one.stages + other.stages):
        return one.reference != other.reference
    ours, theirs = ([item.text for stage in r.stages for item in stage.evidence] for r in (one, other))
    # A run that stopped early, or failed, holds only the beginning of the evidence.
    shared = min(len(ours), len(theirs))
    return one.reference != other.reference or ours[:shared] != theirs[:shared]


def check_signatures(first: Run, second: Run) -> None:
    ours, theirs = first.summary.score_signature, second.summary.score_signature
    if ours != theirs:
        raise InputError(
            f"The runs were scored differently: {first.path} by {ours}, and {second.path} by {theirs}. "
            "Run.rescore mends that without asking the panel again: call load_run(folder).rescore() on each."
        )
