"""What LiteLLM sends to each provider, and what becomes of each provider's answers."""

import json
import time

import pytest
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from PIL import Image
from provider_server import ANY_SHAPE, Fails, ProviderServer, Says

from expert_router import Case, ExpertRouter, ModelError
from expert_router.core.background import wait_for
from expert_router.core.errors import UnavailableError
from expert_router.eval.scoring.judge import Verdicts
from expert_router.llm.models import open_transport
from expert_router.llm.replies import strict_schema
from expert_router.llm.transport import Request
from expert_router.routing.conversations import picks_reply
from expert_router.tasks.decisions import with_decisions
from expert_router.tasks.replies import ConclusionReply, opinion_reply

pytestmark = pytest.mark.filterwarnings("ignore:.* using the `ReadOnly` qualifier")

CHAT, REASONING, TUNED = "openai/gpt-4o", "openai/gpt-5", "openai/ft:gpt-4o-2024-08-06:lab::x"
CLAUDE_BY_TOOL, CLAUDE = "anthropic/claude-3-5-sonnet-20241022", "anthropic/claude-opus-5"
GEMINI = "gemini/gemini-2.5-flash"
MODELS = [CHAT, REASONING, TUNED, CLAUDE_BY_TOOL, CLAUDE, GEMINI]
SHAPES = [
    *(opinion_reply(seeks=seeks, concludes=False) for seeks in (False, True)),
    *(with_decisions(opinion_reply(seeks=seeks, concludes=False)) for seeks in (False, True)),
    ConclusionReply,
    picks_reply(("neurology",), 1),
    picks_reply(("neurology", "cardiology", "oncology"), 2),
    Verdicts,
]
PLAIN = {"title", "description", "type", "properties", "required", "additionalProperties", "items", "enum"}
BOUNDS = {"minLength", "maxLength", "minItems", "maxItems"}
KEYWORDS = dict.fromkeys(MODELS, PLAIN | BOUNDS | {"const"}) | {
    TUNED: PLAIN | {"const"},
    CLAUDE: PLAIN | {"const", "minItems"},
    GEMINI: PLAIN,
}
CASE = Case(id="ward-1", stages=["A 40-year-old man has numb white toes after a night in the snow."])


@pytest.fixture
def server():
    with ProviderServer() as running:
        yield running


@pytest.fixture
def diagnose(panel):
    return lambda model, case=CASE, **settings: panel(model, **{"strategy": "single"} | settings).diagnose(
        case
    )


def schema_in(body):
    if "generationConfig" in body:
        return body["generationConfig"].get("response_json_schema")
    if "tools" in body:
        return body["tools"][0]["input_schema"]
    holder = body.get("output_format") or body.get("response_format", {}).get("json_schema", {})
    return holder.get("schema")


def parts_of(schema):
    yield schema
    for part in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from parts_of(part)


def anthropic(status, kind, message):
    return Fails(status, {"type": kind, "message": message})


def gemini(status, kind, message, *details):
    return Fails(status, {"code": status, "message": message, "status": kind, "details": details})


def gemini_quota(period, delay):
    return gemini(
        429,
        "RESOURCE_EXHAUSTED",
        "You exceeded your current quota, please check your plan and billing details.",
        {"violations": [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
    )


@pytest.mark.parametrize("model", MODELS)
def test_every_reply_shape_keeps_to_the_providers_rules(server, model):
    transport = open_transport(model, server.url, "EXPERT_ROUTER_API_KEY")
    for shape in SHAPES:
        request = Request("experts", "test", [{"role": "user", "content": "Hello"}], strict_schema(shape))
        wait_for(transport.send(request, 100))

    for part in (part for body in server.requests for part in parts_of(schema_in(body))):
        assert part.keys() <= KEYWORDS[model]
        assert model != CLAUDE or part.get("minItems", 0) <= 1
        if part["type"] == "object":
            assert (part["required"], part["additionalProperties"]) == (list(part["properties"]), False)


def test_anthropics_older_schema_field_goes_with_the_header_it_needs(diagnose, server):
    diagnose(CLAUDE)

    assert "output_format" not in server.requests[0] or "structured-outputs-2025-11-13" in server.betas


def test_a_server_of_ones_own_gets_the_bounds(diagnose, server):
    diagnose("openai/smol")
    hypotheses = schema_in(server.requests[0])["properties"]["hypotheses"]

    assert (hypotheses["maxItems"], hypotheses["items"]["properties"]["name"]["maxLength"]) == (10, 100)


@pytest.mark.parametrize("model", MODELS)
def test_a_reply_is_read_and_hidden_tokens_are_counted(diagnose, model):
    result = diagnose(model)

    assert result.diagnosis == "Frostbite"
    assert (result.usage.calls, result.usage.prompt_tokens, result.usage.completion_tokens) == (1, 100, 50)


@pytest.mark.parametrize(
    ("model", "sent"),
    [
        (CHAT, {"max_tokens", "temperature", "seed"}),
        (REASONING, {"max_completion_tokens", "seed"}),
        (CLAUDE_BY_TOOL, {"max_tokens", "temperature"}),
        (CLAUDE, {"max_tokens"}),
        (GEMINI, {"max_output_tokens", "temperature", "seed"}),
    ],
)
def test_only_settings_that_the_model_takes_are_sent(diagnose, server, model, sent):
    diagnose(model, strategy="self-consistency")
    body = server.requests[0]
    settings = {"max_tokens", "max_completion_tokens", "max_output_tokens", "temperature", "seed"}

    assert body.get("generationConfig", body).keys() & settings == sent


@pytest.mark.parametrize("model", [CLAUDE, GEMINI])
def test_asking_again_makes_one_turn_with_its_image(diagnose, server, tmp_path, model):
    Image.new("L", (1, 1)).save(tmp_path / "toes.png")
    evidence = {"text": "His toes are white.", "image": str(tmp_path / "toes.png")}
    server.at_first(Says({"hypotheses": []}))
    diagnose(model, Case(id="ward-1", stages=[{"evidence": [evidence]}]), images=True)
    (turn,) = server.requests[1].get("messages") or server.requests[1]["contents"]

    assert all(words in json.dumps(turn) for words in ("could not be used", "image/png", "iVBORw0KGgo"))


@pytest.mark.parametrize(
    ("model", "ending", "cause"),
    [
        *((model, "cut", "cut off") for model in (REASONING, CLAUDE, GEMINI)),
        *((model, "refused", "withheld") for model in (CHAT, CLAUDE, GEMINI)),
        (GEMINI, "blocked", "withheld"),
    ],
)
def test_an_empty_reply_is_explained(diagnose, server, model, ending, cause):
    server.respond = lambda body: Says(None, ending)
    with pytest.raises(ModelError, match=cause):
        diagnose(model)


@pytest.mark.parametrize("facts", [{"stop_reason": "max_tokens"}, {"finish_reason": "MAX_TOKENS"}])
def test_a_langchain_reply_that_was_cut_off_is_explained(facts):
    model = FakeMessagesListChatModel(responses=[AIMessage("", response_metadata=facts)])
    with pytest.raises(ModelError, match="cut off"):
        ExpertRouter(model, strategy="single").diagnose(CASE)


@pytest.mark.parametrize(
    ("model", "fault", "least_wait"),
    [
        (CLAUDE, anthropic(529, "overloaded_error", "Overloaded"), 0),
        (CLAUDE, anthropic(429, "rate_limit_error", "This request would exceed your rate limit."), 0),
        (GEMINI, gemini(503, "UNAVAILABLE", "The model is overloaded. Please try again later."), 0),
        (GEMINI, gemini_quota("Minute", "1s"), 1),
    ],
)
def test_a_passing_fault_costs_one_more_request(diagnose, server, model, fault, least_wait):
    times = []

    def respond(body):
        times.append(time.monotonic())
        return fault if len(times) == 1 else Says(ANY_SHAPE)

    server.respond = respond

    assert (diagnose(model).usage.retries, len(times)) == (1, 2)
    assert times[1] - times[0] >= least_wait


@pytest.mark.parametrize(
    ("model", "fault", "message"),
    [
        (CLAUDE, anthropic(401, "authentication_error", "invalid x-api-key"), "The key"),
        (CLAUDE, anthropic(404, "not_found_error", "model: claude-opus-5"), "does not know"),
        (CLAUDE, anthropic(400, "invalid_request_error", "Your credit balance is too low."), "The quota"),
        (
            CLAUDE,
            anthropic(400, "invalid_request_error", "You have reached your specified API usage limits."),
            "The quota",
        ),
        (CLAUDE, Fails(429, {"details": {"error_code": "enforced_spend_limit_reached"}}), "The quota"),
        (
            GEMINI,
            gemini(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
            "The key",
        ),
        (GEMINI, gemini(404, "NOT_FOUND", "models/x is not found for API version v1beta"), "does not know"),
        (GEMINI, gemini_quota("Day", "1s"), "The quota"),
    ],
)
def test_a_lasting_fault_ends_the_run_at_once(diagnose, server, model, fault, message):
    server.at_first(fault)
    with pytest.raises(UnavailableError, match=message):
        diagnose(model)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (CLAUDE, "prompt is too long: 210000 tokens > 200000 maximum"),
        (GEMINI, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
    ],
)
def test_a_prompt_that_is_too_long_is_named(diagnose, server, model, message):
    server.at_first(Fails(400, {"message": message}))
    with pytest.raises(ModelError, match="evidence is never dropped"):
        diagnose(model)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (
            CHAT,
            "Invalid parameter: 'response_format' of type 'json_schema' is not supported with this model.",
        ),
        (CLAUDE, "output_format.schema: For 'array' type, property 'uniqueItems' is not supported"),
        (CLAUDE, "Schema is too complex for compilation."),
        (GEMINI, "The specified schema produces a constraint that has too many states for serving."),
        (GEMINI, "JSON mode is not enabled for this model"),
    ],
)
def test_a_refused_schema_is_left_out(diagnose, server, model, message):
    server.at_first(Fails(400, {"message": message}))

    assert diagnose(model).diagnosis == "Frostbite"
    assert [schema_in(body) is None for body in server.requests] == [False, True]
