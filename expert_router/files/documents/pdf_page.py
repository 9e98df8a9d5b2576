"""What is drawn on a page of a PDF, and where. Plain extraction cannot tell a table's cells from words.

Text that is struck out, or merely covered by a black box, is still read.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar, LTCurve, LTFigure, LTImage
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import dict_value, list_value, resolve1, resolve_all, stream_value
from pdfminer.psparser import literal_name
from pdfminer.utils import apply_matrix_pt, decode_text

from expert_router.core.errors import InputError
from expert_router.files.documents.pdf_spans import Span

MAX_DRAWING_BYTES = 20 * 2**20
"""Of a whole file's instructions for drawing, unpacked."""

_BOLD = re.compile(r"bold|black|heavy|demi|cmbx", re.IGNORECASE)
_OUTLINED, _INVISIBLE = 2, 3
_LEAST_BYTES = 500
_FIELD_SIZE = 10.0


@dataclass
class Page:
    bottom: float
    top: float
    spans: list[Span] = field(default_factory=list)
    """In the order of drawing, on axes along which most of them run."""
    invisible: list[Span] = field(default_factory=list)
    fields: list[Span] = field(default_factory=list)
    """What was filled in, on a form."""
    rules: list[tuple[float, float, float]] = field(default_factory=list)
    """The x, the bottom and the top of each upright line."""
    pictured: float = 0
    """The share of the page under pictures."""
    curves: int = 0
    has_slanted_text: bool = False
    has_comments: bool = False


def _turned(point: Sequence[float], degrees: int) -> tuple[float, float]:
    x, y = map(float, point)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cos + y * sin, y * cos - x * sin


class _Collector(PDFPageAggregator):
    """Keeps what pdfminer's layout drops of a letter: its baseline, and whether it is seen."""

    def __init__(self, resources: PDFResourceManager) -> None:
        super().__init__(resources)
        self.letters: list[tuple[int, bool, Span]] = []
        self.unpacked = 0

    def handle_undefined_char(self, font: object, cid: int) -> str:
        return "\ufffd"

    def render_string(self, textstate: Any, *others: Any) -> None:
        # The letters go into a figure of their own, so that they can be told from those before.
        around, self.cur_item = self.cur_item, LTFigure("", (0, 0, 0, 0), self.ctm)
        super().render_string(textstate, *others)
        drawn, self.cur_item = self.cur_item, around
        for letter in (item for item in drawn if isinstance(item, LTChar)):
            a, b, c, d, *_ = letter.matrix
            angle, text = round(math.degrees(math.atan2(b, a)) / 5) * 5 % 360, letter.get_text()
            x, y = _turned(apply_matrix_pt(letter.matrix, (0, textstate.rise)), angle)
            size, width = abs(textstate.fontsize) * math.hypot(c, d), letter.adv * math.hypot(a, b)
            is_bold = textstate.render == _OUTLINED or _BOLD.search(str(letter.fontname))
            span = Span(
                text, x, x + width + textstate.charspace * math.hypot(a, b), y, size, text if is_bold else ""
            )
            self.letters.append((angle, textstate.render == _INVISIBLE, span))


class _Interpreter(PDFPageInterpreter):
    device: _Collector

    def execute(self, streams: Sequence[object]) -> None:
        self.device.unpacked += sum(max(len(stream_value(s).get_data()), _LEAST_BYTES) for s in streams)
        if self.device.unpacked > MAX_DRAWING_BYTES:
            raise InputError(
                f"is over the limit of {MAX_DRAWING_BYTES // 2**20} MiB of text and drawings. Save it as text"
            )
        super().execute(streams)


def read_pages(sources: Sequence[PDFPage]) -> Iterator[Page]:
    """An error's message continues the file's name."""
    resources = PDFResourceManager()
    collector = _Collector(resources)
    for source in sources:
        collector.letters, source.rotate = [], 0
        _Interpreter(resources, collector).process_page(source)
        drawn = collector.get_result()
        angles = Counter(angle for angle, _, _ in collector.letters)
        usual = max(angles, key=angles.__getitem__, default=0)
        bottom, top = sorted(_turned(corner, usual)[1] for corner in (drawn.bbox[:2], drawn.bbox[2:]))
        page = Page(bottom, top)
        for angle, is_invisible, span in collector.letters:
            if angle == usual:
                (page.invisible if is_invisible else page.spans).append(span)
            elif span.text.strip():
                page.has_slanted_text = True
        _note_shapes(drawn, page, usual)
        page.pictured /= drawn.width * drawn.height or 1
        for annotation in list_value(source.annots or []):
            _annotate(dict_value(annotation), page, source.mediabox)
        yield page


def _note_shapes(drawn: Any, page: Page, angle: int) -> None:
    for item in drawn:
        if isinstance(item, LTFigure):
            _note_shapes(item, page, angle)
        elif isinstance(item, LTImage):
            page.pictured += item.width * item.height
        elif isinstance(item, LTCurve):
            page.curves += sum(step[0] == "c" for step in item.original_path or ())
            corners = [_turned(point, angle) for point in (*item.pts, item.pts[0])]
            page.rules += [
                (x, min(y, other_y), max(y, other_y))
                for (x, y), (other_x, other_y) in pairwise(corners)
                if abs(x - other_x) < 0.5 and abs(y - other_y) > 4
            ]


def _annotate(annotation: dict[str, Any], page: Page, box: Sequence[float]) -> None:
    def entry(key: str) -> Any:
        return resolve1(annotation.get(key) or dict_value(annotation.get("Parent", {})).get(key))

    def words(value: Any) -> str:
        return decode_text(value) if isinstance(value, bytes) else ""

    kind = literal_name(entry("Subtype") or "Link")
    if kind != "Widget":
        page.has_comments |= kind != "Link"
        return
    value = entry("V")
    text = ", ".join(map(words, value)) if isinstance(value, list) else words(value)
    if literal_name(entry("FT")) == "Btn":
        text = "☐" if literal_name(entry("AS") or value or "Off") == "Off" else "☒"
    if text.strip():
        left, bottom, right, top = (at - box[axis % 2] for axis, at in enumerate(resolve_all(entry("Rect"))))
        y = max((bottom + top) / 2 - _FIELD_SIZE / 3, top - 1.5 * _FIELD_SIZE)
        page.fields.append(Span("\n".join(text.splitlines()), left, right, y, _FIELD_SIZE))
