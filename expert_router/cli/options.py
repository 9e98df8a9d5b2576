"""The arguments and options that several commands share."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from expert_router.core.errors import InputError

_FILES, _SCORER = "Reading your own files", "The score"

Cases = Annotated[
    str,
    typer.Argument(
        metavar="CASES",
        help="examples, mac, nejm, medqa, usmle, oncorounds or physionet2012; a JSON, YAML, CSV, TSV or xlsx "
        "file; a note (text, Word or PDF) or a Phenopacket, or a folder of them; "
        "a folder of MIMIC-IV tables.",
    ),
]
Half = Annotated[Literal["dev", "test"] | None, typer.Option(help="Take only this half.")]
Limit = Annotated[int | None, typer.Option(metavar="N", help="Take only the first N cases.")]
Column = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=HEADING",
        help='Name a column, as in "id=Record", "reference=Verdict" or "outcome=not Survived". Repeatable.',
        rich_help_panel=_FILES,
    ),
]
Stage = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[NAME=]HEADING",
        help="A column or note heading of evidence. Repeat it in order of arrival; "
        "headings with the same NAME make one stage. NAME+=HEADING adds to the usual ones.",
        rich_help_panel=_FILES,
    ),
]
Worksheet = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="Which sheet of a workbook, where several fit.", rich_help_panel=_FILES
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="That of a text file which is not Unicode or Windows-1252, such as gbk or cp1251.",
        rich_help_panel=_FILES,
    ),
]
Pairs = Annotated[
    Path,
    typer.Argument(
        metavar="PAIRS",
        help="A CSV, TSV, xlsx, JSON or JSON Lines file with the columns id, "
        "prediction and reference; or a run folder.",
        show_default=False,
    ),
]
Encoder = Annotated[
    str | None, typer.Option(help="Another sentence encoder, by name or folder.", rich_help_panel=_SCORER)
]
Entailment = Annotated[
    str | None,
    typer.Option(help="An entailment model for long text, by name or folder.", rich_help_panel=_SCORER),
]
Model = Annotated[
    str | None,
    typer.Option(help="A LiteLLM model that extracts and judges the facts.", rich_help_panel=_SCORER),
]
ApiBase = Annotated[
    str | None, typer.Option(metavar="URL", help="The server of that model.", rich_help_panel=_SCORER)
]
Param = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=VALUE",
        help="A LiteLLM parameter for that model. The value is JSON or text. Repeatable.",
        rich_help_panel=_SCORER,
    ),
]
Split = Annotated[
    str | None,
    typer.Option(help="Only the rows with this value in the column split.", rich_help_panel=_FILES),
]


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


_AS_IN_PYTHON = {"True": "true", "False": "false", "None": "null"}


def named_params(options: Sequence[str] | None, flag: str = "--param") -> dict[str, Any]:
    """The values given as `--param KEY=VALUE`, by key. No message repeats one, since it may be secret."""
    params: dict[str, Any] = {}
    for option in options or ():
        key, _, value = (part.strip() for part in option.partition("="))
        if not key.replace("-", "_").isidentifier() or not value:
            raise InputError(f"{flag} takes KEY=VALUE, as in {flag} temperature=0.7.")
        if (key := key.replace("-", "_")) in params:
            raise InputError(f"{flag} {key} is given twice.")
        try:
            params[key] = json.loads(_AS_IN_PYTHON.get(value, value))
        except json.JSONDecodeError as error:
            if value.startswith(("{", "[")):
                raise InputError(f"{flag} {key} begins as JSON, but is not: {error}.") from None
            params[key] = value
    return params


def refuse(source: str, options: Mapping[str, object]) -> None:
    """Refuse options that would otherwise be ignored for this kind of source."""
    if given := [name for name, value in options.items() if value]:
        raise InputError(f"{' and '.join(given)} cannot be used with {source}.")


def named_prices(typed: Sequence[str] | None) -> dict[str, list[str]]:
    entries = (entry.rpartition("=") for entry in typed or ())
    prices = {model: price.split(",") for model, _, price in entries}
    if "" in prices or any(len(price) != 2 for price in prices.values()):
        raise InputError("--price takes MODEL=READ,WRITTEN in dollars a million tokens: openai/local=0.5,2")
    return prices
