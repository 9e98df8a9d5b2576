"""Real Dask workers, in processes of their own on 127.0.0.1."""

import os
import signal

import pytest
from distributed import Client, LocalCluster
from langchain_core.tools import tool
from model_server import agreeable, calling

from expert_router import Case, ExpertRouter, LimitError


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as running:
        yield running


def test_knowledge_experts_answer_as_they_do_locally(cluster, examples, tmp_path):
    spread = ExpertRouter().run(
        examples, tmp_path / "spread", scheduler=cluster.scheduler_address, progress=False
    )

    assert spread.results == ExpertRouter().run(examples, tmp_path / "local", progress=False).results


def test_caps_hold_across_workers(cluster, panel, server, examples, tmp_path):
    server.delay = 0.05
    with pytest.raises(LimitError):
        panel(concurrency=2, limits={"max_calls": 11}).run(
            examples, tmp_path, scheduler=cluster.scheduler_address, progress=False
        )

    assert (len(server.requests), server.most_in_flight) == (11, 2)


def test_workers_use_the_users_parameters_prompts_and_experts(cluster, panel, server, case, tmp_path):
    for name, text in {
        "prompts/system.jinja": "Think like a PATHFINDER.",
        "profiles/surgery.yaml": "model: openai/knife\nparams: {extra_headers: {X-Key: for-surgery}}",
        "routing.json": '{"threshold": 0.9}',
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    files = {name: next(tmp_path.glob(f"{name}*")) for name in ("prompts", "profiles", "routing")}
    router = panel(strategy="dense", stop_after=1, extra_experts=["surgery"], params={"top_p": 0.5}, **files)
    for name, path in files.items():
        path.rename(tmp_path / f"gone-{name}")
    run = router.run([case], tmp_path / "run", scheduler=cluster.scheduler_address, progress=False)

    assert (run.summary.failed, len(server.requests)) == (0, 19)
    assert all("PATHFINDER" in r.prompt and r.body["top_p"] == 0.5 for r in server.requests)
    assert [r.headers["x-key"] for r in server.requests if r.body["model"] == "knife"] == ["for-surgery"]


def test_a_worker_killed_mid_run_loses_and_doubles_nothing(cluster, panel, server, examples, tmp_path):
    local = panel().run(examples, tmp_path / "local", progress=False)
    server.requests.clear()
    with Client(cluster, set_as_default=False) as client:
        victims = list(client.run(os.getpid).values())[:1]

    def kills_a_worker_once(request):
        if len(server.requests) >= 20 and victims:
            os.kill(victims.pop(), signal.SIGKILL)
        return agreeable(request)

    server.respond = kills_a_worker_once
    spread = panel(concurrency=1).run(
        examples, tmp_path / "spread", scheduler=cluster.scheduler_address, progress=False
    )

    assert victims == []
    uncached = {"usage": {"cached"}}
    assert [r.model_dump(exclude=uncached) for r in spread.results] == [
        r.model_dump(exclude=uncached) for r in local.results
    ]
    assert len((spread.path / "results.jsonl").read_text().splitlines()) == len(examples)
    assert len(server.requests) <= local.summary.usage.calls + 6


def test_a_case_that_kills_its_workers_keeps_its_right_answers(tmp_path):
    class Fatal:
        async def route(self, situation):
            os._exit(1)

    stage = {"evidence": "Numb toes.", "reference": {"diagnosis": "Frostbite"}}
    case = Case(id="1", patient="p1", reference="Frostbite", stages=[stage])
    with LocalCluster(
        n_workers=1, host="127.0.0.1", dashboard_address=None, scheduler_kwargs={"allowed_failures": 0}
    ) as doomed:
        run = ExpertRouter(router=Fatal()).run(
            [case], tmp_path, scheduler=doomed.scheduler_address, progress=False
        )

    [result] = run.results
    assert "killed every worker" in result.status
    assert (result.patient, result.stage_references) == ("p1", (case.stages[0].reference,))
    assert run.grades[0].stage_scores["diagnosis"] == 0


def test_tools_are_run_by_the_owner_of_the_run(cluster, panel, server, case, tmp_path):
    @tool
    def where() -> int:
        """Give the process that runs this tool."""
        return os.getpid()

    def respond(request):
        is_done = request.role == "chair" or request.tool_results
        return (
            agreeable(request)
            if is_done
            else calling(("where", {}), ("knowledge_findings", {"disease": "gout"}))
        )

    server.respond = respond
    router = panel(tools=["knowledge", where], top_k=2)
    [spread] = router.run([case], tmp_path / "a", scheduler=cluster.scheduler_address, progress=False).results

    assert spread.stages[0].opinions[0].tool_calls[0].output == str(os.getpid())
    assert [spread] == router.run([case], tmp_path / "b", progress=False).results
