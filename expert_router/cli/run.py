"""`expert-router run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from expert_router.cli import options
from expert_router.cli.setting_flags import SEEKING, SPENDING, option, switch, typed_settings, with_settings
from expert_router.cli.terminal import say
from expert_router.core.case import Case
from expert_router.core.errors import InputError
from expert_router.core.settings import Limits, Seeking, Spec

if TYPE_CHECKING:
    from expert_router.core.usage import Usage
    from expert_router.runs import Run

_FAILURES_SHOWN = 5


def _chosen_ids(typed: list[str] | None, wrong_in: Path | None) -> list[str] | None:
    if not wrong_in:
        return typed or None
    from expert_router.runs import load_run

    if not (wrong := load_run(wrong_in).wrong_ids):
        raise InputError(f"{wrong_in} has no case that has a reference and is not correct.")
    return wrong + (typed or [])


def _warn_of_other_cases(cases: list[Case], wrong_in: Path) -> None:
    from expert_router.runs import load_run
    from expert_router.runs.corrections import as_first_run
    from expert_router.runs.info import case_hash

    earlier = load_run(wrong_in)
    hashes = {case.id: case_hash(case) for case in as_first_run(cases, earlier.corrections)}
    if changed := [name for name, now in hashes.items() if earlier.info.known_cases.get(name, now) != now]:
        say(
            f"Warning: {len(changed):,} of these cases, such as {changed[0]!r}, are not the ones that "
            f"{wrong_in} ran under their ids.",
            "yellow",
        )


@with_settings
def run(
    source: options.Cases,
    out: Annotated[Path, option("The run folder. Run the same again to resume.", "DIR")],
    config: Annotated[Path | None, option("Settings in TOML. Options override them.", "FILE")] = None,
    split: options.Half = None,
    limit: options.Limit = None,
    case_id: Annotated[
        list[str] | None, typer.Option("--id", metavar="ID", help="Take only this case. Repeatable.")
    ] = None,
    wrong_in: Annotated[
        Path | None, option("Take only the cases that this run did not get correct.", "DIR")
    ] = None,
    column: options.Column = None,
    stage: options.Stage = None,
    worksheet: options.Worksheet = None,
    encoding: options.Encoding = None,
    explain: Annotated[bool, switch("--explain", "Show who was consulted, and why.")] = False,
    scheduler: Annotated[str | None, option("Run the cases on this Dask cluster.", "ADDRESS")] = None,
    test_prices: Annotated[
        Path | None, option("A table with the columns test and price.", "FILE", SEEKING)
    ] = None,
    dry_run: Annotated[
        bool, switch("--dry-run", "Estimate calls, tokens and cost, and stop.", SPENDING)
    ] = False,
    price: Annotated[
        list[str] | None, option("Dollars a million tokens.", "MODEL=READ,WRITTEN", SPENDING)
    ] = None,
    cache: Annotated[Path | None, option("A reply cache that runs can share.", "FILE", SPENDING)] = None,
    no_cache: Annotated[
        bool, switch("--no-cache", "Neither read nor keep cached replies.", SPENDING)
    ] = False,
    **flags: Any,
) -> None:
    """Diagnose staged cases or predict an outcome, write a run folder and print its figures."""
    from expert_router.cases import load_cases
    from expert_router.runs.config import read_config
    from expert_router.seeking.prices import read_prices

    task = flags["task"] or (read_config(config, {}).get("task") if config else None)
    cases = load_cases(
        source,
        split=split,
        limit=limit,
        columns=options.named_columns(column),
        stages=options.named_stages(stage),
        worksheet=worksheet,
        encoding=encoding,
        ids=_chosen_ids(case_id, wrong_in),
        task=task,
    )
    if wrong_in:
        _warn_of_other_cases(cases, wrong_in)
    settings, seeking, limits = (typed_settings(flags, kind.model_fields) for kind in (Spec, Seeking, Limits))
    seeking |= {"prices": read_prices(test_prices)} if test_prices else {}
    if seeking and not flags["seek"] and not config:
        raise InputError("The options for seeking evidence need --seek as well.")
    if test_prices and "other" not in map(str.lower, seeking["prices"]):
        say(
            f'{test_prices} has no row "other", so any test that it does not cover makes the cost unknown.',
            "yellow",
        )
    settings |= {"seek": seeking} if seeking else {}
    settings["limits"] = limits | ({"prices": options.named_prices(price)} if price else {})

    from expert_router.api import ExpertRouter
    from expert_router.core.results import is_incomplete
    from expert_router.runs.info import FIRST_OF_THIS_METHOD

    router = ExpertRouter.from_toml(config, **settings) if config else ExpertRouter(**settings)
    if router.settings.model is None:
        unless = " where a profile names none" if flags["profiles"] else ""
        who = "supervised models" if router.settings.task else "knowledge experts"
        say(f"No model was named, so {who} answer{unless}.", "dim")
    if dry_run:
        _print_estimate(router.estimate(cases, out))
        return
    try:
        done = router.run(
            cases, out, cache=not no_cache and (cache or True), scheduler=scheduler, explain=explain
        )
    except KeyboardInterrupt:
        say("Interrupted. Run the same command to go on.")
        raise typer.Exit(130) from None
    if source == "examples" and not explain:
        _print_first_case(done)
    say(f"The run is in {done.path}")
    if corrected := {correction.case_id for correction in done.corrections}:
        say(f"References corrected after the run: {len(corrected):,}. corrections.json lists them.", "yellow")
    summary = done.summary
    if summary.failed:
        for result in [result for result in done.results if result.status != "ok"][:_FAILURES_SHOWN]:
            say(f"{result.case_id} {result.status}", "red")
    if summary.incomplete:
        for result in list(filter(is_incomplete, done.results))[:_FAILURES_SHOWN]:
            lost = next(failure for stage in result.stages for failure in stage.failures)
            say(f"{result.case_id} is incomplete: {lost.expert} gave no opinion. {lost.cause}", "yellow")
    kinds = [kind for kind in ("failed", "incomplete") if getattr(summary, kind)]
    if kinds and done.info.format_version >= FIRST_OF_THIS_METHOD:
        say(f"Run the same command to try the {' and '.join(kinds)} cases again.")
    if summary.failed:
        raise typer.Exit(1)


def _print_first_case(done: "Run") -> None:
    """The bundled examples are there to show the idea, which their figures alone do not."""
    from rich.console import Console

    from expert_router.report.timeline import outline

    Console().print("", outline(done.results[0]))


def _print_estimate(usage: "Usage") -> None:
    cost = "unknown: give a price with --price" if usage.cost is None else f"${usage.cost:,.2f}"
    print(f"calls           {usage.calls:,}\ntokens read     {usage.prompt_tokens:,}")
    print(f"tokens written  {usage.completion_tokens:,}\ncost            {cost}")
    if usage.tool_calls:
        print(f"tool calls      {usage.tool_calls:,}")
        say("It allows for every round of tools (--tool-rounds), and experts often need fewer.", "dim")
    say("An estimate, for replies of a usual length and no hidden reasoning. Nothing was sent.", "dim")
