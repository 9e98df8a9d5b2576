"""`expert-router run`."""

from pathlib import Path
from typing import Annotated

import typer

from expert_router.cli.cases import LimitOption, Source, SplitOption
from expert_router.cli.terminal import say
from expert_router.graph.settings import Strategy

_FAILURES_SHOWN = 5


def run(
    source: Source,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run folder to write.")],
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A LiteLLM model. Without one, knowledge experts answer."),
    ] = None,
    api_base: Annotated[str | None, typer.Option(metavar="URL", help="The model's server.")] = None,
    strategy: Annotated[Strategy, typer.Option(help="Who is consulted.")] = "sparse",
    top_k: Annotated[int, typer.Option(metavar="K", help="Experts a stage.")] = 3,
    split: SplitOption = None,
    limit: LimitOption = None,
    concurrency: Annotated[int, typer.Option(metavar="N", help="The most model requests in flight.")] = 8,
    no_memory: Annotated[bool, typer.Option("--no-memory", help="Experts keep no notes.")] = False,
    stop_after: Annotated[int | None, typer.Option(metavar="N", help="Conclude after stage N.")] = None,
    images: Annotated[bool, typer.Option("--images", help="Send the cases' images to the model.")] = False,
    profiles: Annotated[
        Path | None, typer.Option(metavar="DIR", help="YAML files that add, edit or drop experts.")
    ] = None,
    knowledge: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Newer HPO or Mondo files, or your own diseases.")
    ] = None,
    one_stage: Annotated[bool, typer.Option("--one-stage", help="All the evidence arrives at once.")] = False,
    leads: Annotated[
        bool, typer.Option("--leads", help="Show the model the knowledge base's leads.")
    ] = False,
    max_calls_per_case: Annotated[
        int | None, typer.Option(metavar="N", help="A hard cap for each case.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed makes a repeat.")] = 0,
    explain: Annotated[bool, typer.Option("--explain", help="Show who was consulted, and why.")] = False,
) -> None:
    """Diagnose staged cases, write a run folder and print its figures."""
    from expert_router.cases import load_cases

    cases = load_cases(source, split=split, limit=limit)

    from expert_router.api import ExpertRouter

    router = ExpertRouter(
        model,
        api_base=api_base,
        strategy=strategy,
        top_k=top_k,
        memory=not no_memory,
        images=images,
        stop_after=stop_after,
        profiles=profiles,
        knowledge=knowledge,
        one_stage=one_stage,
        leads=leads,
        max_calls_per_case=max_calls_per_case,
        seed=seed,
        concurrency=concurrency,
    )
    if model is None:
        say("No model was named, so knowledge experts answer.", "dim")
    done = router.run(cases, out, explain=explain)
    say(f"The run is in {done.path}")
    if done.summary.failed:
        for result in [result for result in done.results if result.status != "ok"][:_FAILURES_SHOWN]:
            say(f"{result.case_id} {result.status}", "red")
        raise typer.Exit(1)
