"""Comparing runs, case by case."""

import os
from collections.abc import Iterable, Mapping, Sequence

from expert_router.core.errors import InputError
from expert_router.core.results import NAMES_ANSWER
from expert_router.eval.scoring.signature import is_outdated
from expert_router.runs.cohort import predictions, with_known_outcome
from expert_router.runs.comparison.arms import ArmRuns, measured_arms, with_corrected_tests
from expert_router.runs.comparison.checks import check_signatures, common_cases
from expert_router.runs.comparison.model import Comparison
from expert_router.runs.comparison.notes import notes_on, notes_on_risks
from expert_router.runs.comparison.risks import with_risk_figures
from expert_router.runs.run import Run, opened_run, scored_afresh


def pool(runs: Sequence[Run]) -> list[list[Run]]:
    """Each run joins the first arm from whose every run it differs in the seed, and in nothing else."""
    arms: list[list[Run]] = []
    for run in runs:
        if home := next((arm for arm in arms if all(_is_repeat(run, member) for member in arm)), None):
            home.append(run)
        else:
            arms.append([run])
    return arms


def _is_repeat(run: Run, other: Run) -> bool:
    ours, theirs = run.info.settings, other.info.settings
    return (
        ours.seed != theirs.seed
        and ours.model_dump(exclude={"seed"}) == theirs.model_dump(exclude={"seed"})
        and run.info.versions == other.info.versions
    )


def unique_names(runs: Sequence[Run]) -> list[str]:
    """The shortest end of each folder's path that no other has."""
    paths = [run.path.resolve().parts for run in runs]

    def name(path: tuple[str, ...]) -> str:
        depth = 1
        while any(other != path and other[-depth:] == path[-depth:] for other in paths):
            depth += 1
        return "/".join(path[-depth:])

    return [name(path) for path in paths]


def compare(
    run: Run | str | os.PathLike[str],
    other: Run | str | os.PathLike[str],
    *more: Run | str | os.PathLike[str],
    without: str | Iterable[str] = (),
    shared: bool = False,
) -> Comparison:
    """Pair runs or run folders by case, and test each against the first.

    Runs that differ only in their seed are pooled as repeats of one arm. They are averaged case by case, and
    add nothing to the number of cases. Those that an earlier version of the score graded, without a judge,
    are scored afresh in memory. No model is asked anything.

    Intervals are 95%: Wilson's for a share of hits and misses, and otherwise from a bootstrap of cases. Means
    are tested by the paired permutation test, which for hits and misses is McNemar's exact test, and the
    other figures by the bootstrap. With few cases an interval can exclude zero while p is above 0.05. Trust
    p.

    Args:
        run: The run, or the folder, that the others are tested against.
        other: Another, and `more` any further ones.
        without: Leave out the cases that have any of these flags, in any of the runs.
        shared: Pair the cases that every run has finished, where the runs' cases differ.

    Raises:
        InputError: The runs are unfinished, or differ in their task, in their cases, in their score
            signatures, or in both strategy and leads.
    """
    runs = [opened_run(given) for given in (run, other, *more)]
    ids = common_cases(runs, shared=shared)
    outdated = [
        run for run in runs if not run.info.settings.task and is_outdated(run.summary.score_signature)
    ]
    pools = pool([scored_afresh(run) if run in outdated else run for run in runs])
    names = unique_names([repeats[0] for repeats in pools])
    arms = [
        ArmRuns(name, repeats, names[0] if place else None)
        for place, (name, repeats) in enumerate(zip(names, pools, strict=True))
    ]
    flags = (without,) if isinstance(without, str) else tuple(without)
    check_flags(flags, (flag for run in runs for grade in run.grades for flag in grade.flags))
    return corrected_together({"": side_by_side(arms, ids, flags, outdated)})[""]


def side_by_side(
    arms: Sequence[ArmRuns], ids: set[str], without: tuple[str, ...], rescored: Sequence[Run] = ()
) -> Comparison:
    """Over the cases `ids`, which every run has."""
    runs = [run for arm in arms for run in arm.runs]
    for later in runs[1:]:
        check_signatures(runs[0], later)
    kept = ids - {g.case_id for run in runs for g in run.grades if not set(without).isdisjoint(g.flags)}
    if not kept:
        raise InputError(f"Every case has the flag {' or '.join(without)}, so none is left to compare.")
    graded = {grade.case_id for grade in runs[0].grades if grade.has_reference} & kept
    measured = measured_arms(arms, kept, graded)
    comparison = Comparison(
        cases=len(kept),
        graded=len(graded),
        without=without,
        left_out=len(ids) - len(kept),
        score_signature=runs[0].summary.score_signature,
        arms=measured,
        notes=tuple(notes_on(arms, measured, ids, graded, rescored)),
    )
    task = runs[0].info.settings.task
    return _of_an_outcome(comparison, task, arms, ids, kept) if task else comparison


def _of_an_outcome(
    spent: Comparison, task: str, arms: Sequence[ArmRuns], ids: set[str], kept: set[str]
) -> Comparison:
    known = with_known_outcome(arms[0].grades(kept)[0])
    measured, baselines = spent.arms, spent.baselines
    if known:
        measured, baselines = with_risk_figures(arms, spent.arms, {grade.case_id for grade in known})
    counts = {"graded": len(known), "events": sum(bool(p.happened) for p in predictions(known))}
    comparison = spent.model_copy(update={"task": task, "arms": measured, "baselines": baselines, **counts})
    return comparison.model_copy(update={"notes": tuple(notes_on_risks(arms, comparison, ids, kept))})


def corrected_together(comparisons: Mapping[str, Comparison]) -> dict[str, Comparison]:
    """All the tests of one figure are one family, whatever their set of cases."""
    rows = iter(with_corrected_tests([row for c in comparisons.values() for row in c.arms + c.baselines]))
    return {
        name: comparison.model_copy(
            update={
                kind: tuple(next(rows) for _ in getattr(comparison, kind)) for kind in ("arms", "baselines")
            }
        )
        for name, comparison in comparisons.items()
    }


def check_flags(asked: Iterable[str], found: Iterable[str]) -> None:
    # Every case is checked for naming its answer, so finding none is a result and not a slip of the pen.
    known = {NAMES_ANSWER, *found}
    if unknown := [flag for flag in asked if flag not in known]:
        raise InputError(f"No case has the flag {unknown[0]!r}. Choose from: {', '.join(sorted(known))}.")
