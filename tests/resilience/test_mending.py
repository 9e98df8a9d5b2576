"""What one try leaves undone or damaged, the next mends."""

import json
import sqlite3
from contextlib import closing

import pytest
from model_server import Answer, ModelServer, agreeable, conclusion, opinion

from expert_router import Case, InputError, LimitError, Scorer, load_run, show_case, write_report
from expert_router.protocols import Opinion, Profile

CASES = [
    Case(id=f"c{n}", reference="Frostbite", stages=[f"Numb toes, day {n}.", "Blisters on the toes."])
    for n in range(3)
]
FILTERED = Answer(status=400, error={"code": "content_filter", "message": "The prompt was filtered."})
FLAGGED = Answer(
    status=403,
    error={"code": 403, "message": "Your input was flagged.", "metadata": {"flagged_input": "my API key"}},
)


def answers(run):
    return [result.model_dump(exclude={"usage"}) for result in run.results]


@pytest.fixture
def go(panel, tmp_path):
    return lambda **options: panel().run(CASES, tmp_path / "run", **{"progress": False} | options)


@pytest.fixture
def unbroken(panel, server, tmp_path):
    run = panel().run(CASES, tmp_path / "unbroken", progress=False)
    server.requests.clear()
    return run


def loses_one_expert_at_the_last_stage(server):
    lost = []

    def respond(request):
        if "day 1" in request.prompt and "Blisters" in request.prompt:
            lost.append(request.role)
            return "no idea" if request.role == lost[0] else agreeable(request)
        return agreeable(request)

    server.respond = respond
    return lost


def test_an_incomplete_case_is_shown_and_then_finished_from_the_cache(go, server, unbroken, capsys):
    lost = loses_one_expert_at_the_last_stage(server)
    summary = go(progress=True).summary
    assert (summary.failed, summary.incomplete) == (0, 1)
    assert "incomplete" in capsys.readouterr().out
    server.requests.clear()
    server.respond = agreeable
    run = go()

    assert (run.summary.incomplete, answers(run)) == (0, answers(unbroken))
    assert [request.role for request in server.requests] == [lost[0], "chair"]


def test_an_incomplete_answer_is_not_given_up_for_a_failure(go, server):
    loses_one_expert_at_the_last_stage(server)
    before = answers(go())
    server.respond = lambda request: "no idea"

    assert answers(go(cache=False)) == before


@pytest.mark.parametrize("seek", [False, True])
def test_a_failed_case_keeps_its_failing_stage(panel, server, tmp_path, capsys, seek):
    server.respond = lambda r: (
        f"{r.role} has no idea"
        if "Blisters on" in r.prompt
        else agreeable(r) | {"tests": ["Examine the toes for blisters"]}
    )
    exam = {"modality": "exam", "text": "Blisters on the toes.", "topic": "examination of the toes"}
    case = Case(id="c", stages=[["Numb toes.", exam]] if seek else ["Numb toes.", [exam]])
    run = panel(seek=seek).run([case], tmp_path, progress=False)
    (result,) = run.results
    stage = result.stages[-1]

    assert (result.status.startswith("failed"), len(result.stages)) == (True, 1 if seek else 2)
    assert ("Blisters" in stage.evidence[-1].text, stage.differential) == (True, ())
    assert len(stage.failures) == 3
    assert all(f.expert in stage.experts and "no JSON" in f.cause for f in stage.failures)
    assert (len(stage.opinions), bool(stage.inquiry)) == (3 * seek, seek)
    show_case(run, "c")
    assert f"{stage.failures[0].expert} gave no opinion" in capsys.readouterr().out


def test_a_case_that_fails_before_anyone_is_woken_keeps_the_evidence(panel, server, tmp_path):
    server.respond = lambda request: FILTERED
    (result,) = panel(strategy="llm").run(CASES[:1], tmp_path, progress=False).results

    assert [(e.id, e.text) for stage in result.stages for e in stage.evidence] == [
        ("E1", "Numb toes, day 0.")
    ]


@pytest.mark.parametrize("name", [".47", "Frost\ud83dbite", "\udc00", "9" * 900, "\0"], ids=range(5))
@pytest.mark.parametrize("is_escaped", [True, False])
def test_a_strange_name_stops_nothing(panel, server, tmp_path, name, is_escaped):
    reply = opinion(name, "Trisomy 21") | conclusion(name) | {"conclusion": name}
    server.respond = lambda request: json.dumps(reply, ensure_ascii=is_escaped)
    run = panel(top_k=1).run(CASES[:1], tmp_path, progress=False)

    assert (run.summary.failed, run.summary.figures.correct) == (0, 0)
    assert len(list(run.ledger())) == 3
    assert write_report(run).exists()


@pytest.mark.parametrize(
    "reply",
    [
        conclusion("Frostbite") | {"conclusion": "It fits. " * 7000},
        conclusion("Frostbite " * 6000),
        '{"conclusion": ' + "[" * 100_000,
        '{"conclusion": ' + "9" * 5000 + "}",
        Answer(status=400, error={"message": "Bad \ud83d"}),
    ],
    ids=["long conclusion", "long name", "deep", "long number", "surrogate in an error"],
)
def test_one_bad_reply_fails_its_case_and_is_not_replayed(go, server, reply):
    server.respond = lambda r: reply if r.role == "chair" and "day 1" in r.prompt else agreeable(r)
    assert [result.status == "ok" for result in go().results] == [True, False, True]
    server.respond = agreeable

    assert go().summary.figures.correct == 1


def test_a_stored_conclusion_too_long_to_score_leaves_only_itself_unscored(unbroken):
    file = unbroken.path / "results.jsonl"
    first, *rest = file.read_text().splitlines()
    file.write_text("\n".join([json.dumps(json.loads(first) | {"conclusion": "x" * 60_000}), *rest, ""]))
    run = load_run(unbroken.path)

    assert run.rescore().figures.correct == 1
    assert [grade.score.f1 is None for grade in run.grades] == [True, False, False]


@pytest.mark.parametrize("refusal", [FILTERED, FLAGGED])
def test_a_flagged_prompt_fails_its_case_alone(go, server, refusal):
    server.respond = lambda request: refusal if "day 1" in request.prompt else agreeable(request)
    first, second, third = go().results

    assert (first.status, third.status) == ("ok", "ok")
    assert "content filter" in second.status
    assert "key for" not in second.status


def test_a_403_in_any_words_fails_its_case_alone_while_other_prompts_are_answered(go, server):
    refusal = Answer(status=403, error="Failed check: BIO")
    server.respond = lambda request: refusal if "day 0" in request.prompt else agreeable(request)

    assert ["Failed check" in result.status for result in go().results] == [True, False, False]


@pytest.mark.parametrize("refusal", [FILTERED, FLAGGED])
def test_a_flagged_pair_is_left_unscored_until_the_judge_takes_it(panel, server, tmp_path, refusal):
    server.respond = lambda r: (
        conclusion("Chilblains") if r.role == "chair" and "day 1" in r.prompt else agreeable(r)
    )
    fact = {"reference": "Frostbite", "prediction": "Frostbite", "role": "diagnosis", "verdict": "same"}
    with ModelServer() as judge:
        judge.respond = lambda request: refusal if "Chilblains" in request.prompt else {"facts": [fact]}
        router = panel(judge_model="openai/judge", judge_api_base=judge.url)
        with pytest.warns(UserWarning, match="left 1 of 3 cases unscored.*content filter"):
            router.run(CASES, tmp_path, progress=False)
        assert [grade.verdict for grade in load_run(tmp_path).grades] == ["correct", "not scored", "correct"]
        assert (
            "content filter"
            in Scorer(model="openai/judge", api_base=judge.url).score("Chilblains", "Gout").note
        )
        judge.respond = lambda request: {"facts": [fact]}

        assert router.run(CASES, tmp_path, progress=False).summary.figures.not_scored == 0


DAMAGE = {
    "missing": lambda file: file.unlink(),
    "empty": lambda file: file.write_bytes(b""),
    "cut": lambda file: file.write_bytes(file.read_bytes()[:-200]),
    "short of a line": lambda file: file.write_bytes(b"".join(file.read_bytes().splitlines(True)[:-1])),
}


@pytest.mark.filterwarnings("ignore:.*are made again")
@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["grades.jsonl", "summary.json"])
def test_derived_files_are_made_again(panel, server, unbroken, name, damage):
    file = unbroken.path / name
    before = file.read_bytes()
    DAMAGE[damage](file)
    opened = load_run(unbroken.path)

    assert (opened.summary, opened.grades) == (unbroken.summary, unbroken.grades)
    assert write_report(unbroken.path).exists()
    panel().run(CASES, unbroken.path, progress=False)
    assert (file.read_bytes(), server.requests) == (before, [])


@pytest.mark.parametrize(
    "damaged",
    [b"\0\0\xff\n", b'{"case_id": "c1", "status": "ok", "stages": 5}\n', b'{"case_id": "cl"}\n'],
)
def test_a_damaged_line_of_results_is_set_aside_and_done_again(panel, server, unbroken, damaged):
    expected, file = answers(unbroken), unbroken.path / "results.jsonl"
    first, _, third = file.read_bytes().splitlines(keepends=True)
    file.write_bytes(first + damaged + third)
    with pytest.warns(UserWarning, match=r"Line 2 of .*results\.damaged-1\.jsonl"):
        run = panel().run(CASES, unbroken.path, progress=False)

    assert (answers(run), server.requests) == (expected, [])
    assert (run.path / "results.damaged-1.jsonl").read_bytes() == damaged


@pytest.mark.parametrize("start", [0, 4096])
def test_a_damaged_ledger_is_set_aside_and_its_cost_still_counts(panel, server, tmp_path, start):
    router, file = panel(limits={"prices": {"openai/scripted": (10, 10)}}), tmp_path / "calls.sqlite"
    paid = router.run(CASES[:2], tmp_path, progress=False).summary.paid.cost
    file.write_bytes(broken := file.read_bytes()[:start] + b"\xff" * 9000)
    with pytest.warns(UserWarning, match="calls.damaged-1.sqlite"):
        run = router.run(CASES, tmp_path, progress=False)

    assert (run.summary.cases, run.summary.failed, run.summary.paid.cost) == (3, 0, None)
    assert next(run.ledger()).at_most == pytest.approx(paid)
    assert (tmp_path / "calls.damaged-1.sqlite").read_bytes() == broken


def test_a_damaged_shared_cache_or_reply_is_replaced_but_another_file_is_left_alone(panel, server, tmp_path):
    def go(out, cache):
        return panel().run(CASES[:1], tmp_path / out, cache=tmp_path / cache, progress=False)

    for name in ("replies.sqlite", "notes.txt"):
        (tmp_path / name).write_text("Not a database. " * 20)
    with pytest.raises(InputError, match="not a database"):
        go("a", "notes.txt")
    with pytest.warns(UserWarning, match="replies.damaged-1.sqlite"):
        go("a", "replies.sqlite")
    with closing(sqlite3.connect(tmp_path / "replies.sqlite")) as cache, cache:
        cache.execute("UPDATE replies_1 SET reply = '{' WHERE rowid = 1")
    with pytest.warns(UserWarning, match="asked for again"):
        assert go("b", "replies.sqlite").summary.usage.cached == 6


def test_a_reply_that_trips_an_expert_of_ones_own_is_not_replayed(panel, server, tmp_path):
    class Counter:
        profile = Profile(id="counter", field="counting")

        async def consult(self, brief, context):
            probability = float(await context.ask("How likely?"))
            return Opinion(hypotheses=[{"name": "Frostbite", "probability": probability}])

    router = panel(experts=[Counter()], strategy="dense", stop_after=1)
    for said, failed in (("quite", 1), ("0.5", 0)):
        server.respond = lambda request, said=said: agreeable(request) if request.role else said

        assert router.run(CASES[:1], tmp_path, progress=False).summary.failed == failed


@pytest.mark.parametrize("damage", ["missing", "empty"])
def test_a_lost_ledger_does_not_give_back_the_cap(panel, server, tmp_path, damage):
    limits = {"prices": {"openai/scripted": (10, 10)}, "max_tokens": 100}
    paid = panel(limits=limits).run(CASES[:2], tmp_path, progress=False).summary.paid.cost
    DAMAGE[damage](tmp_path / "calls.sqlite")
    server.requests.clear()
    assert load_run(tmp_path).rescore().paid.cost is None
    with pytest.warns(UserWarning, match="missing or empty"), pytest.raises(LimitError):
        panel(limits=limits | {"max_cost": paid}).run(CASES, tmp_path, progress=False)

    assert server.requests == []
