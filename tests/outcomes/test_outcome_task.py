"""Predicting an outcome with a model."""

import json
import math
import random

import pytest
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from model_server import Answer, calling_in_words, risk
from PIL import Image

from expert_router import Case, ExpertRouter, InputError, ModelError, calibrate, load_run, write_prompts
from expert_router.protocols import Opinion, Profile

QUESTION = "Will she be back within 30 days?"


def ward_case(name="a", happened=True, note="Heart failure, with swollen ankles.", **fields):
    stages = [
        [{"modality": "note", "text": f"{note} FIRSTMARK"}, {"modality": "vitals", "text": "Pulse 96."}],
        [],
        [
            {"modality": "laboratory", "text": "Creatinine 2.1. LABMARK"},
            {"modality": "vitals", "text": "Pulse 118."},
        ],
    ]
    outcomes = {"readmission": {"question": QUESTION, "happened": happened}}
    return Case(id=name, stages=stages, outcomes=outcomes, **fields)


@pytest.fixture
def predictor(panel, server):
    server.respond = lambda request: risk(0.3)
    return lambda **settings: panel(task="readmission", **settings)


def with_logprobs(pieces, at, alternatives, chosen=None):
    def entry(token, chance):
        return {"token": token, "logprob": math.log(chance), "bytes": None}

    tokens = [entry(piece, 1) | {"top_logprobs": []} for piece in pieces]
    listed = [entry(*pair) for pair in alternatives.items()]
    tokens[at] = entry(pieces[at], chosen or alternatives[pieces[at]]) | {"top_logprobs": listed}
    return Answer("".join(pieces), logprobs={"content": tokens})


def test_each_stage_has_a_risk_and_each_expert_keeps_its_own(predictor, server):
    server.respond = lambda r: risk(0.9 if r.role == "chair" else 0.6 if "LABMARK" in r.prompt else 0.2)

    result = predictor(strategy="fixed").diagnose(ward_case())

    assert [stage.risk for stage in result.stages] == pytest.approx([0.2, 0.2, 0.6])
    assert (result.risk, result.risk_source, result.diagnosis) == (0.9, "stated", "")
    assert (result.outcome.question, result.outcome.happened) == (QUESTION, True)
    assert {notes.risk for notes in result.stages[0].memories.values()} == {0.2}
    assert all(QUESTION in request.prompt for request in server.asked)
    assert ["gave a risk of 0.20" in request.prompt for request in server.asked] == [0] * 3 + [1] * 3 + [0]


@pytest.mark.parametrize("seed", range(4))
def test_no_prompt_depends_on_the_outcome_the_metadata_or_a_later_stage(predictor, server, seed):
    draw = random.Random(seed)
    strategy = ["sparse", "adaptive", "vote", "debate"][seed]
    router, prompts = predictor(strategy=strategy, stop_after=1), []
    for happened in (True, False, None):
        case = ward_case(
            happened=happened, metadata={"SOFA": draw.randrange(20)}, reference=str(draw.random())
        )
        later = {"name": "later", "evidence": f"Died at hour {draw.randrange(49, 99)}."}
        router.diagnose(Case(**case.model_dump() | {"stages": [case.stages[0], later]}))
        prompts.append(sorted(request.prompt for request in server.asked))
        server.requests.clear()

    assert prompts[0] == prompts[1] == prompts[2] != []


OPENING, ENDING = ['{"', "answer", '":', ' "'], ['", "risk": 0.9, "explanation": "No, yes."}']


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (
            with_logprobs([*OPENING, "yes", *ENDING], 4, {"yes": 0.5, "Yes": 0.1, "no": 0.2, "maybe": 0.1}),
            0.75,
        ),
        (with_logprobs([*OPENING, "no", *ENDING], 4, {"no": 0.8, "y": 0.2}), 0.2),
        (with_logprobs(['{"answer', '":"no', *ENDING], 1, {'":"no': 0.9, '":"yes': 0.1}), 0.1),
        (with_logprobs([*OPENING, "no", *ENDING], 4, {"no": 0.98, "No": 0.01}), 0.01),
        (with_logprobs([*OPENING, "yes", *ENDING], 4, {}, chosen=0.7), 0.7),
        (
            with_logprobs(
                ['<think>{"answer": "', "no", '"}</think>', *OPENING, "yes", *ENDING],
                7,
                {"yes": 0.6, "no": 0.4},
            ),
            0.6,
        ),
    ],
    ids=["spellings", "split word", "joined token", "one unlisted", "no alternatives", "after a draft"],
)
def test_the_risk_comes_from_the_log_probabilities_of_the_answer(predictor, server, reply, expected):
    server.respond = lambda request: reply

    result = predictor(strategy="single").diagnose(ward_case())

    assert (result.risk, result.risk_source) == (pytest.approx(expected), "log-probabilities")
    assert server.asked[0].body["logprobs"] is True


def test_log_probabilities_outlast_the_cache_and_a_round_of_tools(predictor, server, tmp_path):
    answer = with_logprobs([*OPENING, "yes", *ENDING], 4, {"yes": 0.75, "no": 0.25})
    search = calling_in_words(("disease_lookup", {"name": "heart failure"}))
    server.respond = lambda request: answer if request.tool_results else search
    router = predictor(strategy="single", tools=["knowledge"], tool_calls="schema")

    runs = [
        router.run([ward_case()], tmp_path / name, cache=tmp_path / "cache", progress=False) for name in "ab"
    ]

    assert [run.results[0].risk for run in runs] == pytest.approx([0.75, 0.75])
    assert len(server.asked) == 2
    assert json.loads((tmp_path / "b/results.jsonl").read_text())["risk_source"] == "log-probabilities"


@pytest.mark.parametrize(
    ("status", "message"),
    [(403, "You are not allowed to request logprobs from this model"), (400, "Logprobs is not enabled")],
)
def test_a_server_that_refuses_log_probabilities_is_asked_without(predictor, server, status, message):
    refusal = Answer(status=status, error={"message": message})
    server.respond = lambda request: refusal if "logprobs" in request.body else risk(0.4)

    result = predictor(top_k=1).diagnose(ward_case())

    assert (result.risk, result.risk_source, result.usage.needed_calls) == (0.4, "stated", 3)
    assert len(server.asked) == 4


def test_a_langchain_model_that_was_set_up_for_log_probabilities_gives_them():
    reply = with_logprobs([*OPENING, "yes", *ENDING], 4, {"yes": 0.75, "no": 0.25})
    message = AIMessage(reply.content, response_metadata={"logprobs": reply.logprobs})
    router = ExpertRouter(
        FakeMessagesListChatModel(responses=[message]), task="readmission", strategy="single"
    )

    assert router.diagnose(ward_case()).risk == pytest.approx(0.75)


def test_an_image_is_a_modality_that_its_own_agent_sees(predictor, server, tmp_path):
    Image.new("L", (64, 64)).save(tmp_path / "film.png")
    film = {"modality": "imaging", "image": str(tmp_path / "film.png")}
    case = Case(id="a", stages=[["A cough.", film]], outcomes=ward_case().outcomes)

    predictor(strategy="vote", images=True).diagnose(case)

    shown = {("image_url" in json.dumps(r.body), "A cough." in r.prompt) for r in server.asked}
    assert shown == {(True, False), (False, True)}


def test_stated_risks_can_be_asked_for_and_a_diagnosis_asks_for_no_log_probabilities(panel, server, case):
    panel(strategy="single").diagnose(case)
    server.respond = lambda request: risk(0.4)
    panel(task="readmission", strategy="single", params={"logprobs": False}).diagnose(ward_case())

    assert not any(r.body.get("logprobs") or "top_logprobs" in r.body for r in server.asked)


@pytest.mark.parametrize(
    ("stated", "read"), [("35%", 0.35), (35, 0.35), ("0.35", 0.35), ("<1%", 0.01), (0, 0)]
)
def test_a_stated_risk_is_read_as_models_write_it(predictor, server, stated, read):
    server.respond = lambda request: {"answer": "No.", "risk": stated}

    assert predictor(strategy="single").diagnose(ward_case()).risk == read


@pytest.mark.parametrize("stated", [-0.2, 250, "high", None, False, 0.95, 1])
def test_a_risk_that_is_impossible_or_against_the_answer_is_no_answer(predictor, server, stated):
    server.respond = lambda request: {"answer": "no", "risk": stated}

    with pytest.raises(ModelError, match="risk"):
        predictor(strategy="single").diagnose(ward_case())


def test_adaptive_calls_more_experts_and_the_chair_only_in_doubt(predictor, server):
    assert predictor(strategy="adaptive").diagnose(ward_case()).usage.calls == 7
    server.respond = lambda request: risk(0.05)

    clear = predictor(strategy="adaptive").diagnose(ward_case())

    assert (clear.usage.calls, clear.risk) == (2, 0.05)


def test_a_modality_that_is_left_out_reaches_nobody(predictor, server, panel):
    predictor(leave_out=["Laboratory"]).diagnose(ward_case())

    assert not any("LABMARK" in request.prompt for request in server.asked)
    assert "Pulse 118" in server.asked[-1].prompt
    with pytest.warns(UserWarning, match="'labs'.*'laboratory'"):
        predictor(leave_out="labs", strategy="single").diagnose(ward_case())
    with pytest.raises(InputError, match="every modality"):
        predictor(leave_out=["note", "vitals", "laboratory"]).diagnose(ward_case())


def test_an_expert_of_your_own_needs_no_model():
    class Counter:
        profile = Profile(id="counter", field="counting")

        async def consult(self, brief):
            return Opinion(risk=len(brief.evidence) / 10)

    result = ExpertRouter(task="readmission", experts=[Counter()]).diagnose(ward_case())

    assert [stage.risk for stage in result.stages] == [0.3, 0.3, 0.5]
    assert result.risk == 0.5


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"task": "relapse"}, "no question for the outcome 'relapse'. The cases have readmission"),
        ({}, "Name one with --task .*: readmission"),
        ({"task": "readmission", "seek": True}, "seek is for diagnosis"),
        ({"task": "readmission", "strategy": "weighted-vote"}, "Run vote on dev cases"),
        ({"task": "readmission", "strategy": "few-shot"}, "--examples"),
        ({"task": "readmission", "examples": "mac"}, "Only few-shot"),
        ({"strategy": "weighted-vote"}, "risk of an outcome"),
    ],
)
def test_what_cannot_be_predicted_is_refused_before_any_call(panel, server, settings, cause):
    with pytest.raises(InputError, match=cause):
        panel(**settings).diagnose(ward_case())

    assert not server.asked


def test_cases_that_were_not_read_for_the_outcome_are_warned_of(panel, case):
    with pytest.warns(UserWarning, match="task='mortality'.*withholds"):
        panel(task="mortality").estimate([case])


def test_text_alone_is_not_predicted_without_a_model():
    with pytest.raises(InputError, match="needs a model"):
        ExpertRouter(task="mortality").diagnose(ward_case())


def test_a_changed_outcome_or_task_does_not_resume_a_run(predictor, panel, tmp_path):
    predictor(strategy="single").run([ward_case()], tmp_path, progress=False)

    with pytest.raises(InputError, match="'a' has changed"):
        predictor(strategy="single").run([ward_case(happened=False)], tmp_path)
    with pytest.raises(InputError, match="task was 'readmission' and is now 'mortality'"):
        panel(strategy="single", task="Mortality").run([ward_case()], tmp_path)


def test_the_outcome_prompts_can_be_edited(predictor, server, tmp_path):
    write_prompts(tmp_path)
    (tmp_path / "outcome_system.jinja").write_text("You are a cautious forecaster.")
    (tmp_path / "outcome_said.jinja").write_text("{{ opinion.risk }} says {{ opinion.expert }}")

    predictor(prompts=tmp_path, top_k=1).diagnose(ward_case())

    assert server.asked[-1].prompt.startswith("You are a cautious forecaster.")
    assert "0.3 says " in server.asked[-1].prompt


def overconfident(seed, count):
    """Each note holds the risk to be stated. The true log-odds are a third of it, less 1."""
    draw = random.Random(seed)
    for number in range(count):
        odds = draw.gauss(0, 4)
        happened = draw.random() < 1 / (1 + math.exp(1 - odds / 3))
        stages = [
            [
                {"modality": "note", "text": f"Sign {1 / (1 + math.exp(-odds)):.6f} ."},
                {"modality": "noise", "text": f"Sign {draw.random():.6f} ."},
            ]
        ]
        yield Case(
            id=f"{seed}-{number}",
            stages=stages,
            outcomes={"readmission": {"question": QUESTION, "happened": happened}},
        )


def reads_the_sign(request):
    return risk(float(request.prompt.split("Sign ")[1].split()[0]))


def test_a_calibration_from_a_dev_run_mends_other_risks(predictor, server, tmp_path, command_here):
    server.respond = reads_the_sign
    dev = list(overconfident(0, 150))
    predictor(strategy="single").run(dev, tmp_path / "dev", progress=False)

    done = command_here("calibrate", "dev", "--out", "c.json")

    assert "single, from 150 cases: 5% becomes" in done.stdout
    assert "is rough" in done.stderr
    router = predictor(strategy="single", calibration=tmp_path / "c.json")
    for result in router.run(list(overconfident(1, 12)), tmp_path / "test", progress=False).results:
        stated = result.uncalibrated_risk
        assert result.risk == pytest.approx(1 / (1 + math.e * (1 / stated - 1) ** (1 / 3)), abs=0.1)
        assert f"{result.risk:.1%}" in result.conclusion
    with pytest.warns(UserWarning, match="fitted on 2 of these 2"):
        router.run(dev[:2], tmp_path / "again", progress=False)
    with pytest.warns(UserWarning, match="stop_after was None"):
        predictor(strategy="single", stop_after=1, calibration=tmp_path / "c.json")
    server.respond = lambda request: with_logprobs([*OPENING, "yes", *ENDING], 4, {"yes": 0.6, "no": 0.4})
    with pytest.warns(UserWarning) as warned:
        router.diagnose(ward_case())
    assert ["without 'vitals'" in str(w.message) for w in warned] == [True, False]
    assert "source 'stated'" in str(warned[1].message)
    with pytest.raises(InputError, match="is for single, and not for sparse"):
        predictor(calibration=tmp_path / "c.json")
    with pytest.raises(InputError, match="at least 10 cases"):
        calibrate(tmp_path / "test", tmp_path / "few.json")
    with pytest.raises(InputError, match="would be lost"):
        calibrate(tmp_path / "dev", tmp_path / "dev/run.json")
    assert load_run(tmp_path / "dev").results


def test_a_weighted_vote_takes_each_agents_auroc_from_a_dev_vote(predictor, server, tmp_path):
    server.respond = reads_the_sign
    run = predictor(strategy="vote").run(list(overconfident(2, 60)), tmp_path / "dev", progress=False)
    weights = json.loads(calibrate(run, tmp_path / "c.json").read_text())["weights"]

    result = predictor(strategy="weighted-vote", calibration=tmp_path / "c.json").diagnose(
        next(overconfident(3, 1))
    )

    said = {opinion.expert: opinion.risk for opinion in result.stages[0].opinions}
    assert weights["note"] > 0.7 > weights["noise"]
    assert result.uncalibrated_risk == pytest.approx(
        sum(weights[n] * said[n] for n in said) / sum(weights.values())
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 2, "task": "readmission"}', "format 2"),
        ('{"task": "readmission", "curves": {"sparse": {"slope": -1, "intercept": 0}}}', "slope"),
        ('{"task": "mortality"}', "is for mortality"),
        ("[1, 2]", "not a calibration file"),
    ],
)
def test_an_unusable_calibration_is_refused(predictor, tmp_path, text, cause):
    (tmp_path / "c.json").write_text(text)

    with pytest.raises(InputError, match=cause):
        predictor(calibration=tmp_path / "c.json")
