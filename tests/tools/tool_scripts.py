"""Scripted models that call tools, and tools of a user's own."""

from langchain_core.tools import tool
from model_server import agreeable, calling

from expert_router import Case

CASE = Case(id="ward-2", reference="Gitelman syndrome", stages=["Cramps, salt craving and hypokalemia."])
GITELMAN = ("knowledge_findings", {"disease": "Gitelman syndrome"})


def once(*calls, form=calling, answer=agreeable):
    """Each expert makes these calls, and answers when it has their results."""

    def respond(request):
        return answer(request) if request.role == "chair" or request.tool_results else form(*calls)

    return respond


def may_call(request):
    return "Replies that may still call tools" in request.prompt


def tool_calls(result):
    return [call for stage in result.stages for opinion in stage.opinions for call in opinion.tool_calls]


@tool
def formulary(drug: str, route: str = "oral") -> str:
    """Give the usual dose of a drug."""
    return f"{drug}, {route}: 5 mg"
