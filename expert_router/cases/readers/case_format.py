"""The reader of this package's own case format."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from expert_router.cases.readers.case_columns import usual_heading
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.options import ReadOptions
from expert_router.core.articles import names_article
from expert_router.core.case import Case, StageReference
from expert_router.core.errors import InputError
from expert_router.files.tables import heading_key
from expert_router.files.tables.records import PlacedRecord, by_heading_key

_SPELT = {heading_key(field): field for field in StageReference.model_fields}


def is_staged(record: object) -> bool:
    return isinstance(record, dict) and any(heading_key(str(key)) == "stages" for key in record)


def read_staged(records: Sequence[PlacedRecord], options: ReadOptions, folder: Path | None) -> LoadedCases:
    """Read every record as a case with its stages, or refuse them all."""
    options.refuse_unless("--column", source="cases that list their stages")
    if unusable := sorted(options.columns.keys() - Case.model_fields.keys()):
        raise InputError(f"--column cannot name the {unusable[0]} of cases that list their stages.")
    loaded = LoadedCases(
        "cases that list their stages", remedy=f"A case's keys are {', '.join(Case.model_fields)}."
    )
    for _, where, record in records:
        if not isinstance(record, dict):
            raise InputError(
                f"{where}: a case should be an object with 'id' and 'stages', not {record!r:.40}."
            )
        written = {str(key): value for key, value in record.items()}
        keys = _keys_of_fields(list(written), options, where)
        metadata = written[keys["metadata"]] if "metadata" in keys else None
        if not isinstance(metadata, dict | None):
            del keys["metadata"]
        if "article" in keys and not _may_be_an_article(written[keys["article"]], options):
            del keys["article"]
        loaded.used |= {key: field for field, key in keys.items()}
        loaded.leave_out(written.keys() - keys.values())
        fields = {field: _tidied(written[key], where) for field, key in keys.items() if field != "metadata"}
        loaded.add(fields | {"metadata": _as_texts(metadata)}, where, folder)
    for field, name in options.columns.items():
        if field not in loaded.used.values():
            raise InputError(f"{records[0].where}: no case has the key {name!r}.")
    return loaded


def _keys_of_fields(keys: Sequence[str], options: ReadOptions, where: str) -> dict[str, str]:
    spellings = by_heading_key({key: key for key in keys}, where)
    found = {}
    for field in Case.model_fields:
        key = spellings.get(heading_key(options.columns.get(field, field)))
        if key is None and field in ("id", "reference") and field not in options.columns:
            key = usual_heading(field, keys, where)
        if key is not None:
            found[field] = key
    return found


def _may_be_an_article(value: object, options: ReadOptions) -> bool:
    """Files also keep an article's text under that key."""
    if value in (None, "") or "article" in options.columns:
        return True
    return isinstance(value, str | int | float) and names_article(str(value))


def _as_texts(metadata: object) -> dict[str, str]:
    values = metadata.items() if isinstance(metadata, dict) else ()
    return {
        str(key): value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        for key, value in values
        if value is not None
    }


def _tidied(value: Any, where: str) -> Any:
    """Keys in lower case, and whole numbers as they were before a data frame made them floats."""
    if isinstance(value, dict):
        keyed = by_heading_key(value, where).items()
        return {_SPELT.get(key, key): part if key == "data" else _tidied(part, where) for key, part in keyed}
    if isinstance(value, list):
        return [_tidied(item, where) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
