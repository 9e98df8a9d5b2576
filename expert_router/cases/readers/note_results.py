"""A row of a document's table of results as a line, such as `Na: 128 mmol/L`."""

import re
from collections.abc import Iterator, Sequence

from expert_router.cases.readers.answers import looks_like_answer
from expert_router.cases.readers.headings import words_of
from expert_router.cases.readers.note_headings import INLINE, NESTED, Line, bare_heading

_COLUMNS = {
    "name": r"(?:lab |laboratory |blood "
    ")?(?:test|investigation|parameter|analyte|marker|component|measurement"
    r"|variable|observation|study|assay|vital sign|antibody|gene)s?(?: name)?",
    "value": r"(?:patient |patient s |your |measured )?(?:value|result|finding|level|reading)s?",
    "unit": r"units?|uom",
    "range": r"(?:ref|reference|normal)(?: (?:range|interval|value|limit)s?)?(?: adults?)?|ranges?",
    "flag": r"flags?|abnormal|h l",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{names})" for kind, names in _COLUMNS.items()))


def _kind(heading: str) -> str:
    found = _KIND.fullmatch(words_of(heading))
    return found.lastgroup or "" if found else ""


def is_results_header(header: Sequence[str]) -> bool:
    kinds = set(map(_kind, header))
    has_dates = len(header) > 2 and not any(re.fullmatch(r"[<>]?\d+(?:[.,]\d+)?", name) for name in header)
    return len(kinds - {""}) >= 2 or (has_dates and bool(kinds & {"name", "unit"}))


def result_lines(header: Sequence[str], row: Sequence[str]) -> Iterator[Line]:
    """A value under a heading that is not known, such as a date, keeps that heading beside it."""
    if len(row) > len(header):
        # Its cells cannot be matched to the headings, so it stays as it was written.
        label, rest = row[0], " ".join(filter(None, row[1:]))
        yield Line(f"{label} {rest}".strip(), bare_heading(label), INLINE + NESTED, rest, is_result=True)
        return
    names = list(header)
    kinds = [_kind(name) for name in names]
    if kinds.count("name") > 1 and (second := kinds.index("name", kinds.index("name") + 1)) > 1:
        yield from result_lines(names[:second], row[:second])
        yield from result_lines(names[second:], row[second:])
        return
    named = kinds.index("name") if "name" in kinds else 0
    cells = [
        (name, kind, text)
        for at, (name, kind, text) in enumerate(zip(names, kinds, row, strict=False))
        if text and at != named
    ]
    answers = [(name, text) for name, kind, text in cells if not kind and looks_like_answer(name)]
    cells = [cell for cell in cells if (cell[0], cell[2]) not in answers]
    label = row[named] if named < len(row) else ""
    if looks_like_answer(names[named]):
        answers, label = [(names[named], label), *answers], ""

    unit = next((f" {text}" for _, kind, text in cells if kind == "unit" and text not in "-–—"), "")
    values = [text + unit for _, kind, text in cells if kind == "value"]
    others = [(name, text) for name, kind, text in cells if kind in ("", "name")]
    notes = [
        f"reference {text}" if kind == "range" else text
        for _, kind, text in cells
        if kind in ("range", "flag")
    ]
    if "value" in kinds:
        notes += [f"{name} {text}".strip() for name, text in others]
    else:
        are_times = "name" in kinds or "unit" in kinds or any(name[:1].isdigit() for name in names)
        values = [
            f"{text}{unit} ({name})" if name and are_times else f"{name} {text}{unit}".strip()
            for name, text in others
        ]
    rest = f"{', '.join(values) or 'no result'} ({'; '.join(notes)})" if notes else ", ".join(values)
    if label or rest:
        text = f"{label}: {rest}" if label and rest else label or rest
        yield Line(text, bare_heading(label), INLINE + NESTED, rest, is_result=True)
    for name, text in answers:
        yield Line(f"{name}: {text}", bare_heading(name), INLINE + NESTED, text, is_result=True)
