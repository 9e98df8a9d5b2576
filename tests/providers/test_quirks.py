"""Thinking models, silent cuts, reported costs and the clouds' addresses."""

import json
import sys
from importlib.util import find_spec

import pytest
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from model_server import Answer, agreeable, opinion

from expert_router import Case, ExpertRouter, InputError, ModelError
from expert_router.protocols import Opinion, Profile

pytestmark = pytest.mark.filterwarnings("ignore:.* using the `ReadOnly` qualifier")

DRAFT, GOOD = json.dumps(opinion("Gout")), json.dumps(opinion("Frostbite"))
TAGS = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<unused94>thought\n", "<unused95>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
]
LONG = [
    Case(id=f"c{n}", stages=[f"Day {n}. " + "His toes are numb, white and cold. " * 600]) for n in range(3)
]


@pytest.fixture
def diagnose(panel, case):
    return lambda model="openai/scripted", **settings: panel(model, strategy="single", **settings).diagnose(
        case
    )


@pytest.mark.parametrize("opening", [*(opening for opening, _ in TAGS), "", "<ponder>"])
def test_a_draft_in_a_cut_off_thought_is_no_answer(diagnose, server, opening):
    server.respond = lambda r: Answer(f"{opening}Draft: {DRAFT} No, that is wrong as", finish_reason="length")
    with pytest.raises(ModelError, match="cut off at max_tokens"):
        diagnose()


@pytest.mark.parametrize(("opening", "closing"), TAGS)
def test_only_what_follows_a_thought_is_read(diagnose, server, opening, closing):
    server.respond = lambda request: f"{opening}Maybe {DRAFT} or not.{closing}{GOOD}"
    assert diagnose().diagnosis == "Frostbite"
    for unanswered in (f"{opening}Maybe {DRAFT}", f"{opening}Maybe {DRAFT} or not.{closing}"):
        server.respond = lambda request, text=unanswered: text
        with pytest.raises(ModelError, match="no usable reply"):
            diagnose()


def test_a_reply_that_fills_max_tokens_was_cut_off_whatever_the_server_says(diagnose, server):
    server.respond = lambda request: Answer(f"Maybe {DRAFT} or", usage={"completion_tokens": 500})
    with pytest.raises(ModelError, match="cut off"):
        diagnose(limits={"max_tokens": 500})


def test_a_whole_answer_that_trails_off_in_blanks_is_read(diagnose, server):
    server.respond = lambda request: Answer(f"```json\n{GOOD}" + "\n " * 500, finish_reason="length")

    assert diagnose().diagnosis == "Frostbite"


@pytest.mark.parametrize(("content", "reasoning"), [(None, f"It is cold. {GOOD}"), (GOOD, f"Not {DRAFT}")])
def test_reasoning_is_kept_and_is_read_if_it_alone_holds_the_answer(
    panel, server, case, tmp_path, content, reasoning
):
    server.respond = lambda request: Answer(content, message={"reasoning_content": reasoning})
    for name in ("paid", "cached"):
        run = panel(strategy="single").run([case], tmp_path / name, cache=tmp_path / "cache", progress=False)

        assert run.results[0].diagnosis == "Frostbite"
        assert [call.reasoning for call in run.ledger()] == [reasoning]


def test_reasoning_that_was_cut_off_is_no_answer(diagnose, server):
    server.respond = lambda r: Answer(None, message={"reasoning_content": DRAFT}, finish_reason="length")
    with pytest.raises(ModelError, match="cut off"):
        diagnose()


def test_a_langchain_models_reasoning_is_kept(case, tmp_path):
    model = FakeMessagesListChatModel(
        responses=[AIMessage(GOOD, additional_kwargs={"reasoning_content": "Hm."})]
    )
    run = ExpertRouter(model, strategy="single").run([case], tmp_path, progress=False)

    assert [call.reasoning for call in run.ledger()] == ["Hm."]


@pytest.mark.parametrize("read", [2050, 1502, 3000, 5120])
def test_a_silently_cut_prompt_fails_until_the_window_is_raised(panel, server, tmp_path, read):
    server.respond = lambda request: Answer(DRAFT, prompt_tokens=read)
    router = panel(strategy="single", concurrency=1)
    run = router.run(LONG, tmp_path, progress=False)
    assert all(f"cut the prompt to {read}" in result.status for result in run.results)
    server.respond = agreeable

    assert {result.diagnosis for result in router.run(LONG, tmp_path, progress=False).results} == {
        "Frostbite"
    }


def test_a_server_that_counts_low_is_checked_once(panel, server, tmp_path):
    server.respond = lambda request: Answer(GOOD, prompt_tokens=len(request.prompt) // 8)
    run = panel(strategy="single", concurrency=1).run(LONG, tmp_path, progress=False)

    assert (run.summary.failed, run.summary.calls_per_case, len(server.requests)) == (0, 1, 4)


@pytest.mark.parametrize(
    ("model", "answer", "cost"),
    [
        ("openrouter/openai/gpt-4o", {"usage": {"cost": 0.0021}}, 0.0021),
        ("openrouter/lab/model:free", {"usage": {"cost": 0}}, 0),
        ("azure/my-deployment", {"served_by": "gpt-4o-2024-08-06"}, 0.00275),
        ("azure/my-deployment", {}, None),
        ("openai/ft:gpt-4o-2024-08-06:lab::x", {"served_by": "ft:gpt-4o-2024-08-06:lab::x"}, 0.004125),
    ],
)
def test_a_reported_cost_is_used(diagnose, server, model, answer, cost):
    usage = {"prompt_tokens": 700, "completion_tokens": 100} | answer.get("usage", {})
    server.respond = lambda request: Answer(GOOD, served_by=answer.get("served_by"), usage=usage)

    assert diagnose(model).usage.cost == pytest.approx(cost)


@pytest.mark.parametrize(
    ("model", "params"),
    [
        ("openai/ft:gpt-4o-2024-08-06:lab::x", {}),
        ("bedrock/converse/amazon.nova-pro-v1:0", {}),
        ("bedrock/us.anthropic.claude-3-5-sonnet-20241022-v2:0", {}),
        ("azure/my-deployment", {"base_model": "azure/gpt-4o"}),
    ],
)
def test_these_have_a_price_for_a_cap_and_an_estimate(panel, case, model, params):
    assert panel(model, params=params, strategy="single", limits={"max_cost": 1}).estimate([case]).cost > 0


@pytest.mark.parametrize(
    ("model", "path"),
    [
        ("azure/mine", ""),
        ("azure/mine", "/openai/responses"),
        ("azure/mine", "/openai/deployments/mine/chat/completions"),
        ("openai/mine", "/openai/deployments/mine"),
    ],
)
def test_azures_version_in_an_address_is_kept(server, case, model, path):
    address = f"{server.url.removesuffix('/v1')}{path}?api-version=2031-01-01"
    router = ExpertRouter(model, api_base=address, strategy="single")
    router.diagnose(case)

    assert [r.path for r in server.requests] == [
        "/openai/deployments/mine/chat/completions?api-version=2031-01-01"
    ]
    assert router.settings.api_base == address


@pytest.mark.parametrize("params", [{}, {"reasoning_effort": "high"}, {"max_tokens": 9000}])
def test_a_reasoning_deployment_of_any_name_works(panel, server, case, params):
    refusals = {
        "max_tokens": "Unsupported parameter: 'max_tokens' is not supported with this model. "
        "Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
    }
    server.refusal = lambda request: next(
        (
            Answer(status=400, error={"message": said})
            for name, said in refusals.items()
            if name in request.body
        ),
        None,
    )
    result = panel("azure/ward-model", params=params).diagnose(case)
    last = server.requests[-1].body

    assert (result.usage.needed_calls, [stage.failures for stage in result.stages]) == (7, [(), ()])
    assert result.usage.retries <= 6
    assert last["max_completion_tokens"] == params.get("max_tokens", 4096)
    assert last.get("reasoning_effort") == params.get("reasoning_effort")


def test_a_temperature_that_the_user_chose_is_never_dropped(diagnose, server):
    server.respond = lambda request: Answer(status=400, error={"message": "Unsupported value: 'temperature'"})
    with pytest.raises(ModelError, match="temperature"):
        diagnose("azure/ward-model", params={"temperature": 0.2})


def test_vertex_without_googles_packages_says_what_to_install(monkeypatch):
    if find_spec("google"):
        monkeypatch.setitem(sys.modules, "google.auth", None)
    with pytest.raises(InputError, match="pip install google-auth"):
        ExpertRouter("vertex_ai/gemini-2.5-flash")


def test_asking_again_adds_no_message_that_could_push_the_evidence_out(diagnose, server):
    server.respond = lambda request: "Pardon?" if len(server.requests) == 1 else GOOD
    diagnose()
    first, second = (request.body["messages"] for request in server.requests)

    assert len(second) == len(first)
    assert second[-1]["content"].startswith(first[-1]["content"] + "\n\nYour reply could not be used")


@pytest.mark.filterwarnings("ignore:Pydantic serializer")
def test_a_reply_that_the_library_cannot_read_is_no_outage_and_is_not_free(panel, server, case, tmp_path):
    server.respond = lambda request: Answer(message={"content": [{"type": "thinking"}, {"type": "text"}]})
    run = panel("openai/gpt-4o", strategy="single").run([case], tmp_path, progress=False)
    (call,) = run.ledger()

    assert "not in the form of its provider's protocol" in run.results[0].status
    assert (call.refused, call.at_most > 0) == (False, True)


@pytest.mark.parametrize("usage", [{"completion_tokens": -500}, {"prompt_tokens": 10**30}])
def test_an_impossible_count_of_tokens_is_an_unknown_cost(panel, server, case, tmp_path, usage):
    server.respond = lambda request: Answer(GOOD, usage=usage)
    run = panel("openai/gpt-4o", strategy="single").run([case], tmp_path, progress=False)

    assert (run.summary.failed, run.summary.paid.cost) == (0, None)


def test_a_probability_a_little_over_1_is_not_a_percentage(diagnose, server):
    held = [{"name": "Frostbite", "probability": 1.2}, {"name": "Gout", "probability": 0.3}]
    server.respond = lambda request: {"hypotheses": held}

    assert [candidate.probability for candidate in diagnose().differential] == [0.8, 0.2]


def test_an_expert_of_ones_own_gets_the_tags_that_it_asked_for(panel, server, case):
    said = "<reasoning>It is cold.</reasoning><answer>Frostbite</answer>"

    class Tagged:
        profile = Profile(id="tagged", field="tags")

        async def consult(self, brief, context):
            text = await context.ask("Reason, then answer.")
            return Opinion(hypotheses=[{"name": "Frostbite", "probability": 0.5}], reasoning=text)

    server.respond = lambda request: agreeable(request) if request.role else said
    (stage,) = panel(experts=[Tagged()], strategy="dense", stop_after=1).diagnose(case).stages

    assert [o.reasoning for o in stage.opinions if o.expert == "tagged"] == [said]
