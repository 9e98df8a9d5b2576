"""The `web` tool: a SearXNG server, and the pages that it finds."""

from dataclasses import replace

from expert_router.core.errors import InputError
from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.tools.literature.services import literature_service
from expert_router.tools.online.searching import Searcher
from expert_router.tools.online.service import ServiceAddress, check_options, checked_rate
from expert_router.tools.online.source import Source
from expert_router.tools.tool import Options, Tool
from expert_router.tools.web.searxng import RATE, Searxng

_SEARCH = (
    "Search the web. Gives each page's id, title, address and an excerpt. Use a few telling words. The "
    "query leaves this machine: put nothing in it that identifies the patient."
)
_OPEN = "Read a web page or a PDF that web_search found, a page at a time. Links in it cannot be followed."
_OF_ARTICLES = ("articles", "articles_address", "articles_rate")


def web_tools(options: Options, knowledge: KnowledgeBase) -> list[Tool]:
    check_options("web", options, ("rate", *_OF_ARTICLES))
    if not options.get(""):
        raise InputError(
            "The tool web needs the address of a SearXNG server, as in web=http://127.0.0.1:8888."
        )
    address = ServiceAddress.checked(options[""], "web")
    address = replace(address, base=address.base.removesuffix("/search"))
    source = Searxng(address, checked_rate(options.get("rate"), RATE, "web.rate"))
    catalogue: Source = source
    if options.keys() & _OF_ARTICLES:
        catalogue = literature_service(
            options, tool="web", name="articles", address="articles_address", rate="articles_rate"
        )
    return Searcher("web", ("web-",), source, catalogue).tools(search=_SEARCH, open=_OPEN)
