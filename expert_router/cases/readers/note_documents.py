"""The paragraphs and tables of a Word or PDF file as the lines of a note."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from expert_router.cases.readers.answers import looks_like_answer, reference_heading_rank
from expert_router.cases.readers.headings import words_of
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.note_headings import (
    INLINE,
    NESTED,
    PLAIN,
    Line,
    bare_heading,
    marked_line,
    unmarked_line,
)
from expert_router.cases.readers.note_reference import PRINCIPAL
from expert_router.cases.readers.note_results import is_results_header, result_lines
from expert_router.cases.readers.note_sections import is_heading, known_section
from expert_router.cases.readers.note_ticks import heads_ticks, is_ticked, ticked_answer
from expert_router.files.documents.model import Block, Document, Grid, Paragraph, paragraphs_in

_Cell = Sequence[Block]
_FORM_HEADER = re.compile(
    r"(?:field|item|section|heading|category) (?:value|details?|entry|content|information)"
)
_LONGEST_LABEL, _MOST_LABEL_CHARACTERS = 10, 200


def document_lines(document: Document, loaded: LoadedCases) -> Iterator[Line]:
    for block in document.blocks:
        if isinstance(block, Paragraph) and block.is_title and _is_only_title(block.text):
            loaded.withhold("the title")
        else:
            yield from _lines([block])


def _is_only_title(text: str) -> bool:
    """What is set as a title may be the heading of the evidence, or of the answer, that follows it."""
    line = unmarked_line(text)
    return not is_heading(line.heading) or (bool(line.rest) and reference_heading_rank(line.heading) is None)


def _lines(blocks: Iterable[Block]) -> Iterator[Line]:
    for block in blocks:
        yield from _table_lines(block) if isinstance(block, Grid) else [_line(block)]


def _line(paragraph: Paragraph) -> Line:
    text = paragraph.text
    bold = text if paragraph.is_title else paragraph.bold
    # A whole paragraph is sometimes left in the style of the heading above it.
    if paragraph.level and len(text.partition(":")[0].split()) <= _LONGEST_LABEL and not _is_sentence(text):
        return marked_line(text, paragraph.level)
    line, rest = unmarked_line(text), text[len(bold) :].lstrip(" \t:.-–—")
    heading = bare_heading(bold.removesuffix("."))
    if bold and is_heading(heading) and ":" not in heading and not text.startswith("- "):
        is_run_in = not rest[:1].islower() or looks_like_answer(heading) or line.heading == heading
        if is_run_in and (rest or not _is_sentence(text)):
            return Line(text, heading, INLINE if rest else PLAIN, rest, is_bold=True)
    return replace(line, is_unknown_label=bool(heading) and line.heading == heading)


def _is_sentence(text: str) -> bool:
    return text.endswith(".") and ":" not in text and len(text.split()) > 3


def _text(cell: _Cell) -> str:
    return " ".join(paragraph.text for paragraph in paragraphs_in(cell))


def _is_bold(cell: _Cell) -> bool:
    return all(paragraph.bold == paragraph.text or paragraph.level for paragraph in paragraphs_in(cell))


def _is_label(cell: _Cell) -> bool:
    """Whether it could name the cell beside or below it, rather than hold fields or prose of its own."""
    if not 0 < len(cell) <= 3 or not all(isinstance(block, Paragraph) for block in cell):
        return False
    if len(text := _text(cell)) > _MOST_LABEL_CHARACTERS:
        return False
    label = re.sub(r"\([^()]*\)", "", text).strip().rstrip(":")
    has_own_heading = len(cell) > 1 and is_heading(_text(cell[:1])) and not is_heading(label)
    return len(label.split()) <= _LONGEST_LABEL and not (
        ": " in label or _is_sentence(label) or has_own_heading
    )


def _table_lines(grid: Grid) -> Iterator[Line]:
    header: list[str] = []
    answers: list[str] = []
    rows = [row for row in grid.rows if any(row)]
    written = [[_text(cell) for cell in row] for row in rows]
    if diagnoses := list(_coded_diagnoses(written)):
        yield from diagnoses
        return
    for number, (row, texts) in enumerate(zip(rows, written, strict=True)):
        if len(row) == 1:
            yield from _lines(row[0])
        elif number + 1 < len(rows) and heads_ticks(texts, written[number + 1]):
            answers = texts
        elif answers and is_ticked(answers, texts):
            yield replace(unmarked_line(ticked_answer(answers, texts)), is_result=True)
        elif number + 1 < len(rows) and _is_header(row, texts, rows[number + 1], is_first=number == 0):
            header = [] if _FORM_HEADER.fullmatch(words_of(" ".join(texts))) else texts
            if is_results_header(header):
                yield Line("", "Results", INLINE, is_result=True)
        elif header and is_results_header(header) and not _is_field(row, texts):
            yield from result_lines(header, texts)
        elif (
            header and any(map(is_heading, header[1:])) and is_heading(header[0]) and not is_heading(texts[0])
        ):
            yield from _under_headings(header, row)
        elif header and len(row) <= len(header) and not _is_field(row, texts):
            has_sections = sum(bool(known_section(name)) for name in header) > 1
            yield from _under_headings(header, row) if has_sections else result_lines(header, texts)
        else:
            yield from _fields([cell for at, cell in enumerate(row) if cell or at == 1])


def _coded_diagnoses(rows: Sequence[list[str]]) -> Iterator[Line]:
    """A table of diagnoses in which a column marks the principal one."""
    header = [words_of(name) for name in rows[0]] if rows else []
    named = [at for at, name in enumerate(header) if name in ("description", "diagnosis", "diagnosis name")]
    if not named or not any(map(looks_like_answer, header)) or len(set(map(len, rows))) > 1:
        return
    are_principal = [any(map(PRINCIPAL.fullmatch, row)) for row in rows[1:]]
    if sum(are_principal) == 1 and not any(map(known_section, header)):
        for row, is_principal in zip(rows[1:], are_principal, strict=True):
            heading = "Primary diagnosis" if is_principal else "Other diagnosis"
            yield Line(f"{heading}: {row[named[0]]}", heading, INLINE, row[named[0]], is_row=True)


def _is_header(row: Sequence[_Cell], texts: list[str], below: Sequence[_Cell], is_first: bool) -> bool:
    filled = [cell for cell in row if cell]
    if len(filled) < 2 or not all(map(_is_label, filled)):
        return False
    names = list(filter(None, texts))
    if is_results_header(texts) or (is_first and len(texts) > 2 and not texts[0]):
        return True
    if _FORM_HEADER.fullmatch(words_of(" ".join(names))):
        return True
    if any(name.endswith(":") for name in names) and not all(name.endswith(":") for name in names):
        return False
    # In 'Plan | Biopsy', the second word is a value.
    headings = sum(map(is_heading, names))
    if len(names) == 2:
        is_field = is_heading(_text(below[0])) or (looks_like_answer(names[0]) and not _is_bold(filled[1]))
        return headings == 2 and not is_field
    if headings == len(names) or (all(map(_is_bold, filled)) and not all(map(_is_bold, below))):
        return True
    heads_numbers = all(_text(cell)[0].isdigit() for cell in below[1:] if _text(cell))
    is_worded = not any(name[0].isdigit() for name in names)
    return is_first and (headings > len(names) / 2 or (is_worded and heads_numbers))


def _is_field(row: Sequence[_Cell], texts: list[str]) -> bool:
    """Whether the row is a form's label and value, below a table of results."""
    return looks_like_answer(texts[0]) or (sum(map(bool, row)) == 2 < len(row) and is_heading(texts[0]))


def _under_headings(header: list[str], row: Sequence[_Cell]) -> Iterator[Line]:
    for at, cell in enumerate(row):
        if cell:
            yield from _field(header[at], cell) if at < len(header) and header[at] else _lines(cell)


def _fields(cells: list[_Cell]) -> Iterator[Line]:
    """A form's row: a label and its value, perhaps several times over."""
    at = 0
    while at < len(cells):
        if not _is_label(cells[at]) or at + 1 == len(cells):
            yield from _lines(cells[at])
            at += 1
            continue
        end = next((end for end in range(at + 2, len(cells) - 1) if _starts_field(cells, end)), len(cells))
        values = cells[at + 1 : end]
        if len(values) > 1 and all(len(cell) == 1 and isinstance(cell[0], Paragraph) for cell in values):
            values = [[Paragraph(" ".join(map(_text, values)))]]
        yield from _field(_text(cells[at]), [block for cell in values for block in cell])
        at = end


def _starts_field(cells: list[_Cell], at: int) -> bool:
    text = _text(cells[at])
    is_paired = at % 2 == len(cells) % 2 == 0 and text[:1].isupper() and "/" not in text
    return _is_label(cells[at]) and (text.endswith(":") or is_heading(text) or is_paired)


def _field(label: str, cell: _Cell) -> Iterator[Line]:
    label = label.rstrip(": ")
    # A form explains its labels in brackets.
    heading = bare_heading(re.sub(r"\([^()]*\)", "", label)) or label
    lines = list(_lines(cell))
    is_plain = bool(lines) and not (lines[0].is_row or lines[0].is_result or _opens_part(lines[0]))
    first = lines.pop(0).text if is_plain else ""
    yield Line(f"{label}: {first}" if cell else "", heading, INLINE, first, is_row=True)
    for line in lines:
        level = max(line.level, PLAIN) + NESTED
        yield replace(line, level=level if line.level else 0, is_bold=line.is_bold or line.is_marked)


def _opens_part(line: Line) -> bool:
    return not line.is_bare and is_heading(line.heading)
