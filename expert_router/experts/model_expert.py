"""An expert played by a language model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from expert_router.core.opinion import Opinion
from expert_router.core.protocols import Brief, Context, Profile
from expert_router.experts.citing import with_citations, with_sources
from expert_router.experts.prompting import Prompter
from expert_router.tools.spellings import other_spellings


@dataclass(frozen=True)
class Question:
    """What a task puts to a model expert."""

    templates: tuple[str, ...]
    """Those that open its prompt."""
    values: dict[str, object]
    """What they are filled with."""
    shape: type[BaseModel]
    as_opinion: Callable[[Any], Opinion]


@dataclass
class ModelExpert:
    profile: Profile
    question: Callable[[Brief], Question]
    prompter: Prompter
    colleagues: Sequence[str]
    temperature: float = 0.0
    sample: int = 0
    """Tells apart the draws of one prompt."""

    async def consult(self, brief: Brief, context: Context) -> Opinion:
        question = self.question(brief)
        prompt = self.prompter.build(
            "opinion",
            brief.evidence,
            context.lessons(brief.evidence),
            self.prompter.render("tools_citing") if context.tools else "",
            **{name: value for name, value in brief if name != "evidence"} | question.values,
            templates=question.templates,
            profile=self.profile,
            colleagues=self.colleagues,
        )
        shape = with_sources(question.shape) if context.tools else question.shape
        reply: Any = await context.ask(
            prompt, shape, temperature=self.temperature, sample=self.sample, tools=True
        )
        if context.tools:
            found = {citation.id: citation for call in context.tool_calls for citation in call.found}
            named = (name for held in reply.hypotheses for name in (*held.sources, *held.supporting))
            found = other_spellings(named, found.values()) | found
            return with_citations(question.as_opinion(reply), reply, found)
        return question.as_opinion(reply)
