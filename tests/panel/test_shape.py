"""The seams: what a new setting, strategy or task needs, and what it must not."""

import inspect
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
from model_server import agreeable
from pydantic import BaseModel

from expert_router import Case, ExpertRouter
from expert_router.core.opinion import Opinion
from expert_router.core.results import Conclusion
from expert_router.core.settings import SETTABLE, Strategy
from expert_router.experts.model_expert import Question
from expert_router.graph.machine import stage_machine
from expert_router.graph.round import consulting_round
from expert_router.runs.strategies import STRATEGIES
from expert_router.seeking.turns import seeking_turns
from expert_router.tasks import table
from expert_router.tasks.diagnosis import DiagnosisTask


def test_the_case_model_loads_nothing_but_the_core():
    code = "import sys; from expert_router import Case; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert all(name.startswith("expert_router.core") for name in loaded if name.startswith("expert_router."))


def test_every_setting_is_an_argument_and_is_described(command):
    flags = command("run", "--help").stdout

    for name, field in SETTABLE.items():
        assert name in inspect.signature(ExpertRouter).parameters
        assert f"{name}: {field.description}" in ExpertRouter.__doc__
        flag = name.replace("_", "-")
        # A flag that is repeated names one item.
        assert name == "limits" or f"-{flag} " in flags or f"-{flag.removesuffix('s')} " in flags


@pytest.mark.parametrize("name", ["topk", "own_parts"])
def test_an_unknown_argument_is_refused(name):
    with pytest.raises(TypeError, match=name):
        ExpertRouter(**{name: ()})


def test_every_strategy_has_a_row():
    assert tuple(STRATEGIES) == get_args(Strategy)


class Urgency(BaseModel):
    level: int


class Triage(DiagnosisTask):
    @staticmethod
    def takes(stages, settings):
        return stages[0].name == "triage"

    def question(self, brief):
        return Question((), {}, Urgency, lambda reply: Opinion(hypotheses=[], reasoning=str(reply.level)))

    async def conclude(self, state):
        level = max(opinion.reasoning for opinion in state["counted"])
        return Conclusion(diagnosis=f"level {level}", differential=(), conclusion="")

    @staticmethod
    def measures(stage, reference, scorer):
        return {"voices": len(stage.opinions)}

    @staticmethod
    def placeholder(numbers):
        return {"level": 1}


def test_a_new_task_is_a_class_and_a_row(panel, server, case, tmp_path, monkeypatch):
    monkeypatch.setattr(table, "TASKS", [*table.TASKS, Triage])
    server.respond = lambda request: {"level": 2} if "Breathless" in request.prompt else agreeable(request)
    urgent = Case(id="2", stages=[{"name": "triage", "evidence": "Breathless.", "reference": {}}])

    run = panel().run([case, urgent], tmp_path, progress=False)

    assert [result.diagnosis for result in run.results] == ["Frostbite", "level 2"]
    assert run.grades[1].stage_scores["voices"] == 3
    assert panel().estimate([urgent]).calls == 3


def picture(graph):
    drawn = graph.get_graph().edges
    names = {"__start__": "start([start])", "__end__": "finish([end])"}
    ends = ((names.get(e.source, e.source), e.conditional, names.get(e.target, e.target)) for e in drawn)
    edges = (f"    {start} {'-.->' if is_choice else '-->'} {end}\n" for start, is_choice, end in ends)
    return f"```mermaid\nflowchart LR\n{''.join(edges)}```"


@pytest.mark.parametrize("graph", [stage_machine(consulting_round()), consulting_round(), seeking_turns()])
def test_the_docs_picture_the_graphs_as_they_are(graph):
    page = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text("utf-8")

    assert picture(graph) in page, f"Put this in docs/architecture.md:\n{picture(graph)}"
