"""What a model does before it answers, in the strategies that have one agent take several steps.

They are arms of AgentRx, and follow its published description with our prompts. None is its authors' code.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model

from expert_router.core.opinion import Step
from expert_router.core.staging import NumberedEvidence
from expert_router.experts.modalities import modalities_of, only
from expert_router.experts.model_expert import Prepared, Preparing
from expert_router.llm.account import current_account
from expert_router.memory.aids import current_aids

MOST_QUESTIONS, MOST_CHUNKS = 5, 4
STEP_JOBS = ("reasoning", "critique", "revised reasoning", "answer", "impression")
_NOBODY = "nobody"


class StepReply(BaseModel):
    text: Annotated[
        str, Field(min_length=1, max_length=20_000, json_schema_extra={"maxLength": 2000}, examples=["..."])
    ]


class LeadReply(BaseModel):
    agent: str = Field(examples=[f"an agent, or {_NOBODY}"])
    question: Annotated[str, Field(max_length=20_000, json_schema_extra={"maxLength": 300})] = ""


@cache
def _lead_reply(agents: tuple[str, ...]) -> type[LeadReply]:
    one_of: Any = Literal[(*agents, _NOBODY)]
    return create_model("LeadReply", __base__=LeadReply, agent=(one_of, ...))


async def _write(
    work: Preparing, job: str, evidence: Sequence[NumberedEvidence], steps: Sequence[Step] = ()
) -> str:
    prompt = work.prompter.build(
        "strategy_step", evidence, job=job, goal=work.goal, steps=steps, reply=StepReply
    )
    return (await work.context.ask(prompt, StepReply)).text


async def with_examples(work: Preparing) -> Prepared:
    return Prepared(
        work.evidence, opening=work.prompter.render("strategy_examples", examples=current_aids().examples)
    )


async def _in_turn(work: Preparing, *jobs: str) -> tuple[Step, ...]:
    steps: tuple[Step, ...] = ()
    for job in jobs:
        steps += (Step(name=job, text=await _write(work, job, work.evidence, steps)),)
    return steps


async def chain_of_thought(work: Preparing) -> Prepared:
    return Prepared(work.evidence, await _in_turn(work, "reasoning"))


async def self_refine(work: Preparing) -> Prepared:
    return Prepared(
        work.evidence, await _in_turn(work, "reasoning", "critique", "revised reasoning"), shown=1
    )


def _can_spend(calls: int) -> bool:
    account = current_account()
    return account.most_calls is None or account.usage.needed_calls + calls <= account.most_calls


async def meta_prompt(work: Preparing) -> Prepared:
    """The lead reads the first modality, and learns of the others only by questioning their agents."""
    modalities = modalities_of(work.evidence)
    summary, agents, steps = only(work.evidence, *modalities[:1]), modalities[1:], list[Step]()
    for left in range(MOST_QUESTIONS if agents else 0, 0, -1):
        if not _can_spend(3):
            break
        values: dict[str, Any] = {
            "agents": agents,
            "left": left,
            "steps": steps,
            "reply": LeadReply,
            "goal": work.goal,
        }
        prompt = work.prompter.build("strategy_lead", summary, **values)
        asked = await work.context.ask(prompt, _lead_reply(agents))
        if asked.agent == _NOBODY:
            break
        question = Step(name=f"question to {asked.agent}", text=asked.question)
        answer = await _write(work, "answer", only(work.evidence, asked.agent), [question])
        steps += [question, Step(name=f"answer from {asked.agent}", text=answer)]
    return Prepared(summary, tuple(steps))


def _series(evidence: Sequence[NumberedEvidence]) -> list[NumberedEvidence]:
    """The text that is a course over time: measurements, and any modality that comes at several stages."""
    stages = defaultdict[str, set[int]](set)
    for item in evidence:
        stages[item.modality].add(item.stage)
    recurring = [modality for modality in modalities_of(evidence) if len(stages[modality]) > 1]
    return [e for e in evidence if not e.image and (e.modality in recurring or "series" in (e.data or {}))]


async def chain_of_agents(work: Preparing) -> Prepared:
    """Traj-CoA: each chunk of the series updates an impression, which stands for the series from then on."""
    series = _series(work.evidence)
    stages, read = sorted({item.stage for item in series}), {item.id for item in series}
    chunks = defaultdict[int, list[NumberedEvidence]](list)
    for item in series:
        chunks[stages.index(item.stage) * MOST_CHUNKS // len(stages)].append(item)
    steps: tuple[Step, ...] = ()
    for chunk in chunks.values():
        impression = await _write(work, "impression", [*only(work.evidence), *chunk], steps[-1:])
        steps += (Step(name=f"impression after stage {chunk[-1].stage}", text=impression),)
    return Prepared(tuple(item for item in work.evidence if item.id not in read), steps, shown=1)
