"""A progress bar on standard error."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console
from rich.table import Column

from expert_router.llm.server_watch import Notify, log_delay
from expert_router.runs.folder import Completion

_LINES_IN_A_LOG = 10


@contextmanager
def showing_progress(
    total: int, done: int, shown: bool
) -> Iterator[tuple[Callable[[Completion], None], Notify]]:
    """Yields what to tell of each result, and of any delay. Without a bar, a few lines are printed."""
    console = Console(stderr=True, quiet=not shown)
    has_bar = shown and (console.is_terminal or console.is_jupyter)
    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.fields[delay]}", style="yellow", markup=False, table_column=Column()),
    )
    completions, label = Counter[Completion](), "cases"
    if done:
        console.print(f"{done} of {total} cases were finished before.", highlight=False)
    with progress.Progress(
        *columns, console=console, disable=not has_bar, transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total, completed=done, delay="")

        def advance(completion: Completion) -> None:
            nonlocal done, label
            done += 1
            completions[completion] += 1
            label = ", ".join(
                ["cases", *(f"{n} {kind}" for kind, n in completions.items() if kind != "whole")]
            )
            bar.update(task, completed=done, description=label)
            if not has_bar and (done == total or done % max(total // _LINES_IN_A_LOG, _LINES_IN_A_LOG) == 0):
                console.print(f"{done}/{total} {label}", highlight=False)

        def notify(delay: str, is_news: bool) -> None:
            bar.update(task, delay=delay)
            if is_news and not has_bar:
                console.print(
                    f"{done}/{total} {label}; {delay}", highlight=False, markup=False, soft_wrap=True
                )

        yield advance, notify if shown else log_delay
