"""HTML and XML as text, with a line for each paragraph, heading or row."""

from typing import Any, TypeAlias

Element: TypeAlias = Any
"""Of lxml, which has no type annotations."""

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "title"}
_CELLS = {"td", "th"}
_LINES = {
    *_HEADINGS,
    *("p", "div", "br", "li", "tr", "dt", "dd", "pre", "blockquote", "section", "article", "main", "header"),
    *("table", "caption", "figcaption", "summary", "sec", "list-item", "fig", "table-wrap", "def-item"),
}
_NOT_TEXT = {
    *("head", "script", "style", "noscript", "template", "svg", "iframe", "nav", "footer", "aside"),
    *("button", "select", "dialog", "ref-list", "tex-math", "object-id"),
}
_BEFORE = {"sup": "^", "break": " "}
"""10<sup>9</sup> must not read as 109."""


def parse_xml(content: bytes) -> Element | None:
    """No entity is expanded, and no file or address that the document names is read."""
    from lxml import etree  # type: ignore[import-untyped]

    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError:
        return None
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def parse_html(content: bytes, encoding: str | None) -> Element | None:
    from lxml import etree

    try:
        parser = etree.HTMLParser(encoding=encoding, remove_comments=True, remove_pis=True, huge_tree=True)
        return etree.fromstring(content, parser)
    except (etree.XMLSyntaxError, LookupError, ValueError):
        return None


def text_of_html(fragment: str) -> str:
    return text_of(parse_html(f"<p>{fragment}".encode(errors="replace"), "utf-8"))


def text_of(root: Element | None) -> str:
    from lxml import etree

    if root is None:
        return ""
    lines: list[list[str]] = [[]]
    rows = 0
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag, is_start = element.tag, event == "start"
        is_shown = tag not in _NOT_TEXT and "hidden" not in element.attrib
        if tag in _LINES and is_shown:
            # A row of short cells is one line, but some pages are laid out in one great cell.
            if rows and tag != "tr" and sum(map(len, lines[-1][-50:])) < 500:
                lines[-1].append(" ")
            else:
                lines.append(["# "] if is_start and tag in _HEADINGS else [])
            rows += (1 if is_start else -1) * (tag == "tr")
        if not is_start:
            lines[-1].append((element.tail or "") if element is not root else "")
        elif is_shown:
            is_later_cell = tag in _CELLS and element.getprevious() is not None
            lines[-1] += [" | " if is_later_cell else _BEFORE.get(tag, ""), element.text or ""]
        else:
            walk.skip_subtree()
    joined = (" ".join("".join(parts).split()) for parts in lines)
    return "\n".join(line for line in joined if line.strip("#| "))
