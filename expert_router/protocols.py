"""All that is needed to plug in your own router, expert, memory or evidence source."""

from expert_router.cases.model import Decision
from expert_router.experts.profile import Profile
from expert_router.experts.protocol import Brief, Expert
from expert_router.memory.notes import Memory, Notes
from expert_router.memory.opinion import Candidate, Hypothesis, Opinion, RuledOut
from expert_router.routing.protocol import Router, Routing, Situation
from expert_router.seeking.source import Answer, EvidenceSource

__all__ = [
    "Answer",
    "Brief",
    "Candidate",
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
]
