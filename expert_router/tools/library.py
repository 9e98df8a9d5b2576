"""The `library` tool."""

from expert_router.knowledge.ranker.base import KnowledgeBase
from expert_router.tools.tool import Options, Tool


def library_tools(options: Options, knowledge: KnowledgeBase) -> list[Tool]:
    return []
