"""Working through many cases at once."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Callable, Sequence

from expert_router.cases.model import Case
from expert_router.errors import InputError
from expert_router.graph.results import Result
from expert_router.graph.working import CaseInProgress


def check_cases(cases: Sequence[Case]) -> None:
    if not cases:
        raise InputError("There are no cases to run.")
    if strangers := [case for case in cases if not isinstance(case, Case)]:
        raise InputError(
            f"Cases come from load_cases() or Case(), but one is a {type(strangers[0]).__name__}."
        )
    if repeated := [case_id for case_id, count in Counter(case.id for case in cases).items() if count > 1]:
        raise InputError(f"More than one case has the id {repeated[0]!r}.")


def cases_hash(cases: Sequence[Case]) -> str:
    digest = hashlib.sha256()
    for case in cases:
        digest.update(case.model_dump_json(include={"id", "stages", "reference"}).encode())
    return digest.hexdigest()


async def work_through(
    cases: Sequence[Case],
    start: Callable[[Case], CaseInProgress],
    workers: int,
    keep: Callable[[Result], None],
) -> None:
    """Hand each result to `keep` as it comes. A case that fails gives a result too."""
    waiting = iter(cases)

    async def work() -> None:
        for case in waiting:
            working = start(case)
            try:
                result = await working.finish()
            except Exception as error:  # One case's fault, whatever it is, must not cost the others.
                result = working.failed(error)
            keep(result)

    tasks = [asyncio.create_task(work()) for _ in range(workers)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
