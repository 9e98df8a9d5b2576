"""From a file to its table, by what the file holds and what it is called."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from expert_router.core.errors import InputError
from expert_router.files.tables.delimited import read_delimited
from expert_router.files.tables.model import Column, Table, listed
from expert_router.files.tables.records import read_record_table
from expert_router.files.tables.xlsx import read_workbook
from expert_router.files.yaml_files import YAML_SUFFIXES

RECORD_SUFFIXES = (".json", ".jsonl", ".ndjson", *YAML_SUFFIXES)

_WORKBOOK_STARTS = rb"PK\x03\x04|\xd0\xcf\x11\xe0"
# Byte-order marks, the zeros of UTF-16 and white space may come before the bracket.
_JSON_START = rb"[\xef\xbb\xbf\xff\xfe\0 \t\r\n]*[{\[]"
# A file goes to the first reader that knows its ending or its first bytes.
_READERS = (
    ((), _WORKBOOK_STARTS, read_workbook),
    ((".csv", ".tsv", ".tab"), None, read_delimited),
    (RECORD_SUFFIXES, _JSON_START, read_record_table),
    ((), b"", read_delimited),
)


def read_table(
    path: str | Path,
    columns: Sequence[Column] = (),
    *,
    worksheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """A file as rows of text. The header is the first row that has the required `columns`."""
    file = Path(path).expanduser()
    start, suffix = _start_of(file), file.suffix.lower()
    read = next(
        read
        for suffixes, opening, read in _READERS
        if suffix in suffixes or (opening is not None and re.match(opening, start))
    )
    return read(file, columns, worksheet, encoding)


def renamed(columns: Sequence[Column], headings: Mapping[str, str]) -> list[Column]:
    """The columns, with those that the user named by key required under that heading alone."""
    if unknown := [key for key in headings if key not in {column.key for column in columns}]:
        raise InputError(
            f"Cannot name a column for {listed(unknown)}. "
            f"The choices are {listed(column.key for column in columns)}."
        )
    return [
        replace(column, names=(headings[column.key],), required=True, family=None)
        if column.key in headings
        else column
        for column in columns
    ]


def _start_of(path: Path) -> bytes:
    """The first bytes of a regular file. A pipe can be read only once, so it is left to the reader."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(256)
    except OSError:
        return b""
