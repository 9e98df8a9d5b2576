"""`expert-router learn`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from expert_router.cli.options import named_params, named_prices
from expert_router.cli.setting_flags import MODELS, SPENDING, option
from expert_router.cli.terminal import say


def learn(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Run folders with references.")],
    out: Annotated[Path, option("The new folder for the lessons.", "DIR")],
    profiles: Annotated[Path | None, option("The folder of profiles, if the runs had one.", "DIR")] = None,
    model: Annotated[
        str | None,
        option("A model that adds advice to the counts, for one call a diagnosis.", "NAME", MODELS),
    ] = None,
    api_base: Annotated[str | None, option("The address of its server.", "URL", MODELS)] = None,
    param: Annotated[
        list[str] | None, option("A LiteLLM parameter. Repeatable.", "KEY=VALUE", MODELS)
    ] = None,
    max_calls: Annotated[int | None, option("The most requests, over all tries.", "N", SPENDING)] = None,
    max_cost: Annotated[
        float | None, option("The most US dollars, over all tries.", "DOLLARS", SPENDING)
    ] = None,
    price: Annotated[
        list[str] | None, option("Dollars a million tokens.", "MODEL=READ,WRITTEN", SPENDING)
    ] = None,
    timeout: Annotated[float, option("Seconds for one whole reply.", "SECONDS", SPENDING)] = 300,
) -> None:
    """Turn graded runs into a folder of lessons for each expert, to be given to `run --lessons`."""
    from expert_router.memory.lessons.folder import read_lessons
    from expert_router.runs.learning import learn as learning

    limits = {"max_calls": max_calls, "max_cost": max_cost, "timeout": timeout, "prices": named_prices(price)}
    folder = learning.learn(
        *runs,
        out=out,
        model=model,
        api_base=api_base,
        params=named_params(param),
        limits=limits,
        profiles=profiles,
    )
    lessons = read_lessons(folder).read().entries
    cases = {id(trace) for lesson in lessons for trace in lesson.traces}
    experts = {lesson.expert for lesson in lessons}
    say(f"Lessons: {len(lessons):,}. Experts: {len(experts):,}. Cases learnt from: {len(cases):,}.")
    say(f"Read or edit them, then run other cases with --lessons {shlex.quote(str(out))}")
