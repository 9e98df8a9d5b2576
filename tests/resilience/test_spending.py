import asyncio

import pytest
from model_server import Answer, ModelServer, agreeable

from expert_router import ExpertRouter, InputError, LimitError, Limits, load_run
from expert_router.core.background import wait_for
from expert_router.llm.account import Account
from expert_router.llm.gate import Gate
from expert_router.llm.models import open_transport
from expert_router.llm.transport import Request

PRICES = {"openai/scripted": (1000, 2000)}


def test_the_ledger_has_every_request(panel, server, case, tmp_path):
    server.respond = lambda r: Answer(status=500) if len(server.requests) == 1 else agreeable(r)
    run = panel(top_k=1, limits=Limits(prices=PRICES)).run([case], tmp_path, progress=False)

    calls, (first, second) = list(run.ledger()), (stage.experts[0] for stage in run.results[0].stages)
    assert [(c.case_id, c.stage, c.role, c.retry, c.outcome) for c in calls] == [
        ("ward-1", 1, first, 0, "failed"),
        ("ward-1", 1, first, 1, "answered"),
        ("ward-1", 2, second, 0, "answered"),
        ("ward-1", None, "conclusion", 0, "answered"),
    ]
    assert [call.prompt for call in calls] == [request.body["messages"] for request in server.requests]
    last = calls[-1]
    assert (last.served_by, "Frostbite" in last.reply, last.seconds > 0) == ("scripted-as-served", True, True)
    assert last.cost == pytest.approx((last.prompt_tokens + 2 * last.completion_tokens) / 1000)
    assert run.summary.paid == run.summary.usage


@pytest.mark.parametrize(("model", "is_known"), [("openai/scripted", False), ("openai/gpt-4o", True)])
def test_an_unknown_price_is_unknown_and_not_zero(panel, case, model, is_known):
    cost = panel(model).diagnose(case).usage.cost

    assert cost > 0 if is_known else cost is None


def test_a_cap_on_cost_needs_a_price(panel):
    with pytest.raises(InputError, match="needs the price"):
        panel(limits={"max_cost": 1})


@pytest.mark.parametrize("cap", [{"max_calls": 20}, {"max_cost": 20.0}])
def test_a_cap_is_never_passed_with_requests_in_flight_and_the_run_resumes(
    panel, server, examples, tmp_path, cap
):
    server.delay = 0.05
    limits = {"prices": PRICES, "max_tokens": 200}
    for _ in range(2):
        with pytest.raises(LimitError, match=next(iter(cap))):
            panel(concurrency=16, limits=limits | cap).run(examples, tmp_path, progress=False)

    calls = list(load_run(tmp_path).ledger())
    assert server.most_in_flight > 1
    assert {call.outcome for call in calls} <= {"answered", "cached"}
    assert len(server.requests) == 20 if "max_calls" in cap else 10 < sum(call.cost for call in calls) <= 20
    run = panel(limits=limits).run(examples, tmp_path, progress=False)
    assert run.summary.usage.calls == run.summary.paid.calls == len(server.requests)


def test_requests_keep_to_the_pace(panel, case, tmp_path):
    run = panel(stop_after=1, limits={"requests_per_minute": 300}).run([case], tmp_path, progress=False)

    first, *_, last = run.ledger()
    assert (last.started - first.started).total_seconds() >= 3 * 0.19


def test_a_dry_run_sends_and_writes_nothing_and_is_near_the_truth(panel, server, examples, tmp_path):
    router = panel(limits={"prices": PRICES})
    estimate = router.estimate(examples, tmp_path / "run")

    assert (server.requests, list(tmp_path.iterdir())) == ([], [])
    used = router.run(examples, tmp_path / "run", progress=False).summary.usage
    assert estimate.calls == used.calls
    assert estimate.prompt_tokens == pytest.approx(used.prompt_tokens, rel=0.15)
    assert estimate.cost > 0
    assert router.estimate(examples, tmp_path / "run").calls == 0


@pytest.mark.parametrize(("strategy", "calls"), [("single", 1), ("llm", 9), ("debate", 19), ("mac", 48)])
def test_a_conversation_is_estimated_at_its_longest(panel, case, strategy, calls):
    assert panel(strategy=strategy).estimate([case]).calls == calls


def test_options_override_the_settings_file(command_here, server, tmp_path):
    (tmp_path / "panel.toml").write_text(
        f'model = "openai/x"\napi_base = "{server.url}"\ntop_k = 5\nstop-after = 1\n'
    )
    done = command_here(
        "run",
        "examples",
        "--out",
        "run",
        "--config",
        "panel.toml",
        "--top-k",
        2,
        "--price",
        "openai/x=1,2",
        "--dry-run",
    )

    assert done.stdout.split()[:2] == ["calls", "24"]
    assert "$" in done.stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("topk = 2", "Did you mean 'top_k'"),
        ('api_key = "x"', "environment"),
        ('tracing = "false"', "without quotes"),
        ('memory = "no"', "true, false or"),
        ("limits = 5", "should be a table"),
        ("max_cost = 5", "belongs under"),
        ("[limits]\nmax_cots = 5", "Did you mean 'max_cost'"),
        ("top_k = ", "not valid TOML"),
        ("[limits]\nmax_calls = -1", "max_calls"),
    ],
)
def test_a_bad_settings_file_is_refused(tmp_path, text, message):
    (tmp_path / "panel.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        ExpertRouter.from_toml(tmp_path / "panel.toml")


def test_experts_conclusion_and_judge_each_have_their_own_model_and_key(
    panel, server, case, tmp_path, monkeypatch
):
    monkeypatch.setenv("EXPERT_ROUTER_API_KEY", "for-the-experts")
    verdict = {
        "reference": "Zanzibar fever",
        "prediction": "Frostbite",
        "role": "diagnosis",
        "verdict": "parent",
    }
    with ModelServer() as other:
        other.respond = lambda request: {"facts": [verdict]}
        router = panel(conclusion_model="openai/wise", judge_model="openai/strict", judge_api_base=other.url)
        run = router.run([case], tmp_path, progress=False)

    assert [request.body["model"] for request in server.requests] == ["scripted"] * 6 + ["wise"]
    assert {request.headers["authorization"] for request in server.requests} == {"Bearer for-the-experts"}
    assert [(r.body["model"], r.headers["authorization"]) for r in other.requests] == [
        ("strict", "Bearer none")
    ]
    assert (run.summary.figures.clinfescore, run.summary.usage.calls, run.summary.paid.calls) == (0.7, 7, 8)


def test_a_request_given_up_while_it_waits_for_the_pace_is_not_counted(server):
    transports = {"experts": open_transport("openai/scripted", server.url, "EXPERT_ROUTER_API_KEY")}
    request = Request("experts", "test", [{"role": "user", "content": "Hello"}], None)

    async def calls():
        gate = Gate(transports, 1, Limits(max_calls=2, requests_per_minute=0.01))
        await gate.call(request, Account())
        for _ in range(2):
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(gate.call(request, Account()), 0.05)

    wait_for(calls())

    assert len(server.requests) == 1


def test_a_second_estimate_needs_no_heavy_import_and_is_the_same(command, tmp_path):
    arguments = "run examples --limit 2 --out run --model openai/gpt-4o --param temperature=0.5 --dry-run"
    first, second = (command(*arguments.split(), PYTHONPROFILEIMPORTTIME="1") for _ in range(2))
    imported = {line.rpartition("|")[2].strip() for line in second.stderr.splitlines()}

    assert (first.stdout, "$" in first.stdout) == (second.stdout, True)
    assert imported & {"langgraph", "litellm", "torch"} == {"langgraph"}
