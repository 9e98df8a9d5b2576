"""Running a study, from wherever an earlier try stopped."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Literal, overload

from rich.console import Console
from rich.progress import track

from expert_router.core.case import Case
from expert_router.core.errors import ExpertRouterError, InputError, LimitError, ModelError
from expert_router.core.usage import Usage
from expert_router.report.comparison_table import comparison_tables
from expert_router.report.html_file import write_report
from expert_router.report.text import plain
from expert_router.runs.comparison.arms import ArmRuns
from expert_router.runs.comparison.checks import check_content
from expert_router.runs.comparison.exports import write_tables
from expert_router.runs.comparison.model import Comparison
from expert_router.runs.comparison.pairing import check_flags, corrected_together, side_by_side
from expert_router.runs.corrections import changes
from expert_router.runs.folder import RunFolder
from expert_router.runs.run import Run
from expert_router.runs.tool_faults import warn_of_tool_faults
from expert_router.studies.arm_router import ArmRouter
from expert_router.studies.baselines import baselines, check_baseline
from expert_router.studies.estimate import estimate_table, warn_of_caps
from expert_router.studies.folder import StudyFolder, spent_in
from expert_router.studies.grid import StudyArm, study_arms, study_tasks
from expert_router.studies.model import Study
from expert_router.studies.page_file import write_page
from expert_router.studies.study_file import StudyFile, errors_from, read_study

_Path = str | os.PathLike[str]


@dataclass
class _Job:
    """One repeat of one arm on one set of cases."""

    set_name: str
    cases: list[Case]
    arm: StudyArm
    router: ArmRouter
    folder: RunFolder
    waiting: int = 0
    run: Run | None = None

    @property
    def title(self) -> str:
        seed = f", seed {self.router.settings.seed}" * (len(self.arm.repeats) > 1)
        return f"{self.set_name}: {self.arm.name}{seed}"


@overload
def run_study(
    file: _Path, out: _Path, *, dry_run: Literal[False] = False, progress: bool = True
) -> Study: ...
@overload
def run_study(file: _Path, out: _Path, *, dry_run: Literal[True], progress: bool = True) -> Usage: ...
def run_study(file: _Path, out: _Path, *, dry_run: bool = False, progress: bool = True) -> Study | Usage:
    """Run every arm of a study file on its sets of cases, and write the tables and the page in `out`.

    The runs share one reply cache, so a request that two arms make is paid for once. The tables still show
    what each arm would cost alone, and the estimate counts such a request in every arm. The caps cover all
    runs and all tries.

    Run it again to resume. A new arm or set costs only itself, and renaming one costs nothing. An arm whose
    settings have changed is a new arm, and its old folder stays outside the tables.

    Each arm is tested against the first arm of its own model, or against the file's `baseline`. All the tests
    of one figure, over all arms and sets, are corrected together by Holm's method, so adding an arm can raise
    the others' p-values.

    Args:
        file: A TOML file with `cases`, and any of `split`, `limit`, `without`, `baseline`, `[settings]` for
            every arm, a `[grid]` whose every combination is an arm, and further `[arms.NAME]`.
        out: A new or empty folder, or that of an earlier try. It gets table.csv, table.md, table.tex,
            index.html, and a run folder with its report for each set and arm.
        dry_run: Send and write nothing, and return roughly what the rest of the study would spend.
        progress: Say what is being run or written, on stderr, and print the closing table or the estimate.

    Raises:
        InputError: The file, or one of its arms, cannot be used. Nothing has then been sent.
        LimitError: The next request could pass the study's cap. The tables hold the finished runs.
        ModelError: A model cannot be used at all. The tables hold the finished runs.
    """
    study, folder = read_study(Path(file).expanduser()), StudyFolder(Path(out).expanduser())
    cases, tasks = {}, {}
    for case_set, task in product(study.sets, study_tasks(study)):
        if (name := case_set.title(task)) in cases:
            raise InputError(f"{study.path}: two sets of cases are called {name!r}. Give one another name.")
        with errors_from(f"{study.path}, cases"):
            cases[name], tasks[name] = case_set.load(task), task
    every = [case for each in cases.values() for case in each]
    with errors_from(study.path):
        check_flags(study.without, (flag for case in every for flag in case.flags))
    arms = study_arms(study, every)
    check_baseline(arms, study)
    if dry_run:
        return _estimate(study, _jobs(cases, tasks, arms, folder), folder, progress)
    with folder.held():
        jobs = _jobs(cases, tasks, arms, folder)
        for job in jobs:
            _share_corrections(job, folder)
            with errors_from(job.title):
                job.waiting = job.router.waiting(job.cases, job.folder)
        folder.save()
        console = Console(stderr=True, quiet=not progress, soft_wrap=True)
        try:
            _work(jobs, folder, console)
        except (LimitError, ModelError):
            with suppress(ExpertRouterError):
                _write(study, arms, jobs, folder, console)
            raise
        done = _write(study, arms, jobs, folder, console)
    if progress:
        Console().print(comparison_tables(done.sets))
    for job in jobs:
        warn_of_tool_faults(job.folder)
    return done


def _jobs(
    cases: dict[str, list[Case]],
    tasks: Mapping[str, str | None],
    arms: Sequence[StudyArm],
    folder: StudyFolder,
) -> list[_Job]:
    folder.read()
    jobs = []
    for set_name, place in folder.set_folders(cases, tasks).items():
        for arm in (arm for arm in arms if arm.settings.task == tasks[set_name]):
            for router in arm.repeats.values():
                # The set's folder tells the task, so an arm has a folder of one name in all of them.
                key = router.key(without={"task"})
                name = arm.name + f" seed{router.settings.seed}" * bool(router.settings.seed)
                jobs.append(
                    _Job(
                        set_name,
                        cases[set_name],
                        arm,
                        router,
                        RunFolder(place / folder.arm_folder(key, name)),
                    )
                )
    return jobs


def _estimate(study: StudyFile, jobs: Sequence[_Job], folder: StudyFolder, progress: bool) -> Usage:
    usages: dict[str, Usage] = {}
    console = Console(stderr=True)
    for job in track(
        jobs, "Estimating", console=console, transient=True, disable=not (progress and console.is_terminal)
    ):
        with errors_from(job.title):
            usages[job.title] = job.router.estimate(job.cases, job.folder.path)
    total = sum(usages.values(), Usage())
    if progress:
        Console().print(estimate_table(usages, total))
    warn_of_caps(total, study.settings["limits"], [spent_in(file)[0] for file in folder.ledger_files()])
    return total


def _share_corrections(job: _Job, folder: StudyFolder) -> bool:
    """A reference that was corrected in one run is corrected in them all. True if any was new to this one."""
    known = folder.corrections_for(job.folder) if job.folder.info_file.exists() else {}
    wanted = {case_id: (correction.now, correction.reason) for case_id, correction in known.items()}
    if made := changes(job.folder.results(), wanted) if wanted else ():
        with job.folder.held():
            job.folder.add_corrections(made)
    return bool(made)


def _work(jobs: Sequence[_Job], folder: StudyFolder, console: Console) -> None:
    # Finished runs come first, so that they are in the tables whatever stops the rest.
    due = [job for job in jobs if job.waiting]
    finished = [job for job in jobs if not job.waiting]
    if finished:
        console.print(plain(f"{len(finished):,} of {len(jobs):,} runs were finished before."))
    files = {*folder.ledger_files(), *(job.folder.calls_file for job in jobs if job.router.models)}
    spent = {file: spent_in(file)[0] for file in files}
    for number, job in enumerate([*finished, *due], 1):
        if job.waiting:
            console.print(plain(f"[{number}/{len(jobs)}] {job.title}"))
        elsewhere = [spending for file, spending in spent.items() if file != job.folder.calls_file]
        arguments = (job.cases, job.folder, folder.cache_file, elsewhere)
        job.run = job.router.run_in_study(*arguments, not console.quiet and bool(job.waiting))
        if _share_corrections(job, folder):
            job.run = job.router.run_in_study(*arguments, False)
        if job.router.models:
            spent[job.folder.calls_file] = spent_in(job.folder.calls_file)[0]


def _comparisons(
    study: StudyFile, arms: Sequence[StudyArm], jobs: Sequence[_Job]
) -> Iterator[tuple[str, Comparison]]:
    for name, cases in {job.set_name: job.cases for job in jobs}.items():
        own = [job for job in jobs if job.set_name == name]
        of_the_task = [arm for arm in arms if arm.settings.task == own[0].arm.settings.task]
        against = baselines(of_the_task, study)
        repeats = {arm.name: [job.run for job in own if job.arm is arm] for arm in of_the_task}
        if whole := {arm: [run for run in runs if run] for arm, runs in repeats.items() if all(runs)}:
            ids = {case.id for case in cases}
            first, *others = (run for runs in whole.values() for run in runs)
            for other in others:
                check_content(first, other, ids)
            paired = [
                ArmRuns(a, runs, against[a] if against[a] in whole else None) for a, runs in whole.items()
            ]
            yield name, side_by_side(paired, ids, study.without)


def _lacks_a_current_report(folder: RunFolder) -> bool:
    report = folder.path / "report.html"
    return not report.exists() or report.stat().st_mtime <= folder.summary_file.stat().st_mtime


def _write_reports(sets: Mapping[str, Comparison], jobs: Sequence[_Job], console: Console) -> None:
    """Of the runs that are in the tables."""
    shown = {Path(run) for comparison in sets.values() for arm in comparison.arms for run in arm.runs}
    due = [job for job in jobs if job.folder.path in shown and _lacks_a_current_report(job.folder)]
    for number, job in enumerate(due, 1):
        console.print(plain(f"[{number}/{len(due)}] Writing the report of {job.title}"))
        write_report(job.folder.path)


def _write(
    study: StudyFile, arms: Sequence[StudyArm], jobs: Sequence[_Job], folder: StudyFolder, console: Console
) -> Study:
    console.print(plain("Comparing the finished runs."))
    sets = corrected_together(dict(_comparisons(study, arms, jobs)))
    done = Study(
        path=folder.path, sets=sets, paid=sum((spent_in(f)[1] for f in folder.ledger_files()), Usage())
    )
    missing = sum(job.run is None for job in jobs)
    notes = [f"The study is unfinished: {missing:,} of its {len(jobs):,} runs are missing."] * bool(missing)
    if sets:
        for name in ("table.csv", "table.md", "table.tex"):
            write_tables(sets, folder.path / name, notes)
        _write_reports(sets, jobs, console)
        write_page(done, arms, {job.set_name: {case.id for case in job.cases} for job in jobs}, notes)
    if sets and missing:
        warnings.warn(f"{notes[0]} The tables in {folder.path} hold the others.", stacklevel=3)
    return done
