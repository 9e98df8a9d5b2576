"""Writing comparisons to a file, or showing them in a notebook."""

from collections.abc import Sequence
from pathlib import Path

from expert_router.core import display
from expert_router.core.errors import InputError, on_os_error
from expert_router.files.rows import write_rows
from expert_router.files.storage import atomic_file
from expert_router.files.tables.latex import as_latex
from expert_router.files.tables.printed import as_markdown
from expert_router.runs.comparison.paper import paper_notes, paper_tables
from expert_router.runs.comparison.rows import Sets, table_rows

_FOR_A_PAPER = {".md": as_markdown, ".tex": as_latex}


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".tsv", ".xlsx", *_FOR_A_PAPER):
        raise InputError(f"{path}: the name of a table must end in .csv, .tsv, .xlsx, .md or .tex.")


def write_tables(sets: Sets, path: Path, notes: Sequence[str] = ()) -> None:
    check_table_name(path)
    if not (as_text := _FOR_A_PAPER.get(path.suffix.lower())):
        write_rows(table_rows(sets), path)
        return
    with on_os_error(InputError, f"{path} cannot be written"), atomic_file(path) as file:
        file.write(as_text(paper_tables(sets), [*notes, *paper_notes(sets)]).encode())


def tables_html(title: str, sets: Sets, notes: Sequence[str] = ()) -> str:
    parts = [
        part
        for table in paper_tables(sets)
        for part in (display.paragraph(table.caption), display.table(table.flat_headings, table.flat_rows))
    ]
    return display.card(title, *parts, *map(display.paragraph, [*notes, *paper_notes(sets)]))
