"""Search, open and find, as tools over any source."""

import asyncio
import logging
from dataclasses import dataclass, field, replace

from pydantic import BaseModel, ConfigDict, Field

from expert_router.core.articles import article_keys
from expert_router.core.opinion import Citation
from expert_router.tools.online.memo import Memo
from expert_router.tools.online.own_article import OwnArticle
from expert_router.tools.online.pages import clipped, pages_of, places_of
from expert_router.tools.online.source import MAX_SEARCH_PAGES, Content, Hit, Results, Source
from expert_router.tools.tool import Tool, ToolError, ToolOutput, ToolScope

MAX_TEXT_CHARACTERS = 300_000
_RESULT_CHARACTERS, _TITLE_CHARACTERS, _DETAIL_CHARACTERS = 440, 180, 110
_MOST_PLACES, _MOST_PAGES_NAMED = 6, 30
_log = logging.getLogger(__name__)


class _Arguments(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)


class SearchArguments(_Arguments):
    query: str = Field(min_length=1, max_length=500, description="What to search for.")
    page: int = Field(default=1, ge=1, le=MAX_SEARCH_PAGES, description="The page of results, from 1.")


class OpenArguments(_Arguments):
    id: str = Field(description="A result's id, as the search gave it in square brackets.")
    page: int = Field(default=1, ge=1, description="The page of its text, from 1.")


class FindArguments(_Arguments):
    id: str = Field(description="A result's id, as the search gave it in square brackets.")
    phrase: str = Field(min_length=1, max_length=150, description="A word, a stem or a short exact phrase.")


@dataclass(frozen=True)
class Searcher:
    name: str
    """The first part of its tools' names."""
    id_starts: tuple[str, ...]
    """Only its own results may be opened, not what other tools found."""
    source: Source
    catalogue: Source
    """Where a case's article is looked up."""
    _articles: Memo[OwnArticle] = field(default_factory=lambda: Memo(4096))
    _contents: Memo[Content] = field(default_factory=lambda: Memo(64))

    def tools(self, *, search: str, open: str) -> list[Tool]:
        identity = ", ".join(dict.fromkeys([self.source.identity, self.catalogue.identity]))
        find = (
            f"Find a word or phrase in a result of {self.name}_search, whatever its letter case. "
            "Gives the passages around it and their pages, which is quicker than reading a long text."
        )
        return [
            Tool(f"{self.name}_search", search, SearchArguments, self.search, _article, identity),
            Tool(f"{self.name}_open", open, OpenArguments, self.open, self._article_and_result, identity),
            Tool(f"{self.name}_find", find, FindArguments, self.find, self._article_and_result, identity),
        ]

    async def search(self, arguments: SearchArguments, scope: ToolScope) -> ToolOutput:
        own = await self._own_article(scope)
        results = await self.source.search(arguments.query, arguments.page)
        withheld = {hit.citation.id for hit in results.hits if own.is_hit(hit)}
        hits = [hit for hit in results.hits if hit.citation.id not in withheld]
        parts = [_opening(results, len(hits), arguments.page), *map(_entry, hits)]
        if results.has_more and arguments.page < MAX_SEARCH_PAGES:
            parts.append(f"For more, search again with page={arguments.page + 1}.")
        found = tuple(hit.citation for hit in hits)
        return ToolOutput("\n\n".join(parts), found=found, withheld=tuple(sorted(withheld)))

    async def open(self, arguments: OpenArguments, scope: ToolScope) -> ToolOutput:
        citation = self._found(arguments.id, scope)
        if (text := await self._text(citation, scope)) is None:
            return _withheld(citation)
        pages, number = pages_of(text), arguments.page
        if number > len(pages):
            raise ToolError(f"{citation.id} ends at page {len(pages)}.")
        parts = [f"{_heading(citation)}\nPage {number} of {len(pages)}.", pages[number - 1].strip()]
        if number < len(pages):
            parts.append(f"To read on, open page={number + 1}, or look for a phrase with {self.name}_find.")
        return ToolOutput("\n\n".join(parts), found=(citation,))

    async def find(self, arguments: FindArguments, scope: ToolScope) -> ToolOutput:
        citation = self._found(arguments.id, scope)
        if (text := await self._text(citation, scope)) is None:
            return _withheld(citation)
        places, pages = places_of(arguments.phrase, text, _MOST_PLACES)
        named = ", ".join(map(str, pages[:_MOST_PAGES_NAMED])) + ", …" * (len(pages) > _MOST_PAGES_NAMED)
        verdict = f"Pages with the phrase: {named}."
        if not pages:
            verdict = "The phrase is not in it. Try one word, a stem or a synonym."
        passages = (f"Page {place.page}: …{place.passage}…" for place in places)
        return ToolOutput("\n\n".join([f"{_heading(citation)}\n{verdict}", *passages]), found=(citation,))

    def _article_and_result(self, arguments: OpenArguments | FindArguments, scope: ToolScope) -> object:
        citation = self._named(arguments.id, scope)
        return [scope.aids.article, citation and citation.model_dump(mode="json")]

    def _named(self, name: str, scope: ToolScope) -> Citation | None:
        """Models also write a result's address, or its number alone."""
        name = name.strip("[] ")
        ids = {
            name.lower(),
            *(start + name.lower().removeprefix("pmid").strip(": ") for start in self.id_starts),
        }
        own = (found for found in scope.found.values() if found.id.startswith(self.id_starts))
        return next((found for found in own if found.id.lower() in ids or found.address == name), None)

    def _found(self, name: str, scope: ToolScope) -> Citation:
        if citation := self._named(name, scope):
            return citation
        raise ToolError(
            f"Only a result of your own {self.name}_search can be read, and {clipped(name, 80)!r} is not "
            "one. Search first, then give the id that stands in square brackets."
        )

    async def _text(self, citation: Citation, scope: ToolScope) -> str | None:
        """None if it is the case's own article."""
        own = await self._own_article(scope)
        if own.is_hit(Hit(citation, "", "", article_keys(citation.address))):
            return None
        content = await self._contents.get(citation.address, lambda: self._read(citation))
        if not content.is_whole:
            self._contents.forget(citation.address)
        if own.is_content(content):
            return None
        return await asyncio.to_thread(own.left_out_of, content.text)

    async def _read(self, citation: Citation) -> Content:
        content = await self.source.read(citation)
        if len(content.text) <= MAX_TEXT_CHARACTERS:
            return content
        return replace(content, text=f"{content.text[:MAX_TEXT_CHARACTERS]}\n(The rest is too long to read.)")

    async def _own_article(self, scope: ToolScope) -> OwnArticle:
        if not (article := scope.aids.article):
            return OwnArticle()
        return await self._articles.get(article, lambda: self._look_up(article))

    async def _look_up(self, article: str) -> OwnArticle:
        """If this fails, so does the call: an unscreened result could be the answer."""
        keys = article_keys(article)
        hits = await self.catalogue.look_up(keys)
        if not hits:
            _log.warning(
                "The %s tool could not find a case's article, %s, so it may not withhold every copy of it.",
                self.name,
                clipped(article, 100),
            )
        return OwnArticle.learnt(keys, hits)


def _article(arguments: SearchArguments, scope: ToolScope) -> object:
    return scope.aids.article


def _withheld(citation: Citation) -> ToolOutput:
    return ToolOutput(f"{citation.id} is not available. Try another result.", withheld=(citation.id,))


def _heading(citation: Citation) -> str:
    return f"[{citation.id}] {clipped(citation.title, _TITLE_CHARACTERS)}"


def _opening(results: Results, shown: int, page: int) -> str:
    """It gives no count from which a withheld result could be told."""
    if not shown:
        opening = "No more results." if page > 1 else "No results. Try fewer or more general words."
    elif results.total and results.total >= 100:
        opening = f"Page {page} of about {round(results.total, -2):,} results, best first."
    else:
        opening = f"Page {page} of the results, best first."
    return f"{opening} {clipped(results.remark, 250)}".strip()


def _entry(hit: Hit) -> str:
    start = f"{_heading(hit.citation)}\n{clipped(hit.details, _DETAIL_CHARACTERS)}".strip()
    return f"{start}\n{clipped(hit.summary, _RESULT_CHARACTERS - len(start))}".strip()
