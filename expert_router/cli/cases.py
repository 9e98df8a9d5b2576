"""`expert-router cases`."""

from collections import Counter
from typing import Annotated, Literal

import typer

Source = Annotated[
    str, typer.Argument(metavar="CASES", help="examples, mac, nejm, medqa, or a file of cases.")
]
SplitOption = Annotated[Literal["dev", "test"] | None, typer.Option(help="Take only this half.")]
LimitOption = Annotated[int | None, typer.Option(metavar="N", help="Take only the first N cases.")]


def cases(
    source: Source,
    split: SplitOption = None,
    limit: LimitOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print each case as a line of JSON.")] = False,
) -> None:
    """Show what is read from a data set or a file."""
    from expert_router.cases import load_cases

    loaded = load_cases(source, split=split, limit=limit)
    if as_json:
        import json

        for case in loaded:
            print(json.dumps(case.model_dump(exclude_none=True)))
        return
    counts = {
        "cases": len(loaded),
        "with a reference": sum(case.reference is not None for case in loaded),
        "with an empty stage": sum(any(not stage.evidence for stage in case.stages) for case in loaded),
        "whose evidence names the reference": sum(case.answer_stage is not None for case in loaded),
        **Counter(f"flagged {flag!r}" for case in loaded for flag in case.flags),
    }
    for name, count in counts.items():
        print(f"{count:>6} {name}")
