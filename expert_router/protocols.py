"""All that is needed to plug in your own router, expert, memory or evidence source.

A router, an expert or a memory serves many cases at once, so it must keep nothing about a case. An evidence
source is made anew for each. Every field of a record is described in its `model_fields`, as in
`Brief.model_fields["notes"].description`.

A blocking call such as `diagnose` raises `InputError` inside a plug-in, since it would stop the panel that
waits for it. Use `await context.ask(...)`. You can await another router's `adiagnose`, or a client of your
own, but those calls are outside the case's count, caps, cache and ledger.

A run records a digest of each plug-in's code, the code of yours that it uses and the values that it holds,
and does not resume if that has changed. Comments and API keys are left out, and a new minor version of Python
changes it. The contents of files and changes to installed libraries are not seen, and a warning names what
cannot be looked into, such as a connection or an environment variable. To decide for yourself, give the
plug-in an `identity` text, and change that when its answers would change. A saved consultation does not check
its plug-ins.
"""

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
