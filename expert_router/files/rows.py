"""Results and scores as a DataFrame or a CSV file."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from expert_router.core.errors import InputError
from expert_router.core.records import FlatRow

if TYPE_CHECKING:
    from pandas import DataFrame


@runtime_checkable
class HasRow(Protocol):
    def as_row(self) -> FlatRow: ...


Items = HasRow | Iterable[HasRow] | Mapping[str, HasRow]


def to_frame(items: Items) -> "DataFrame":
    """A row for each result or score. The keys of a mapping become the column `id`.

    Raises:
        InputError: An item is neither, or pandas is not installed.
    """
    return frame_of(_rows(items))


def to_csv(items: Items, path: str | os.PathLike[str]) -> None:
    """Write the rows of `to_frame` as `.csv`, `.tsv` or `.xlsx`, in which text never becomes a formula."""
    write_rows(_rows(items), path)


def _rows(items: Items) -> list[FlatRow]:
    if isinstance(items, Mapping):
        return [{"id": name} | _row(item) for name, item in items.items()]
    if isinstance(items, HasRow) or not isinstance(items, Iterable):
        return [_row(items)]
    return [_row(item) for item in items]


def _row(item: object) -> FlatRow:
    if not isinstance(item, HasRow):
        raise InputError(
            f"Expected results or scores, not {type(item).__name__}. "
            "For a run, call run.to_frame() or run.to_csv(path)."
        )
    return item.as_row()


def frame_of(rows: Sequence[FlatRow]) -> "DataFrame":
    try:
        from pandas import DataFrame
    except ImportError:
        raise InputError("A DataFrame needs pandas. Install it with: pip install pandas") from None
    return DataFrame(rows)


def write_rows(rows: Sequence[FlatRow], path: str | os.PathLike[str]) -> None:
    from expert_router.files.tables.writing import write_table

    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    write_table(Path(path), headings, [[row.get(heading) for heading in headings] for row in rows])
