"""All that is needed to plug in your own router, expert or memory."""

from expert_router.experts.profile import Profile
from expert_router.experts.protocol import Brief, Expert
from expert_router.memory.notes import Memory, Notes
from expert_router.memory.opinion import Candidate, Hypothesis, Opinion, RuledOut
from expert_router.routing.protocol import Router, Routing, Situation

__all__ = [
    "Brief",
    "Candidate",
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
