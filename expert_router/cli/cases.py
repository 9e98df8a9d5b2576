"""`expert-router cases`, and the options that `run` shares with it."""

import json
from collections.abc import Sequence
from typing import Annotated, Literal

import typer

from expert_router.cli.terminal import say
from expert_router.core.errors import InputError
from expert_router.report.text import plain

FILES_PANEL = "Reading your own files"

Source = Annotated[
    str,
    typer.Argument(
        metavar="CASES",
        help="examples, mac, nejm, medqa or oncorounds; a JSON, YAML, CSV, TSV or xlsx file; "
        "a note or a Phenopacket, or a folder of them; a folder of MIMIC-IV tables.",
    ),
]
SplitOption = Annotated[Literal["dev", "test"] | None, typer.Option(help="Take only this half.")]
LimitOption = Annotated[int | None, typer.Option(metavar="N", help="Take only the first N cases.")]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=HEADING",
        help='Name a column, as in "id=Record" or "reference=Verdict". Repeatable.',
        rich_help_panel=FILES_PANEL,
    ),
]
StageOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[NAME=]HEADING",
        help="A column or note heading of evidence. Repeat it in order of arrival; "
        "headings with the same NAME make one stage. NAME+=HEADING adds to the usual ones.",
        rich_help_panel=FILES_PANEL,
    ),
]
WorksheetOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="Which sheet of a workbook, where several fit.", rich_help_panel=FILES_PANEL
    ),
]


def cases(
    source: Source,
    split: SplitOption = None,
    limit: LimitOption = None,
    column: ColumnOption = None,
    stage: StageOption = None,
    worksheet: WorksheetOption = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print each case as a line of JSON, and doubts on stderr.")
    ] = False,
) -> None:
    """Show what is read from a data set, file or folder, and what is doubtful about it."""
    from expert_router.cases import check_cases

    check = check_cases(
        source,
        split=split,
        limit=limit,
        columns=named_columns(column),
        stages=named_stages(stage),
        worksheet=worksheet,
    )
    if not as_json:
        print(plain(check))
        return
    for case in check.cases:
        print(json.dumps(case.model_dump(mode="json", exclude_none=True)))
    for doubt in check.doubts:
        say(doubt.message, "yellow")


def named_columns(options: Sequence[str] | None) -> dict[str, str]:
    """The headings given as `--column KEY=HEADING`, by key."""
    headings: dict[str, str] = {}
    for option in options or ():
        key, _, heading = (part.strip() for part in option.partition("="))
        if not key or not heading or key.lower() in headings:
            raise InputError(
                f'--column {option!r}: write KEY=HEADING once for each key, as in "reference=Verdict".'
            )
        headings[key.lower()] = heading
    return headings


def named_stages(options: Sequence[str] | None) -> dict[str, list[str]]:
    """The headings given as `--stage [NAME=]HEADING`, by stage."""
    stages: dict[str, list[str]] = {}
    for option in options or ():
        name, separator, heading = (part.strip() for part in option.partition("="))
        if not name or (separator and not heading):
            raise InputError(f'--stage {option!r}: write HEADING, or NAME=HEADING as in "history=HPI".')
        stages.setdefault(name, []).append(heading or name)
    return stages
