"""Refusing runs whose comparison would mislead."""

from collections.abc import Sequence
from itertools import combinations

from expert_router.core.errors import InputError
from expert_router.core.results import Result
from expert_router.core.settings import Settings
from expert_router.files.tables import listed
from expert_router.runs.corrections import is_same_reference
from expert_router.runs.folder import RunFolder
from expert_router.runs.run import Run, stored_grades

_IDS_SHOWN = 5
_SHARED = "Or pair the cases that the runs share, with --shared (shared=True in Python)."


def common_cases(runs: Sequence[Run], *, shared: bool) -> set[str]:
    """The ids to pair. Unless only the `shared` ones are asked for, every run must have them all."""
    check_tasks(runs)
    for first, second in combinations(runs, 2):
        check_distinct(first, second)
        _check_leads(first, second)
    for run in () if shared else runs:
        _check_finished(run)
    for run in () if shared else runs[1:]:
        _check_ids(runs[0], run)
    if not (ids := set.intersection(*map(_ids, runs))):
        raise InputError("No case is in all of these runs, so there is nothing to pair.")
    for run in runs[1:]:
        check_content(runs[0], run, ids)
    return ids


def check_tasks(runs: Sequence[Run]) -> None:
    def doing(run: Run) -> str:
        task = run.info.settings.task
        return f"{run.path} predicts {task!r}" if task else f"{run.path} makes diagnoses"

    for run in runs[1:]:
        if run.info.settings.task != runs[0].info.settings.task:
            raise InputError(
                f"{doing(runs[0])} and {doing(run)}, so their figures cannot be compared. "
                "Name runs of one task."
            )


def check_distinct(first: Run, second: Run) -> None:
    if first.path.samefile(second.path):
        raise InputError(f"{second.path} is given twice. Name each run folder once.")


def is_confounded(one: Settings, other: Settings) -> bool:
    return one.leads != other.leads and one.strategy != other.strategy


def _ids(run: Run) -> set[str]:
    return {grade.case_id for grade in run.grades}


def _check_leads(first: Run, second: Run) -> None:
    one, other = first.info.settings, second.info.settings
    if is_confounded(one, other):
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
            f"Finish it before comparing. {_SHARED}"
        )


def _check_ids(first: Run, second: Run) -> None:
    ours, theirs = _ids(first), _ids(second)
    if extras := [
        f"Only {run.path} has {listed(sorted(extra), _IDS_SHOWN)}."
        for run, extra in ((first, ours - theirs), (second, theirs - ours))
        if extra
    ]:
        raise InputError(f"The runs' cases differ. {' '.join(extras)} Run both on the same cases. {_SHARED}")


def check_content(first: Run, second: Run, ids: set[str]) -> None:
    """A case's hash holds its first reference, so one that was corrected since is compared by its result."""
    ours, theirs = first.info.known_cases, second.info.known_cases
    rehashed = {case_id for case_id in ids if ours.get(case_id) != theirs.get(case_id)}
    corrected = {correction.case_id for run in (first, second) for correction in run.corrections} & ids
    if not (doubted := rehashed | corrected):
        return
    one, other = (
        {r.case_id: r for r in RunFolder(run.path).results() if r.case_id in doubted}
        for run in (first, second)
    )
    both = f"{first.path} and {second.path}"
    if changed := [name for name in one if one[name].outcome != other[name].outcome]:
        how = f"the outcome or question differs in {listed(changed, _IDS_SHOWN)}. Run both on one list"
    elif changed := [case_id for case_id in one if evidence_differs(one[case_id], other[case_id])]:
        how = f"the evidence differs in {listed(changed, _IDS_SHOWN)}. Run both on the same list of cases"
    elif changed := [
        name for name in one if not is_same_reference(one[name].reference, other[name].reference)
    ]:
        how = f"the reference differs in {listed(changed, _IDS_SHOWN)}. Correct both alike with `rescore`"
    elif rehashed - corrected:
        how = "the hashes of their stages and references differ. Run both on the same list of cases"
    else:
        return
    raise InputError(f"{both} have the same case ids, but other content: {how}.")


def evidence_differs(one: Result, other: Result) -> bool:
    if any(stage.inquiry for stage in one.stages + other.stages):
        return False
    ours, theirs = ([item.text for stage in r.stages for item in stage.evidence] for r in (one, other))
    # A run that stopped early, or failed, holds only the beginning of the evidence.
    shared = min(len(ours), len(theirs))
    return ours[:shared] != theirs[:shared]


def check_signatures(first: Run, second: Run) -> None:
    ours, theirs = first.summary.score_signature, second.summary.score_signature
    if ours != theirs:
        raise InputError(
            f"The runs were scored differently: {first.path} by {ours}, and {second.path} by {theirs}. "
            "Run.rescore, or the command `rescore`, mends that without asking the panel again."
        )
