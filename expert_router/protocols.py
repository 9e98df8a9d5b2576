"""All that is needed to plug in your own router, expert, memory or evidence source."""

from expert_router.core.case import Decision
from expert_router.core.inquiry import Answer
from expert_router.core.opinion import Candidate, Hypothesis, Notes, Opinion, RuledOut
from expert_router.core.protocols import Brief, Context, EvidenceSource, Expert, Memory, Profile, Router
from expert_router.core.routing import Routing, Situation
from expert_router.core.tool_call import Citation, ToolCall
from expert_router.seeking.source import Chart

__all__ = [
    "Answer",
    "Brief",
    "Candidate",
    "Chart",
    "Citation",
    "Context",
    "Decision",
    "EvidenceSource",
    "Expert",
    "Hypothesis",
    "Memory",
    "Notes",
    "Opinion",
    "Profile",
    "Router",
    "Routing",
    "RuledOut",
    "Situation",
    "ToolCall",
]
