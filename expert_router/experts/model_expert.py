"""An expert played by a language model."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from expert_router.core.opinion import Opinion, Step
from expert_router.core.protocols import Brief, Context, Profile
from expert_router.core.staging import NumberedEvidence
from expert_router.experts.citing import with_citations, with_sources
from expert_router.experts.prompting import Prompter


@dataclass(frozen=True)
class Question:
    """What a task puts to a model expert."""

    templates: tuple[str, ...]
    """Those that open its prompt."""
    values: dict[str, object]
    """What they are filled with."""
    shape: type[BaseModel]
    as_opinion: Callable[[Any], Opinion]
    frame: str = "opinion"
    """The template that holds the others."""
    goal: str = "the diagnosis"


@dataclass(frozen=True)
class Preparing:
    """What the steps before an answer have to work with."""

    evidence: tuple[NumberedEvidence, ...]
    context: Context
    prompter: Prompter
    goal: str


@dataclass(frozen=True)
class Prepared:
    """What the answer is given from."""

    evidence: tuple[NumberedEvidence, ...]
    steps: tuple[Step, ...] = ()
    shown: int = 0
    """If not all the steps are shown: how many of the last."""
    opening: str = ""


Preparation = Callable[[Preparing], Awaitable[Prepared]]


async def unprepared(work: Preparing) -> Prepared:
    return Prepared(work.evidence)


@dataclass
class ModelExpert:
    profile: Profile
    question: Callable[[Brief], Question]
    prompter: Prompter
    colleagues: Sequence[str]
    temperature: float = 0.0
    sample: int = 0
    """Tells apart the draws of one prompt."""
    prepare: Preparation = unprepared

    async def consult(self, brief: Brief, context: Context) -> Opinion:
        question = self.question(brief)
        ready = await self.prepare(Preparing(brief.evidence, context, self.prompter, question.goal))
        steps = (
            self.prompter.render("strategy_steps", steps=ready.steps[-ready.shown :]) if ready.steps else ""
        )
        cites = bool(context.tools) and "hypotheses" in question.shape.model_fields
        prompt = self.prompter.build(
            question.frame,
            ready.evidence,
            context.lessons(brief.evidence),
            self.prompter.render("tools_citing") if cites else "",
            (ready.opening, steps),
            **{name: value for name, value in brief if name != "evidence"} | question.values,
            templates=question.templates,
            profile=self.profile,
            colleagues=self.colleagues,
        )
        shape = with_sources(question.shape) if cites else question.shape
        reply: Any = await context.ask(
            prompt, shape, temperature=self.temperature, sample=self.sample, tools=True
        )
        opinion = question.as_opinion(reply).model_copy(update={"steps": ready.steps})
        if not cites:
            return opinion
        return with_citations(opinion, reply, (found for call in context.tool_calls for found in call.found))
