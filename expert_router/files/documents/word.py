"""A Word file as its reader sees it, with tracked changes accepted."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from expert_router.core.errors import InputError
from expert_router.files.documents.model import (
    NOT_BODY,
    NOT_TEXT,
    UNSEEN,
    Block,
    Document,
    Grid,
    Paragraph,
    opened_document,
    plain,
)

MAX_TEXT_BYTES = 30 * 2**20
"""Of a file's XML, unpacked."""
MAX_UNPACKED_BYTES = 300 * 2**20

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_OLE = b"\xd0\xcf\x11\xe0"
_MOST_COLUMNS, _DEEPEST_STYLE = 63, 20
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LEFT_OUT = {
    **dict.fromkeys(("del", "moveFrom"), ("tracked deletions", UNSEEN)),
    **dict.fromkeys(("footnoteReference", "endnoteReference"), ("footnotes", NOT_BODY)),
    **dict.fromkeys(("blip", "imagedata"), ("pictures", NOT_TEXT)),
    **dict.fromkeys(("chart", "relIds", "OLEObject", "altChunk"), ("charts and embedded files", NOT_TEXT)),
    "commentReference": ("comments", NOT_BODY),
}


class _Run(NamedTuple):
    text: str
    is_bold: bool = False


def read_word(path: Path) -> Document:
    import docx

    with opened_document(path, "Word") as content:
        if content.getvalue().startswith(_OLE):
            raise InputError(
                f"{path} has a password, or is in the old .doc format. Save it as .docx without a password."
            )
        parts = ZipFile(content).infolist()
        text = sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
        if text > MAX_TEXT_BYTES or sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path} unpacks to over the limit of {MAX_TEXT_BYTES // 2**20} MiB of text or "
                f"{MAX_UNPACKED_BYTES // 2**20} MiB in all. Save each case as a file of its own."
            )
        opened = docx.Document(content)
        reader = _BodyReader(opened.styles.element)
        blocks = reader.blocks(opened.element.body)
        for link in opened.part.rels.values():
            is_margin = link.reltype.endswith(("/header", "/footer"))
            if is_margin and link.target_part.element.find(f".//{_W}t") is not None:
                reader.left_out["page headers and footers"] = NOT_BODY
    if not blocks and "pictures" in reader.left_out:
        raise InputError(f"{path} holds pictures and no text. If it is a scan, run OCR on it first.")
    return Document(blocks, reader.left_out)


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _value(element: Any, path: str) -> str | None:
    """A property's value, which is empty where it is only switched on, and None where it is absent."""
    found = None if element is None else element.find("/".join(_W + step for step in path.split("/")))
    return None if found is None else str(found.get(f"{_W}val", ""))


def _is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


class _BodyReader:
    """python-docx's own paragraphs miss insertions, content controls and text boxes, so this reads XML."""

    def __init__(self, styles: Any) -> None:
        self._styles = {style.get(f"{_W}styleId"): style for style in styles.iter(f"{_W}style")}
        self._known: dict[tuple[str | None, str], str | None] = {}
        self.left_out: dict[str, str] = {}

    def blocks(self, parent: Any) -> list[Block]:
        blocks: list[Block] = []
        for element in self._inside(parent, "p", "tbl"):
            blocks += self._paragraphs(element) if _name(element) == "p" else [self._grid(element)]
        return blocks

    def _inside(self, parent: Any, *wanted: str) -> Iterator[Any]:
        """The wanted elements, through any wrappers, such as content controls, links and insertions."""
        # Alternate content is the same thing twice, for newer and for older programs.
        for child in parent[:1] if _name(parent) == "AlternateContent" else parent:
            name = _name(child)
            if name in wanted:
                yield child
            elif name in _LEFT_OUT:
                self.left_out.update([_LEFT_OUT[name]])
            elif name == "sdt" and _is_on(_value(child, "sdtPr/showingPlcHdr")):
                self.left_out["the prompts of unfilled fields"] = "they say nothing of the patient"
            elif name not in ("pPr", "rPr", "sdtPr"):
                yield from self._inside(child, *wanted)

    def _of_style(self, style_id: str | None, path: str) -> str | None:
        if (style_id, path) not in self._known:
            style, value = self._styles.get(style_id), None
            for _ in range(_DEEPEST_STYLE):
                if style is None or (value := _value(style, path)) is not None:
                    break
                style = self._styles.get(_value(style, "basedOn"))
            self._known[style_id, path] = value
        return self._known[style_id, path]

    def _setting(self, element: Any, path: str, *styles: str | None) -> str | None:
        values = (_value(element, path), *(self._of_style(style, path) for style in styles if style))
        return next((value for value in values if value is not None), None)

    def _paragraphs(self, element: Any) -> list[Block]:
        """One for each of its lines, and then the text boxes that are anchored in it."""
        style = _value(element, "pPr/pStyle")
        style_name = (self._of_style(style, "name") or "").lower()
        if style_name.startswith("toc"):
            self.left_out["the table of contents"] = NOT_BODY
            return []
        outline = self._setting(element, "pPr/outlineLvl", style) or ""
        named = re.fullmatch(r"heading ([1-9])", style_name)
        level = min(6, int(named[1]) if named else int(outline) + 1 if re.fullmatch("[0-8]", outline) else 0)
        bullet = "- " if _is_on(self._setting(element, "pPr/numPr/numId", style)) and not level else ""

        lines: list[list[_Run]] = [[]]
        boxes: list[Block] = []
        for run in self._inside(element, "r"):
            first, *others = self._runs(run, style, boxes)
            lines[-1].append(first)
            lines += [[other] for other in others]
        blocks: list[Block] = []
        for runs in lines:
            text = plain("".join(run.text for run in runs)).strip()
            start = takewhile(lambda run: run.is_bold or not run.text.strip(), runs)
            bold = plain("".join(run.text for run in start)).strip()
            if text and not blocks:
                is_title = style_name in ("title", "subtitle")
                blocks.append(Paragraph(bullet + text, level, bold and bullet + bold, is_title))
            elif text:
                blocks.append(Paragraph(text, bold=bold))
        return blocks + boxes

    def _runs(self, run: Any, paragraph_style: str | None, boxes: list[Block]) -> list[_Run]:
        """The run, cut at its line breaks."""
        styles = _value(run, "rPr/rStyle"), paragraph_style
        is_hidden, is_struck, is_struck_twice, is_bold = (
            _is_on(self._setting(run, f"rPr/{name}", *styles))
            for name in ("vanish", "strike", "dstrike", "b")
        )
        if is_hidden or is_struck or is_struck_twice:
            self.left_out["hidden text" if is_hidden else "struck-out text"] = UNSEEN
            return [_Run("")]
        parts = []
        for element in self._inside(run, "t", "sym", "checkBox", "ddList", "txbxContent", *_CHARACTERS):
            if _name(element) == "txbxContent":
                boxes += self.blocks(element)
            else:
                parts.append(_text_of(element))
        text = "".join(parts)
        # Or 10 to the 9th would read as 109.
        if _value(run, "rPr/vertAlign") == "superscript" and text.strip().lstrip("-−").isdecimal():
            text = f"^{text}"
        return [_Run(line, is_bold) for line in text.split("\n")]

    def _grid(self, table: Any) -> Grid:
        rows: list[list[list[Block]]] = []
        for row in self._inside(table, "tr"):
            if _value(row, "trPr/del") is not None:
                self.left_out.update([_LEFT_OUT["del"]])
                continue
            above = rows[-1] if rows else []
            cells: list[list[Block]] = [[] for _ in range(_count(row, "trPr/gridBefore"))]
            written = list(self._inside(row, "tc"))
            if len(written) > _MOST_COLUMNS:
                raise ValueError(f"a table has over {_MOST_COLUMNS} columns, which Word does not allow")
            for cell in written:
                is_merged_up = _value(cell, "tcPr/vMerge") in ("", "continue") and len(cells) < len(above)
                cells.append(_label_in(above[len(cells)]) if is_merged_up else self.blocks(cell))
                cells += [[] for _ in range(_count(cell, "tcPr/gridSpan") - 1)]
            rows.append(cells if len(written) > 1 else [cell for cell in cells if cell])
        return Grid(rows)


def _label_in(cell: list[Block]) -> list[Block]:
    """A label, a date or a unit holds for every row that it spans. A passage is said once."""
    return cell if len(cell) == 1 and isinstance(cell[0], Paragraph) and len(cell[0].text) <= 60 else []


def _count(element: Any, path: str) -> int:
    return min(int(_value(element, path) or 0), _MOST_COLUMNS)


def _text_of(element: Any) -> str:
    name = _name(element)
    if name == "t":
        return str(element.text or "").replace("\n", " ")
    if name == "sym":
        return chr(int(element.get(f"{_W}char", "FFFD"), 16))
    if name == "checkBox":
        checked = _value(element, "checked")
        return "☒" if _is_on(_value(element, "default") if checked is None else checked) else "☐"
    if name == "ddList":
        entries = [str(entry.get(f"{_W}val")) for entry in element.iter(f"{_W}listEntry")]
        return "".join(entries[int(_value(element, "result") or 0) :][:1])
    return _CHARACTERS[name]
