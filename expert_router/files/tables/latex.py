"""Tables as LaTeX that compiles alone, and within a paper that loads graphicx."""

import unicodedata
from collections.abc import Iterator, Sequence

from expert_router.files.tables.printed import Cell, PrintedTable, one_line

_OPENING = r"""% Compile this file alone, or \input it in a paper that loads graphicx.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\TablesEnd{}
\else
  \documentclass{article}
  \usepackage[margin=2cm]{geometry}
  \usepackage{graphicx}
  \IfFileExists{booktabs.sty}{\usepackage{booktabs}}{}
  \def\TablesEnd{\end{document}}
  \def\TablesBegin{\begin{document}}
  \expandafter\TablesBegin
\fi
\begingroup
\providecommand{\toprule}{\hline}\providecommand{\midrule}{\hline}\providecommand{\bottomrule}{\hline}
% A figure over its interval.
\def\Figure#1#2{\begin{tabular}[t]{@{}r@{}}#1\\[-0.3ex]{\scriptsize #2}\\[0.4ex]\end{tabular}}
% A character that only XeLaTeX and LuaLaTeX can set. pdfLaTeX prints its code.
\protected\def\Character#1#2{\ifdefined\Umathcode #1\else{\scriptsize U+#2}\fi}
\def\Fitted#1{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
"""
_CLOSING = "\\endgroup\n\\TablesEnd\n"
_ROWS_A_PAGE, _MOST_COLUMNS = 20, 9
_SIGNS = {
    **{sign: f"\\{sign}" for sign in "#%&_{}"},
    "$": r"$\$$",
    # In braces, these cannot be taken for a command's option or join in a ligature.
    **{sign: f"{{{sign}}}" for sign in "[]*-'`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}\allowbreak{}",
    '"': r"\texttt{\char34}",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
}
_IN_ANY_FONT = "ßæÆœŒøØłŁ–—‘’“”…°±×µ§"
_ACCENTS = {*"\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"}
_GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "  # noqa: SIM905
        "phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega".split(),
        strict=True,
    )
)


def _character(character: str) -> str:
    if character in _SIGNS:
        return _SIGNS[character]
    if character in _GREEK:
        return f"$\\{_GREEK[character]}$"
    marks = unicodedata.normalize("NFD", character)[1:]
    is_accented = character <= "\u017f" and marks and _ACCENTS.issuperset(marks)
    if character.isascii() or is_accented or character in _IN_ANY_FONT:
        return character
    return f"\\Character{{{character}}}{{{ord(character):04X}}}"


def escaped(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", one_line(text))))


def _number(text: str) -> str:
    return escaped(text) if text == "-" else escaped(text).replace("{-}", "$-$")


def _cell(cell: Cell) -> str:
    return (
        f"\\Figure{{{_number(cell.value)}}}{{{_number(cell.interval)}}}"
        if cell.interval
        else _number(cell.value)
    )


def _table(table: PrintedTable, rows: range) -> Iterator[str]:
    titles = [f"\\multicolumn{{{len(g.headings)}}}{{c}}{{{escaped(g.full_title)}}}" for g in table.groups]
    headings = [table.corner, *(heading for group in table.groups for heading in group.headings)]
    columns = r"@{\qquad}".join("r" * len(group.headings) for group in table.groups)
    yield r"\begin{table}[!htbp]"
    yield r"\centering\small"
    yield f"\\caption[]{{{escaped(table.caption)}{' Continued.' * bool(rows.start)}}}\\smallskip"
    yield f"\\Fitted{{\\begin{{tabular}}{{l{columns}}}"
    yield r"\toprule"
    yield " & ".join(["", *titles]) + r" \\"
    yield " & ".join(map(escaped, headings)) + r" \\"
    yield r"\midrule"
    yield from (" & ".join([escaped(table.names[n]), *map(_cell, table.cells(n))]) + r" \\" for n in rows)
    yield r"\bottomrule"
    yield r"\end{tabular}}"
    yield "\\end{table}\n"


def _narrowed(table: PrintedTable) -> Iterator[PrintedTable]:
    """Many groups side by side would be too small to read. One without a title belongs to the rows' names."""
    leading = [group for group in table.groups if not group.full_title]
    groups = table.groups[len(leading) :]
    step = max(1, _MOST_COLUMNS // max(len(group.headings) for group in groups))
    for start in range(0, len(groups), step):
        yield table._replace(groups=[*leading, *groups[start : start + step]])


def as_latex(tables: Sequence[PrintedTable], notes: Sequence[str]) -> str:
    lines = [
        line
        for table in (part for whole in tables for part in _narrowed(whole))
        for start in range(0, len(table.names), _ROWS_A_PAGE)
        for line in _table(table, range(start, min(start + _ROWS_A_PAGE, len(table.names))))
    ]
    lines += [f"{{\\footnotesize\\raggedright\\noindent {escaped(note)}\\par}}" for note in notes]
    return _OPENING + "\n" + "\n".join(lines) + "\n" + _CLOSING
