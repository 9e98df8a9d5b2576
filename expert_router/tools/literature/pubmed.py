"""PubMed, and the full texts of PMC, through NCBI's E-utilities."""

import os

from expert_router.core.opinion import Citation
from expert_router.tools.literature.looking_up import hits_with
from expert_router.tools.literature.record import ArticleRecord
from expert_router.tools.online.addresses import origin_of
from expert_router.tools.online.markup import Element, parse_xml, text_of
from expert_router.tools.online.memo import Memo
from expert_router.tools.online.service import Service, ServiceAddress
from expert_router.tools.online.source import RESULTS_A_PAGE, Content, Hit, Results
from expert_router.tools.tool import ToolError

_RATE, _RATE_WITH_A_KEY = 3.0, 10.0
_TERMS = {"pmid": "{}[pmid]", "pmcid": "{}", "doi": '"{}"[aid]'}


class PubMed:
    ADDRESS = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
    description = (
        "Search PubMed. Gives each article's id, title, journal and the start of its abstract. Every word "
        "must match, so use two to five telling terms rather than a sentence. AND, OR, quotes and tags such "
        "as [tiab] and case reports[pt] work. The query leaves this machine: put nothing in it that "
        "identifies the patient."
    )

    @classmethod
    def is_official(cls, address: ServiceAddress) -> bool:
        return address.origin == origin_of(cls.ADDRESS)

    @classmethod
    def rate_at(cls, address: ServiceAddress) -> float:
        return _RATE_WITH_A_KEY if "api_key" in cls._credentials_for(address) else _RATE

    @classmethod
    def _credentials_for(cls, address: ServiceAddress) -> dict[str, str]:
        given = {"api_key": os.environ.get("NCBI_API_KEY", ""), "email": os.environ.get("NCBI_EMAIL", "")}
        return {
            name: value.strip() for name, value in given.items() if value.strip() and cls.is_official(address)
        }

    def __init__(self, address: ServiceAddress, rate: float) -> None:
        self.identity = f"PubMed at {address.base}"
        self._credentials = self._credentials_for(address)
        self._service = Service("PubMed", address, rate, self._credentials.get("api_key", ""))
        self._records: Memo[ArticleRecord] = Memo(2048)

    async def search(self, query: str, page: int) -> Results:
        start = (page - 1) * RESULTS_A_PAGE
        reply = await self._xml(
            "esearch", "eSearchResult", term=query, sort="relevance", retstart=start, retmax=RESULTS_A_PAGE
        )
        if not (count := reply.findtext("Count", "")).isdecimal() or len(count) > 12:
            raise self._service.unreadable()
        records = await self._fetch([text_of(pmid) for pmid in reply.findall("IdList/Id")][:RESULTS_A_PAGE])
        unknown = [text_of(term) for term in reply.xpath("*/PhraseNotFound | */QuotedPhraseNotFound")]
        remark = f"PubMed does not know: {'; '.join(unknown)}." if unknown else ""
        hits = tuple(record.hit for record in records)
        return Results(hits, start + RESULTS_A_PAGE < int(count), int(count), remark)

    async def read(self, citation: Citation) -> Content:
        pmid = citation.id.removeprefix("pmid-")
        record = await self._records.get(pmid, lambda: self._fetch_one(pmid))
        return await record.content(lambda pmcid: self._ask("efetch", db="pmc", id=pmcid.removeprefix("PMC")))

    async def look_up(self, keys: frozenset[str]) -> list[Hit]:
        return await hits_with(keys, self, _TERMS)

    async def _fetch_one(self, pmid: str) -> ArticleRecord:
        if records := await self._fetch([pmid]):
            return records[0]
        raise ToolError(f"PubMed no longer has pmid-{pmid}. Try another result.")

    async def _fetch(self, pmids: list[str]) -> list[ArticleRecord]:
        if not pmids:
            return []
        reply = await self._xml("efetch", "PubmedArticleSet", id=",".join(pmids))
        records = {
            pmid: _record(pmid, article)
            for article in reply
            if (pmid := article.findtext("*/PMID", "")).isdecimal() and len(pmid) < 10
        }
        for pmid, record in records.items():
            self._records.put(pmid, record)
        return [records[pmid] for pmid in pmids if pmid in records]

    async def _xml(self, utility: str, root: str, **fields: str | int) -> Element:
        reply = parse_xml(await self._ask(utility, db="pubmed", **fields))
        if reply is not None and (said := reply.findtext("ERROR")):
            raise self._service.failure(said)
        if reply is None or reply.tag != root:
            raise self._service.unreadable()
        return reply

    async def _ask(self, utility: str, **fields: str | int) -> bytes:
        """By POST, so that neither the key nor the query is in an address."""
        form = {**fields, "retmode": "xml", "tool": "expert-router", **self._credentials}
        return await self._service.post(f"{utility}.fcgi", form)


def _record(pmid: str, article: Element) -> ArticleRecord:
    """Of a journal's article or a book's chapter. The paths keep clear of its list of references."""

    def texts(path: str) -> tuple[str, ...]:
        return tuple(filter(None, map(text_of, article.xpath(path))))

    def first(*paths: str) -> str:
        return next((text for path in paths for text in texts(path)), "")

    sections = article.xpath("*/Article/Abstract/AbstractText | BookDocument/Abstract/AbstractText")
    return ArticleRecord(
        id=f"pmid-{pmid}",
        address=f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
        title=first("*/Article/ArticleTitle", "BookDocument/ArticleTitle", "*/Book/BookTitle"),
        journal=first("*/Article/Journal/ISOAbbreviation", "*/Article/Journal/Title", "*/Book/BookTitle"),
        year=first(".//PubDate/Year", ".//PubDate/MedlineDate")[:4],
        kinds=texts(".//PublicationType"),
        abstract="\n".join(": ".join(filter(None, [part.get("Label"), text_of(part)])) for part in sections),
        pmcid=first("*/ArticleIdList/ArticleId[@IdType='pmc']"),
        # A publisher's own id may be a bare number, which is no PMID.
        names=tuple(n for n in texts("*/ArticleIdList/ArticleId | */Article/ELocationID") if not n.isdigit()),
        about=texts("*/CommentsCorrectionsList/CommentsCorrections[@RefType!='Cites']/PMID"),
    )
