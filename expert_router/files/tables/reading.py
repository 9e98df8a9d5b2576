"""From a file to its table, by what the file holds and what it is called."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from expert_router.core.errors import InputError
from expert_router.files.tables.delimited import read_delimited
from expert_router.files.tables.model import Column, Table, listed
from expert_router.files.tables.records import records_in, table_of, unwrapped
from expert_router.files.yaml_files import YAML_SUFFIXES

RECORD_SUFFIXES = (".json", ".jsonl", ".ndjson", *YAML_SUFFIXES)
_TEXT_SUFFIXES = {".csv", ".tsv", ".tab"}


def read_table(path: str | Path, columns: Sequence[Column] = (), *, worksheet: str | None = None) -> Table:
    """Read a CSV, TSV, xlsx, JSON, JSON Lines or YAML file as rows of text.

    Args:
        path: The file.
        columns: What to look for. The header is the first row that has the required ones.
        worksheet: Which sheet of a workbook, where several have the columns.

    Raises:
        InputError: The file cannot be read, or could be read in two ways. The message says where.
    """
    file = Path(path).expanduser()
    start, suffix = _start_of(file), file.suffix.lower()
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{file} is an old (.xls) or password-protected workbook. Save it as plain xlsx or CSV."
        )
    if start.startswith(b"PK\x03\x04"):
        from expert_router.files.tables.xlsx import read_workbook

        return read_workbook(file, columns, worksheet)
    opens_like_json = start.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"{", b"["))
    if suffix in RECORD_SUFFIXES or (opens_like_json and suffix not in _TEXT_SUFFIXES):
        return table_of(str(file), unwrapped(str(file), records_in(file), columns), columns)
    return read_delimited(file, columns)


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
