"""What a run would cost, worked out without sending anything."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, cycle, islice
from typing import Any

from expert_router.core.case import Case, Stage, accepted_names
from expert_router.core.inquiry import Answer
from expert_router.core.opinion import Opinion
from expert_router.core.results import StageResult
from expert_router.core.routing import Routing, Situation
from expert_router.core.settings import Limits
from expert_router.core.tool_call import ToolCall
from expert_router.core.usage import Usage
from expert_router.graph.state import Panel, Task
from expert_router.llm.account import Account
from expert_router.llm.budget import dollars, prompt_texts
from expert_router.llm.gate import model_price
from expert_router.llm.tool_steps import STEP
from expert_router.llm.transport import Reply, Request, Transport
from expert_router.routing.signals import is_foreign
from expert_router.runs.as_run import as_run
from expert_router.runs.case_runner import CaseInProgress, CaseRunner, PanelSpec
from expert_router.runs.models import model_use
from expert_router.seeking.asking import questions
from expert_router.seeking.items import items_of
from expert_router.seeking.source import Chart
from expert_router.tasks import table
from expert_router.tools.calling import ToolReply, ToolRequest

_CHARACTERS_A_TOKEN = 4
_IMAGE_TOKENS = 1000
_REPLY_TOKENS = defaultdict(
    lambda: 300,
    ConclusionReply=250,
    RiskReply=120,
    LeadReply=40,
    PicksReply=15,
    GatekeeperReply=15,
    **{STEP: 60},
)
_TOOL_CALLS_A_ROUND, _TOOL_WORDS, _IMAGE_MODEL_WORDS = 2, 450, 40
_JUDGE_TOKENS = (450, 300)


class _UsageCounter:
    """Counts real prompts, and fills the later ones with placeholders of a usual length that never agree."""

    def __init__(self, transports: Mapping[str, Transport], limits: Limits) -> None:
        self._prices = {use: model_price(transport, limits) for use, transport in transports.items()}
        self._longest = {use: t.longest_reply(limits.max_tokens) for use, t in transports.items()}
        self._numbers = count()
        self._questions = cycle(questions())

    def usage(self, use: str, read: int, written: int) -> Usage:
        price, written = self._prices[use], min(written, self._longest[use])
        return Usage(
            calls=1,
            prompt_tokens=read,
            completion_tokens=written,
            cost=dollars(price, read, written) if price else None,
        )

    async def call(self, request: Request, account: Account) -> Reply:
        account.check_cap()
        texts, images = prompt_texts(request)
        read = sum(map(len, texts)) // _CHARACTERS_A_TOKEN + images * _IMAGE_TOKENS
        if request.tools or (request.schema and request.schema["title"] == STEP):
            account.usage += self.usage(request.model, read, _REPLY_TOKENS[STEP])
            calls = [{"name": "placeholder", "arguments": {"query": "word " * 8}}] * _TOOL_CALLS_A_ROUND
            return Reply(json.dumps({"tool_calls": calls}), "stop", 0, 0, "")
        assert request.schema is not None
        account.usage += self.usage(request.model, read, _REPLY_TOKENS[request.schema["title"]])
        reply: dict[str, object] = {"tests": list(islice(self._questions, 3))}
        # A router's model picks every expert on offer, and a gatekeeper every item.
        for choice in ("experts", "items"):
            offered = request.schema["properties"].get(choice, {}).get("items", {})
            reply[choice] = offered.get("enum", [offered.get("const")])
        if agents := request.schema["properties"].get("agent"):
            reply |= {"agent": agents["enum"][0], "question": "word " * 20}
        reply["text"] = "word " * 240
        for placeholder in dict.fromkeys(task.placeholder for task in table.TASKS):
            reply |= placeholder(self._numbers)
        return Reply(json.dumps(reply), "stop", 0, 0, "")

    async def use(self, request: ToolRequest, account: Account) -> ToolReply:
        """Every round of tools is taken to be used. An image model says less than a search."""
        account.usage += Usage(tool_calls=1)
        words = _TOOL_WORDS if request.tool == "placeholder" else _IMAGE_MODEL_WORDS
        return ToolReply(
            call=ToolCall(tool=request.tool, arguments=request.arguments, output="word " * words)
        )


class _AlwaysAnswers:
    """Answers any request with the next item, so that every turn that the budget allows is counted."""

    guide = Chart.guide

    def __init__(self, case: Case) -> None:
        self._items = items_of(case.stages)

    def available(self, stage: int) -> list[str]:
        return []

    def answer(self, request: str, stage: int, held: Collection[str]) -> Answer:
        for item in self._items:
            if item.stage <= stage and item.label not in held:
                return Answer(outcome="released", item=item.label, evidence=item.evidence)
        return Answer(outcome="none")


class _Unfused:
    """A task whose differential is left empty."""

    def __init__(self, task: Task) -> None:
        self._task = task

    def __getattr__(self, name: str) -> Any:
        return getattr(self._task, name)

    def fuse(self, stage: StageResult, opinions: Sequence[Opinion]) -> StageResult:
        return stage


@dataclass
class _OneNewcomer:
    """At each stage one expert leaves and one joins, so that the others have notes in their prompts."""

    k: int

    async def route(self, situation: Situation) -> Routing:
        first = max(len(situation.notes) - self.k + 1, 0)
        return Routing(experts=tuple(islice(cycle(situation.experts), first, first + self.k)))


class _RunnerWithoutBaselines(CaseRunner):
    def baselines(self, case: Case) -> dict[str, float]:
        return {}


class _PlainRunner(_RunnerWithoutBaselines):
    """Skips reading the evidence, which is most of the work, where that decides no call and no price."""

    def panel(self, stages: Sequence[Stage] = (), *, of_a_stay: bool = False) -> Panel:
        panel = super().panel(stages, of_a_stay=of_a_stay)
        return replace(panel, router=_OneNewcomer(self.settings.top_k), task=_Unfused(panel.task))


def _is_plain(case: Case, real: PanelSpec) -> bool:
    spec = real.spec
    has_one_model = spec.model and all(model_use(profile) == "experts" for profile in real.profiles)
    is_routed_otherwise = (
        spec.strategy != "sparse" or spec.seek or real.own.router or case.record or spec.task
    )
    first = next((stage.evidence for stage in as_run(case, spec).stages if stage.evidence), ())
    return bool(has_one_model) and not (is_routed_otherwise or is_foreign(first))


async def estimate_usage(
    cases: Sequence[Case], runner: CaseRunner, transports: Mapping[str, Transport]
) -> Usage:
    """A user's own experts are not called. The shipped kind stands in, under their profiles."""
    real = runner.built_from
    is_free = real.spec.seek and not real.spec.gatekeeper_model
    own = replace(real.own, experts=(), source=_AlwaysAnswers if is_free else None)
    runner_of = cache(lambda kind: kind(replace(real, own=own)))
    counter, total = _UsageCounter(transports, real.spec.limits), Usage()
    for case in cases if transports else ():
        runner = runner_of(_PlainRunner if _is_plain(case, real) else _RunnerWithoutBaselines)
        total += (await CaseInProgress(case, runner, counter).finish_or_fail()).usage
        for _ in accepted_names(case.reference) if "judge" in transports else ():
            total += counter.usage("judge", *_JUDGE_TOKENS)
    return total
