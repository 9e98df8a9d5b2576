"""Paragraphs and tables, told from where a PDF's text stands and the order in which it is drawn."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from expert_router.files.documents.model import Block, Grid, Paragraph
from expert_router.files.documents.pdf_spans import BULLET, Span, is_level

_Cell = list[Span]
_Row = list[_Cell]

_LABEL = re.compile(r"[^:.]{1,40}:")
_OPEN_END = re.compile(r"(?:[,/&-]|\b(?:of|and|or|the|with|to|in|for))$", re.IGNORECASE)
_NARROWEST_BODY = 15
"""In ems. Outside a table, lines that are all shorter are a list."""
_LEAP = 6
"""In ems."""
_MOST_COLUMNS, _LONGEST_LABEL, _SHORTEST_FULL_LINE = 63, 5, 25


def blocks_of(pages: Sequence[Sequence[Span]]) -> list[Block]:
    """A table or a paragraph may run on over a page's end."""
    columns = [column for spans in pages for column in _page_columns(spans)]
    rows = [row for spans in columns for row in _in_reading_order(_rows(spans))]
    blocks: list[Block] = []
    for is_table, group in groupby(rows, key=lambda row: len(row) > 1):
        some = list(group)
        if not is_table:
            blocks += _paragraphs([span for row in some for span in row[0]], _NARROWEST_BODY)
        elif len(some) == 1 and all(len(cell) == 1 for cell in some[0]):
            blocks.append(Paragraph("\t".join(cell[0].text for cell in some[0]), bold=some[0][0][0].bold))
        else:
            blocks.append(Grid([[_paragraphs(cell) for cell in row] for row in _in_columns(some)]))
    return blocks


def _page_columns(spans: Sequence[Span]) -> Iterator[Sequence[Span]]:
    """A new column starts where the drawing leaps up, to the right of all the prose that it passes."""
    leaps = [at for at in range(1, len(spans)) if spans[at].y - spans[at - 1].y > _LEAP * spans[at].size]
    start = 0
    for at in leaps[:_MOST_COLUMNS]:
        passed = [span for span in spans[start:at] if span.y < spans[at].y + spans[at].size]
        is_prose = any(len(span.text.split()) > _LONGEST_LABEL for span in passed)
        if is_prose and all(span.end < spans[at].x for span in passed):
            yield spans[start:at]
            start = at
    yield spans[start:]


def _rows(spans: Sequence[Span]) -> list[_Row]:
    """A table is drawn cell by cell, so a step to the right that is no step down starts a cell."""
    rows: list[_Row] = []
    bottom = boundary = 0.0
    for span in spans:
        row = rows[-1] if rows else []
        last = row[-1][-1] if row else None
        if last and span.x >= last.end - 1 and span.y > bottom - 0.6 * span.size and len(row) < _MOST_COLUMNS:
            if len(row) == 1:
                row = [_first_cell(rows, span)]
                rows.append(row)
            boundary = min(max(line.end for line in row[-1]), span.x)
            row.append([span])
        elif last and len(row) > 1 and span.x >= boundary - 1 and 0 < last.y - span.y < 4 * span.size:
            row[-1].append(span)
        else:
            rows.append([[span]])
            bottom = span.y
        bottom = min(bottom, span.y)
    return rows


def _first_cell(rows: list[_Row], beside: Span) -> _Cell:
    """Take back the last lines, which turn out to be the first cell of a row."""
    cell = [rows.pop()[0][0]]
    while rows and len(rows[-1]) == 1:
        above = rows[-1][0][0]
        is_wrapped = cell[-1].text[0].islower() and above.y - cell[-1].y < 1.5 * above.size
        is_beside = above.y < beside.y + 0.9 * above.size
        if above.y <= cell[-1].y or above.end > beside.x + 1 or not (is_beside or is_wrapped):
            break
        cell.append(rows.pop()[0][0])
    return cell[::-1]


def _in_reading_order(rows: list[_Row]) -> list[_Row]:
    apart = [part for row in rows for part in _form_rows(row)]
    return sorted(apart, key=lambda row: -round(max(cell[0].y for cell in row)))


def _form_rows(row: _Row) -> list[_Row]:
    """A form may be drawn as all its labels and then all their values."""
    labels = row[0]
    are_labels = all(len(line.text.split()) <= _LONGEST_LABEL and line.text[0].isupper() for line in labels)
    are_apart = all(
        upper.text.endswith(":") or upper.y - lower.y > 1.5 * upper.size for upper, lower in pairwise(labels)
    )
    if len(row) == 1 or len(labels) == 1 or not (are_labels and are_apart):
        return [row]
    rows: list[_Row] = [[[label], *([] for _ in row[1:])] for label in labels]
    for column, cell in enumerate(row[1:], 1):
        at = 0
        for line in cell:
            while at + 1 < len(labels) and (line.y < labels[at + 1].y or is_level(line, labels[at + 1])):
                at += 1
            rows[at][column].append(line)
    rows = [list(filter(None, cells)) for cells in rows]
    # Otherwise they are the short lines of a page in two columns.
    return rows if all(is_level(cells[0][0], cell[0]) for cells in rows for cell in cells) else [row]


def _in_columns(rows: list[_Row]) -> Iterator[_Row]:
    """An empty cell draws nothing, so a short row's cells are put under those of the last full row."""
    has_blank_corner = len(rows) > 1 and len(rows[1]) > len(rows[0]) and rows[0][0][0].x > rows[1][0][0].end
    full = rows[has_blank_corner]
    for row in rows:
        starts = [cell[0].x for cell in full]
        places = [min(range(len(full)), key=lambda at: abs(starts[at] - cell[0].x)) for cell in row]
        if len(row) >= len(full) or len(set(places)) < len(row):
            full = row
            yield row
        else:
            placed = dict(zip(places, row, strict=True))
            yield [placed.get(at, []) for at in range(len(full))]


def _paragraphs(lines: Sequence[Span], narrowest: float = 0) -> list[Block]:
    edge = max((max(line.end, line.x + narrowest * line.size) for line in lines), default=0)
    groups: list[list[Span]] = []
    for line in lines:
        if groups and _is_wrapped(groups[-1][-1], line, edge):
            groups[-1].append(line)
        else:
            groups.append([line])
    blocks: list[Block] = []
    for group in groups:
        text = "".join(line.text + ("" if re.search(r"\w-$", line.text) else " ") for line in group).strip()
        bold = text if all(line.bold == line.text for line in group) else group[0].bold
        first, *others = text.split("\n")
        blocks += [Paragraph(first, bold=bold), *map(Paragraph, others)]
    return blocks


def _is_wrapped(above: Span, line: Span, edge: float) -> bool:
    """In doubt lines stay apart, since a heading that is joined to the line above is lost."""
    word = line.text.split()[0]
    room = (len(word) + 2) * (line.end - line.x) / len(line.text) * 1.3
    is_full = above.end + room > edge or (word.islower() and len(above.text.split()) >= _LONGEST_LABEL)
    is_alike = abs(above.size - line.size) < 0.5 and (above.bold == above.text) == bool(line.bold)
    is_next = above.y - line.y < 2.1 * line.size
    if not (is_full and is_alike and is_next) or above.text[-1] in ".:!?" or BULLET.fullmatch(word):
        return False
    if _LABEL.match(line.text):
        return line.text[0].islower() and not _LABEL.match(above.text)
    if word.islower() or _OPEN_END.search(above.text):
        return True
    is_prose = ". " in f"{line.text} " or len(line.text.split()) > 6
    return is_prose and len(above.text) > _SHORTEST_FULL_LINE and len(above.text.split()) > 3
