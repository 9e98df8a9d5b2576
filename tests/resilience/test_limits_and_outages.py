"""An account's rate limit, and a server that goes away for a while."""

import heapq
import math
import random
import threading
import time

import pytest
from model_server import Answer, ModelServer, TokenLimit, agreeable

from expert_router import Case, ExpertRouter, LimitError, ModelError, load_run
from expert_router.llm import retries
from expert_router.llm.pace import Pace

CASES = [Case(id=f"c{n}", reference="Frostbite", stages=[f"Numb toes, day {n}."]) for n in range(12)]
PRICES = {"openai/scripted": (2.5, 10)}


@pytest.fixture
def short_pauses(monkeypatch):
    monkeypatch.setattr(retries, "_LONGEST_PAUSE", 0.02)


def answers(run):
    return [r.model_dump(exclude={"usage"}) | {"calls": r.usage.needed_calls} for r in run.results]


def goes_down(server, fault, seconds, after=5):
    began = []

    def refusal(request):
        if len(server.requests) > after:
            began.append(time.monotonic())
            return fault if time.monotonic() - began[0] < seconds else None
        return None

    server.requests.clear()
    server.refusal = refusal


@pytest.mark.parametrize("says_when", [False, True])
def test_being_throttled_costs_no_opinion_and_no_call_of_a_cap(panel, server, tmp_path, capsys, says_when):
    caps = {"max_calls_per_case": 4, "limits": {"max_calls": 4 * len(CASES)}}
    unbroken = panel(**caps).run(CASES, tmp_path / "unbroken", progress=False)
    server.refusal = TokenLimit(8_000, 1, says_when=says_when).refusal
    run = panel(**caps).run(CASES, tmp_path / "run")

    assert answers(run) == answers(unbroken)
    assert any(call.refused for call in run.ledger())
    assert "slowed by the rate limit" in capsys.readouterr().err


def test_one_call_may_be_throttled_any_number_of_times(panel, server, case):
    refusal = Answer(status=429, headers={"retry-after-ms": "1"})
    server.refusal = lambda request: refusal if len(server.requests) <= 11 else None

    assert panel(strategy="single").diagnose(case).usage.retries == 11


def simulated(wait_for, requests, seed, says_when=False):
    """The refusals, and the times of the requests let through, with eight in flight on a clock of our own."""
    luck, pace, landing, now, refused, through = random.Random(seed), Pace(), [], 0.0, 0, []
    while len(through) < requests:
        if len(landing) < 8 and (not landing or max(now, pace.next_at) <= landing[0][0]):
            now = max(now, pace.next_at) + 0.005
            pace.sent(now)
            wait = wait_for(luck.uniform(0.5, 1.5), now)
            through += [] if wait else [now]
            heapq.heappush(landing, (now + (0.05 if wait else 0.5), now, wait))
            continue
        landed, sent_at, wait = heapq.heappop(landing)
        now, refused = max(now, landed), refused + bool(wait)
        if wait:
            pace.refused(sent_at, now, math.ceil(wait) * says_when)
    return refused, through


@pytest.mark.parametrize("says_when", [False, True])
@pytest.mark.parametrize("slides", [False, True])
@pytest.mark.parametrize("a_minute", [20, 100, 400])
def test_the_pace_settles_near_any_accounts_limit(a_minute, slides, says_when):
    for seed in range(3):
        refused, through = simulated(TokenLimit(a_minute, 60, slides=slides).wait_for, 2000, seed, says_when)

        assert refused / (refused + 2000) < 0.2
        assert through[-1] < 1.15 * 2000 / a_minute * 60


def test_the_pace_rises_again_when_the_limit_is_lifted():
    limit = TokenLimit(30, 60)
    _, through = simulated(lambda size, now: limit.wait_for(size, now) if now < 300 else 0, 2000, 0)

    assert through[-1] - through[-501] < 1.1 * 500 * 0.5 / 8
    assert through[-1] < 600


def test_a_request_that_no_minute_can_hold_fails_with_the_remedy(panel, server, case):
    error = {"message": "Request too large for x on tokens per min (TPM): Limit 3000, Requested 4800."}
    server.respond = lambda request: Answer(status=429, error=error)
    with pytest.raises(ModelError, match="Lower max_tokens"):
        panel(strategy="single").diagnose(case)

    assert len(server.requests) == 1


@pytest.mark.parametrize(("fault", "concurrency"), [(Answer(status=503), 8), (Answer(drop=True), 1)])
def test_an_outage_is_waited_out_and_spends_nothing(
    panel, server, tmp_path, capsys, short_pauses, fault, concurrency
):
    unbroken = panel(limits={"prices": PRICES}).run(CASES, tmp_path / "unbroken", progress=False)
    goes_down(server, fault, 5, after=25)
    limits = {"prices": PRICES, "max_cost": unbroken.summary.paid.cost + 0.1}
    run = panel(concurrency=concurrency, limits=limits).run(CASES, tmp_path / "run")

    assert answers(run) == answers(unbroken)
    failed = [call for call in run.ledger() if call.outcome == "failed"]
    assert len(failed) > 9
    assert {(call.refused, call.at_most) for call in failed} == {(True, 0)}
    assert "waiting out an outage of openai/scripted" in capsys.readouterr().err


def test_a_server_that_is_restarted_is_waited_for(case):
    with ModelServer() as first:
        first.respond = lambda request: Answer(agreeable(request), headers={"Connection": "close"})
        router = ExpertRouter("openai/scripted", api_base=first.url)
        expected = router.diagnose(case)
    second = []
    restart = threading.Timer(4, lambda: second.append(ModelServer(first.server_port).__enter__()))
    restart.start()
    try:
        result = router.diagnose(case)
    finally:
        restart.join()
        second[0].__exit__()

    assert result.stages == expected.stages
    assert result.usage.retries > 4


def test_an_outage_that_outlasts_the_wait_stops_the_run_and_fails_no_case(panel, server, tmp_path):
    goes_down(server, Answer(status=502), math.inf, after=6)
    with pytest.raises(ModelError, match="raise outage_wait"):
        panel(concurrency=1, limits={"outage_wait": 1}).run(CASES[:3], tmp_path, progress=False)
    assert [result.status for result in load_run(tmp_path).results] == ["ok"]
    server.refusal = lambda request: None

    assert panel().run(CASES[:3], tmp_path, progress=False).summary.failed == 0


def test_one_prompt_that_always_breaks_the_server_is_no_outage(panel, server, tmp_path, short_pauses):
    server.respond = lambda r: Answer(status=500) if "day 1." in r.prompt else agreeable(r)
    for _ in range(2):
        run = panel(strategy="single").run(CASES[:3], tmp_path, progress=False)
        assert ["given up" in result.status for result in run.results] == [False, True, False]

    checks = [call for call in run.ledger() if call.role == "check"]
    assert checks
    assert not any("toes" in str(call.prompt) for call in checks)


def test_the_message_at_a_cap_tells_what_was_paid_from_what_is_held(panel, server, tmp_path):
    server.respond = lambda r: Answer("{}", drip_seconds=9) if len(server.requests) == 2 else agreeable(r)
    limits = {"prices": PRICES, "max_cost": 0.11, "timeout": 2}
    for _ in range(2):
        with pytest.raises(LimitError) as stopped:
            panel(concurrency=1, limits=limits).run(CASES, tmp_path, progress=False)
        calls = list(load_run(tmp_path).ledger())
        paid, held = sum(c.cost or 0 for c in calls), sum(c.at_most for c in calls if c.outcome == "failed")

        assert min(paid, held) > 0
        assert f"${paid:.4f} was paid and ${held:.4f} is held" in str(stopped.value)


def test_a_run_stops_when_its_first_cases_all_fail_alike(panel, server, tmp_path):
    server.respond = lambda request: Answer("Let me think", finish_reason="length")
    with pytest.raises(ModelError, match=r"first 4 cases all failed alike.*Raise max_tokens"):
        panel(concurrency=2).run(CASES, tmp_path, progress=False)
    assert len(server.requests) == 4 * 3 * 2
    server.respond = agreeable

    assert panel().run(CASES, tmp_path, progress=False).summary.failed == 0


def test_quick_failures_do_not_stop_a_run_whose_other_cases_are_slow(panel, server, tmp_path):
    flagged = Answer(status=400, error={"code": "content_filter", "message": "Filtered."})
    server.refusal = lambda request: None if "day 5." in request.prompt else flagged
    server.delay = 0.5

    assert panel(concurrency=6).run(CASES, tmp_path, progress=False).summary.failed == 11


def test_cases_that_always_fail_cannot_keep_the_next_try_from_the_others(panel, server, tmp_path):
    server.respond = lambda r: "no" if any(f"day {n}." in r.prompt for n in range(4)) else agreeable(r)
    with pytest.raises(ModelError, match="failed alike"):
        panel(concurrency=1).run(CASES[:6], tmp_path, progress=False)
    run = panel(concurrency=1).run(CASES[:6], tmp_path, progress=False)

    assert [result.status == "ok" for result in run.results] == [False] * 4 + [True] * 2


def test_a_run_that_began_well_stops_when_many_cases_in_a_row_fail_alike(panel, server, tmp_path):
    cases = [Case(id=f"c{n}", stages=[f"Numb toes, day {n}."]) for n in range(24)]
    server.respond = lambda request: agreeable(request) if "day 0." in request.prompt else "no"
    router = panel(strategy="single", concurrency=1)
    with pytest.raises(ModelError, match="last 20 cases all failed alike"):
        router.run(cases, tmp_path, progress=False)

    assert router.run(cases, tmp_path, progress=False).summary.failed == 23


@pytest.mark.parametrize(
    "fault",
    [
        Answer(status=404, error="The endpoint is offline."),
        Answer(status=429, error={"code": "insufficient_quota", "message": "Allocated quota exceeded."}),
    ],
)
def test_a_passing_fault_that_is_worded_as_a_lasting_one_ends_nothing(panel, server, case, fault):
    server.refusal = lambda request: fault if len(server.requests) == 4 else None

    assert panel().diagnose(case).usage.retries == 1


def test_a_403_for_every_prompt_ends_the_run_and_says_what_the_server_said(panel, server, tmp_path):
    server.refusal = lambda request: Answer(status=403, error="Your region is not supported.")
    with pytest.raises(ModelError, match="Your region is not supported"):
        panel().run(CASES, tmp_path, progress=False)

    assert load_run(tmp_path).results == []


def test_a_cost_above_the_list_price_is_reserved_from_then_on(panel, server, tmp_path):
    server.respond = lambda request: Answer(agreeable(request), usage={"cost": 0.3})
    with pytest.raises(LimitError, match=r"\$0.9000 was paid"):
        panel("openai/gpt-4o", concurrency=1, limits={"max_cost": 1}).run(CASES, tmp_path, progress=False)
