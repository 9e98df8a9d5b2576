"""Searching through a SearXNG server."""

import hashlib

from pydantic import BaseModel

from expert_router.core.articles import article_keys
from expert_router.core.opinion import Citation
from expert_router.tools.online.addresses import may_open
from expert_router.tools.online.memo import Memo
from expert_router.tools.online.pages import clipped
from expert_router.tools.online.service import RefusedError, Service, ServiceAddress
from expert_router.tools.online.source import MAX_SEARCH_PAGES, RESULTS_A_PAGE, Content, Hit, Results
from expert_router.tools.tool import ToolError
from expert_router.tools.web.reading import read_page

RATE = 1.0
"""Ours: the engines behind a server suspend one that is much faster."""
_LONGEST_ADDRESS = 2000
_QUERIES = {"pmid": "PMID {} pubmed", "pmcid": "{}", "doi": '"{}"', "address": "{}"}


class _Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    doi: str | None = None


class _Reply(BaseModel):
    """Its answers, boxes and suggestions are not read: they have no address by which to withhold them."""

    results: list[_Result]
    unresponsive_engines: list[tuple[str, str]] = []

    @property
    def faults(self) -> str:
        return clipped(", ".join(f"{engine} ({why})" for engine, why in self.unresponsive_engines), 200)


class Searxng:
    def __init__(self, address: ServiceAddress, rate: float) -> None:
        self.identity = f"SearXNG at {address.base}"
        self._service = Service("The search server", address, rate)
        self._replies: Memo[_Reply] = Memo(256)

    async def search(self, query: str, page: int) -> Results:
        """The server's pages have no fixed size and repeat each other, so ours are cut from all of them."""
        hits: dict[str, Hit] = {}
        start, end = (page - 1) * RESULTS_A_PAGE, page * RESULTS_A_PAGE
        for number in range(1, MAX_SEARCH_PAGES + 1):
            known = len(hits)
            try:
                reply = await self._page(query, number)
            except ToolError:
                if known <= start:
                    raise
                return Results(
                    tuple(hits.values())[start:], False, remark="Further results could not be fetched."
                )
            for hit in self._hits(reply):
                hits.setdefault(hit.citation.id, hit)
            has_more = len(hits) > known
            if len(hits) >= end or not has_more:
                break
        remark = f"These engines did not answer: {reply.faults}." if reply.faults else ""
        return Results(tuple(hits.values())[start:end], has_more, remark=remark)

    async def read(self, citation: Citation) -> Content:
        return await read_page(citation.address, self._service)

    async def look_up(self, keys: frozenset[str]) -> list[Hit]:
        """A search engine cuts titles short, so the article's page is read for its own."""
        named = dict(key.split(":", 1) for key in sorted(keys))
        query = next((form.format(named[kind]) for kind, form in _QUERIES.items() if kind in named), None)
        hits = [hit for hit in self._hits(await self._page(query, 1)) if hit.keys & keys] if query else []
        if not hits:
            return []
        try:
            content = await read_page(hits[0].citation.address, self._service)
        except ToolError:
            return hits
        if not content.is_of_an_article:
            return hits
        titled = hits[0].citation.model_copy(update={"title": content.titles[0]})
        return [*hits, Hit(titled, "", "", content.keys)]

    def _hits(self, reply: _Reply) -> list[Hit]:
        usable = (
            (result.url, result)
            for result in reply.results
            if result.url
            and len(result.url) <= _LONGEST_ADDRESS
            and may_open(result.url, self._service.address.base)
        )
        return [_hit(url.partition("#")[0], result) for url, result in usable]

    async def _page(self, query: str, number: int) -> _Reply:
        return await self._replies.get((query, number), lambda: self._ask(query, number))

    async def _ask(self, query: str, number: int) -> _Reply:
        try:
            content = await self._service.post("search", {"q": query, "format": "json", "pageno": number})
        except RefusedError as error:
            if error.status != 403:
                raise
            raise ToolError(
                "The search server does not give JSON (HTTP 403), so no search will work. Go on without it. "
                "Its owner must add json to search.formats in SearXNG's settings.yml."
            ) from None
        reply = self._service.parse(content, _Reply)
        if number == 1 and not reply.results and reply.faults:
            raise ToolError(f"Nothing was found, but these engines did not answer: {reply.faults}.")
        return reply


def _hit(address: str, result: _Result) -> Hit:
    name = f"web-{hashlib.sha256(address.encode()).hexdigest()[:8]}"
    citation = Citation(id=name, title=clipped(result.title or address, 500), address=address)
    return Hit(
        citation, address, clipped(result.content or "", 2000), article_keys(address, result.doi or "")
    )
