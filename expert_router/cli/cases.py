"""`expert-router cases`."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import typer

from expert_router.cli import options
from expert_router.cli.terminal import say
from expert_router.core.case import Case
from expert_router.core.errors import InputError
from expert_router.report.text import plain

_MOST_QUESTIONS = 3


def cases(
    source: options.Cases,
    split: options.Half = None,
    limit: options.Limit = None,
    task: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Read the cases for this outcome: mortality, long-stay or one of your own."
        ),
    ] = None,
    column: options.Column = None,
    stage: options.Stage = None,
    worksheet: options.Worksheet = None,
    encoding: options.Encoding = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print each case as a line of JSON, and doubts on stderr.")
    ] = False,
    findings: Annotated[
        bool,
        typer.Option(
            "--findings", help="Print what the knowledge base reads in each case, as a line of JSON."
        ),
    ] = False,
    references: Annotated[
        bool, typer.Option("--references", help="Also list every case's id with its reference.")
    ] = False,
) -> None:
    """Show what is read from a data set, file or folder, and what is doubtful about it."""
    from expert_router.cases import check_cases
    from expert_router.cases.findings import findings_of
    from expert_router.core.settings import outcome_named
    from expert_router.ehr.icu.stay_checks import check_stay_data

    if as_json and findings:
        raise InputError("Give either --json or --findings, since each prints a line a case.")
    options.refuse("--json or --findings", {"--references": references and (as_json or findings)})
    check = check_cases(
        source,
        split=split,
        limit=limit,
        columns=options.named_columns(column),
        stages=options.named_stages(stage),
        worksheet=worksheet,
        encoding=encoding,
        task=task,
    )
    for case in check.cases if outcome_named(task) else ():
        check_stay_data(case)
    if not (as_json or findings):
        print(plain(check))
        if references:
            _print_references(check.cases)
        if outcome := outcome_named(task):
            _print_questions(check.cases, outcome)
        return
    for case in check.cases:
        if findings:
            print(json.dumps({"id": case.id, "findings": findings_of(case)}))
        else:
            print(json.dumps(case.model_dump(mode="json", exclude_none=True)))
    for doubt in check.doubts:
        say(doubt.message, "yellow")


def _print_references(cases: Sequence[Case]) -> None:
    from expert_router.cases.readers.alternatives import written_reference

    lines = (f"  {case.id}: {written_reference(case.reference) or '(none)'}" for case in cases)
    print(plain("\n".join(["", "Every reference:", *lines])))


def _print_questions(cases: Sequence[Case], outcome: str) -> None:
    from expert_router.runs.as_run import outcome_asked

    asked = Counter(filter(None, (outcome_asked(case, outcome).question for case in cases)))
    lines = [
        f"Question for {n:,} of {len(cases):,}: {text}" for text, n in asked.most_common(_MOST_QUESTIONS)
    ]
    if len(asked) > _MOST_QUESTIONS:
        lines.append(f"And {len(asked) - _MOST_QUESTIONS:,} more, which --json shows.")
    if lines:
        print(plain("\n".join(["", *lines])))
