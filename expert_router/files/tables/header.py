"""Finding the header among a table's first rows, and the wanted columns in the header."""

from collections.abc import Iterable, Sequence

from expert_router.core.errors import InputError
from expert_router.files.tables.model import Cell, Column, Row, Table, heading_key, listed
from expert_router.files.tables.totals import without_totals


def headings_of(cells: Sequence[Cell]) -> list[str]:
    return [cell if isinstance(cell, str) else "" for cell in cells]


def is_header(cells: Sequence[Cell], columns: Sequence[Column]) -> bool:
    """Whether the row names every required column, or any wanted one where none is required."""
    headings = headings_of(cells)
    if required := [column for column in columns if column.required]:
        return all(column.is_in(headings) for column in required)
    return any(column.is_in(headings) for column in columns) if columns else any(headings)


def no_header(source: str, candidates: Iterable[Sequence[Cell]], columns: Sequence[Column]) -> InputError:
    """The error for a table without the wanted columns, told from the row that came nearest."""
    rows = [named for cells in candidates if (named := [name for name in headings_of(cells) if name])]
    if not rows:
        return InputError(f"{source} is empty.")
    nearest = max(rows, key=lambda row: (sum(column.is_in(row) for column in columns), len(row) > 1))
    missing = [column for column in columns if column.required and not column.is_in(nearest)] or columns
    wanted = " and none for ".join(f"{column.key} ({listed(column.names, 4)})" for column in missing)
    option = missing[0].option or f'--column "{missing[0].key}=HEADING"'
    return InputError(
        f"{source} has no column for {wanted}. Its header seems to be {listed(nearest, 20)}. "
        f"Rename the column, or name it with {option}."
    )


def assemble(
    source: str,
    header: Sequence[Cell],
    body: Iterable[tuple[int, str, Sequence[Cell]]],
    columns: Sequence[Column],
) -> Table:
    """A table from its header and its `(number, where, cells)` rows. Unnamed columns are left out."""
    names = headings_of(header)
    headings = tuple(name for name in names if name)
    _refuse_repeated_headings(source, headings)
    rows = []
    unnamed: set[int] = set()
    for number, where, cells in body:
        unnamed.update(at for at, cell in enumerate(cells, 1) if cell and not any(names[at - 1 : at]))
        named = {name: cell for name, cell in zip(names, cells, strict=False) if name}
        # Files joined end to end repeat their header.
        if any(named.values()) and tuple(named.values()) != headings:
            rows.append(Row(number, where, named))
    if not rows:
        raise InputError(f"{source} has a header but no rows.")
    return Table(
        source, headings, without_totals(rows), _locate(source, headings, columns), tuple(sorted(unnamed))
    )


def _refuse_repeated_headings(source: str, headings: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for heading in headings:
        if (key := heading_key(heading)) in seen:
            raise InputError(
                f"{source}: the header has the same column twice, {seen[key]!r} and {heading!r}. "
                "Rename or remove one."
            )
        seen[key] = heading


def _locate(source: str, headings: Sequence[str], columns: Sequence[Column]) -> dict[str, str]:
    found: dict[str, str] = {}
    # Required columns choose first, so that a heading the user named is not also taken by a usual name.
    for column in sorted(columns, key=lambda column: not column.required):
        matches = column.named_in(heading for heading in headings if heading not in found.values())
        if len(matches) > 1:
            raise InputError(
                f"{source}: the {column.key} could be any of the columns {listed(matches)}. "
                f'Choose with --column "{column.key}={matches[0]}".'
            )
        if matches:
            found[column.key] = matches[0]
        elif column.required and not column.family_in(headings):
            taken = listed(column.named_in(headings))
            raise InputError(
                f"{source}: the column {taken} cannot be the {column.key} and something else too."
            )
    return found
