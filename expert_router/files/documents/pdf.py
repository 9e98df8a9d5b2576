"""A PDF's text, without what is repeated in its margins. A scan is refused."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

from expert_router.core.errors import InputError
from expert_router.files.documents.model import (
    NOT_BODY,
    NOT_TEXT,
    UNSEEN,
    Document,
    Paragraph,
    opened_document,
)
from expert_router.files.documents.pdf_layout import blocks_of
from expert_router.files.documents.pdf_spans import Span, joined_spans, visual_lines

if TYPE_CHECKING:
    from expert_router.files.documents.pdf_page import Page

MAX_PAGES = 200

_MARGIN = 0.12
_PAGE_NUMBER = re.compile(
    r"\b(?:page|p\.) ?\d{1,3}\b|^[- ]{0,2}\d{1,3}(?: ?(?:/|of) ?\d{1,3})?[- ]{0,2}$", re.I
)
_UNREADABLE = re.compile("[\0-\x08\x0e-\x1f\ud800-\udfff\ufffd]")
_STAMP_CHARACTERS, _CURVES_OF_A_LINE = 200, 300
_OCR = "Run OCR on it first, as with ocrmypdf, or use the original file"


def read_pdf(path: Path, is_heading: Callable[[str], bool], *, needs_every_page: bool = True) -> Document:
    """A line for which `is_heading` holds is kept even if it opens every page."""
    document = Document()
    with opened_document(path, "PDF") as content, _noting_repairs(document):
        from pdfminer.pdfdocument import PDFDocument, PDFPasswordIncorrect
        from pdfminer.pdfpage import PDFPage
        from pdfminer.pdfparser import PDFParser
        from pdfminer.pdftypes import dict_value

        from expert_router.files.documents.pdf_page import read_pages

        try:
            file = PDFDocument(PDFParser(content))
            sources = list(islice(PDFPage.create_pages(file), MAX_PAGES + 1))
            if len(sources) > MAX_PAGES:
                raise InputError(
                    f"is over the limit of {MAX_PAGES} pages. Save each case or chapter as a file of its own"
                )
            pages = list(read_pages(sources))
            document.is_repaired |= dict_value(file.catalog.get("Pages")).get("Count") != len(pages)
            if "EmbeddedFiles" in dict_value(file.catalog.get("Names")):
                document.left_out["attached files"] = NOT_TEXT
        except PDFPasswordIncorrect:
            raise InputError(f"{path} is encrypted. Save a copy without its password.") from None
        except InputError as error:
            raise InputError(f"{path} {error}.") from None

    texts = [_text_on(page, document) for page in pages]
    bodies = _without_margins(pages, texts, is_heading)
    if sum(map(len, bodies)) < sum(map(len, texts)):
        document.left_out["page headers and footers"] = NOT_BODY
    for number, (page, spans) in enumerate(zip(pages, bodies, strict=True), 1):
        if fault := _fault(page, "".join(span.text for span in spans)):
            if needs_every_page:
                raise InputError(f"{path}, page {number}: {fault}. {_OCR}.")
            document.left_out[f"page {number}"] = fault
            spans.clear()
    document.blocks = blocks_of([[_readable(span) for span in spans] for spans in bodies])
    if not document.blocks:
        raise InputError(f"{path} has no text, as in a scan. {_OCR}.")
    _mark_title(document, [span for spans in bodies for span in spans])
    return document


@contextmanager
def _noting_repairs(document: Document) -> Iterator[None]:
    """pdfminer passes over a damaged part of a file, and tells only its log."""

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            # It also remarks on fonts' measures and on colours, which cost no text.
            document.is_repaired |= not re.search("FontBBox|color", str(record.msg))

    log, listener = logging.getLogger("pdfminer"), Listener(logging.WARNING)
    log.addHandler(listener)
    try:
        yield
    finally:
        log.removeHandler(listener)


def _text_on(page: "Page", document: Document) -> list[Span]:
    is_recognised = bool(page.invisible) and page.pictured > 0.25
    document.is_recognised |= is_recognised
    for applies, name, reason in (
        (page.invisible and not is_recognised, "hidden text", UNSEEN),
        (page.pictured and not is_recognised, "pictures", NOT_TEXT),
        (page.has_slanted_text, "watermarks and sideways text", NOT_BODY),
        (not (page.spans or page.invisible or page.fields), "pages without text", NOT_TEXT),
        (page.has_comments, "comments", NOT_BODY),
    ):
        if applies:
            document.left_out[name] = reason
    spans = joined_spans(page.spans + page.invisible * is_recognised, page.rules)
    return [span for line in visual_lines(spans + page.fields) for span in line] if page.fields else spans


def _without_margins(
    pages: Sequence["Page"], texts: Sequence[list[Span]], is_heading: Callable[[str], bool]
) -> list[list[Span]]:
    def key(line: list[Span]) -> tuple[str, int]:
        return " ".join(span.text for span in line), round(line[0].y / 4)

    margins = []
    for page, spans in zip(pages, texts, strict=True):
        reach = _MARGIN * (page.top - page.bottom)
        margins.append(visual_lines([s for s in spans if not page.bottom + reach < s.y < page.top - reach]))
    counts = Counter(key(line) for lines in margins for line in lines)
    bodies = []
    for number, (spans, lines) in enumerate(zip(texts, margins, strict=True), 1):
        running = {
            span
            for line in lines
            if _is_page_number(key(line)[0], number)
            or (counts[key(line)] >= max(2, len(pages) / 2) and not is_heading(line[0].text))
            for span in line
        }
        bodies.append([span for span in spans if span not in running])
    return bodies


def _is_page_number(text: str, number: int) -> bool:
    found = _PAGE_NUMBER.search(text)
    return found is not None and re.findall(r"\d+", found[0])[0] == str(number)


def _fault(page: "Page", text: str) -> str:
    if (page.pictured > 0.25 and not text) or (
        page.pictured > 0.7 and len(text) < _STAMP_CHARACTERS and not page.invisible
    ):
        return "it is a scan or a picture, with no text to read"
    if not text and page.curves > _CURVES_OF_A_LINE:
        return "its letters are drawn as shapes, with no text to read"
    if len(_UNREADABLE.findall(text)) > 0.2 * len(text):
        return "its fonts do not say which letters they draw"
    return ""


def _readable(span: Span) -> Span:
    return span._replace(text=_UNREADABLE.sub("\ufffd", span.text), bold=_UNREADABLE.sub("\ufffd", span.bold))


def _mark_title(document: Document, spans: list[Span]) -> None:
    """One of the first paragraphs is a title if nothing else is set as large."""
    usual = median(span.size for span in spans for _ in range(len(span.text) // 10 + 1))
    largest = max(span.size for span in spans)
    large = [span.text for span in spans if span.size > max(largest - 0.5, 1.15 * usual)]
    for at, block in enumerate(document.blocks[:4]):
        if large and isinstance(block, Paragraph) and all(text in block.text for text in large[:5]):
            document.blocks[at] = replace(block, is_title=True)
            return
