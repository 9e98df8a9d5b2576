from itertools import islice

import pytest
from model_server import conclusion, opinion
from typer.testing import CliRunner
from ward_chart import CASE, MARKS

from expert_router import Case, ExpertRouter, InputError, LimitError, Seeking, compare, load_run
from expert_router.cli import app
from expert_router.protocols import Answer

UNGUARDED = {"closure_guard": False, "second_opinion_guard": False}


def asking(*tests, name="Frostbite", probability=0.6, **fields):
    def respond(request):
        if request.role == "chair":
            return conclusion(name)
        return opinion(tests=tests, **fields) | {"hypotheses": [{"name": name, "probability": probability}]}

    return respond


def requests(result):
    return [request for stage in result.stages for turn in stage.inquiry.turns for request in turn.requests]


def test_no_prompt_holds_an_unreleased_item_or_a_reference(panel, server):
    server.respond = asking("the diagnosis", "CBC", "foot X-ray")

    result = panel(seek=True).diagnose(CASE)

    assert [(r.text, r.outcome) for r in requests(result)] == [
        ("the diagnosis", "refused"),
        ("CBC", "released"),
        ("foot X-ray", "not yet"),
    ]
    assert [request.text for request in result.stages[1].inquiry.delivered] == ["foot X-ray"]
    seen = [tuple(mark for mark in MARKS if mark in request.prompt) for request in server.requests]
    assert seen == [()] * 3 + [("COUNTMARK",)] * 3 + [("COUNTMARK", "RAYMARK")] * 4
    everything = str([request.body for request in server.requests])
    assert not any(
        word in everything for word in ("Zanzibar", "Trench", "Chilblains", "Rewarm", "Skin biopsy")
    )
    assert result.usage.calls == len(server.requests)


def test_wordings_of_one_request_are_merged_and_never_sent_again(panel, server):
    wordings = iter(["CBC", "full blood count", "FBC"] * 9)
    server.respond = lambda request: asking(next(wordings))(request)

    result = panel(seek=UNGUARDED).diagnose(CASE)

    [request] = requests(result)
    assert (request.item, len(request.by)) == ("Full blood count", 3)
    assert result.stages[0].inquiry.turns[1].repeats == 1


def test_each_part_of_a_request_is_answered_in_one_turn_and_counted(panel, server):
    server.respond = asking("CBC, skin examination, social history and EEG", "ECG")

    result = panel(seek=UNGUARDED, top_k=1, stop_after=1).diagnose(CASE)

    assert [[(r.text, r.item) for r in turn.requests] for turn in result.stages[0].inquiry.turns] == [
        [
            ("CBC", "Full blood count"),
            ("skin examination", "Skin examination"),
            ("social history", "Social history"),
            ("EEG", None),
        ],
        [("ECG", None)],
        [],
    ]
    assert len(requests(panel(seek={"budget": 3}, top_k=1, stop_after=1).diagnose(CASE))) == 3


def test_parts_that_one_item_answers_are_one_request(panel, server):
    server.respond = lambda request: asking(*["LDH and uric acid"] * ("900" not in request.prompt))(request)
    results = {"modality": "tests", "topic": "Lysis screen", "text": "LDH 900 U/L, uric acid 11 mg/dL."}

    result = panel(seek=UNGUARDED, top_k=1).diagnose(Case(id="1", stages=[["Tired.", results]]))

    assert [(r.outcome, r.item) for r in requests(result)] == [("released", "Lysis screen")]


def test_the_experts_are_told_where_a_repeat_stands(panel, server):
    server.respond = asking("CBC", "haemoglobin")

    result = panel(seek=UNGUARDED, top_k=1, stop_after=1).diagnose(CASE)

    assert [(r.outcome, r.item) for r in requests(result)][1:] == [("repeat", None)]
    assert '"haemoglobin": you have it already ("Full blood count, in E2")' in server.requests[1].prompt


@pytest.mark.parametrize("strategy", ["sparse", "adaptive", "single", "debate"])
@pytest.mark.parametrize("budget", [0, 3])
def test_the_budget_is_shared_between_stages_and_never_passed(panel, server, strategy, budget):
    names = (f"assay of factor q{letter}{other}z" for letter in "abcdefghij" for other in "abcdefghijklmnop")
    server.respond = lambda request: asking(*islice(names, 3))(request)

    result = panel(strategy=strategy, seek={"budget": budget}).diagnose(CASE)

    sent = [sum(len(turn.requests) for turn in stage.inquiry.turns) for stage in result.stages]
    assert sent == ([2, 1] if budget else [0, 0])


def test_the_cap_on_calls_holds(panel, server):
    server.respond = asking("CBC", "skin examination", "social history", probability=0.1)

    result = panel(seek=True, max_calls_per_case=6).diagnose(CASE)

    assert requests(result)
    assert result.usage.calls == len(server.requests) <= 6


@pytest.mark.parametrize(
    ("guard", "probability", "asks"), [(True, 0.2, True), (True, 0.9, False), (False, 0.2, False)]
)
def test_the_closure_guard_asks_while_the_panel_is_unsure(panel, server, guard, probability, asks):
    server.respond = asking(probability=probability)

    result = panel(seek=Seeking(budget=4, closure_guard=guard)).diagnose(CASE)

    assert [request.by for request in requests(result)] == [("guard",)] * 4 * asks


def doubting(request):
    if "SKINMARK" in request.prompt:
        held = {"name": "Frostbite", "probability": 0.6, "opposing": ["E2"]}
        return conclusion("Frostbite") if request.role == "chair" else opinion() | {"hypotheses": [held]}
    return asking("skin examination")(request)


@pytest.mark.parametrize("guard", [True, False])
def test_the_second_opinion_guard_calls_a_fresh_expert(panel, server, guard):
    server.respond = doubting

    result = panel(strategy="fixed", seek={"second_opinion_guard": guard}).diagnose(CASE)

    first, second = result.stages[0].inquiry.turns
    assert (first.contradicted, second.contradicted) == (None, "Frostbite")
    assert len(set(second.experts) - set(first.experts)) == guard


def thorough(request):
    wanted = {"SOCIALMARK": "social history", "SKINMARK": "skin examination", "COUNTMARK": "CBC"}
    return asking(*(text for mark, text in wanted.items() if mark not in request.prompt))(request)


@pytest.mark.parametrize(
    ("respond", "flags"),
    [
        (thorough, set()),
        (asking(probability=0.9), {"satisficing"}),
        (asking(probability=0.2), {"premature_closure"}),
        (
            lambda r: (
                doubting(r)
                if r.role == "chair"
                else doubting(r) | thorough(r) | {"ruled_out": [{"name": "Frostbite"}]}
            ),
            {"anchoring"},
        ),
    ],
)
def test_each_flag_fires_on_its_own_failure_alone(panel, server, tmp_path, respond, flags):
    server.respond = respond

    [grade] = panel(seek=UNGUARDED).run([CASE], tmp_path / "run", progress=False).grades

    assert {name for name, value in grade.process if value is True} == flags


def test_process_measures_prices_and_round_scores(panel, server, tmp_path):
    plan = [
        {"kind": "Plan", "name": "Rewarm the feet in water"},
        {"kind": "medication", "name": "not asked for"},
    ]
    reply = opinion(
        "Trench foot", "Scurvy", "Gout", "Chilblains", decisions=plan, tests=["skin exam", "FBC", "EEG"]
    )
    server.respond = lambda request: conclusion("Gout") if request.role == "chair" else reply
    prices = {"laboratory tests": 40, "blood count": 15, "other": 5}

    run = panel(seek=UNGUARDED | {"prices": prices}).run([CASE], tmp_path / "run", progress=False)

    process, scores = run.grades[0].process, run.summary.stage_scores
    assert (process.requests, process.obtained, process.cost) == (3, 0.4, 20)
    assert (process.precision, process.recall) == (0.3333, 1)
    assert [decision.name for decision in run.results[0].stages[0].decisions] == [plan[0]["name"]]
    # Chilblains comes third after the leader, and only as many count as the reference has.
    assert (scores["diagnosis"], scores["differential"], scores["plan"]) == (
        1,
        pytest.approx(0.5, abs=0.1),
        1,
    )


def test_a_capped_run_resumes_to_the_same_result(panel, server, tmp_path):
    server.respond = thorough
    with pytest.raises(LimitError):
        panel(seek=True, limits={"max_calls": 4}).run([CASE], tmp_path / "run", progress=False)

    run = panel(seek=True).run([CASE], tmp_path / "run", progress=False)

    assert run.summary.paid.calls == len(server.requests) == run.results[0].usage.calls
    assert run.results[0].stages == panel(seek=True).diagnose(CASE).stages
    with pytest.raises(InputError, match="budget was 12 and is now 2"):
        panel(seek={"budget": 2}).run([CASE], tmp_path / "run")


def test_a_panel_that_the_cap_stopped_is_not_blamed(panel, server, tmp_path):
    server.respond = asking("CBC", probability=0.9)

    [grade] = (
        panel(seek=True, stop_after=1, max_calls_per_case=4)
        .run([CASE], tmp_path / "run", progress=False)
        .grades
    )

    assert (grade.process.requests, grade.process.failings) == (0, ())


def test_the_estimate_counts_the_turns(panel, server):
    assert panel(seek=True).estimate([CASE]).calls > panel().estimate([CASE]).calls
    assert server.requests == []


def test_knowledge_experts_ask_for_what_separates_their_hypotheses():
    def asked(opening):
        result = ExpertRouter(seek={"budget": 60, "confidence": 1}).diagnose(Case(id="1", stages=[opening]))
        return [request.text for request in requests(result)]

    heart = asked("A 30-year-old man has syncope on exertion, palpitations and cardiomyopathy.")
    brain = asked("A 3-year-old girl has seizures, ataxia and developmental regression.")

    assert len(set(heart)) == len(heart)
    assert heart.index("ECG") < heart.index("EEG")
    assert brain.index("EEG") < brain.index("ECG")


def test_an_own_source_is_given_no_reference():
    class Oracle:
        guide = "Anything."

        def __init__(self, case):
            self.known = case.model_dump_json()

        def answer(self, request, stage, held):
            return Answer(outcome="released", item=request, evidence=self.known)

        def available(self, stage):
            return ()

    result = ExpertRouter(seek={"budget": 1}, source=Oracle).diagnose(CASE)

    released = result.stages[0].evidence[-1].text
    assert "BIOPSYMARK" in released
    assert "Zanzibar" not in released
    assert "Trench" not in released


def test_the_command_seeks_and_compares_with_all_evidence_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prices.csv").write_text("Test;Price\nimaging;99,50\nother;2\n")

    def command(line):
        return CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout

    command("run examples --limit 2 --out given")
    assert "premature closure" in command(
        "run examples --limit 2 --out sought --seek --budget 4 --test-prices prices.csv"
    )

    assert load_run("sought").info.settings.seek == Seeking(budget=4, prices={"imaging": 99.5, "other": 2})
    given, sought = compare("given", "sought").arms
    assert (given.measures, sought.measures["seeking: requests"].value) == ({}, 4)
    assert "seeking: obtained" in command("compare given sought --full")
    assert "Requests" in command("show sought example-1")
    with pytest.raises(InputError, match="--seek"):
        command("run examples --out other --budget 4")
