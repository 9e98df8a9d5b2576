"""What is drawn on a page of a PDF, and where.

pypdf's own extraction gives no widths, without which a table's cells cannot be told from a line's words.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pypdf import PageObject
from pypdf.generic import ContentStream
from pypdf.generic._font import Font

from expert_router.core.errors import InputError
from expert_router.files.documents.pdf_spans import Span

MAX_DRAWING_BYTES = 20 * 2**20
"""Of a whole file's instructions for drawing, unpacked."""

_Matrix = tuple[float, ...]
_IDENTITY = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
_BOLD = re.compile(r"bold|black|heavy|demi|cmbx", re.IGNORECASE)
_SETTINGS = {
    b"Tc": "letter_gap",
    b"Tw": "word_gap",
    b"TL": "leading",
    b"Ts": "rise",
    b"Tz": "scale",
    b"Tr": "mode",
}
_OUTLINED, _INVISIBLE = 2, 3
_DEEPEST_FORM, _LEAST_BYTES = 10, 50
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


@dataclass(frozen=True)
class _State:
    matrix: _Matrix = _IDENTITY
    font: Font | None = None
    size: float = 0
    letter_gap: float = 0
    word_gap: float = 0
    leading: float = 0
    rise: float = 0
    scale: float = 100
    mode: float = 0


def _times(m: _Matrix, n: _Matrix) -> _Matrix:
    a, b, c, d, e, f = m
    return (
        *(a * n[0] + b * n[2], a * n[1] + b * n[3], c * n[0] + d * n[2], c * n[1] + d * n[3]),
        *(e * n[0] + f * n[2] + n[4], e * n[1] + f * n[3] + n[5]),
    )


def _moved(matrix: _Matrix, x: float, y: float) -> _Matrix:
    return _times((1, 0, 0, 1, x, y), matrix)


def _turned(point: Sequence[float], degrees: int) -> tuple[float, float]:
    x, y = map(float, point)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cos + y * sin, y * cos - x * sin


def _entry(dictionary: Any, *keys: str) -> Any:
    for key in keys:
        dictionary = dictionary[key] if dictionary and key in dictionary else None
    return dictionary


class PageReader:
    """Reads the pages of one file. An error's message continues the file's name."""

    def __init__(self) -> None:
        self._fonts: dict[int, tuple[Any, Font]] = {}
        self._bytes = 0
        self._shown: list[tuple[int, bool, Span]] = []
        self._lines: list[tuple[_Matrix, _Matrix]] = []
        self._page = Page(0, 0)

    def read(self, source: PageObject) -> Page:
        page = self._page = Page(0, 0)
        self._shown, self._lines = [], []
        self._draw(source.get_contents(), _entry(source, "/Resources"), _State(), 0)

        angles: Counter[int] = Counter()
        for angle, _, span in self._shown:
            angles[angle] += len(span.text)
        usual = max(angles, key=angles.__getitem__, default=0)
        for angle, is_invisible, span in self._shown:
            if angle == usual:
                (page.invisible if is_invisible else page.spans).append(span)
            elif span.text.strip():
                page.has_slanted_text = True
        for start, end in self._lines:
            (x, y), (other_x, other_y) = _turned(start[4:], usual), _turned(end[4:], usual)
            if abs(x - other_x) < 0.5 and abs(y - other_y) > 4:
                page.rules.append((x, min(y, other_y), max(y, other_y)))
        box = source.mediabox
        page.bottom, page.top = sorted(_turned(at, usual)[1] for at in (box.lower_left, box.upper_right))
        page.pictured /= abs(float(box.width * box.height)) or 1
        for annotation in _entry(source, "/Annots") or ():
            self._annotate(annotation.get_object())
        return page

    def _draw(self, stream: ContentStream | None, resources: Any, state: _State, depth: int) -> None:
        if stream is None:
            return
        self._bytes += max(len(stream.get_data()), _LEAST_BYTES)
        if self._bytes > MAX_DRAWING_BYTES or depth > _DEEPEST_FORM:
            raise InputError(
                f"is over the limit of {MAX_DRAWING_BYTES // 2**20} MiB of text and drawings. Save it as text"
            )
        saved: list[_State] = []
        line: _Matrix = _IDENTITY
        pen = point = line
        for operands, operator in stream.operations:
            if operator == b"q":
                saved.append(state)
            elif operator == b"Q" and saved:
                state = saved.pop()
            elif operator == b"cm":
                state = replace(state, matrix=_times(tuple(map(float, operands)), state.matrix))
            elif operator in _SETTINGS:
                state = replace(state, **{_SETTINGS[operator]: float(operands[0])})  # type: ignore[arg-type]
            elif operator == b"Tf":
                state = replace(state, font=self._font(resources, operands[0]), size=float(operands[1]))
            elif operator in (b"BT", b"Tm"):
                line = pen = tuple(map(float, operands)) if operator == b"Tm" else _IDENTITY
            elif operator in (b"Td", b"TD"):
                line = pen = _moved(line, *map(float, operands))
                state = replace(state, leading=-float(operands[1])) if operator == b"TD" else state
            elif operator in (b"T*", b"'", b'"'):
                line = _moved(line, 0, -state.leading)
                pen = self._show(operands[-1:], line, state)
            elif operator in (b"Tj", b"TJ"):
                pen = self._show(operands[0] if operator == b"TJ" else operands, pen, state)
            elif operator in (b"m", b"l"):
                before, point = point, _moved(state.matrix, *map(float, operands))
                self._lines += [(before, point)] if operator == b"l" else []
            elif operator == b"re":
                x, y, width, height = map(float, operands)
                sides = (x, x + width)
                self._lines += [
                    (_moved(state.matrix, at, y), _moved(state.matrix, at, y + height)) for at in sides
                ]
            elif operator == b"c":
                self._page.curves += 1
            elif operator in (b"Do", b"INLINE IMAGE"):
                placed = _entry(resources, "/XObject", operands[0]) if operator == b"Do" else None
                self._place(placed, resources, state, depth)

    def _place(self, placed: Any, resources: Any, state: _State, depth: int) -> None:
        if _entry(placed, "/Subtype") == "/Form":
            matrix = _times(tuple(map(float, _entry(placed, "/Matrix") or _IDENTITY)), state.matrix)
            own = _entry(placed, "/Resources") or resources
            self._draw(ContentStream(placed, None, "bytes"), own, replace(state, matrix=matrix), depth + 1)
        else:
            a, b, c, d, *_ = state.matrix
            self._page.pictured += abs(a * d - b * c)

    def _font(self, resources: Any, name: str) -> Font | None:
        resource = _entry(resources, "/Font", name)
        if resource is None:
            return None
        if id(resource) not in self._fonts:
            font = Font.from_font_resource(resource)
            # The codes of such a font are only the numbers of its shapes.
            if _entry(resource, "/Encoding") == "/Identity-H" and "/ToUnicode" not in resource:
                font.interpretable = False
            self._fonts[id(resource)] = resource, font
        return self._fonts[id(resource)][1]

    def _show(self, items: list[Any], pen: _Matrix, state: _State) -> _Matrix:
        """Note each string, and give the pen's place after the last."""
        font = state.font or Font.from_core_font_name()
        is_bold = state.mode == _OUTLINED or bool(_BOLD.search(f"{font.name} {font.font_descriptor.weight}"))
        for item in items:
            if isinstance(item, int | float):
                pen = _moved(pen, -item / 1000 * state.size * state.scale / 100, 0)
                continue
            codes = font.decode(getattr(item, "original_bytes", item))
            text = (
                "".join(font.get_unicode_characters(codes)) if font.interpretable else "\ufffd" * len(codes)
            )
            gaps = {"character_spacing": state.letter_gap, "word_spacing": state.word_gap}
            width = font.get_advance(codes, font_size=state.size, **gaps) / 1000 * state.scale / 100
            a, b, c, d, x, y = _times(_moved(pen, 0, state.rise), state.matrix)
            angle, along = round(math.degrees(math.atan2(b, a)) / 5) * 5 % 360, math.hypot(a, b)
            x, y = _turned((x, y), angle)
            size = abs(state.size) * math.hypot(c, d)
            span = Span(text, x, x + width * along, y, size, text if is_bold else "")
            self._shown.append((angle, state.mode == _INVISIBLE, span))
            pen = _moved(pen, width, 0)
        return pen

    def _annotate(self, annotation: Any) -> None:
        if _entry(annotation, "/Subtype") != "/Widget":
            self._page.has_comments |= _entry(annotation, "/Subtype") not in ("/Link", None)
            return
        value = _entry(annotation, "/V") or _entry(annotation, "/Parent", "/V") or ""
        if (_entry(annotation, "/FT") or _entry(annotation, "/Parent", "/FT")) == "/Btn":
            value = "☐" if (_entry(annotation, "/AS") or value) in ("", "/Off") else "☒"
        text = ", ".join(map(str, value)) if isinstance(value, list) else value
        if isinstance(text, str) and text.strip():
            left, bottom, right, top = map(float, annotation["/Rect"])
            y = max((bottom + top) / 2 - _FIELD_SIZE / 3, top - 1.5 * _FIELD_SIZE)
            self._page.fields.append(Span("\n".join(text.splitlines()), left, right, y, _FIELD_SIZE))
