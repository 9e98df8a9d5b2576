"""Tables in JSON and JSON Lines."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from expert_router.cases.json_records import read_records
from expert_router.cases.tables.header import assemble, is_header, no_header
from expert_router.cases.tables.model import Cell, Column, Table, Unreadable, check_size, name_key, tidy
from expert_router.errors import InputError

_ABSENT = Unreadable("this record has no such key. Write null if it has no value.")


def read_json_table(path: Path, columns: Sequence[Column]) -> Table:
    """A row for each record, and a column for each key that any record has."""
    records = []
    for line, record in read_records(path):
        records.append((line, record))
        check_size(f"{path}, line {line}", len(records), ())
    if len(records) == 1 and isinstance(records[0][1], dict):
        records = [(records[0][0], record) for record in _unwrapped(records[0][1], columns)]
    share_lines = len({line for line, _ in records}) < len(records)

    headings: dict[str, str] = {}
    rows = []
    for position, (line, record) in enumerate(records, 1):
        where = f"{path}, record {position}" if share_lines else f"{path}, line {line}"
        cells = _cells(record, where)
        for key in record:
            headings.setdefault(name_key(key), tidy(key))
        check_size(where, position, list(cells.values()))
        check_size(where, position, list(headings))
        if any(cells.values()):
            rows.append((position if share_lines else line, where, cells))

    header = list(headings.values())
    if not is_header(header, columns):
        raise no_header(str(path), [header], columns)
    needed = {
        name
        for column in columns
        if column.required and not column.family
        for name in column.named_in(header)
    }
    defaults: dict[str, Cell] = {key: _ABSENT if name in needed else "" for key, name in headings.items()}
    body = ((number, where, list((defaults | cells).values())) for number, where, cells in rows)
    return assemble(str(path), header, body, columns)


def _unwrapped(value: dict[str, Any], columns: Sequence[Column]) -> list[Any]:
    """The records inside `{"pairs": [...]}`, or across `{"column": [...]}` as data frames write it."""
    parts = list(value.values())
    if not is_header(list(value), columns):
        lists = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]
        return lists[0] if len(lists) == 1 else [value]
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(value, cells, strict=True)) for cells in zip(*parts, strict=True)]
    if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        return [{name: part[index] for name, part in value.items()} for index in parts[0]]
    return [value]


def _cells(record: object, where: str) -> dict[str, Cell]:
    if not isinstance(record, dict):
        raise InputError(f'{where}: a row must be a JSON object, such as {{"id": "1", ...}}.')
    cells: dict[str, Cell] = {}
    for key, value in record.items():
        if name_key(key) in cells:
            raise InputError(f"{where}: the key {key!r} appears twice, in different spellings.")
        cells[name_key(key)] = _text(value)
    return cells


def _text(value: object) -> Cell:
    if value is None:
        return ""
    # A data frame turns whole numbers into floats as soon as their column has a blank.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = tidy(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    try:
        text.encode()
    except UnicodeEncodeError:
        return Unreadable("the text holds half of a surrogate pair (\\ud800 to \\udfff), so it is damaged.")
    return text
