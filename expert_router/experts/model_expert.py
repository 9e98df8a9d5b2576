"""An expert played by a language model."""

from collections.abc import Sequence
from dataclasses import dataclass

from expert_router.core.case import Decision
from expert_router.core.opinion import Hypothesis, Opinion, RuledOut
from expert_router.core.protocols import Brief, Profile
from expert_router.experts.prompting import Prompter
from expert_router.experts.replies import as_probabilities, opinion_reply
from expert_router.llm.client import ModelClient


@dataclass
class ModelExpert:
    profile: Profile
    client: ModelClient
    prompter: Prompter
    colleagues: Sequence[str]
    temperature: float = 0.0
    sample: int = 0
    """Tells apart the draws of one prompt."""
    concludes: bool = False
    """No chair follows it, so its differential must be as deep as a chair's."""

    async def consult(self, brief: Brief) -> Opinion:
        prompt = self.prompter.build(
            "opinion",
            brief.evidence,
            profile=self.profile,
            colleagues=self.colleagues,
            notes=brief.notes,
            discussion=brief.discussion,
            decide=brief.decide,
            asking=brief.asking,
            concludes=self.concludes,
        )
        shape = opinion_reply(
            seeks=brief.asking is not None, decides=bool(brief.decide), concludes=self.concludes
        )
        reply = await self.client.ask(prompt, shape, self.profile.id, self.temperature, self.sample)
        return Opinion(
            hypotheses=tuple(
                Hypothesis(**held.model_dump() | {"probability": probability})
                for held, probability in zip(
                    reply.hypotheses, as_probabilities(reply.hypotheses), strict=True
                )
            ),
            reasoning=reply.explanation,
            ruled_out=tuple(RuledOut(**out.model_dump()) for out in reply.ruled_out),
            referrals=tuple(reply.referrals),
            tests=tuple(reply.tests),
            decisions=tuple(
                Decision(
                    kind=d.kind,
                    name=d.name,
                    action=d.action if d.kind == "medication" and d.action != "none" else None,
                )
                for d in getattr(reply, "decisions", ())
                if d.kind in brief.decide
            ),
        )
