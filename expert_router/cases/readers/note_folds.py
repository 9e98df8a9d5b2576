"""What a Markdown note folds away from its reader: `<details>` blocks and callouts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from expert_router.cases.readers.answers import looks_like_answer
from expert_router.cases.readers.note_headings import lines_of
from expert_router.cases.readers.sections import section_of

_DETAILS = re.compile(r"<(/?)details\b[^<>]*>", re.IGNORECASE)
_SUMMARY = re.compile(r"\s*<summary\b[^<>]*>(.*?)</summary>", re.IGNORECASE | re.DOTALL)
_TAG = re.compile(r"</?(?:details|summary|p|b|i|em|strong|h\d|div|span|br)\b[^<>]*>", re.IGNORECASE)
_CALLOUT = re.compile(r"^ {0,3}> ?\[!(\w+)\](-?)\+?(.*)((?:\n {0,3}>.*)*)", re.MULTILINE)
_INVITATION = re.compile(r"^(?:(?:click|tap|here|to|for|show|see|view|reveal|the)\s+)+", re.IGNORECASE)


class Fold(NamedTuple):
    """A block that may hold the answer."""

    title: str
    body: str


def without_folds(note: str) -> tuple[str, list[Fold]]:
    """The note without such blocks, and the blocks. One that is titled as evidence stays, as a section."""
    folds: list[Fold] = []
    for find in (_details, _callouts):
        kept, position = [], 0
        for start, end, fold in find(note):
            before = note[position:start]
            title = _INVITATION.sub("", fold.title.strip("*_#:? \n")) or "a folded block"
            if _ends_with_answer_heading(before):
                kept += [before, fold.body]
            elif section_of(title):
                kept += [before, f"\n{title}:\n{fold.body}\n"]
            else:
                kept.append(before)
                folds.append(Fold(title, fold.body))
            position = end
        note = "".join(kept) + note[position:]
    return note, folds


def _ends_with_answer_heading(text: str) -> bool:
    [line] = lines_of(text.rstrip().rpartition("\n")[2])
    return not line.rest and looks_like_answer(line.heading) and line.text.strip()[-1] != "?"


def _details(note: str) -> Iterator[tuple[int, int, Fold]]:
    depth = start = inside = 0
    # A block that is never closed runs to the end, as in a browser.
    for tag in _DETAILS.finditer(note + "</details>" * note.lower().count("<details")):
        if not tag[1]:
            start, inside = (start, inside) if depth else tag.span()
            depth += 1
        elif depth and not (depth := depth - 1):
            body = note[inside : tag.start()]
            summary = _SUMMARY.match(body)
            title, body = (summary[1], body[summary.end() :]) if summary else ("", body)
            # A block inside may hide the answer, whatever the outer one is called.
            title = "nested <details>" if _DETAILS.search(body) else _TAG.sub("", title)
            yield start, tag.end(), Fold(title, _TAG.sub("", body).strip())


def _callouts(note: str) -> Iterator[tuple[int, int, Fold]]:
    for callout in _CALLOUT.finditer(note):
        kind, is_folded, title, quoted = callout.groups()
        body = re.sub(r"\n {0,3}> ?", "\n", quoted).strip()
        if looks_like_answer(title):
            yield *callout.span(), Fold(title, body)
        elif looks_like_answer(kind) or kind.lower() == "spoiler":
            yield *callout.span(), Fold(kind, body or title.strip())
        elif is_folded:
            yield *callout.span(), Fold(title.strip() or kind, body)
