"""Tools that misbehave, results that do not fit, and models that slip."""

import asyncio
import json
import sys
import threading

import pytest
from langchain_core.tools import BaseTool, tool
from model_server import Answer, agreeable, calling
from tool_scripts import CASE, formulary, may_call, once, tool_calls

from expert_router import Case, ExpertRouter, InputError, run_study
from expert_router.core.tool_call import Citation
from expert_router.experts.citing import citation_finder
from expert_router.llm.tool_steps import read_step
from expert_router.llm.transport import Reply
from expert_router.protocols import Profile
from expert_router.runs.fingerprint import fingerprint
from expert_router.tasks.replies import opinion_reply

DOSE = ("formulary", {"drug": "amiloride"})
TOO_LONG = Answer(status=400, error={"message": "The maximum context length is 2048 tokens."})


def test_a_tool_that_exits_or_cancels_is_a_failed_call(panel, server):
    @tool
    async def quits() -> str:
        """Exit."""
        sys.exit(2)

    @tool
    async def cancels() -> str:
        """Await a cancelled task."""
        task = asyncio.create_task(asyncio.sleep(5))
        task.cancel()
        return await task

    server.respond = once(("quits", {}), ("cancels", {}), DOSE)
    result = panel(top_k=1, tools=[quits, cancels, formulary]).diagnose(CASE)

    assert [call.error for call in tool_calls(result)] == ["SystemExit: 2", "CancelledError", ""]


def test_an_expert_that_exits_ends_the_call_and_not_the_loop():
    class Quitter:
        profile = Profile(id="quitter", field="quitting")

        async def consult(self, brief):
            sys.exit(3)

    with pytest.raises(SystemExit):
        ExpertRouter(experts=[Quitter()], strategy="dense").diagnose(CASE)
    assert ExpertRouter().diagnose(CASE).status == "ok"


def test_cancelling_a_case_cancels_its_tool(panel, server):
    begun, ended = threading.Event(), threading.Event()

    @tool
    async def waits() -> str:
        """Wait."""
        begun.set()
        try:
            await asyncio.sleep(60)
        finally:
            ended.set()

    async def interrupted(router):
        task = asyncio.create_task(router.adiagnose(CASE))
        await asyncio.to_thread(begun.wait, 30)
        task.cancel()
        await task

    server.respond = once(("waits", {}))
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(interrupted(panel(top_k=1, tools=[waits])))
    assert ended.wait(10)
    assert len(server.requests) == 1


def test_an_async_tool_that_blocks_times_out(panel, server):
    freed = threading.Event()

    @tool
    async def blocks() -> bool:
        """Block."""
        return freed.wait(20)

    server.respond = once(("blocks", {}))
    result = panel(top_k=1, tools=[blocks], limits={"tool_timeout": 0.1}).diagnose(CASE)
    freed.set()

    assert "0.1 seconds" in tool_calls(result)[0].error


@pytest.mark.parametrize(("room", "kept"), [(1500, 1000), (300, 250), (10, 0)])
def test_results_that_do_not_fit_are_shortened(panel, server, tmp_path, room, kept):
    @tool
    def page() -> str:
        """Give a long page."""
        return "¤" * 3000

    server.refusal = lambda request: request.prompt.count("¤") > room and TOO_LONG
    server.respond = lambda request: calling(("page", {})) if may_call(request) else agreeable(request)
    with pytest.warns(UserWarning, match="In 1 case, what tools gave was shortened"):
        run = panel(top_k=1, tools=[page], max_calls_per_case=5).run([CASE], tmp_path, progress=False)
    [call] = tool_calls(run.results[0])

    assert (run.results[0].status, len(call.output), call.shortened_to) == ("ok", 3000, kept)
    assert server.requests[-2].prompt.count("¤") == kept


def test_a_tool_that_was_down_is_warned_of_and_its_cases_can_be_run_again(panel, server, tmp_path, recwarn):
    is_up = False

    @tool
    def service() -> str:
        """Ask a service."""
        if not is_up:
            raise OSError("HTTP 403")
        return "Well."

    service.metadata = {"identity": "1"}
    server.respond = once(("service", {}), DOSE)
    router = panel(top_k=1, tools=[service, formulary])
    router.run([CASE], tmp_path, progress=False)
    [said] = [str(warning.message) for warning in recwarn if warning.category is UserWarning]

    assert said.startswith("1 of 1 calls of service failed, in 1 case.")
    assert f"remove {tmp_path / 'results.jsonl'}" in said and said.endswith("OSError: HTTP 403")
    is_up = True
    (tmp_path / "results.jsonl").unlink()
    usage = router.run([CASE], tmp_path, progress=False).summary.usage
    assert (usage.tool_calls_failed, usage.cached) == (0, 2)


def test_a_tool_is_known_by_what_its_author_wrote():
    def made(offset, description="Add."):
        @tool(description=description)
        async def gap(sodium: float = 140) -> float:
            return sodium + offset

        return gap

    class Lookup(BaseTool):
        name: str = "lookup"
        description: str = "Look up."
        edition: int = 1

        def _run(self, term: str) -> str:
            return f"{term} {self.edition}"

    class Revised(Lookup):
        def _run(self, term: str) -> str:
            return term

    tools = [made(0), made(4), made(0, "Sum."), Lookup(), Lookup(edition=2), Revised(), formulary]
    digests, unseen = zip(*map(fingerprint, tools), strict=True)

    assert (len({*digests}), any(unseen)) == (len(tools), False)
    assert (fingerprint(made(0))[0], fingerprint(Lookup(tags=["x"]))[0]) == (digests[0], digests[3])


def test_what_decides_the_withholding_cannot_change_between_tries(panel, tmp_path, capsys):
    (tmp_path / "guidelines").mkdir()
    (tmp_path / "guidelines" / "gout.md").write_text("# Gout\n\nA hot, swollen big toe with urate crystals.")
    routers = {
        "plain": (ExpertRouter(), []),
        "library": (ExpertRouter(library=[str(tmp_path / "guidelines")]), ["article", "patient"]),
        "search": (panel(top_k=1, tools=["literature"]), ["article"]),
    }
    for name, (router, refused) in routers.items():
        router.run([CASE], tmp_path / name)
        for field in ("article", "patient"):
            changed = [CASE.model_copy(update={field: "31000002"})]
            if field in refused:
                with pytest.raises(InputError, match="article or the patient of 'ward-2' has changed"):
                    router.run(changed, tmp_path / name)
            else:
                assert router.estimate(changed, tmp_path / name).calls == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if "guidelines" in line]
    assert [(*row[:3], len(row)) for row in rows] == [("library", "guidelines,", "1", 4)]


def test_a_rate_may_change_between_tries(panel, server, tmp_path):
    web = f"web={server.url}"
    panel(top_k=1, tools=["literature.rate=1", web, "web.rate=5"]).run([CASE], tmp_path, progress=False)

    assert panel(top_k=1, tools=["literature", web, "web.rate=2"]).estimate([CASE], tmp_path).calls == 0


def test_a_profile_can_switch_on_one_function(panel, server, tmp_path):
    (tmp_path / "neurology.yaml").write_text("tools: [knowledge_findings, web_search]")
    with pytest.warns(UserWarning, match=r"web_search, which stays off .*--tool web\)"):
        panel(strategy="dense", profiles=tmp_path).diagnose(CASE)

    offered = [t["function"]["name"] for r in server.requests for t in r.body.get("tools", ())]
    assert offered == ["knowledge_findings"]
    for name, need in (("library_search", "--library"), ("image_classify", "images.JOB=MODEL")):
        (tmp_path / "neurology.yaml").write_text(f"tools: [{name}]")
        with pytest.raises(InputError, match=need):
            panel(profiles=tmp_path)


def test_a_cap_that_several_stages_use_up_is_warned_of(panel, recwarn):
    cases = [CASE, Case(id="two", stages=["Cramps.", "Hypokalemia."])]
    for cap in (12, 13):
        panel(tools=[formulary], max_calls_per_case=cap).estimate(cases)

    [said] = [str(warning.message) for warning in recwarn if "round of tools" in str(warning.message)]
    assert "=12 leaves" in said and "1 of 2 cases" in said and "at least 13" in said


def test_a_study_has_one_arm_without_tools_and_publishes_no_address(server, tmp_path):
    (tmp_path / "study.toml").write_text(
        f'cases = ["examples"]\nlimit = 1\n[settings]\nmodel = "openai/scripted"\napi_base = "{server.url}"\n'
        f'top_k = 1\nstop_after = 1\n[grid]\ntools = [[], ["web={server.url}"]]\ntool_rounds = [1, 2]'
    )
    run_study(tmp_path / "study.toml", out := tmp_path / "out", progress=False)

    assert sorted(file.parent.name for file in out.rglob("run.json")) == [
        "sparse",
        "sparse-web-tool-rounds1",
        "sparse-web-tool-rounds2",
    ]
    assert not [
        file for file in [*out.glob("table.*"), out / "index.html"] if "127.0.0.1" in file.read_text()
    ]


@pytest.mark.parametrize(
    "text",
    [
        '{"action": "formulary", "action_input": {"drug": "amiloride"}}',
        '<function=formulary>{"drug": "amiloride"}</function>',
        "<tool_call><function=formulary>\n<parameter=drug>\namiloride\n</parameter>\n</function></tool_call>",
        json.dumps({"function_call": {"name": "formulary", "arguments": json.dumps(DOSE[1])}}),
        json.dumps({"name": "functions.formulary", "arguments": json.dumps(json.dumps(DOSE[1]))}),
    ],
)
def test_other_ways_to_write_a_call(text):
    shape = opinion_reply(seeks=False, concludes=False)

    assert read_step(Reply(text, "stop", 0, 0, ""), shape).calls == [DOSE]


def test_a_final_action_is_the_answer():
    answer = {"explanation": "It fits.", "hypotheses": [{"name": "Gout", "probability": 0.5}]}
    reply = Reply(json.dumps({"action": "Final Answer", "action_input": answer}), "stop", 0, 0, "")

    assert read_step(reply, opinion_reply(seeks=False, concludes=False)).answer.hypotheses[0].name == "Gout"


def test_a_legacy_function_call_is_a_call(panel, server):
    legacy = Answer(message={"function_call": {"name": "formulary", "arguments": json.dumps(DOSE[1])}})
    server.respond = once(form=lambda: legacy)

    assert tool_calls(panel(top_k=1, tools=[formulary]).diagnose(CASE))[0].output == "amiloride, oral: 5 mg"


def test_an_id_may_be_spelled_otherwise_unless_that_leaves_a_doubt():
    paper = Citation(id="pmid-31000002", title="Salt", address="https://pubmed.example/31000002/")
    found = [paper, *(Citation(id=name, title="Gout") for name in ("a-1-2", "b-1", "b_1"))]
    meant = ["PMID: 31000002", "PMID31000002", "31000002", "https://pubmed.example/31000002"]
    cited = citation_finder(found)

    assert all(cited(name) == paper for name in meant)
    assert not any(map(cited, ["PMID: 3100000", "a-12", "B 1", ""]))
    assert cited("[B_1]").id == "b_1"
