"""The `library` tool: search and open the run's documents and solved cases."""

from bisect import bisect_right
from difflib import get_close_matches
from itertools import accumulate
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StringConstraints

from expert_router.core.background import compute_aside
from expert_router.core.errors import InputError
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.memory.library.entry import Entry, Kind
from expert_router.memory.library.searching import LibraryHit
from expert_router.memory.library.view import LibraryView
from expert_router.text.hashed_words import hashed_words
from expert_router.text.sentences import sentences
from expert_router.tools.online.pages import clipped, pages_of
from expert_router.tools.tool import Options, Tool, ToolError, ToolOutput, ToolScope

_HITS, _EXCERPT, _TITLE, _MOST_PAGES = 5, 440, 120, 5
_LONGEST_READ = 20_000
_KINDS: dict[str, tuple[Kind, ...]] = {
    "any": ("case", "document"),
    "cases": ("case",),
    "documents": ("document",),
}
_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]


class Search(BaseModel):
    query: _Text = Field(
        description="A few telling findings, or a disease's name. Words are matched, not meaning."
    )
    kind: Literal["any", "cases", "documents"] = "any"
    page: int = Field(default=1, ge=1, le=_MOST_PAGES)


class Open(BaseModel):
    id: _Text = Field(description="As a search gave it.")
    page: int = Field(default=1, ge=1)


def _view(scope: ToolScope) -> LibraryView:
    if scope.aids.library is None:
        raise ToolError("There is no library.")
    return scope.aids.library


def _heading(entry: Entry, kind: Kind) -> str:
    title = clipped(entry.title, _TITLE)
    what = "document" if kind == "document" else "another patient's solved case"
    label = "" if kind == "document" else "diagnosis " if entry.is_diagnosis else "answer "
    return f"[{entry.id}] {what}" + f", {label}{title!r}" * bool(title)


def _page_of(hit: LibraryHit) -> str:
    ends = list(accumulate(map(len, pages_of(hit.entry.text))))
    return f" (page {bisect_right(ends, hit.start) + 1} of {len(ends)})" * (len(ends) > 1)


def _excerpt(hit: LibraryHit, query: str) -> str:
    """The sentences that hold the query's words, in their order, and as many others as there is room for."""
    text, wanted = hit.entry.text[hit.start : hit.end][:_LONGEST_READ], set(hashed_words(query).tolist())
    every = [text[slice(*span)].strip() for span in sentences(text)]
    # A case's question says what its answer is to. A document's only repeats its title.
    keeps_questions = hit.kind == "case" and not hit.entry.is_diagnosis
    parts = [
        clipped(part, _EXCERPT // 2) for part in every if keeps_questions or not part.endswith("?")
    ] or every
    held = [wanted.intersection(hashed_words(part).tolist()) for part in parts]
    # A case opens with who the patient is, and ends with what settled it.
    chosen = sorted({0, (len(parts) - 1) * keeps_questions}) * (hit.kind == "case" and bool(parts))
    waiting = [n for n in range(len(parts))[:: -1 if hit.kind == "case" else 1] if n not in chosen]
    while waiting and sum(len(parts[n]) for n in chosen) < _EXCERPT:
        wanted.difference_update(*(held[n] for n in chosen))
        chosen.append(max(waiting, key=lambda n: len(held[n] & wanted)))
        waiting.remove(chosen[-1])
    return " ".join(
        parts[n] + " …" * (n + 1 in waiting and not parts[n].endswith("…")) for n in sorted(chosen)
    )


def _search(asked: Search, view: LibraryView) -> ToolOutput:
    hits = view.search(asked.query, _KINDS[asked.kind])
    lacking = view.lacking(asked.query.replace(",", " ").split(), _KINDS[asked.kind])
    lines = [f"No entry has: {clipped(', '.join(lacking), _TITLE)}."] * bool(lacking)
    if not (shown := hits[(asked.page - 1) * _HITS :][:_HITS]):
        lines.append("There are no more results." if hits else "Nothing matches. Try other words.")
    lines += [
        f"{_heading(hit.entry, hit.kind)}{_page_of(hit)}: {_excerpt(hit, asked.query)}" for hit in shown
    ]
    if len(hits) > asked.page * _HITS and asked.page < _MOST_PAGES:
        lines.append(f"Page {asked.page + 1} has more results.")
    return ToolOutput("\n".join(lines), found=tuple(hit.entry.citation for hit in shown))


def _contents(pages: list[str]) -> str:
    starts: dict[str, int] = {}
    for number, page in enumerate(pages, 1):
        lines = page.splitlines()
        for line in (line for line in lines if line.startswith("#")):
            starts.setdefault(line.lstrip("# "), min(number + (line is lines[-1]), len(pages)))
    return clipped("; ".join(f"{heading} {number}" for heading, number in starts.items()), _EXCERPT)


async def search(asked: Search, scope: ToolScope) -> ToolOutput:
    return await compute_aside(_search, asked, _view(scope))


async def open_entry(asked: Open, scope: ToolScope) -> ToolOutput:
    name = asked.id.strip("[]")
    if not (opened := _view(scope).open(name)):
        near = get_close_matches(name, scope.found, 1)
        raise ToolError(
            f"There is no entry {name!r}. " + (f"Did you mean {near[0]}?" if near else "Search first.")
        )
    pages = pages_of(opened[0].text)
    if asked.page > len(pages):
        raise ToolError(f"{name} ends at page {len(pages)}.")
    place = f", page {asked.page} of {len(pages)}" * (len(pages) > 1)
    if len(pages) > 1 and (contents := _contents(pages)):
        place += f" (sections, with their pages: {contents})"
    return ToolOutput(f"{_heading(*opened)}{place}:\n{pages[asked.page - 1]}", found=(opened[0].citation,))


def _in_reach(arguments: object, scope: ToolScope) -> object:
    """What one case was shown must never be played back to a case that it is withheld from."""
    return scope.aids.library and [scope.aids.library.identity, sorted(scope.aids.library.withheld)]


def library_tools(options: Options, knowledge: KnowledgeBase) -> list[Tool]:
    if options:
        raise InputError(
            "The tool library takes no value. Name its sources with --library, or library=[...]."
        )
    return [
        Tool(
            "library_search",
            "Search this study's library of reference documents and other patients' solved cases. "
            f"It gives {_HITS} results a page, each with an id and an excerpt.",
            Search,
            search,
            _in_reach,
        ),
        Tool("library_open", "Read a page of a document or solved case.", Open, open_entry, _in_reach),
    ]
