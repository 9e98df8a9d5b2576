"""LiteLLM parameters and seeds, as the server receives them."""

import json
import warnings

import pytest
from model_server import Answer, ModelServer, agreeable
from typer.testing import CliRunner

from expert_router import ExpertRouter, InputError, LimitError, Scorer, compare, write_report
from expert_router.cli import app

SECRET = "lab-credential-5678"
PRICES = {"openai/scripted": (0, 1000)}


@pytest.fixture
def elsewhere():
    with ModelServer() as running:
        yield running


def profiles(folder, **experts):
    folder.mkdir(exist_ok=True)
    for expert, content in experts.items():
        (folder / f"{expert}.yaml").write_text(json.dumps(content))
    return folder


def sent(server, name):
    return {request.role: request.body.get(name) for request in server.requests}


def test_parameters_reach_the_server(panel, server, case):
    params = {"temperature": 0.7, "stop": ["END"], "extra_body": {"min_p": 0.1}}
    panel(top_k=1, params=params | {"extra_headers": {"X-Team": "lab"}}).diagnose(case)

    assert len(server.requests) == 3
    for request in server.requests:
        assert [request.body[name] for name in ("temperature", "stop", "min_p")] == [0.7, ["END"], 0.1]
        assert request.headers["x-team"] == "lab"


def test_reasoning_effort_reaches_a_model_that_reasons(panel, server, case):
    panel("openai/gpt-5", strategy="single", params={"reasoning_effort": "high"}).diagnose(case)

    assert server.requests[0].body["reasoning_effort"] == "high"


def test_the_chairs_parameters_are_laid_over_the_runs(panel, server, case):
    own = {"temperature": 0.1, "top_p": None}
    panel(top_k=1, params={"temperature": 0.7, "top_p": 0.9, "stop": "END"}, conclusion_params=own).diagnose(
        case
    )

    first, *_, chair = (request.body for request in server.requests)
    assert (first["temperature"], first["top_p"]) == (0.7, 0.9)
    assert (chair["temperature"], "top_p" in chair, chair["stop"]) == (0.1, False, "END")


def test_one_expert_has_its_own_model_server_key_and_parameters(
    panel, server, elsewhere, case, tmp_path, monkeypatch
):
    monkeypatch.setenv("EXPERT_ROUTER_API_KEY", "for-the-run")
    monkeypatch.setenv("EXPERT_ROUTER_EXPERT_NEUROLOGY_API_KEY", "for-neurology")
    own = {"model": "openai/nerves", "api_base": elsewhere.url, "params": {"top_p": 0.5}}
    folder = profiles(tmp_path / "profiles", neurology=own, psychiatry={"params": {"temperature": 1}})
    params = {"temperature": 0.3, "extra_headers": {"X-Team": "lab"}}
    run = panel(strategy="dense", stop_after=1, params=params, profiles=folder).run(
        [case], tmp_path / "run", progress=False
    )

    [request] = elsewhere.requests
    assert [request.body[name] for name in ("model", "top_p", "temperature")] == ["nerves", 0.5, 0.3]
    assert (request.headers["authorization"], "x-team" in request.headers) == ("Bearer for-neurology", False)
    assert sorted(sent(server, "temperature").values()) == [0.3] * 16 + [1]
    assert {call.role for call in run.ledger() if call.model == "openai/nerves"} == {"neurology"}
    assert run.info.versions["model of neurology"].startswith("openai/nerves")


def test_one_model_expert_can_sit_among_knowledge_experts(server, case, tmp_path):
    folder = profiles(tmp_path, neurology={"model": "openai/nerves", "api_base": server.url})
    router = ExpertRouter(strategy="dense", profiles=folder)

    assert router.estimate([case]).calls == router.diagnose(case).usage.calls == len(server.requests) == 2


def test_the_judge_takes_its_own_parameters_and_none_of_the_runs(panel, server, elsewhere, case, tmp_path):
    fact = {
        "reference": "Zanzibar fever",
        "prediction": "Frostbite",
        "role": "diagnosis",
        "verdict": "related",
    }
    elsewhere.respond = lambda request: {"facts": [fact]}
    judge = {"judge_model": "openai/judge", "judge_api_base": elsewhere.url, "judge_params": {"top_p": 0.2}}
    run = panel(strategy="single", params={"temperature": 0.9}, **judge).run([case], tmp_path, progress=False)

    assert {(request.body["temperature"], request.body["top_p"]) for request in elsewhere.requests} == {
        (0, 0.2)
    }
    plain, tuned = (
        Scorer(model="openai/judge", api_base=elsewhere.url, params=params).signature
        for params in (None, {"top_p": 0.2})
    )
    assert plain != tuned == run.summary.score_signature


@pytest.mark.parametrize(
    ("model", "params", "message"),
    [
        ("openai/scripted", {"temprature": 1}, "Did you mean 'temperature'"),
        ("openai/scripted", {"temperature": "hot"}, "should be a number"),
        ("openai/scripted", {"api_key": SECRET}, "Keys belong in the environment"),
        ("openai/scripted", {"num_retries": 3}, "retries by itself"),
        ("openai/scripted", {"extra_body": {"max_tokens": 9}}, "a parameter of its own"),
        ("openai/scripted", {"extra_headers": SECRET}, "each header"),
        ("openai/scripted", ["temperature"], "values by name"),
        ("openai/gpt-4o", {"reasoning_effort": "high"}, "does not take reasoning_effort"),
        ("openai/gpt-5", {"temperature": 0.2}, "does not take temperature"),
    ],
)
def test_a_parameter_that_cannot_be_sent_is_refused(panel, model, params, message):
    with pytest.raises(InputError, match=message) as refusal:
        panel(model, params=params)

    assert SECRET not in str(refusal.value)


def test_the_remedy_for_a_parameter_that_litellm_holds_back_works(panel, server, case):
    params = {"reasoning_effort": "low", "allowed_openai_params": ["reasoning_effort"]}
    panel(strategy="single", params=params).diagnose(case)

    assert server.requests[0].body["reasoning_effort"] == "low"


def test_a_parameter_that_only_the_chair_cannot_take_is_warned_of(panel, server, case):
    with pytest.warns(UserWarning, match="gpt-5 does not take the run's temperature"):
        router = panel(top_k=1, conclusion_model="openai/gpt-5", params={"temperature": 0.2})
    router.diagnose(case)

    assert [request.body.get("temperature") for request in server.requests] == [0.2, 0.2, None]


@pytest.mark.parametrize(
    ("model", "params"),
    [
        ("openai/scripted", {"user": "lab"}),
        ("openai/scripted", {"api_version": "2025-01-01"}),
        ("anthropic/claude-opus-5", {"top_k": 5}),
        ("gemini/gemini-2.5-flash", {"min_p": 0.1}),
    ],
)
def test_a_parameter_that_litellm_would_leave_out_is_warned_of(panel, model, params):
    with pytest.warns(UserWarning, match=next(iter(params))):
        panel(model, params=params)


def test_parameters_need_a_model():
    with pytest.raises(InputError, match="need a model"):
        ExpertRouter(params={"temperature": 1})


def test_no_file_and_no_message_holds_a_header(panel, server, case, tmp_path):
    def echoes(request):
        is_refused = request.role == "chair"
        echo = {name: request.headers[name] for name in ("authorization", "x-gateway")}
        return Answer(status=400, error={"message": str(echo)}) if is_refused else agreeable(request)

    server.respond = echoes
    headers = {"extra_headers": {"Authorization": f"Bearer {SECRET}", "X-Gateway": f"{SECRET}-2"}}
    folder = profiles(tmp_path / "profiles", neurology={"params": headers})
    router, out = panel(top_k=1, params=headers, profiles=folder), tmp_path / "out"
    run = router.run([case], out / "run", progress=False)
    write_report(run)
    router.consultation(out / "live.sqlite").add("Numb toes.")
    with pytest.raises(InputError, match="params was") as refusal:
        panel(top_k=1, profiles=folder).run([case], run.path)

    assert server.requests[0].headers["authorization"] == f"Bearer {SECRET}"
    assert "x-gateway" in run.results[0].status
    assert SECRET not in f"{router.settings} {refusal.value}"
    assert [p.name for p in out.rglob("*") if p.is_file() and SECRET.encode() in p.read_bytes()] == []


def test_a_renewed_credential_resumes_the_run(panel, server, case, tmp_path):
    for key in ("old", "new"):
        router = panel(strategy="single", params={"extra_headers": {"Authorization": key}})
        router.run([case], tmp_path, progress=False)

    assert len(server.requests) == 1


def test_parameters_tell_runs_cached_replies_and_arms_apart(panel, server, case, tmp_path):
    def run(temperature, name):
        router = panel(strategy="single", params={"temperature": temperature})
        return router.run([case], tmp_path / name, cache=tmp_path / "cache.sqlite", progress=False)

    cold, warm, again = run(0.1, "cold"), run(0.9, "warm"), run(0.1, "again")

    assert (len(server.requests), again.summary.usage.cached) == (2, 1)
    assert [arm.settings for arm in compare(cold, warm).arms] == [
        {"params": {"temperature": 0.1}},
        {"params": {"temperature": 0.9}},
    ]
    with pytest.raises(InputError, match="params was"):
        run(0.9, "cold")


def test_max_tokens_counts_in_the_cap_and_the_estimate(panel, server, case):
    def router(longest):
        limits = {"prices": PRICES, "max_tokens": 100, "max_cost": 1}
        return panel(strategy="single", limits=limits, params={"max_tokens": longest})

    with pytest.raises(LimitError, match=r"could cost \$2\.0"):
        router(2000).diagnose(case)
    router(900).diagnose(case)

    assert [request.body["max_tokens"] for request in server.requests] == [900]
    assert router(50).estimate([case]).cost == pytest.approx(0.05)


def test_each_repeat_sends_its_own_seed(panel, server, case):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "seed=")
        for seed in (0, 1, 1):
            panel(strategy="single", seed=seed).diagnose(case)

    first, second, again = (request.body["seed"] for request in server.requests)
    assert first != second == again


def test_a_server_that_refuses_seeds_is_asked_without(panel, server, case):
    refusal = Answer(status=400, error={"message": "Unknown field: seed"})
    server.respond = lambda request: refusal if "seed" in request.body else agreeable(request)
    with pytest.warns(UserWarning, match="refuses seeds"):
        result = panel(top_k=1).diagnose(case)

    assert result.diagnosis == "Frostbite"
    assert ["seed" in request.body for request in server.requests] == [True, False, False, False]


@pytest.mark.parametrize(
    ("model", "params"), [("anthropic/claude-3-5-sonnet-20241022", {}), ("openai/scripted", {"seed": 7})]
)
def test_a_repeat_of_identical_requests_is_warned_of_before_any_is_sent(
    panel, server, case, tmp_path, model, params
):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "seed=")
        with pytest.raises(UserWarning, match="identical requests"):
            panel(model, seed=1, params=params).run([case], tmp_path / "run")

    assert (server.requests, list(tmp_path.iterdir())) == ([], [])


def test_samples_that_would_be_the_same_are_refused(panel):
    with pytest.raises(InputError, match="needs samples that differ"):
        panel(strategy="self-consistency", params={"temperature": 0})


def test_flags_are_laid_over_the_settings_file(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "panel.toml").write_text(
        f'model = "openai/x"\napi_base = "{server.url}"\ntop_k = 1\n[params]\ntemperature = 0.2\ntop_p = 0.9'
    )
    flags = (
        "--limit 1 --stop-after 1 --config panel.toml --extra-expert surgery --param temperature=0.6 "
        f'--param stop=END --param extra_headers={{"X-Key":"{SECRET}"}} --conclusion-param max_tokens=99'
    )
    done = CliRunner().invoke(
        app, ["run", "examples", "--out", "run", *flags.split()], catch_exceptions=False
    )

    assert done.exit_code == 0, done.output
    expert, chair = server.requests
    assert [expert.body[name] for name in ("temperature", "top_p", "stop")] == [0.6, 0.9, "END"]
    assert (chair.body["max_tokens"], chair.headers["x-key"]) == (99, SECRET)
    assert "surgery" in expert.prompt
    assert SECRET not in done.output
