"""Rows that sum up the others, as spreadsheets end with."""

import re
import warnings
from collections.abc import Sequence

from expert_router.files.tables.model import Row

_TOTAL = re.compile(
    r"(?:(?:grand|sub|overall)[ -]?)?(?:totals?|sum|mean|average|avg|median)"
    r"(?: (?:correct|score|cases|patients|rows|count|result))?"
    r"(?: ?\((?:n ?= ?\d{1,9}|sd|iqr|range|%)\)| ?± ?sd)? ?:?",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"=.*|(?:n ?= ?)?[\d\W]*+(?:cases|patients|rows)?", re.IGNORECASE)


def is_total(text: str) -> bool:
    return bool(_TOTAL.fullmatch(text))


def _sums_up(row: Row) -> bool:
    name, *figures = [cell for cell in row.cells.values() if cell]
    is_named = isinstance(name, str) and is_total(name)
    # A formula that was never calculated is no text.
    return is_named and all(_FIGURE.fullmatch(cell) for cell in figures if isinstance(cell, str))


def without_totals(rows: Sequence[Row]) -> tuple[Row, ...]:
    """Less the last rows, where these hold nothing but a word such as 'Total' and figures."""
    kept = list(rows)
    while len(kept) > 1 and _sums_up(kept[-1]):
        kept.pop()
    if left := rows[len(kept) :]:
        more = f" So were the {len(left) - 1:,} after it." if len(left) > 1 else ""
        warnings.warn(f"{left[0].where}: this row sums up the others, and was left out.{more}", stacklevel=2)
    return tuple(kept)
