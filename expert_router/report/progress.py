"""A progress bar on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from expert_router.core.results import OK, Result

_LINES_IN_A_LOG = 10


@contextmanager
def showing_progress(total: int, done: int, shown: bool) -> Iterator[Callable[[Result], None]]:
    """Yields what to call with each result. Where a bar cannot be drawn, a few lines are printed."""
    console = Console(stderr=True, quiet=not shown)
    has_bar = shown and (console.is_terminal or console.is_jupyter)
    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
    )
    failed = 0
    if done:
        console.print(f"{done} of {total} cases were finished before.", highlight=False)
    with progress.Progress(
        *columns, console=console, disable=not has_bar, transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("cases", total=total, completed=done)

        def advance(result: Result) -> None:
            nonlocal done, failed
            done, failed = done + 1, failed + (result.status != OK)
            label = f"cases, {failed} failed" if failed else "cases"
            bar.update(task, completed=done, description=label)
            if not has_bar and (done == total or done % max(total // _LINES_IN_A_LOG, _LINES_IN_A_LOG) == 0):
                console.print(f"{done}/{total} {label}", highlight=False)

        yield advance
