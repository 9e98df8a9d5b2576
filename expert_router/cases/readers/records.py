"""Records from JSON, YAML or Python, each handed to the reader of its shape."""

import datetime
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from expert_router.cases.readers.agentclinic import is_agentclinic, read_agentclinic
from expert_router.cases.readers.case_columns import case_header
from expert_router.cases.readers.case_format import is_staged, read_staged
from expert_router.cases.readers.case_table import cases_of_table
from expert_router.cases.readers.coded import ids_in
from expert_router.cases.readers.layouts import layout_of
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.phenopackets import phenopackets_in, read_phenopackets
from expert_router.core.errors import InputError
from expert_router.files.nesting import check_nesting
from expert_router.files.tables.model import check_size
from expert_router.files.tables.records import PlacedRecord, counted, records_in, table_of, unwrapped

# The shapes that records may have, and the reader of each. Records of no such shape are rows of a table.
RECORD_READERS = ((phenopackets_in, read_phenopackets), (is_staged, read_staged))


def read_record_file(path: Path, options: ReadOptions) -> LoadedCases:
    return _cases_of_records(str(path), records_in(path, options.encoding), options, path.parent)


def read_record_files(paths: Sequence[Path], options: ReadOptions) -> LoadedCases:
    """Read such files of one folder as if they were one."""
    records = []
    for path in paths:
        if not (found := records_in(path, options.encoding)):
            raise InputError(f"{path} holds no cases. Remove it from the folder.")
        records += found
    return _cases_of_records(str(paths[0].parent), records, options, paths[0].parent)


def read_values(source: str, values: Any, options: ReadOptions) -> LoadedCases:
    """Read a dict, a data frame, or any number of dicts or cases."""
    if hasattr(values, "columns"):
        values = _rows_of_frame(values)
    elif hasattr(values, "to_dict") and all(isinstance(key, str) for key in getattr(values, "index", [0])):
        # One row of a data frame, unless it is a column of whole cases.
        is_row = not all(isinstance(value, Mapping | BaseModel) for value in values)
        values = values.to_dict() if is_row else values
    records = []
    for number, where, value in counted(
        source, [values] if isinstance(values, Mapping | BaseModel) else values
    ):
        if isinstance(value, str | os.PathLike):
            raise InputError(
                f"{where}: {str(value)!r:.60} is a path or text, but a list should hold dicts or cases. "
                'For several files, name their folder or load each one. Write a text as {"text": ...}.'
            )
        check_size(where, number, ())
        check_nesting(value, where)
        records.append(PlacedRecord(number, where, _plain(value)))
    return _cases_of_records(source, records, options, None)


def _cases_of_records(
    source: str, records: list[PlacedRecord], options: ReadOptions, folder: Path | None
) -> LoadedCases:
    options.refuse_unless("--column", "--stage", source=f"{source}, which is not a workbook")
    header = case_header(options)
    # With headings named, the user has said how a file in AgentClinic's layout is to be read.
    readers = [*RECORD_READERS, *([] if options.headings else [(is_agentclinic, read_agentclinic)])]
    is_known = any(fits(record.value) for fits, _ in readers for record in records)
    if not is_known and not any(map(_is_row_of_a_layout, records[:1])):
        records = unwrapped(source, records, header)
    for fits, read in readers:
        if any(fits(record.value) for record in records):
            return read(records, options, folder)
    if not records:
        raise InputError(f"{source} holds no cases.")
    return cases_of_table(table_of(source, records, header), options, folder)


def _is_row_of_a_layout(record: PlacedRecord) -> bool:
    """One of RareBench's is all lists, as an object of columns is."""
    value = record.value
    if not isinstance(value, dict) or not layout_of(map(str, value)):
        return False
    return all(isinstance(part, list) and all(map(ids_in, map(str, part))) for part in value.values())


def _rows_of_frame(frame: Any) -> Iterable[Any]:
    if len(set(frame.columns)) < len(frame.columns):
        raise InputError("The data frame has the same column twice. Rename or remove one.")
    if hasattr(frame, "to_dicts"):
        return list(frame.to_dicts())
    # An index that has a name was a column once, most likely the id.
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return list((frame.reset_index(levels) if levels else frame).to_dict("records"))


def _plain(value: Any) -> Any:
    """The value as JSON would hold it, with every kind of missing value as None."""
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return {str(key): _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if type(value).__name__ in ("NAType", "NaTType") or value != value:
        return None
    if isinstance(value, datetime.date | Path):
        return str(value).removesuffix(" 00:00:00")
    return value
