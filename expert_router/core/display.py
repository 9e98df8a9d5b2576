"""HTML for notebooks. Only what these functions return is markup: any other text is escaped."""

from collections.abc import Iterable, Sequence
from html import escape

_CELL = "text-align:left;vertical-align:top;white-space:pre-wrap"


class _Markup(str):
    """Text that is already HTML."""


def _tag(name: str, attributes: str, *parts: object) -> _Markup:
    inside = "".join(
        part if isinstance(part, _Markup) else escape(str(part)) for part in parts if part is not None
    )
    return _Markup(f"<{name} {attributes}>{inside}</{name}>")


def card(title: str, *parts: str | None) -> str:
    # Without these classes Jupyter typesets whatever stands between two dollar signs.
    return str(_tag("div", 'class="tex2jax_ignore mathjax_ignore"', _tag("h4", "", title), *parts))


def paragraph(text: str) -> str | None:
    return _tag("p", 'style="white-space:pre-wrap"', text) if text else None


def folded(title: str, *parts: str | None) -> str:
    return _tag("details", "", _tag("summary", 'style="cursor:pointer"', title), *parts)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str | None:
    """None if there are no rows. A cell that is None stays empty."""

    def row(kind: str, cells: Sequence[object]) -> str:
        return _tag("tr", "", *(_tag(kind, f'style="{_CELL}"', cell) for cell in cells))

    body = [row("td", cells) for cells in rows]
    head = _tag("thead", "", row("th", headings)) if headings else None
    return _tag("table", 'style="margin-left:0"', head, _tag("tbody", "", *body)) if body else None


def percent(probability: float) -> str:
    """A small chance is never shown as none."""
    if 0 < probability < 0.001:
        return "<0.1%"
    return f"{probability:.{1 if 0 < probability < 0.1 else 0}%}"


def risk(chance: float) -> str:
    """Nor is a large one shown as certain."""
    return ">99%" if 0.99 < chance < 1 else percent(chance)


def happened(answer: bool | None) -> str:
    return "not known" if answer is None else "happened" if answer else "did not happen"


def either(reference: str | Sequence[str]) -> str:
    return reference if isinstance(reference, str) else " or ".join(reference)
