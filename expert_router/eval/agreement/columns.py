"""Lining up lists, arrays, mappings and pandas objects, without importing pandas."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from expert_router.core.errors import InputError
from expert_router.files.tables import listed


@dataclass(frozen=True)
class _Column:
    values: list[Any]
    ids: list[str] | None
    has_order: bool = True


def as_text(value: object) -> str:
    """A label or an id as a table would hold it; empty for None, NaN and pandas' NA."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or value is np.ma.masked or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if np.isnan(value) else str(int(value)) if value.is_integer() else repr(value)
    return str(value).strip()


def by_id(columns: Mapping[str, object]) -> dict[str, dict[str, Any]]:
    """Each named column as a mapping from id to value. Columns without ids go by position."""
    given = {name: _column(name, column) for name, column in columns.items()}
    keyed = {name: column.ids for name, column in given.items() if column.ids is not None}
    unkeyed = [name for name in given if name not in keyed]
    orders = list(keyed.values())
    same_order = all(order == orders[0] for order in orders)

    if unkeyed and not (same_order and all(column.has_order for column in given.values())):
        raise InputError(
            f"{listed(unkeyed)} can only go by position, but {listed(keyed)} go by id. Give them all ids "
            "(mappings or Series), or none. Several raters go in a DataFrame, "
            "or in a list with a row for each item."
        )
    if not same_order:
        for name, ids in keyed.items():
            _check_unique(name, ids)
        _warn_of_fresh_index(given)
        return {name: dict(zip(keyed[name], column.values, strict=True)) for name, column in given.items()}

    lengths = {name: len(column.values) for name, column in given.items()}
    if len(set(lengths.values())) > 1:
        raise InputError(
            f"The lengths differ: {', '.join(f'{count} {name}' for name, count in lengths.items())}."
        )
    # Columns of one frame line up even where its index repeats, as it does after `concat`.
    unique = orders and len(set(orders[0])) == len(orders[0])
    ids = orders[0] if unique else _positions(max(lengths.values()))
    return {name: dict(zip(ids, column.values, strict=True)) for name, column in given.items()}


def is_row(value: object) -> bool:
    return (
        isinstance(value, np.ndarray | Sequence) and not isinstance(value, str | bytes) and np.iterable(value)
    )


def _column(name: str, column: Any) -> _Column:
    if hasattr(column, "columns") and hasattr(column, "itertuples"):
        raters = [str(rater) for rater in column.columns]
        if len(set(raters)) < len(raters):
            raise InputError(f"The {name} have two columns of the same name: {listed(raters)}.")
        rows = [dict(zip(raters, row, strict=True)) for row in column.itertuples(index=False, name=None)]
        return _Column(rows, [as_text(key) for key in column.index])
    if hasattr(column, "iloc"):
        return _Column(list(column), [as_text(key) for key in column.index])
    if isinstance(column, Mapping):
        ids = [as_text(key) for key in column]
        _check_unique(name, ids)
        return _Column(list(column.values()), ids, has_order=False)
    if isinstance(column, str | Path):
        raise InputError(
            f"The {name} must be values, not {str(column)!r}. For files, "
            "use correlate_pairs or correlate_run."
        )
    if not isinstance(column, Iterable) or isinstance(column, Set | bytes) or not np.iterable(column):
        raise InputError(f"The {name} must be a list, array, Series or mapping, not {type(column).__name__}.")
    return _Column(list(column), None)


def _check_unique(name: str, ids: Sequence[str]) -> None:
    if repeated := [key for key, count in Counter(ids).items() if count > 1]:
        raise InputError(f"The {name} have duplicate ids, so they cannot be joined: {listed(repeated)}.")


def _positions(count: int) -> list[str]:
    return [str(position) for position in range(count)]


def _warn_of_fresh_index(given: Mapping[str, _Column]) -> None:
    """`Series(values)` beside a sorted or filtered column is more often meant by position."""
    for name, column in given.items():
        if column.has_order and column.ids == _positions(len(column.values)):
            warnings.warn(
                f"The {name} are indexed 0, 1, 2, ... and another column is not. They were joined by index, "
                "as pandas does; pass .to_numpy() to pair them by position.",
                stacklevel=4,
            )
            return
