"""Working through many cases in a run folder, from wherever an earlier try stopped."""

import asyncio
import gc
import time
import warnings
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from expert_router.core.background import wait_for
from expert_router.core.case import Case
from expert_router.core.errors import InputError, LimitError, StorageError
from expert_router.core.results import Result
from expert_router.core.settings import Spec
from expert_router.llm.gate import Gate
from expert_router.runs.case_runner import CaseInProgress, CaseRunner
from expert_router.runs.early_stop import EarlyStop
from expert_router.runs.folder import Completion, RunFolder, completion_of
from expert_router.runs.info import (
    FIRST_OF_THIS_METHOD,
    RECORDS,
    RECORDS_VERSION,
    RunInfo,
    as_released_with,
    case_hash,
)

Worker = Callable[[Case], Awaitable[tuple[Result, list[str]]]]
"""Gives a case's result, and the cache keys of the replies that it could not use."""
_FORMAT = {"format_version"}
_FIRST_PROFILES = "11d11142fb39"
"""The version of the profiles that were shipped with formats 1 and 2."""


def local_worker(runner: CaseRunner, gate: Gate) -> Worker:
    async def work(case: Case) -> tuple[Result, list[str]]:
        working = CaseInProgress(case, runner, gate)
        try:
            return await working.finish_or_fail(), working.account.unusable
        except BaseException:
            with suppress(StorageError):
                gate.forget(working.account.unusable)
            raise

    return work


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Otherwise the collector walks the ontology and every request in flight again and again."""
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(max(thresholds[0], 50_000))
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()


def _is_of_an_earlier_method(earlier: RunInfo, cases: Sequence[Case]) -> bool:
    has_records = any(case.record and case.id in earlier.known_cases for case in cases)
    is_reread = has_records and earlier.versions.get(RECORDS) != RECORDS_VERSION
    return earlier.format_version < FIRST_OF_THIS_METHOD or is_reread


def _earlier_hash(case: Case, earlier: RunInfo) -> str:
    """An admission is now read differently, so it is known by its id alone."""
    return (case.record and earlier.known_cases.get(case.id)) or case_hash(case, with_terms=False)


def _check_older(folder: RunFolder, info: RunInfo, earlier: RunInfo, spec: Spec) -> None:
    """A folder in an earlier format takes no more results, but a finished one still stands for its run."""
    recorded = folder.recorded()
    if len(recorded) < earlier.case_count or info.known_cases.keys() - recorded.keys():
        raise InputError(
            f"{folder.path} was begun by an earlier release (run format {earlier.format_version}) with other "
            "prompts, weights or profiles, so it cannot be resumed or given more cases. Name another "
            "folder. load_run, report and compare still open this one."
        )
    as_released_with(info, earlier).check_continues(earlier, folder.path)
    if spec.profiles and earlier.versions.get("profiles") == _FIRST_PROFILES:
        raise InputError(f"{folder.path} holds a run without your profiles. Name another folder.")
    warnings.warn(
        f"{folder.path} was finished by an earlier release, with its prompts, weights and profiles, and its "
        "results stay as they are. Name another folder to run the cases with today's, or if you have changed "
        "your own profiles, experts or routing file since.",
        stacklevel=6,
    )


class Batch:
    """One try. Making it changes nothing on disk, and refuses a folder that holds another run."""

    def __init__(self, folder: RunFolder, cases: Sequence[Case], info: RunInfo, spec: Spec) -> None:
        self._folder, self._asks_models = folder, bool(spec.model or spec.conclusion_model)
        earlier = folder.info() if folder.info_file.exists() else None
        self._is_older = False
        if earlier and _is_of_an_earlier_method(earlier, cases):
            hashes = {case.id: _earlier_hash(case, earlier) for case in cases}
            _check_older(folder, info.model_copy(update={"known_cases": hashes}), earlier, spec)
            info, self._is_older = earlier, True
        elif earlier:
            info.check_continues(earlier, folder.path)
        self._before, self._damaged = folder.survey(earlier.known_cases if earlier else ())
        self._case_ids = self._before.keys() | {case.id for case in cases}
        self._info = info.covering(self._case_ids, earlier)
        self._is_changed = not earlier or earlier.model_dump(exclude=_FORMAT) != self._info.model_dump(
            exclude=_FORMAT
        )
        to_do = [case for case in cases if self._before.get(case.id) != "whole" and not self._is_older]
        # Cases that failed come last, so that they cannot stop every try before it has reached the others.
        self.waiting = sorted(to_do, key=lambda case: self._before.get(case.id) == "failed")
        """The cases that are new, unfinished, incomplete or failed."""

    def begin(self) -> None:
        if self._is_older:
            return
        if self._damaged:
            self._folder.set_aside(set(self._damaged))
        if self.waiting or self._is_changed:
            self._folder.begin(self._info)

    def work(self, worker: Worker, at_once: int, gate: Gate, advance: Callable[[Completion], None]) -> None:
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
        self, worker: Worker, at_once: int, gate: Gate, advance: Callable[[Completion], None]
    ) -> None:
        waiting = deque(self.waiting)
        has_worked = bool({*self._before.values()} - {"failed"})
        early_stop = EarlyStop(has_worked=has_worked)
        if not self._asks_models:
            early_stop.call_off()

        async def work() -> None:
            while waiting:
                await early_stop.wait_for_verdict()
                if not waiting:
                    return
                case = waiting.popleft()
                early_stop.started()
                try:
                    result, unusable = await worker(case)
                except BaseException:
                    early_stop.call_off()
                    raise
                completion = completion_of(result)
                if completion != "whole":
                    gate.forget(unusable)
                # An answer without one expert is better than none.
                if completion == "failed" and self._before.get(case.id) == "incomplete":
                    completion = "incomplete"
                else:
                    self._folder.add(result)
                early_stop.ended(result, was_tried=case.id in self._before)
                advance(completion)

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
