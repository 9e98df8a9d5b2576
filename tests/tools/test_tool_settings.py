"""Naming tools, and who gets which."""

import pytest
from model_server import agreeable
from tool_scripts import CASE, formulary, once

from expert_router import ExpertRouter, InputError
from expert_router.protocols import Hypothesis, Opinion, Profile


def offered(server):
    asked = [request for request in server.requests if request.role != "chair"]
    return {r.role: [tool["function"]["name"] for tool in r.body.get("tools", ())] for r in asked}


def profiles(folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.yaml").write_text(text)
    return folder


@pytest.mark.parametrize(
    ("tools", "message"),
    [
        (["knowlege"], "no tool 'knowlege'. Did you mean knowledge"),
        (["knowledge=x"], "takes no options"),
        (["images.classify"], "lacks its value"),
        (["web=http://127.0.0.1:1", "web=http://127.0.0.1:2"], "two values"),
        (["http://me:hunter2@127.0.0.1:1"], "write web=ADDRESS"),
        (["library"], "needs a library"),
        ([len], "Wrap a function"),
        ([formulary, formulary.model_copy()], "Two tools are named formulary"),
        ([formulary.model_copy(update={"name": "knowledge_findings"}), "knowledge"], "Two tools"),
        ([formulary.model_copy(update={"name": "my tool"})], "needs a name of"),
    ],
)
def test_a_bad_tool_is_refused(panel, tools, message):
    with pytest.raises(InputError, match=message) as refusal:
        panel(tools=tools)

    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("tool", ["knowledge", "images", formulary])
def test_a_tool_needs_someone_to_call_it(tool):
    with pytest.raises(InputError, match="it needs a model"):
        ExpertRouter(tools=[tool])


def test_a_profile_narrows_the_tools_or_switches_on_an_offline_one(panel, server, tmp_path):
    folder = profiles(
        tmp_path, cardiology="tools: []", neurology="tools: knowledge", dermatology="tools: [literature]"
    )
    with pytest.warns(UserWarning, match="literature, which stays off"):
        panel(strategy="dense", profiles=folder, tools=[formulary]).diagnose(CASE)
    lists = list(offered(server).values())

    assert offered(server)["neurology"] == ["knowledge_diseases", "knowledge_findings"]
    assert (lists.count([]), lists.count(["formulary"])) == (2, 14)


def test_an_expert_cannot_call_a_colleagues_tool(panel, server, tmp_path):
    server.respond = once(("formulary", {"drug": "x"}))
    folder = profiles(tmp_path, neurology="tools: [knowledge_findings]")
    router = panel(strategy="dense", profiles=folder, tools=["knowledge", formulary])
    errors = {o.expert: o.tool_calls[0].error for o in router.diagnose(CASE).stages[0].opinions}

    assert errors.pop("neurology") == "There is no tool 'formulary'. Your tools: knowledge_findings."
    assert set(errors.values()) == {""}


def test_a_profile_with_an_unknown_tool_is_refused(panel, tmp_path):
    with pytest.raises(InputError, match=r"'neurology' names the tool 'libary'.* Did you mean library"):
        panel(profiles=profiles(tmp_path, neurology="tools: [libary]"))


def test_settings_that_leave_tools_idle_are_pointed_out(panel, tmp_path):
    (tmp_path / "gout.md").write_text("# Gout\n\nA hot, swollen big toe with urate crystals.")
    with pytest.warns(UserWarning, match="does not read the library"):
        panel(library=[str(tmp_path)])
    with pytest.warns(UserWarning, match="only text from the image tools"):
        panel(tools=["images"])
    with pytest.warns(UserWarning, match="leaves no call for a round of tools"):
        panel(tools=["knowledge"], max_calls_per_case=9)
    with pytest.warns(UserWarning, match="neurology has no model"):
        ExpertRouter(profiles=profiles(tmp_path, neurology="tools: [knowledge]"))


def test_tools_can_be_set_in_a_file(server, tmp_path):
    file = tmp_path / "run.toml"
    file.write_text(f'model = "openai/scripted"\napi_base = "{server.url}"\ntools = ["knowledge"]\ntop_k = 1')
    ExpertRouter.from_toml(file).diagnose(CASE)

    assert list(offered(server).values()) == [["knowledge_diseases", "knowledge_findings"]]


def test_credentials_in_an_address_reach_no_file(panel, server, tmp_path):
    server.respond = once(("web_search", {"query": "salt craving"}))
    address = server.url.replace("//", "//lab:hunter2secret@")
    run = panel(top_k=1, tools=[f"web={address}"]).run([CASE], tmp_path, progress=False)

    assert run.info.settings.tools == (f"web={server.url}",)
    assert run.summary.usage.tool_calls_failed == 1
    assert not [file for file in tmp_path.iterdir() if b"hunter2" in file.read_bytes()]


class Looker:
    profile = Profile(id="looker", field="looking up")

    def __init__(self, tool, **arguments):
        self.tool, self.arguments = tool, arguments

    async def consult(self, brief, context):
        call = await context.use(self.tool, **self.arguments)
        held = [Hypothesis(name=c.title, probability=0.1, citations=(c,)) for c in call.found]
        return Opinion(hypotheses=held, reasoning=" ".join(context.tools))


def opinion_of(expert, router=ExpertRouter, **settings):
    [stage] = router(experts=[expert], strategy="dense", **settings).diagnose(CASE).stages
    return next(opinion for opinion in stage.opinions if opinion.expert == expert.profile.id)


def test_an_own_expert_finds_diseases_without_a_model():
    findings = {"findings": ["HP:0002900", "hypocalciuria", "salt craving"], "absent": "hypertension"}
    said = opinion_of(Looker("knowledge_diseases", **findings), tools=["knowledge"])

    assert said.reasoning == "knowledge_diseases knowledge_findings"
    assert said.hypotheses[0].citations[0].id == "MONDO:0009904"
    assert "Read as: Hypokalemia; Hypocalciuria; Salt craving; no Hypertension." in said.tool_calls[0].output


@pytest.mark.parametrize(
    ("tool", "arguments", "field", "said"),
    [
        ("knowledge_findings", {"disease": "MONDO:0009904"}, "output", "Hypokalemia 90%"),
        ("knowledge_findings", {"disease": "Marfan's syndrome"}, "output", "FBN1"),
        ("knowledge_findings", {"disease": "Gitelman kidney thing"}, "error", "nearest are: Gitelman"),
        ("knowledge_diseases", {"findings": ["zzqx"]}, "error", "None of these findings is known"),
        ("knowledge_diseases", {"findings": []}, "error", "takes: findings, absent"),
    ],
)
def test_the_knowledge_tool(tool, arguments, field, said):
    [call] = opinion_of(Looker(tool, **arguments), tools=["knowledge"]).tool_calls

    assert said in getattr(call, field)


def test_an_own_expert_lets_its_model_call_tools_only_when_it_says_so(panel, server):
    class Asker:
        profile = Profile(id="asker", field="asking")

        async def consult(self, brief, context):
            said = [await context.ask("OWN dose?", tools=tools) for tools in (False, True)]
            return Opinion(hypotheses=(), reasoning=f"{said} after {len(context.tool_calls)}")

    own = once(("formulary", {"drug": "x"}), answer=lambda request: "5 mg")
    server.respond = lambda r: (
        (own(r) if "tools" in r.body else "a guess") if "OWN" in r.prompt else agreeable(r)
    )

    assert opinion_of(Asker(), panel, tools=[formulary]).reasoning == "['a guess', '5 mg'] after 1"


def test_an_own_expert_that_never_stops_calling_fails_alone():
    class Endless(Looker):
        async def consult(self, brief, context):
            while True:
                await context.use("formulary", drug="x")

    result = ExpertRouter(experts=[Endless("")], strategy="dense", tools=[formulary]).diagnose(CASE)
    [failure] = result.stages[0].failures

    assert (result.status, len(failure.tool_calls)) == ("ok", 15)
    assert "cap of 15 tool calls" in failure.cause
