import json
import multiprocessing
import re

import pytest

from expert_router import Scorer


def fact(verdict, role="diagnosis", prediction="Tetanus", reference="Botulism"):
    return {"reference": reference, "prediction": prediction, "role": role, "verdict": verdict}


def asked(request):
    return [
        json.loads(text)
        for text in re.findall(r"^Prediction: (.*)$", request.body["messages"][-1]["content"], re.M)
    ]


@pytest.fixture
def judge(server):
    return Scorer(model="openai/judge", api_base=server.url)


@pytest.mark.parametrize(
    ("facts", "verdict"),
    [
        ([fact("subtype"), *(fact("extra", "complication", f"x{n}", "") for n in range(6))], "correct"),
        ([fact("same"), fact("missed", "stage", "", "stage II")], "correct"),
        ([fact("same"), fact("contradiction", "stage", "M1", "M0")], "partly"),
        ([fact("same"), fact("extra", "diagnosis", "rabies", "")], "partly"),
        ([fact("parent")], "partly"),
        ([fact("related")], "wrong"),
    ],
)
def test_a_judges_verdicts_follow_the_same_rule(server, judge, facts, verdict):
    server.respond = lambda request: {"facts": facts}
    score = judge.score("Tetanus", "Botulism")

    assert score.verdict == verdict
    assert score.f1 > 0


def test_a_judge_ranks_what_is_only_considered(server, judge):
    facts = [
        fact("extra", reference=""),
        fact("extra", "alternative", "Rabies", ""),
        fact("considered", prediction="Botulism"),
    ]
    server.respond = lambda request: {"facts": facts}
    score = judge.score("1. Tetanus 2. Rabies 3. Botulism", "Botulism")

    assert (score.verdict, score.rank) == ("wrong", 3)


def test_without_a_diagnosis_a_judges_facts_weigh_alike(server, judge):
    server.respond = lambda request: {
        "facts": [fact("same", "finding"), fact("missed", "cause", "", "a fall")]
    }

    assert judge.score("A bruise.", "A bruise from a fall.").recall == 0.5


def test_several_pairs_share_a_call_and_one_left_out_is_asked_alone(server, judge):
    def respond(request):
        verdicts = [{"facts": [fact("same" if text.endswith("0") else "parent")]} for text in asked(request)]
        return (
            {"pairs": [{"pair": n, **v} for n, v in enumerate(verdicts[:4], 1)]}
            if verdicts[1:]
            else verdicts[0]
        )

    server.respond = respond
    scores = judge.score_all([(f"<think>Hm.</think>Answer {n}{n % 2}", "Botulism") for n in range(7)])

    assert [score.f1 for score in scores] == [1, 0.7, 1, 0.7, 1, 0.7, 1]
    assert sorted(len(asked(request)) for request in server.requests) == [1, 2, 5]
    assert all(text.startswith("Answer") for request in server.requests for text in asked(request))


def test_the_signature_tells_judges_at_two_addresses_apart_and_shows_neither():
    one, other = (
        Scorer(model="openai/judge", api_base=f"http://127.0.0.1:{port}/v1").signature for port in (9, 10)
    )

    assert one != other
    assert "127.0.0.1" not in one


def test_a_judge_that_was_kept_busy_works_in_a_forked_child(server, judge):
    server.respond = lambda request: {"facts": [fact("same")]}
    pairs = [(f"Tetanus {number} {'x' * 1500}", "Botulism") for number in range(12)]
    judge.score_all(pairs)
    child = multiprocessing.get_context("fork").Process(target=judge.score_all, args=(pairs,), daemon=True)
    child.start()
    child.join(120)

    assert (child.exitcode, len(server.requests)) == (0, 24)
