"""A loopback stand-in for NCBI's E-utilities, Europe PMC, SearXNG and web sites, and a caller of tools."""

import asyncio
import json
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from expert_router.memory.aids import Aids
from expert_router.tools.online import fetching
from expert_router.tools.tool import MAX_OUTPUT_CHARACTERS, ToolScope


@dataclass
class Paper:
    pmid: str
    title: str
    abstract: str = "A patient had cramps."
    pmcid: str = ""
    doi: str = ""
    pii: str = ""
    body: str = ""
    corrects: str = ""

    def matches(self, query):
        for mark in ("[pmid]", "[aid]", "EXT_ID:", " AND SRC:MED", "PMCID:", "DOI:", '"'):
            query = query.replace(mark, "")
        words = f"{self.title} {self.abstract} {self.pmid} {self.pmcid} {self.doi}".lower().split()
        words = {word.strip(".") for word in words}
        return any(set(part.strip("()").lower().split()) <= words for part in query.split(" OR "))

    @property
    def xml(self):
        ids = {"pubmed": self.pmid, "pmc": self.pmcid, "doi": self.doi, "pii": self.pii}
        listed = "".join(
            f'<ArticleId IdType="{kind}">{name}</ArticleId>' for kind, name in ids.items() if name
        )
        return f"""<PubmedArticle><MedlineCitation><PMID>{self.pmid}</PMID><Article>
            <Journal><JournalIssue><PubDate><Year>2021</Year></PubDate></JournalIssue>
            <ISOAbbreviation>J Made Up</ISOAbbreviation></Journal><ArticleTitle>{self.title}</ArticleTitle>
            <Abstract><AbstractText Label="CASE">{self.abstract}</AbstractText></Abstract>
            <PublicationTypeList>
            <PublicationType>Journal Article</PublicationType><PublicationType>Case Reports</PublicationType>
            </PublicationTypeList></Article><CommentsCorrectionsList>
            <CommentsCorrections RefType="ErratumFor">
            <PMID>{self.corrects}</PMID></CommentsCorrections></CommentsCorrectionsList></MedlineCitation>
            <PubmedData><ArticleIdList>{listed}</ArticleIdList><ReferenceList><Reference><ArticleIdList>
            <ArticleId IdType="pmc">PMC900</ArticleId></ArticleIdList></Reference></ReferenceList>
            </PubmedData></PubmedArticle>"""

    @property
    def json(self):
        record = {"id": self.pmid, "source": "MED", "pmid": self.pmid, "pmcid": self.pmcid, "doi": self.doi}
        record |= {"title": self.title, "abstractText": f"<h4>Case</h4>{self.abstract}", "pubYear": "2021"}
        return {key: value for key, value in record.items() if value} | {
            "isOpenAccess": "Y" if self.body else "N",
            "journalInfo": {"journal": {"title": "J Made Up"}},
            "pubTypeList": {"pubType": ["Journal Article", "Case Reports"]},
            "commentCorrectionList": {"commentCorrection": [{"id": self.corrects, "source": "MED"}]},
        }

    @property
    def jats(self):
        body = f"<body>{self.body}</body>" if self.body else ""
        return f"<article><front/>{body}<back><ref-list><ref>A cited paper</ref></ref-list></back></article>"


@dataclass
class Sent:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    drips: bool = False


@dataclass
class Asked:
    method: str
    target: str
    fields: dict
    headers: dict
    at: float

    @property
    def path(self):
        return urlsplit(self.target).path


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields = dict(parse_qsl(urlsplit(self.path).query) + parse_qsl(form))
        asked = Asked(self.command, self.path, fields, dict(self.headers), time.monotonic())
        self.server.requests.append(asked)
        sent = self.server.next.pop(0) if self.server.next else self.server.answer(asked)
        sent = sent if isinstance(sent, Sent) else Sent(sent)
        with suppress(OSError):
            self.send_response(sent.status)
            for name, value in ({"Content-Type": "text/html; charset=utf-8"} | sent.headers).items():
                self.send_header(name, value)
            self.end_headers()
            while sent.drips:
                self.wfile.write(b" ")
                time.sleep(0.02)
            self.wfile.write(sent.body if isinstance(sent.body, bytes) else sent.body.encode())

    do_POST = do_GET


class SearchServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.papers, self.pages = [], [], {}
        self.results = lambda query, number: []
        self.next = []
        """Answers that are sent first, whatever is asked."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def lists(self, *results):
        self.results = lambda query, number: list(results) if number == 1 else []

    def answer(self, asked):
        path, fields = asked.path, asked.fields
        if path in self.pages:
            return self.pages[path]
        if path == "/esearch.fcgi":
            found = [paper for paper in self.papers if paper.matches(fields["term"])]
            shown = found[int(fields["retstart"]) :][: int(fields["retmax"])]
            ids = "".join(f"<Id>{paper.pmid}</Id>" for paper in shown)
            return f"<eSearchResult><Count>{len(found)}</Count><IdList>{ids}</IdList></eSearchResult>"
        if path == "/efetch.fcgi" and fields["db"] == "pubmed":
            papers = [paper.xml for paper in reversed(self.papers) if paper.pmid in fields["id"].split(",")]
            return f"<PubmedArticleSet>{''.join(papers)}</PubmedArticleSet>"
        if path == "/efetch.fcgi":
            [paper] = (paper for paper in self.papers if paper.pmcid == f"PMC{fields['id']}")
            return f"<pmc-articleset>{paper.jats}</pmc-articleset>"
        if path == "/search" and "q" in fields:
            return json.dumps({"results": self.results(fields["q"], int(fields["pageno"]))})
        if path == "/search":
            return self._europe_pmc(fields)
        texts = (paper.jats for paper in self.papers if path == f"/{paper.pmcid}/fullTextXML" and paper.body)
        return next(texts, Sent(status=404))

    def _europe_pmc(self, fields):
        found = [paper.json for paper in self.papers if paper.matches(fields["query"])]
        cursor = fields["cursorMark"]
        start = 0 if cursor == "*" else int(cursor.removeprefix("Ao+/="))
        shown = found[start:][: int(fields["pageSize"])]
        after = f"Ao+/={start + len(shown)}" if shown else cursor
        return json.dumps({"hitCount": len(found), "nextCursorMark": after, "resultList": {"result": shown}})


class Caller:
    """Calls tools as one expert in one case does, remembering what they found."""

    def __init__(self, tools, article=None, found=()):
        self.tools = {tool.name.partition("_")[2]: tool for tool in tools}
        self.aids, self.found = Aids(article=article), dict(found)

    async def call(self, name, **arguments):
        tool = self.tools[name]
        output = await tool.run(tool.arguments(**arguments), ToolScope((), self.aids, dict(self.found)))
        assert len(output.text) <= MAX_OUTPUT_CHARACTERS
        self.found |= {citation.id: citation for citation in output.found}
        return output

    def __call__(self, name, **arguments):
        return asyncio.run(self.call(name, **arguments))

    def key(self, name, **arguments):
        tool = self.tools[name]
        return json.dumps(tool.depends_on(tool.arguments(**arguments), ToolScope((), self.aids, self.found)))


@pytest.fixture(name="names", autouse=True)
def only_loopback(monkeypatch):
    """The resolver knows only the names that a test puts here, and no socket reaches another machine."""
    names, strays, connect = {"127.0.0.1": ["127.0.0.1"]}, [], socket.socket.connect

    def resolve(host, port, *_, **__):
        if host not in names:
            raise socket.gaierror("unknown name")
        numbers = names[host]() if callable(names[host]) else names[host]
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (number, port)) for number in numbers]

    def guarded(self, place):
        if self.family != socket.AF_UNIX and place[0] != "127.0.0.1":
            strays.append(place)
            raise ConnectionRefusedError
        return connect(self, place)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(socket.socket, "connect", guarded)
    monkeypatch.setattr(fetching, "FIRST_PAUSE", 0.001)
    yield names
    assert strays == []


@pytest.fixture(name="site")
def running_site():
    with SearchServer() as running:
        yield running
