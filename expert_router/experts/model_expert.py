"""An expert played by a language model."""

from collections.abc import Sequence
from dataclasses import dataclass

from expert_router.experts.profile import Profile
from expert_router.experts.prompting import Prompter
from expert_router.experts.protocol import Brief
from expert_router.experts.replies import OpinionReply, as_probabilities
from expert_router.llm.client import ModelClient
from expert_router.memory.opinion import Hypothesis, Opinion, RuledOut


@dataclass
class ModelExpert:
    profile: Profile
    client: ModelClient
    prompter: Prompter
    colleagues: Sequence[str]
    temperature: float = 0.0
    sample: int = 0
    """Tells apart the draws of one prompt."""

    async def consult(self, brief: Brief) -> Opinion:
        prompt = self.prompter.build(
            "opinion",
            brief.evidence,
            profile=self.profile,
            colleagues=self.colleagues,
            notes=brief.notes,
            discussion=brief.discussion,
        )
        reply = await self.client.ask(prompt, OpinionReply, self.profile.id, self.temperature, self.sample)
        return Opinion(
            hypotheses=tuple(
                Hypothesis(**held.model_dump() | {"probability": probability})
                for held, probability in zip(
                    reply.hypotheses, as_probabilities(reply.hypotheses), strict=True
                )
            ),
            reasoning=reply.reasoning,
            ruled_out=tuple(RuledOut(**out.model_dump()) for out in reply.ruled_out),
            referrals=tuple(reply.referrals),
            tests=tuple(reply.tests),
        )
