"""Comparing runs, case by case."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import TypeVar

from expert_router.core.errors import InputError
from expert_router.core.results import NAMES_ANSWER
from expert_router.eval.scoring.signature import is_outdated
from expert_router.eval.statistics import Bootstrap
from expert_router.runs.comparison.checks import check_comparable, check_signatures
from expert_router.runs.comparison.figures import Repeats, measures, quality, spending
from expert_router.runs.comparison.model import Arm, Comparison
from expert_router.runs.info import EXPERT_MODEL
from expert_router.runs.run import Run, opened_run, scored_afresh
from expert_router.runs.summary import experts_per_stage

_FEW_CASES = 30


_Value = TypeVar("_Value")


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


def where_they_differ(records: Sequence[Mapping[str, _Value]]) -> list[dict[str, _Value | None]]:
    """Each record, cut down to the keys on which they do not all agree."""
    keys = dict.fromkeys(key for record in records for key in record)
    varied = [key for key in keys if any(record.get(key) != records[0].get(key) for record in records)]
    return [{key: record.get(key) for key in varied} for record in records]


def compare(
    run: Run | str | os.PathLike[str],
    other: Run | str | os.PathLike[str],
    *more: Run | str | os.PathLike[str],
    without: str | Iterable[str] = (),
) -> Comparison:
    """Pair runs or run folders by case, and test each against the first.

    Runs that differ only in their seed are pooled as repeats of one arm. Those that an earlier version
    of the score graded, without a judge, are scored afresh in memory.

    Args:
        without: Leave out the cases that have this flag, or one of these, in any of the runs.

    Raises:
        InputError: A run is unfinished or given twice; or the runs differ in their cases, in their score
            signatures, or in both strategy and leads.
    """
    runs = [opened_run(given) for given in (run, other, *more)]
    check_comparable(runs)
    outdated = [run for run in runs if is_outdated(run.summary.score_signature)]
    runs = [scored_afresh(run) if run in outdated else run for run in runs]
    for later in runs[1:]:
        check_signatures(runs[0], later)
    flags = (without,) if isinstance(without, str) else tuple(without)
    kept = _unflagged(runs, flags)
    graded = {grade.case_id for grade in runs[0].grades if grade.has_reference} & kept
    pools = pool(runs)
    arms = tuple(_arms(pools, kept, graded))
    return Comparison(
        cases=len(kept),
        graded=len(graded),
        without=flags,
        left_out=len(runs[0].grades) - len(kept),
        score_signature=runs[0].summary.score_signature,
        arms=arms,
        notes=(*_rescoring_notes(outdated), *_notes(arms, pools, graded)),
    )


def _unflagged(runs: Sequence[Run], flags: Sequence[str]) -> set[str]:
    grades = [grade for run in runs for grade in run.grades]
    # Every case is checked for naming its answer, so finding none is a result and not a slip of the pen.
    known = {NAMES_ANSWER, *(flag for grade in grades for flag in grade.flags)}
    if unknown := [flag for flag in flags if flag not in known]:
        raise InputError(f"No case has the flag {unknown[0]!r}. Choose from: {', '.join(sorted(known))}.")
    flagged = {grade.case_id for grade in grades if not set(flags).isdisjoint(grade.flags)}
    if kept := {grade.case_id for grade in grades} - flagged:
        return kept
    raise InputError(f"Every case has the flag {' or '.join(flags)}, so none is left to compare.")


def _grades(runs: Sequence[Run], ids: set[str]) -> Repeats:
    return [sorted((g for g in run.grades if g.case_id in ids), key=lambda g: g.case_id) for run in runs]


def _arms(pools: Sequence[Sequence[Run]], kept: set[str], graded: set[str]) -> Iterator[Arm]:
    firsts = [runs[0] for runs in pools]
    names = unique_names(firsts)
    settings = where_they_differ([run.info.settings.model_dump(mode="json") for run in firsts])
    versions = where_they_differ([run.info.versions for run in firsts])
    spent = [spending(_grades(runs, kept)) for runs in pools]
    scored = [quality(_grades(runs, graded)) if graded else {} for runs in pools]
    bootstraps = dict.fromkeys(("consultations", "calls", "tokens", "cost"), Bootstrap(range(len(kept))))
    if graded:
        bootstraps |= dict.fromkeys(scored[0], Bootstrap(range(len(graded))))
    baseline = scored[0] | spent[0]
    measured = [measures(_grades(runs, kept)) for runs in pools]
    for place, runs in enumerate(pools):
        figures = (
            scored[place] | spent[place] | {name: figure for name, (_, figure) in measured[place].items()}
        )
        bootstraps |= {name: Bootstrap(range(len(ids))) for name, (ids, _) in measured[place].items()}
        paired = {
            name: figure
            for name, (ids, figure) in measured[0].items()
            if measured[place].get(name, ((),))[0] == ids
        }
        yield Arm(
            name=names[place],
            runs=tuple(str(run.path) for run in runs),
            repeats=len(runs),
            settings=settings[place],
            versions=versions[place],
            failed=sum(grade.failed for grades in _grades(runs, kept) for grade in grades),
            **{name: figure.estimate(bootstraps[name]) for name, figure in scored[place].items()},
            measures={name: figures[name].estimate(bootstraps[name]) for name in measured[place]},
            experts_per_stage=fmean(map(experts_per_stage, _grades(runs, kept))),
            consultations=figures["consultations"].value,
            calls=figures["calls"].value,
            tokens=figures["tokens"].value if "tokens" in figures else None,
            cost=figures["cost"].value if "cost" in figures else None,
            seconds=fmean(run.info.seconds / run.info.case_count for run in runs),
            differences={
                name: figure.less((baseline | paired)[name], bootstraps[name])
                for name, figure in figures.items()
                if place and name in baseline | paired
            },
            spread={name: figure.spread() for name, figure in figures.items() if len(runs) > 1},
        )


def _rescoring_notes(outdated: Sequence[Run]) -> Iterator[str]:
    if outdated:
        yield (
            "Graded by an earlier version of ClinFEScore, and scored afresh with today's default for this "
            f"comparison only: {', '.join(str(run.path) for run in outdated)}."
        )


def _has_no_model(run: Run) -> bool:
    return not run.info.settings.model and not any(n.startswith(EXPERT_MODEL) for n in run.info.versions)


def _notes(arms: Sequence[Arm], pools: Sequence[Sequence[Run]], graded: set[str]) -> Iterator[str]:
    offline = [arm.name for arm, runs in zip(arms, pools, strict=True) if _has_no_model(runs[0])]
    if offline:
        where = "every arm" if len(offline) == len(arms) else ", ".join(offline)
        yield (
            f"Knowledge experts answered in {where}. They make no model calls, so their figures show whether "
            "the right fields were consulted, not quality per model call."
        )
    if not graded:
        yield "No case has a reference, so only what was spent is compared."
    elif len(graded) < _FEW_CASES:
        yield f"With fewer than {_FEW_CASES} graded cases, intervals from resampling are too narrow."
    if graded and any(arm.failed for arm in arms):
        yield "Failed cases count as wrong, and in ECE and Brier as wrong with probability 1."
    for arm, runs in zip(arms, pools, strict=True):
        if unread := sum(grade.is_unscored for grades in _grades(runs, graded) for grade in grades):
            yield f"In {arm.name}, {unread:,} of the answers could not be scored. They count as 0."
    if "stop_after" in arms[0].settings:
        yield "The arms stopped after different stages, so they did not have the same evidence."
    if arms[0].versions:
        yield f"The arms differ in versions ({', '.join(arms[0].versions)}), which may explain a difference."
    if len(arms) == 1:
        yield "The runs differ only in their seed, so they are one arm, with nothing to be tested against."
    elif len(arms) > 2:
        yield "The p-values are not corrected for the number of comparisons."
