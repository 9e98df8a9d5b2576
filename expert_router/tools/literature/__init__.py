"""The `literature` tool: PubMed or Europe PMC."""

from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.tools.literature.services import literature_service
from expert_router.tools.online.searching import Searcher
from expert_router.tools.online.service import check_options
from expert_router.tools.tool import Options, Tool

_OPEN = (
    "Read an article that literature_search found, a page at a time: its abstract, and then its full text "
    "if that is open access."
)


def literature_tools(options: Options, knowledge: KnowledgeBase) -> list[Tool]:
    check_options("literature", options, ("address", "rate"))
    source = literature_service(options, name="", address="address", rate="rate", tool="literature")
    searcher = Searcher("literature", ("pmid-", "epmc-"), source, source)
    return searcher.tools(search=source.description, open=_OPEN)
