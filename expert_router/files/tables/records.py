"""Tables whose rows are records: JSON, JSON Lines, YAML and Python's dicts."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from expert_router.core.errors import InputError
from expert_router.files.decoding import read_text
from expert_router.files.json_records import read_records
from expert_router.files.tables.header import assemble, is_header, no_header
from expert_router.files.tables.model import Cell, Column, Table, Unreadable, check_size, heading_key, tidy
from expert_router.files.yaml_files import YAML_SUFFIXES, yaml_records

_ABSENT = Unreadable("this record has no such key. Write null if it has no value.")


class PlacedRecord(NamedTuple):
    number: int
    where: str
    value: Any


def read_record_table(
    path: Path, columns: Sequence[Column], worksheet: str | None, encoding: str | None
) -> Table:
    return table_of(str(path), unwrapped(str(path), records_in(path, encoding), columns), columns)


def records_in(path: Path, encoding: str | None = None) -> list[PlacedRecord]:
    """The records of a JSON, JSON Lines or YAML file: by line, or by count where they share lines."""
    is_yaml = path.suffix.lower() in YAML_SUFFIXES
    records = []
    found = yaml_records(read_text(path, encoding), path) if is_yaml else read_records(path, encoding)
    for line, value in found:
        records.append(PlacedRecord(line, f"{path}, line {line}", value))
        check_size(records[-1].where, len(records), ())
    if len({record.number for record in records}) < len(records):
        return counted(str(path), (record.value for record in records))
    return records


def counted(source: str, values: Iterable[Any]) -> list[PlacedRecord]:
    return [
        PlacedRecord(number, f"{source}, record {number}", value) for number, value in enumerate(values, 1)
    ]


def unwrapped(source: str, records: list[PlacedRecord], columns: Sequence[Column]) -> list[PlacedRecord]:
    """The records inside a lone `{"pairs": [...]}` or `{id: record}`, or across an object of columns."""
    if len(records) == 1 and isinstance(records[0].value, dict):
        inner = _records_inside(records[0].value, columns)
        if inner is not None:
            return counted(source, inner)
    return records


def table_of(source: str, records: Sequence[PlacedRecord], columns: Sequence[Column]) -> Table:
    """A row for each record, and a column for each key that any record has."""
    headings: dict[str, str] = {}
    rows = []
    for position, (number, where, record) in enumerate(records, 1):
        cells = _cells(record, where)
        for key in map(str, record):
            headings.setdefault(heading_key(key), tidy(key))
        check_size(where, position, list(cells.values()))
        check_size(where, position, list(headings))
        if any(cells.values()):
            rows.append((number, where, cells))

    header = list(headings.values())
    if not is_header(header, columns):
        raise no_header(source, [header], columns)
    needed = {
        name
        for column in columns
        if column.required and not column.family
        for name in column.named_in(header)
    }
    defaults: dict[str, Cell] = {key: _ABSENT if name in needed else "" for key, name in headings.items()}
    body = ((number, where, list((defaults | cells).values())) for number, where, cells in rows)
    return assemble(source, header, body, columns)


def by_heading_key(record: Mapping[Any, Any], where: str) -> dict[str, Any]:
    values = {}
    for key, value in record.items():
        if (name := heading_key(str(key))) in values:
            raise InputError(f"{where}: the key {key!r} appears twice, in different spellings.")
        values[name] = value
    return values


def _records_inside(value: dict[Any, Any], columns: Sequence[Column]) -> list[Any] | None:
    parts = list(value.values())
    if not is_header(list(value), columns):
        lists = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
        if parts and all(isinstance(part, dict) and is_header(list(part), columns) for part in parts):
            return [{"id": name, **part} for name, part in value.items()]
        return lists[0] if len(lists) == 1 else None
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(value, cells, strict=True)) for cells in zip(*parts, strict=True)]
    if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        return [{name: part[index] for name, part in value.items()} for index in parts[0]]
    return None


def _cells(record: object, where: str) -> dict[str, Cell]:
    if not isinstance(record, dict):
        raise InputError(f'{where}: a row must be a JSON object, such as {{"id": "1", ...}}.')
    return {name: _text(value) for name, value in by_heading_key(record, where).items()}


def _text(value: object) -> Cell:
    if value is None:
        return ""
    # A data frame turns whole numbers into floats as soon as their column has a blank.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = tidy(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    try:
        text.encode()
    except UnicodeEncodeError:
        return Unreadable("the text holds half of a surrogate pair (\\ud800 to \\udfff), so it is damaged.")
    return text
