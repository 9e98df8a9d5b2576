"""Tools in run folders, consultations, studies, estimates and exports."""

import json

import pytest
from langchain_core.tools import tool
from model_server import agreeable, calling, calling_in_words, opinion
from PIL import Image
from tool_scripts import CASE, GITELMAN, formulary, may_call, once, tool_calls

from expert_router import Case, ExpertRouter, InputError, export_trajectories, load_run, run_study
from expert_router.tools.images.evidence import ImageArguments
from expert_router.tools.tool import Tool, ToolError, ToolOutput

DOSE = ("formulary", {"drug": "amiloride"})


@pytest.fixture
def counted():
    """A tool that fails for the drug "x", and the drugs that it was really asked about."""
    asked = []

    @tool
    def formulary(drug: str) -> dict:
        """Give the usual dose of a drug."""
        asked.append(drug)
        return {"mg": 5 / (drug != "x")}

    return formulary, asked


def exported(run, folder):
    export_trajectories(run, folder, test_share=0)
    return json.loads((folder / "train.jsonl").read_text())


def test_calls_are_cached_counted_and_in_the_ledger(panel, server, counted, tmp_path, capsys):
    own, asked = counted
    server.respond = once(DOSE, ("formulary", {"drug": "x"}))
    settings = {"top_k": 2, "tools": [own], "limits": {"max_calls": 5}}
    run = panel(**settings).run([CASE], tmp_path / "one", cache=tmp_path / "cache.sqlite")
    usage, entries = run.summary.usage, [call for call in run.ledger() if call.tool]

    assert sorted(asked) == ["amiloride", "x", "x"]
    assert (usage.calls, usage.tool_calls, usage.tool_calls_cached, usage.tool_calls_failed) == (5, 4, 1, 2)
    assert (run.summary.paid.calls, run.summary.paid.tool_calls) == (5, 3)
    assert sorted((e.outcome, e.arguments["drug"], e.reply or "") for e in entries) == [
        ("answered", "amiloride", '{"mg": 5.0}'),
        ("cached", "amiloride", '{"mg": 5.0}'),
        *[("failed", "x", "")] * 2,
    ]
    assert "4 (2 failed, 1 from the cache)" in capsys.readouterr().out
    again = panel(**settings).run([CASE], tmp_path / "two", cache=tmp_path / "cache.sqlite", progress=False)
    assert (asked.count("amiloride"), len(server.requests)) == (1, 5)
    assert again.results[0].stages == run.results[0].stages


def test_a_run_goes_on_only_with_the_same_tools(panel, tmp_path):
    def version(identity):
        return formulary.model_copy(update={"metadata": {"identity": identity}})

    panel(top_k=1, tools=[version("1")]).run([CASE], tmp_path, progress=False)

    assert panel(top_k=1, tools=[version("1")]).estimate([CASE], tmp_path).calls == 0
    with pytest.raises(InputError, match="own tool formulary was"):
        panel(top_k=1, tools=[version("2")]).run([CASE], tmp_path)
    with pytest.raises(InputError, match="tools was"):
        panel(top_k=1).run([CASE], tmp_path)


@pytest.mark.parametrize("way", ["native", "schema"])
def test_an_estimate_runs_nothing_and_allows_for_every_round(panel, server, counted, case, way):
    own, asked = counted
    router = panel(top_k=2, tools=[own], tool_calls=way, tool_rounds=2)
    estimate = router.estimate([case])

    assert (asked, server.requests) == ([], [])
    server.respond = lambda r: calling_in_words(DOSE, DOSE) if may_call(r) else agreeable(r)
    spent = router.diagnose(case).usage
    assert (estimate.calls, estimate.tool_calls) == (spent.calls, spent.tool_calls) == (13, 16)
    assert estimate.prompt_tokens > spent.prompt_tokens


def test_a_consultation_keeps_its_tool_calls(panel, server, tmp_path):
    server.respond = once(GITELMAN)
    panel(top_k=1, tools=["knowledge"]).consultation(tmp_path / "live.sqlite").add("Salt craving.")
    live = panel(top_k=1, tools=["knowledge"]).consultation(tmp_path / "live.sqlite")
    live.add("Hypokalemia.")
    result = live.conclude()

    assert [call.found[0].title for call in tool_calls(result)] == ["Gitelman syndrome"] * 2
    assert (result.usage.tool_calls, result.usage.tool_calls_cached) == (2, 1)


def test_a_study_compares_arms_with_and_without_tools(server, tmp_path):
    server.respond = lambda r: once(GITELMAN)(r) if may_call(r) else agreeable(r)
    (tmp_path / "study.toml").write_text(
        f'cases = ["examples"]\nlimit = 1\n[settings]\nmodel = "openai/scripted"\napi_base = "{server.url}"\n'
        'top_k = 1\nstop_after = 1\n[grid]\ntools = [[], ["knowledge"]]'
    )
    run_study(tmp_path / "study.toml", tmp_path / "out", progress=False)
    runs = [load_run(file.parent) for file in tmp_path.rglob("run.json")]

    assert {run.info.settings.tools: run.summary.usage.tool_calls for run in runs} == {
        (): 0,
        ("knowledge",): 1,
    }


def test_the_export_has_each_call_once_and_after_what_it_drew_on(panel, server, tmp_path):
    evidence = [{"modality": "presentation", "text": "Cramps."}, {"topic": "potassium", "text": "K is 2.6."}]

    def respond(request):
        if request.role == "chair" or request.tool_results:
            return agreeable(request) | {"tests": ["potassium"]}
        later = ("formulary", {"drug": "potassium" if "K is 2.6" in request.prompt else "quinine"})
        return calling(later, GITELMAN, ("nothing", {}))

    server.respond = respond
    router = panel(top_k=2, seek={"budget": 1}, tools=["knowledge", formulary])
    row = exported(
        router.run([Case(id="k", stages=[{"evidence": evidence}])], tmp_path, progress=False), tmp_path
    )
    made = [
        [c["function"] for c in message["tool_calls"]]
        for message in row["messages"]
        if "tool_calls" in message
    ]

    assert [[next(iter(f["arguments"].values())) for f in together] for together in made] == [
        ["quinine", "Gitelman syndrome"],
        ["potassium"],
        ["potassium"],
    ]
    assert [together[0]["name"] for together in made] == ["formulary", "request_evidence", "formulary"]
    assert [m["tool_call_id"] for m in row["messages"] if m["role"] == "tool"] == [
        f"call_{n}" for n in (1, 2, 3, 4)
    ]
    assert {f["name"] for together in made for f in together} < {t["function"]["name"] for t in row["tools"]}


@pytest.fixture
def film(tmp_path):
    Image.linear_gradient("L").save(tmp_path / "film.png")
    return {"modality": "imaging", "topic": "chest film", "image": str(tmp_path / "film.png")}


@pytest.mark.filterwarnings("ignore:The model gets only text")
@pytest.mark.parametrize("form", [calling, calling_in_words])
@pytest.mark.parametrize("images", [True, False])
def test_a_tools_picture_is_sent_only_with_images_on(panel, server, film, form, images):
    server.respond = once(("image_view", {"image": "E1"}), form=form)
    case = Case(id="film", stages=[{"evidence": [film | {"text": "A chest film."}]}])
    panel(top_k=1, tools=["images"], images=images).diagnose(case)
    messages = server.requests[1].body["messages"]

    assert json.dumps(messages).count("data:image/") == 2 * images
    assert all(isinstance(m["content"], str) for m in messages if m["role"] == "tool")
    assert ("picture is not shown" in server.requests[1].prompt) != images


@pytest.fixture
def image_model(monkeypatch):
    """Stands in for the image tools. It reads E2 and cannot read any other."""

    async def read(arguments, scope):
        if arguments.image != "E2":
            raise ToolError("It is blank.")
        return ToolOutput("Right pneumothorax.", withheld=("PMID:7",))

    reader = Tool("image_classify", "Classify.", ImageArguments, read, gives_evidence=True)
    monkeypatch.setattr("expert_router.tools.images.image_tools", lambda *_: [reader])


@pytest.mark.filterwarnings("error:.*nobody sees")
def test_knowledge_experts_read_an_image_models_output(image_model, film, tmp_path):
    case = Case(id="film", stages=[{"evidence": ["Sudden chest pain.", film, film]}, "He is tall."])
    run = ExpertRouter(tools=["images"]).run([case], tmp_path / "run", progress=False)
    [result] = run.results
    first, second = result.stages

    assert [(e.id, e.modality, e.stage) for e in first.evidence[3:]] == [("E4", "image model output", 1)]
    assert second.evidence[0].id == "E5"
    assert "pneumothorax" in first.differential[0].name
    assert [call.error for call in first.tool_calls] == ["", "It is blank."]
    assert sorted((call.role, call.outcome) for call in run.ledger()) == [
        ("images", "answered"),
        ("images", "failed"),
    ]
    assert (result.usage.calls, result.withheld) == (0, {"PMID:7": "own article"})
    assert (run.summary.withheld, run.summary.cases_withheld_from) == ({"own article": 1}, 1)
    asked, called, answered = exported(run, tmp_path)["messages"][1:4]
    assert "(image E2)" in asked["content"] and "pneumothorax" not in asked["content"]
    assert (called["tool_calls"][0]["function"]["name"], answered["content"]) == (
        "image_classify",
        "Right pneumothorax.",
    )


def test_an_image_that_was_asked_for_is_read_too(image_model, film, panel, server, tmp_path):
    (tmp_path / "pulmonology.yaml").write_text(f"model: openai/scripted\napi_base: {server.url}")
    server.respond = lambda request: opinion("Pneumonia", tests=["chest film"])
    evidence = [{"modality": "presentation", "text": "Dyspnea."}, film | {"text": "Chest film."}]
    router = ExpertRouter(profiles=tmp_path, strategy="dense", seek={"budget": 9}, tools=["images"])
    [stage] = router.diagnose(Case(id="film", stages=[{"evidence": evidence}])).stages

    assert [item.text for item in stage.evidence][1:] == ["Chest film.", "Right pneumothorax."]
    assert len(stage.tool_calls) == 1


def test_a_library_run_says_so_when_nothing_was_withheld(tmp_path, capsys):
    (tmp_path / "library").mkdir()
    (tmp_path / "library" / "gout.md").write_text("# Gout\n\nA hot, swollen big toe with urate crystals.")
    run = ExpertRouter(library=[str(tmp_path / "library")]).run([CASE], tmp_path / "run")

    assert run.summary.withheld == {}
    assert "0 from 0 cases" in capsys.readouterr().out


def test_a_consultation_says_what_was_withheld(examples, tmp_path):
    live = ExpertRouter(library=["examples"]).consultation(tmp_path / "live.sqlite")
    live.add(*(item for stage in examples[0].stages for item in stage.evidence))

    assert list(live.conclude().withheld.values()) == ["twin"]
