"""A web page or a PDF as readable text."""

import asyncio
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import httpx

from expert_router.core.articles import article_keys
from expert_router.tools.online.markup import parse_html, text_of
from expert_router.tools.online.service import Service
from expert_router.tools.online.source import Content
from expert_router.tools.tool import ToolError
from expert_router.tools.web.opening import open_page

PDF_SECONDS = 30.0
_PDF_READER = Path(__file__).with_name("pdf_text.py")
_HEAD_CHARACTERS = 1500
_HTML = ("text/html", "application/xhtml+xml")
_TITLES = ("citation_title", "dc.title")
_NAMES = ("citation_doi", "citation_pii", "citation_pdf_url", "dc.identifier", "prism.doi")


@dataclass(frozen=True)
class WebContent(Content):
    is_of_an_article: bool = False
    """Whether the page states an article's title, which is then the first of its titles."""


async def read_page(address: str, service: Service) -> WebContent:
    response, route = await open_page(address, service)
    content = await asyncio.to_thread(_content_of, response, article_keys(*route))
    if not content.text.strip():
        raise ToolError(
            "The page has no text to read: it may be a scan, or need a browser. Try another result."
        )
    return content


def _content_of(response: httpx.Response, keys: frozenset[str]) -> WebContent:
    kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if kind in _HTML:
        return _of_html(response, keys)
    if response.content.startswith(b"%PDF-"):
        return _of_plain_text(_pdf_text(response.content), keys)
    if kind in ("text/plain", "text/markdown"):
        return _of_plain_text(response.text, keys)
    raise ToolError("It is not a web page, plain text or a PDF, so it cannot be read. Try another result.")


def _of_html(response: httpx.Response, keys: frozenset[str]) -> WebContent:
    if (root := parse_html(response.content, response.charset_encoding)) is None:
        return WebContent((), "", keys)
    tags = [(tag.get("name", "").lower(), tag.get("content", "")) for tag in root.iter("meta")]
    stated = [value for name, value in tags if name in _TITLES]
    # Other sites number their articles too.
    names = [value for name, value in tags if name in _NAMES and not value.strip().isdigit()]
    names += [value for name, value in tags if name == "citation_pmid"]
    names += root.xpath("//link[@rel='canonical']/@href")
    headings = [str(part.xpath("string()")) for part in root.xpath("(//title)[1] | (//h1)[position() < 4]")]
    main = root.xpath("(//main | //*[@role='main'])[1]")
    text = (main and text_of(main[0])) or text_of(root)
    titles = tuple(title[:_HEAD_CHARACTERS] for title in (*stated[:3], *headings))
    return WebContent(titles, text, keys | article_keys(*names), is_of_an_article=bool(stated))


def _of_plain_text(text: str, keys: frozenset[str]) -> WebContent:
    """It states no title or DOI, but an article has both near its start."""
    lines = (" ".join(paragraph.split()) for paragraph in text.replace("\r\n", "\n").split("\n\n"))
    text = "\n".join(filter(None, lines))
    head = text[:_HEAD_CHARACTERS]
    return WebContent((head,), text, keys | article_keys(*(word for word in head.split() if "/" in word)))


def _pdf_text(pdf: bytes) -> str:
    """In a process of its own, which can be stopped: a small PDF can take any time and any memory."""
    command = [sys.executable, "-P", str(_PDF_READER)]
    try:
        done = subprocess.run(command, input=pdf, capture_output=True, timeout=PDF_SECONDS, check=True)
    except (subprocess.SubprocessError, OSError):
        raise ToolError("The PDF is damaged, locked or too large to read. Try another result.") from None
    return done.stdout.decode()
