"""Europe PMC, through its REST service."""

from typing import Annotated

from pydantic import AliasPath, BaseModel, Field

from expert_router.core.opinion import Citation
from expert_router.tools.literature.looking_up import hits_with
from expert_router.tools.literature.record import ArticleRecord
from expert_router.tools.online.addresses import origin_of
from expert_router.tools.online.markup import text_of_html
from expert_router.tools.online.memo import Memo
from expert_router.tools.online.service import Service, ServiceAddress
from expert_router.tools.online.source import RESULTS_A_PAGE, Content, Hit, Results
from expert_router.tools.tool import ToolError

_RATE = 5.0
"""Ours: the service states no limit."""
_TERMS = {"pmid": "(EXT_ID:{} AND SRC:MED)", "pmcid": "PMCID:{}", "doi": 'DOI:"{}"'}
_Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.]{1,40}$")]


class _Link(BaseModel):
    id: str = ""
    source: str = ""
    url: str = ""


class _Result(BaseModel):
    id: _Name
    source: _Name
    pmid: str = ""
    pmcid: _Name | None = None
    doi: str = ""
    title: str = ""
    abstract: str = Field("", validation_alias="abstractText")
    year: str | int = Field("", validation_alias="pubYear")
    is_open: str = Field("N", validation_alias="isOpenAccess")
    journal: str = Field("", validation_alias=AliasPath("journalInfo", "journal", "title"))
    publisher: str = Field("", validation_alias=AliasPath("bookOrReportDetails", "publisher"))
    kinds: list[str] = Field([], validation_alias=AliasPath("pubTypeList", "pubType"))
    copies: list[_Link] = Field([], validation_alias=AliasPath("fullTextUrlList", "fullTextUrl"))
    related: list[_Link] = Field([], validation_alias=AliasPath("commentCorrectionList", "commentCorrection"))

    @property
    def record(self) -> ArticleRecord:
        return ArticleRecord(
            id=f"pmid-{self.id}" if self.source == "MED" else f"epmc-{self.source}-{self.id}",
            address=f"https://europepmc.org/article/{self.source}/{self.id}",
            title=text_of_html(self.title),
            journal=self.journal or self.publisher,
            year=str(self.year),
            kinds=tuple(self.kinds),
            abstract=text_of_html(self.abstract),
            pmcid=(self.pmcid or "") if self.is_open == "Y" else "",
            names=(self.pmid, self.pmcid or "", self.doi, *(copy.url for copy in self.copies)),
            about=tuple(link.id for link in self.related if link.source == "MED"),
        )


class _Reply(BaseModel):
    error: str = Field("", validation_alias="errMsg")
    total: int | None = Field(None, validation_alias="hitCount")
    cursor: str | None = Field(None, validation_alias="nextCursorMark")
    results: list[_Result] = Field([], validation_alias=AliasPath("resultList", "result"))


class EuropePmc:
    ADDRESS = "https://www.ebi.ac.uk/europepmc/webservices/rest"
    description = (
        "Search Europe PMC: PubMed's abstracts, open full texts and preprints. Gives each article's id, "
        "title, journal and the start of its abstract. Every word must match, so use a few telling terms "
        "rather than a sentence. AND, OR, quotes and fields such as TITLE: and ABSTRACT: work. The query "
        "leaves this machine: put nothing in it that identifies the patient."
    )

    @classmethod
    def is_official(cls, address: ServiceAddress) -> bool:
        return address.origin == origin_of(cls.ADDRESS)

    @classmethod
    def rate_at(cls, address: ServiceAddress) -> float:
        return _RATE

    def __init__(self, address: ServiceAddress, rate: float) -> None:
        self.identity = f"Europe PMC at {address.base}"
        self._service = Service("Europe PMC", address, rate)
        self._replies: Memo[_Reply] = Memo(256)
        self._records: Memo[ArticleRecord] = Memo(2048)

    async def search(self, query: str, page: int) -> Results:
        """A page is reached only by the cursor of the one before."""
        cursor = "*"
        for number in range(1, page + 1):
            reply = await self._page(query, cursor)
            # The last page has no cursor, or repeats its own.
            has_more = reply.cursor not in (None, cursor) and number * RESULTS_A_PAGE < (reply.total or 0)
            if number < page and not has_more:
                return Results((), has_more=False)
            cursor = reply.cursor or cursor
        records = [result.record for result in reply.results[:RESULTS_A_PAGE]]
        for record in records:
            self._records.put(record.id, record)
        return Results(tuple(record.hit for record in records), has_more, reply.total)

    async def read(self, citation: Citation) -> Content:
        record = await self._records.get(citation.id, lambda: self._fetch_one(citation))
        return await record.content(lambda pmcid: self._service.get(f"{pmcid}/fullTextXML"))

    async def look_up(self, keys: frozenset[str]) -> list[Hit]:
        return await hits_with(keys, self, _TERMS)

    async def _fetch_one(self, citation: Citation) -> ArticleRecord:
        *_, source, name = citation.address.split("/")
        query = f"PMCID:{name}" if source == "PMC" else f"EXT_ID:{name} AND SRC:{source}"
        for result in (await self._page(query, "*")).results:
            if result.id == name:
                return result.record
        raise ToolError(f"Europe PMC no longer has {citation.id}. Try another result.")

    async def _page(self, query: str, cursor: str) -> _Reply:
        return await self._replies.get((query, cursor), lambda: self._ask(query, cursor))

    async def _ask(self, query: str, cursor: str) -> _Reply:
        content = await self._service.get(
            "search",
            query=query,
            format="json",
            resultType="core",
            pageSize=RESULTS_A_PAGE,
            cursorMark=cursor,
        )
        reply = self._service.parse(content, _Reply)
        if reply.total is None:
            raise self._service.failure(reply.error) if reply.error else self._service.unreadable()
        return reply
