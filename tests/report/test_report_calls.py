"""Each opinion and conclusion opens to its own calls, and to no others."""

import base64
import json
import re
import shutil
import zlib
from collections import Counter
from itertools import count
from pathlib import Path

import pytest
from model_server import Answer, conclusion, opinion
from report_runs import HOSTILE, HOSTILE_ID, interrupted, texts, unfold

from expert_router import Case, InputError, LimitError, Limits, load_run, write_report
from expert_router.protocols import Hypothesis, Opinion, Profile, Routing

PROMISES = Path(__file__).parent.parent / "promises"


def numbered(fails=lambda request: None):
    """A server whose every reply has its own number, and whose experts never agree."""
    numbers = count(1000)

    def respond(request):
        mark = f"REPLY{next(numbers)}"
        if failure := fails(request):
            return failure
        if request.role == "chair":
            reply = conclusion("Frostbite") | {"conclusion": f"Frostbite. {mark}"}
        else:
            reply = opinion(f"Disease of {request.role}", explanation=mark, tests=["CBC"])
        return Answer(reply, message={"reasoning_content": f"Thought of {mark}"})

    return respond


def parts(scope, title):
    return texts(scope, f"h5:text-is('{title}') + pre")


def assert_each_has_its_own_reply(page, result):
    cards = unfold(page).locator(".opinion:has(> .prose)").all()
    marks = [opinion.reasoning for stage in result.stages for opinion in stage.opinions]
    assert [texts(card, "> .prose")[0] for card in cards] == marks
    assert [json.loads(parts(card, "Raw reply")[-1])["explanation"] for card in cards] == marks
    assert json.loads(parts(page.locator(".chair"), "Raw reply")[-1])["conclusion"] == result.conclusion


def everything_in(file):
    page = file.read_text("utf-8")
    packed = re.findall(r'id="packed-\d+">([^<]+)', page)
    return page + "".join(zlib.decompress(base64.b64decode(block)).decode() for block in packed)


def test_an_opinion_opens_to_its_prompt_reply_reasoning_tokens_and_cost(
    open_report, printed, panel, server, case, tmp_path
):
    server.respond = numbered()
    router = panel(top_k=1, limits=Limits(prices={"openai/scripted": (10, 100)}))
    run = router.run([case], tmp_path / "run", progress=False)
    page, call, sent = open_report(run, case.id), next(run.ledger()), server.requests[0].body["messages"]
    card = page.locator(".opinion").first
    spent = f"{call.prompt_tokens} tokens read, {call.completion_tokens} written, ${call.cost:.4f}"

    assert page.locator("pre").count() == 0
    assert_each_has_its_own_reply(page, run.results[0])
    assert texts(card, "pre") == [*(m["content"] for m in sent), "Thought of REPLY1000", call.reply]
    assert texts(card, ".spent") == [spent]
    short, full = printed(run, case.id), printed(run, case.id, prompts=True)
    assert (spent in short, "--prompts" in short, "Thought of" in short) == (True, True, False)
    assert [text for text in (*texts(page, "pre"), spent) if text not in full] == []


def test_a_debate_keeps_its_rounds_apart_through_retries_and_unusable_replies(
    open_report, panel, server, case, tmp_path
):
    asked = Counter()

    def fails(request):
        asked[request.role] += 1
        faults = {
            (0, 1): Answer(status=503, error={"message": "Busy."}),
            (1, 1): "Hard to say.",
            (2, 2): "No idea.",
            (2, 3): "Still no idea.",
        }
        return faults.get((list(asked).index(request.role), asked[request.role]))

    server.respond = numbered(fails)
    run = panel(strategy="debate").run([case], tmp_path / "run", progress=False)
    page = open_report(run, case.id)

    assert_each_has_its_own_reply(page, run.results[0])
    lost = page.locator(".opinion:has(.warning)")
    assert (texts(lost, "h4 small"), parts(lost, "Raw reply")) == (
        [" Round 2"],
        ["No idea.", "Still no idea."],
    )
    assert parts(page.locator(".opinion:has-text('Hard to say.')"), "Raw reply")[0] == "Hard to say."
    assert "Call 2 of 2: retry 1" in page.locator(".opinion:has-text('Busy.')").inner_text()
    assert page.locator(".call").count() == run.results[0].usage.calls


def test_an_expert_who_fails_and_then_answers_has_each_reply_in_its_round(
    open_report, panel, server, case, tmp_path
):
    class Twice:
        async def route(self, situation):
            experts = ("neurology", "cardiology") if situation.round else ("dermatology", "neurology")
            return Routing(experts=experts, discuss=True, again=not situation.round)

    def fails(request):
        return "neurology" in request.role and "discussion so far" not in request.prompt and "Pass."

    server.respond = numbered(fails)
    run = panel(router=Twice()).run([case], tmp_path / "run", progress=False)
    page = open_report(run, case.id)

    assert_each_has_its_own_reply(page, run.results[0])
    assert texts(page, ".opinion:has(.warning) h4") == ["neurology Round 1"] * 2


def test_a_refused_schema_stays_with_its_opinion(open_report, panel, server, case, tmp_path):
    refusal = Answer(status=400, error={"message": "response_format is not supported"})
    server.respond = numbered(lambda request: "response_format" in request.body and refusal)
    run = panel(strategy="debate").run([case], tmp_path / "run", progress=False)

    assert_each_has_its_own_reply(open_report(run, case.id), run.results[0])


@pytest.mark.parametrize("cache", [True, False])
def test_a_resumed_run_shows_the_try_that_counted(open_report, panel, server, case, tmp_path, cache):
    is_down = True
    server.respond = numbered(lambda request: is_down and request.role == "chair" and "STALE")
    failed = panel().run([case], tmp_path / "run", progress=False, cache=cache)
    page = unfold(open_report(failed, case.id))
    assert "at the conclusion. There was no usable answer from the chair." in page.inner_text(".failure")
    assert parts(page.locator(".chair"), "Raw reply") == ["STALE"] * 2

    is_down = False
    run = panel().run([case], tmp_path / "run", progress=False, cache=cache)
    page = open_report(run, case.id)

    assert_each_has_its_own_reply(page, run.results[0])
    assert "STALE" not in everything_in(run.path / "report.html")
    assert {"from the cache" in spent for spent in texts(page, ".opinion .spent")} == {cache}


@pytest.mark.parametrize("ending", ["fails", "is stopped"])
def test_a_later_try_that_left_no_result_is_not_shown(open_report, panel, server, case, tmp_path, ending):
    asked, is_later = {}, False

    def fails(request):
        asked.setdefault(request.role, len(asked))
        return (asked[request.role] == 0 or (is_later and request.role == "chair")) and "Pass."

    server.respond = numbered(fails)
    first = panel().run([case], tmp_path / "run", progress=False, cache=False).results[0]
    is_later = True
    if ending == "fails":
        panel().run([case], tmp_path / "run", progress=False, cache=False)
    else:
        with pytest.raises(LimitError):
            capped = panel(limits=Limits(max_calls=first.usage.calls + 2))
            capped.run([case], tmp_path / "run", progress=False, cache=False)
    run = load_run(tmp_path / "run")

    assert run.results == [first]
    assert len(list(run.ledger())) > first.usage.calls
    assert_each_has_its_own_reply(open_report(run, case.id), first)


def test_seeking_has_turns_and_the_gatekeepers_calls(open_report, printed, panel, server, tmp_path):
    server.respond = numbered(
        lambda request: request.role == "gatekeeper" and {"items": ["I1"], "refused": False}
    )
    case = Case(id="1", stages=[["Numb toes.", "Blood count: normal.", "ECG: normal."]])
    router = panel(seek=True, top_k=1, gatekeeper_model="openai/keeper", gatekeeper_api_base=server.url)
    run = router.run([case], tmp_path / "run", progress=False)
    page, turns = open_report(run, "1"), run.results[0].stages[0].inquiry.turns

    assert_each_has_its_own_reply(page, run.results[0])
    assert len(turns) > 1
    assert texts(page, ".opinion h4 small") == [
        f" Turn {n}" for n, t in enumerate(turns, 1) for _ in t.experts
    ]
    assert not re.search(r"Round|reply \d of", page.inner_text("#case") + printed(run, "1"))
    assert set(texts(page, ".caller h4")) == {"the gatekeeper"}
    assert "127.0.0.1" not in everything_in(run.path / "report.html")


def test_a_stage_that_the_router_failed_says_so(open_report, printed, panel, server, case, tmp_path):
    server.respond = lambda request: "Anyone."
    run = panel(strategy="llm").run([case], tmp_path / "run", progress=False)
    page = unfold(open_report(run, case.id))

    for shown in (page.inner_text(".timeline > li"), printed(run, case.id, prompts=True)):
        assert "The case failed at this stage. There was no usable answer from the router." in shown
        assert "Anyone." in shown
        assert "obody was consulted" not in shown


@pytest.mark.parametrize("checks", [(1, 1), (0, 2)], ids=["regular", "irregular"])
def test_an_own_experts_several_calls_go_to_a_round_only_if_that_is_clear(
    open_report, panel, server, tmp_path, checks
):
    class Careful:
        profile = Profile(id="careful", field="cold injury")

        async def consult(self, brief, context):
            heard = len(brief.discussion)
            said = await context.ask(f"What is it? You have heard {heard}.")
            for number in range(checks[heard]):
                await context.ask(f"Check {number}: {said}")
            return Opinion(hypotheses=[Hypothesis(name="Frostbite", probability=0.5)], reasoning=said)

    class Twice:
        async def route(self, situation):
            return Routing(experts=("careful",), discuss=True, again=not situation.round)

    server.respond = lambda r: conclusion("Frostbite") if r.role else f"Answer {len(server.requests)}"
    router = panel(experts=[Careful()], router=Twice())
    run = router.run([Case(id="1", stages=["Numb toes."])], tmp_path / "run", progress=False)
    page = unfold(open_report(run, "1"))
    shown = [parts(card, "Raw reply") for card in page.locator(".opinion").all()]

    if checks == (1, 1):
        assert shown == [["Answer 1", "Answer 2"], ["Answer 3", "Answer 4"]]
    else:
        assert (shown, texts(page, ".caller h4")) == ([[], []], ["careful"] * 4)


def test_a_prompt_stays_text(open_report, printed, ward_run):
    page = unfold(open_report(ward_run, HOSTILE_ID))

    assert json.loads(parts(page, "Raw reply")[0])["explanation"] == HOSTILE
    assert (page.locator("main :is(img, script)").count(), page.evaluate("window.hacked")) == (0, None)
    assert "\x1b" not in printed(ward_run, HOSTILE_ID, prompts=True)


def test_no_key_or_address_that_a_server_echoes_is_shown(printed, panel, server, case, tmp_path, monkeypatch):
    monkeypatch.setenv("EXPERT_ROUTER_API_KEY", "sk-very-secret-key")
    echo = f"sk-very-secret-key may not use {server.url}/chat on 127.0.0.1"
    replies = iter([echo, Answer(status=400, error={"message": f"The context length is exceeded: {echo}"})])
    server.respond = lambda request: next(replies)
    run = panel(top_k=1).run([case], tmp_path / "run", progress=False)

    for shown in (everything_in(write_report(run)), printed(run, case.id, prompts=True)):
        assert "may not use" in shown
        assert ("very-secret" in shown, "127.0.0.1" in shown) == (False, False)


def test_a_report_for_sharing_has_no_prompts(command_here, open_report, ward_run, tmp_path):
    written = command_here("report", ward_run.path, "--no-prompts", "--out", "out/shared.html")
    shared, whole = everything_in(tmp_path / "out/shared.html"), everything_in(write_report(ward_run))

    assert "still holds the cases' text" in written.stderr
    for private in ("You are a physician", "not JSON", "explanation"):
        assert (private in whole, private in shared) == (True, False)
    page = open_report(ward_run, "ward-1", prompts=False, path=tmp_path / "page.html")
    assert (page.locator(".calls").count(), page.locator(".spent").count()) == (0, 7)
    assert "You are a physician" in command_here("show", ward_run.path, "ward-1", "--prompts").stdout


def test_a_report_cannot_take_the_place_of_the_results(ward_run):
    with pytest.raises(InputError, match=r"should end in \.html"):
        write_report(ward_run, path=ward_run.path / "results.jsonl")


@pytest.mark.parametrize("folder", sorted(PROMISES.glob("format-*/run")), ids=lambda path: path.parent.name)
def test_an_old_folder_shows_its_calls_and_is_not_written_to(open_report, tmp_path, folder):
    copy = shutil.copytree(folder, tmp_path / "run")
    before = {file: file.read_bytes() for file in copy.iterdir()}
    copy.chmod(0o500)
    result = load_run(copy).results[0]

    page = unfold(open_report(copy, result.case_id, path=tmp_path / "old.html"))

    copy.chmod(0o700)
    assert page.locator(".call").count() == result.usage.calls
    assert {file: file.read_bytes() for file in copy.iterdir()} == before


@pytest.mark.parametrize("is_finished", [True, False])
@pytest.mark.parametrize("damage", ["missing", "garbled", "cut short"])
def test_a_lost_ledger_leaves_the_rest(open_report, printed, ward_run, tmp_path, damage, is_finished):
    copy = tmp_path / "run"
    shutil.copytree(ward_run.path, copy) if is_finished else interrupted(ward_run, copy, 2)
    ledger = copy / "calls.sqlite"
    if damage == "missing":
        ledger.unlink()
    else:
        ledger.write_bytes(b"no database" * 500 if damage == "garbled" else ledger.read_bytes()[:5000])

    page = open_report(copy, "ward-1")

    assert (page.locator(".opinion").count(), page.locator(".calls").count()) == (6, 0)
    for shown in (page.inner_text("#case"), printed(copy, "ward-1")):
        assert "is missing or damaged" in shown
