"""Working through many cases in a run folder, from wherever an earlier try stopped."""

import asyncio
import gc
import time
import warnings
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

from expert_router.core.background import wait_for
from expert_router.core.case import Case
from expert_router.core.errors import InputError, LimitError
from expert_router.core.results import OK, Result
from expert_router.core.settings import Spec
from expert_router.llm.gate import Gate
from expert_router.runs.case_runner import CaseInProgress, CaseRunner, PanelSpec
from expert_router.runs.folder import RunFolder
from expert_router.runs.info import FORMAT_VERSION, RunInfo, as_released_with

Worker = Callable[[Case], Awaitable[tuple[Result, list[str]]]]
"""Gives a case's result, and the cache keys of the replies that it could not use."""
_FIRST_PROFILES = "11d11142fb39"
"""The version of the profiles that were shipped with formats 1 and 2."""


def refuse_unusable(cases: Sequence[Case]) -> None:
    if not cases:
        raise InputError("There are no cases to run.")
    if strangers := [case for case in cases if not isinstance(case, Case)]:
        raise InputError(
            f"Cases come from load_cases() or Case(), but one is a {type(strangers[0]).__name__}. "
            "Pass a path, dicts or a data frame through load_cases() first."
        )
    if repeated := [case_id for case_id, count in Counter(case.id for case in cases).items() if count > 1]:
        raise InputError(f"More than one case has the id {repeated[0]!r}.")


def warn_of_fitted_cases(hashes: Collection[str], panel: PanelSpec) -> None:
    if seen := len({*hashes} & {*panel.tuning.routing.cases}):
        warnings.warn(
            f"{panel.spec.routing} was fitted on {seen} of these {len(hashes)} cases, so the run's figures "
            "will be too good. Measure it on other cases.",
            stacklevel=5,
        )


def local_worker(runner: CaseRunner, gate: Gate) -> Worker:
    async def work(case: Case) -> tuple[Result, list[str]]:
        working = CaseInProgress(case, runner, gate)
        return await working.finish_or_fail(), working.account.unusable

    return work


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Otherwise the collector walks the ontology and every request in flight again and again."""
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()


def _check_older(folder: RunFolder, info: RunInfo, earlier: RunInfo, spec: Spec) -> None:
    """A folder in an earlier format takes no more results, but a finished one still stands for its run."""
    recorded = folder.recorded()
    if len(recorded) < earlier.case_count or info.known_cases.keys() - recorded.keys():
        raise InputError(
            f"{folder.path} was begun by an earlier release (run format {earlier.format_version}) with other "
            "prompts, weights and profiles, so it cannot be resumed or given more cases. Name another "
            "folder. load_run, report and compare still open this one."
        )
    as_released_with(info, earlier).check_continues(earlier, folder.path)
    if spec.profiles and earlier.versions.get("profiles") == _FIRST_PROFILES:
        raise InputError(f"{folder.path} holds a run without your profiles. Name another folder.")
    warnings.warn(
        f"{folder.path} was finished by an earlier release, with its prompts, weights and profiles, and its "
        "results stay as they are. Name another folder to run the cases with today's, or if you have changed "
        "your own profiles or experts since.",
        stacklevel=6,
    )


class Batch:
    """One try. Making it changes nothing on disk, and refuses a folder that holds another run."""

    def __init__(self, folder: RunFolder, cases: Sequence[Case], info: RunInfo, spec: Spec) -> None:
        self._folder = folder
        earlier = folder.info() if folder.info_file.exists() else None
        is_older = False
        if earlier and earlier.format_version < FORMAT_VERSION:
            _check_older(folder, info, earlier, spec)
            info, is_older = earlier, True
        elif earlier:
            info.check_continues(earlier, folder.path)
        recorded = folder.recorded()
        self._case_ids = recorded.keys() | {case.id for case in cases}
        self._info = info.covering(self._case_ids, earlier)
        self._is_changed = self._info != earlier and not is_older
        to_do = [case for case in cases if case.id not in recorded or not recorded[case.id].is_ok]
        self.waiting = [] if is_older else to_do
        """The cases that are new, unfinished or failed."""

    def begin(self) -> None:
        if self.waiting or self._is_changed:
            self._folder.begin(self._info)

    def work(self, worker: Worker, at_once: int, gate: Gate, advance: Callable[[Result], None]) -> None:
        folder = self._folder
        if self.waiting:
            started = time.monotonic()
            try:
                with _rare_collections():
                    wait_for(self._work(worker, at_once, gate, advance))
            finally:
                folder.note_time(self._info, time.monotonic() - started)
        if not folder.summary_file.exists():
            folder.put_in_order(case_id for case_id in self._info.known_cases if case_id in self._case_ids)

    async def _work(
        self, worker: Worker, at_once: int, gate: Gate, advance: Callable[[Result], None]
    ) -> None:
        waiting = iter(self.waiting)

        async def work() -> None:
            for case in waiting:
                result, unusable = await worker(case)
                if result.status != OK:
                    gate.forget(unusable)
                self._folder.add(result)
                advance(result)

        tasks = [asyncio.create_task(work()) for _ in range(at_once)]
        reached_a_cap = False
        try:
            await asyncio.gather(*tasks)
        except LimitError as error:
            # Cases whose last request is in flight can still finish.
            await asyncio.wait(tasks)
            reached_a_cap = True
            raise LimitError(f"{error} Raise the cap and run the same again to go on.") from error
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await gate.close(wait=reached_a_cap)
