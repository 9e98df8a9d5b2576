"""`expert-router run`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from expert_router.cli.cases import (
    ColumnOption,
    LimitOption,
    Source,
    SplitOption,
    StageOption,
    WorksheetOption,
    named_stages,
)
from expert_router.cli.score import named_columns
from expert_router.cli.terminal import say
from expert_router.core.errors import InputError
from expert_router.core.settings import Strategy

if TYPE_CHECKING:
    from expert_router.core.usage import Usage

_FAILURES_SHOWN = 5


_MODELS, _SEEKING, _SPENDING = "Models", "Seeking evidence", "Spending and pace"


def _option(help: str, metavar: str, panel: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel=panel, show_default=False)


def _flag(name: str, help: str, panel: str | None = None) -> Any:
    return typer.Option(name, help=help, rich_help_panel=panel)


def _prices(options: list[str]) -> dict[str, list[str]]:
    prices = {model: price.split(",") for model, _, price in (option.rpartition("=") for option in options)}
    if "" in prices or any(len(price) != 2 for price in prices.values()):
        raise InputError("--price takes MODEL=READ,WRITTEN in dollars a million tokens: openai/local=0.5,2")
    return prices


def _given(**options: object) -> dict[str, Any]:
    """Only what was typed may override the settings file."""
    return {name: value for name, value in options.items() if value is not None}


def run(
    source: Source,
    out: Annotated[Path, _option("The run folder. Run the same again to resume.", "DIR")],
    config: Annotated[Path | None, _option("Settings in TOML. Options override them.", "FILE")] = None,
    split: SplitOption = None,
    limit: LimitOption = None,
    column: ColumnOption = None,
    stage: StageOption = None,
    worksheet: WorksheetOption = None,
    strategy: Annotated[Strategy | None, typer.Option(help="Who is consulted; sparse by default.")] = None,
    top_k: Annotated[int | None, _option("Experts a stage; 3 by default.", "K")] = None,
    no_memory: Annotated[bool, _flag("--no-memory", "Experts keep no notes.")] = False,
    stop_after: Annotated[int | None, _option("Conclude after stage N.", "N")] = None,
    one_stage: Annotated[bool, _flag("--one-stage", "All the evidence arrives at once.")] = False,
    profiles: Annotated[Path | None, _option("YAML files that add, edit or drop experts.", "DIR")] = None,
    knowledge: Annotated[
        Path | None, _option("Newer HPO or Mondo files, or your own diseases.", "DIR")
    ] = None,
    seed: Annotated[int | None, _option("Another seed makes a repeat.", "N")] = None,
    explain: Annotated[bool, _flag("--explain", "Show who was consulted, and why.")] = False,
    scheduler: Annotated[str | None, _option("Run the cases on this Dask cluster.", "ADDRESS")] = None,
    seek: Annotated[bool, _flag("--seek", "The panel must ask for its evidence.", _SEEKING)] = False,
    budget: Annotated[int | None, _option("Requests a case; 12 by default.", "N", _SEEKING)] = None,
    test_prices: Annotated[
        Path | None, _option("A table with the columns test and price.", "FILE", _SEEKING)
    ] = None,
    no_closure_guard: Annotated[
        bool, _flag("--no-closure-guard", "It may stop asking while unsure.", _SEEKING)
    ] = False,
    no_second_opinion_guard: Annotated[
        bool, _flag("--no-second-opinion-guard", "No fresh expert after a contradiction.", _SEEKING)
    ] = False,
    random_requests: Annotated[
        bool, _flag("--random-requests", "The baseline: ask by lot.", _SEEKING)
    ] = False,
    model: Annotated[
        str | None, _option("A LiteLLM model. Without one, knowledge experts answer.", "NAME", _MODELS)
    ] = None,
    api_base: Annotated[str | None, _option("Its server.", "URL", _MODELS)] = None,
    conclusion_model: Annotated[
        str | None, _option("Another model for the conclusion.", "NAME", _MODELS)
    ] = None,
    conclusion_api_base: Annotated[str | None, _option("Its server.", "URL", _MODELS)] = None,
    judge_model: Annotated[
        str | None, _option("A model that scores the conclusions.", "NAME", _MODELS)
    ] = None,
    judge_api_base: Annotated[str | None, _option("Its server.", "URL", _MODELS)] = None,
    images: Annotated[bool, _flag("--images", "Send the cases' images to the model.", _MODELS)] = False,
    leads: Annotated[bool, _flag("--leads", "Show the model the knowledge base's leads.", _MODELS)] = False,
    tracing: Annotated[bool, _flag("--tracing", "Let LangSmith trace, case text included.", _MODELS)] = False,
    dry_run: Annotated[
        bool, _flag("--dry-run", "Estimate calls, tokens and cost, and stop.", _SPENDING)
    ] = False,
    max_cost: Annotated[float | None, _option("Stop before this is passed.", "DOLLARS", _SPENDING)] = None,
    max_calls: Annotated[int | None, _option("Stop before this is passed.", "N", _SPENDING)] = None,
    max_calls_per_case: Annotated[int | None, _option("A hard cap for each case.", "N", _SPENDING)] = None,
    max_tokens: Annotated[int | None, _option("The longest reply; 4096 by default.", "N", _SPENDING)] = None,
    price: Annotated[
        list[str] | None, _option("Dollars a million tokens.", "MODEL=READ,WRITTEN", _SPENDING)
    ] = None,
    concurrency: Annotated[int | None, _option("Requests in flight; 8 by default.", "N", _SPENDING)] = None,
    requests_per_minute: Annotated[float | None, _option("The most that are sent.", "N", _SPENDING)] = None,
    timeout: Annotated[
        float | None, _option("For one whole reply; 300 by default.", "SECONDS", _SPENDING)
    ] = None,
    cache: Annotated[Path | None, _option("A reply cache that runs can share.", "FILE", _SPENDING)] = None,
    no_cache: Annotated[
        bool, _flag("--no-cache", "Neither read nor keep cached replies.", _SPENDING)
    ] = False,
) -> None:
    """Diagnose staged cases, write a run folder and print its figures."""
    from expert_router.cases import load_cases
    from expert_router.seeking.prices import read_prices

    cases = load_cases(
        source,
        split=split,
        limit=limit,
        columns=named_columns(column),
        stages=named_stages(stage),
        worksheet=worksheet,
    )
    seeking = _given(
        budget=budget,
        prices=read_prices(test_prices) if test_prices else None,
        closure_guard=False if no_closure_guard else None,
        second_opinion_guard=False if no_second_opinion_guard else None,
        random_requests=random_requests or None,
    )
    if seeking and not seek and not config:
        raise InputError("The options for seeking evidence need --seek as well.")
    if test_prices and "other" not in map(str.lower, seeking["prices"]):
        say(
            f'{test_prices} has no row "other", so any test that it does not cover makes the cost unknown.',
            "yellow",
        )
    switches = {"images": images, "leads": leads, "one_stage": one_stage, "tracing": tracing}
    settings: dict[str, Any] = {name: True for name, is_on in switches.items() if is_on} | _given(
        model=model,
        api_base=api_base,
        conclusion_model=conclusion_model,
        conclusion_api_base=conclusion_api_base,
        judge_model=judge_model,
        judge_api_base=judge_api_base,
        strategy=strategy,
        top_k=top_k,
        memory=False if no_memory else None,
        stop_after=stop_after,
        profiles=profiles,
        knowledge=knowledge,
        max_calls_per_case=max_calls_per_case,
        seed=seed,
        seek=seeking if seek or seeking else None,
        concurrency=concurrency,
        limits=_given(
            max_cost=max_cost,
            max_calls=max_calls,
            max_tokens=max_tokens,
            requests_per_minute=requests_per_minute,
            timeout=timeout,
            prices=_prices(price) if price else None,
        ),
    )

    from expert_router.api import ExpertRouter

    router = ExpertRouter.from_toml(config, **settings) if config else ExpertRouter(**settings)
    if router.settings.model is None:
        say("No model was named, so knowledge experts answer.", "dim")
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
    say(f"The run is in {done.path}")
    if done.summary.failed:
        for result in [result for result in done.results if result.status != "ok"][:_FAILURES_SHOWN]:
            say(f"{result.case_id} {result.status}", "red")
        say("Run the same command to try the failed cases again.")
        raise typer.Exit(1)


def _print_estimate(usage: "Usage") -> None:
    cost = "unknown: give a price with --price" if usage.cost is None else f"${usage.cost:,.2f}"
    print(f"calls           {usage.calls:,}\ntokens read     {usage.prompt_tokens:,}")
    print(f"tokens written  {usage.completion_tokens:,}\ncost            {cost}")
    say("An estimate, for replies of a usual length and no hidden reasoning. Nothing was sent.", "dim")
