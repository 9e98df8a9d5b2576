"""Each strategy's protocol, as a server sees it."""

import pytest
from model_server import agreeable, risk

from expert_router import Case, ExpertRouter, InputError, compare

QUESTION = "Will he need dialysis?"


def stay(name="a", happened=None, mark="", **fields):
    stages = [
        [
            {"modality": kind, "text": f"{kind.upper()}{n}{mark} is fair."}
            for kind in ("vitals", "gases", "blood")
        ]
        for n in range(1, 5)
    ]
    stages[0].insert(0, {"modality": "summary", "text": f"SUMMARY{mark} of a man with sepsis."})
    outcomes = {"dialysis": {"question": QUESTION, "happened": happened}}
    return Case(id=name, stages=stages, outcomes=outcomes, **{"reference": "Sepsis"} | fields)


SOLVED = [
    Case(
        id=name,
        stages=[text],
        outcomes={"dialysis": {"question": QUESTION, "happened": happened}},
        reference=name,
    )
    for name, text, happened in [
        ("Myeloma", "Back pain, anemia and casts in an old farmer.", True),
        ("Gout", "A hot toe after a feast, with needle crystals.", False),
    ]
]


def scripted(request, questions=2):
    schema = request.body["response_format"]["json_schema"]
    if schema["name"] == "StepReply":
        return {"text": f"Written by {request.role}, after {request.prompt.count('Written by')}."}
    if schema["name"] == "LeadReply":
        is_done = request.prompt.count('"answer from') >= questions
        return {"agent": "nobody" if is_done else "blood", "question": "How are the kidneys?"}
    if schema["name"] == "PicksReply":
        offered = schema["schema"]["properties"]["experts"]["items"]["enum"]
        return {"experts": [e for e in offered if f"{e}: " not in request.prompt] or offered}
    return risk(0.3) if schema["name"] == "RiskReply" else agreeable(request)


@pytest.fixture
def predictor(panel, server):
    server.respond = scripted

    def made(strategy, task="dialysis", **settings):
        examples = {"examples": SOLVED} if strategy == "few-shot" else {}
        return panel(task=task, strategy=strategy, **examples | settings)

    return made


OF_BOTH_TASKS = {
    "single": 1,
    "few-shot": 1,
    "chain-of-thought": 2,
    "self-refine": 4,
    "vote": 4,
    "meta-prompt": 6,
    "traj-coa": 5,
}
OF_PANELS = {"sparse": 13, "adaptive": 13, "dense": 69, "random": 13, "fixed": 13, "llm": 17, "debate": 13}


@pytest.mark.parametrize(
    ("task", "strategy", "calls"),
    [
        *((task, *pair) for task in ("dialysis", None) for pair in OF_BOTH_TASKS.items()),
        *(("dialysis", *pair) for pair in (OF_PANELS | {"self-consistency": 5, "mac": 40}).items()),
    ],
)
def test_a_strategy_makes_its_stated_calls(predictor, server, task, strategy, calls):
    router = predictor(strategy, task)

    result = router.diagnose(stay())

    assert len(server.asked) == result.usage.calls == calls
    assert (result.risk, result.diagnosis) == ((pytest.approx(0.3), "") if task else (None, "Frostbite"))
    most = {"meta-prompt": 11, "debate": 37, "mac": 96}.get(strategy, calls)
    assert calls <= router.estimate([stay()]).calls <= most


def test_a_debate_goes_on_until_all_are_on_one_side(predictor, server):
    server.respond = lambda r: risk(
        0.8 if r.role.startswith("neuro") and "discussion" not in r.prompt else 0.2
    )

    result = predictor("debate", top_k=17, stop_after=1).diagnose(stay())

    assert result.usage.calls == 2 * 17 + 1


def test_samples_reason_before_they_answer_so_that_they_can_differ(predictor, server):
    predictor("self-consistency").diagnose(stay())
    predictor("single").diagnose(stay())

    orders = [list(r.body["response_format"]["json_schema"]["schema"]["properties"]) for r in server.asked]
    assert [order[0] for order in orders] == ["explanation"] * 5 + ["answer"]


def test_self_refine_answers_from_the_revision_of_its_criticised_reasoning(predictor, server):
    (opinion,) = predictor("self-refine").diagnose(stay()).stages[-1].opinions

    assert [step.name for step in opinion.steps] == ["reasoning", "critique", "revised reasoning"]
    assert [request.prompt.count("Written by") for request in server.asked] == [0, 1, 2, 1]
    assert "after 2." in server.asked[-1].prompt
    assert all("BLOOD4" in request.prompt for request in server.asked)


def test_each_voter_reads_one_modality_and_the_risk_is_their_mean(predictor, server):
    risks = {"SUMMARY": 0.1, "VITALS": 0.2, "GASES": 0.3, "BLOOD": 0.8}
    server.respond = lambda r: risk(sum(chance for mark, chance in risks.items() if mark in r.prompt))

    result = predictor("vote").diagnose(stay())
    fewer = predictor("vote", leave_out=["blood"]).diagnose(stay())

    assert {o.expert.upper(): o.risk for o in result.stages[-1].opinions} == risks
    assert (result.risk, fewer.risk) == pytest.approx((0.35, 0.2))
    assert all(QUESTION in request.prompt for request in server.asked)


def test_a_vote_has_every_agent_that_has_something_to_read_and_no_other(predictor):
    unseen = {"modality": "imaging", "image": "film.png"}
    case = Case(id="a", stages=[["A cough.", unseen]], outcomes=stay().outcomes)

    with pytest.warns(UserWarning, match="nobody sees"):
        assert predictor("vote").diagnose(case).stages[0].experts == ("text",)
    with pytest.raises(InputError, match="vote on case a needs 4"):
        predictor("vote", max_calls_per_case=3).diagnose(stay())


def test_a_strategy_that_waits_has_no_figures_for_the_stage_at_which_one_case_ended(predictor, tmp_path):
    short = stay("short", True).model_copy(update={"stages": stay().stages[:1]})

    run = predictor("single").run([short, stay("b", True), stay("c", False)], tmp_path, progress=False)

    assert [stage.figures is not None for stage in run.summary.outcome.stages] == [False, False, False, True]


def test_a_strategys_own_prompts_are_no_difference_in_versions(predictor, tmp_path):
    cases = [stay("a", True), stay("b", False)]
    runs = [predictor(name).run(cases, tmp_path / name, progress=False) for name in ("single", "few-shot")]

    assert not any("versions" in note for note in compare(*runs).notes)


def test_knowledge_experts_vote_on_a_diagnosis(examples):
    result = ExpertRouter(strategy="vote").diagnose(examples[0])

    assert {*result.stages[-1].experts} == {e.modality for s in examples[0].stages for e in s.evidence}
    assert result.differential


def test_the_lead_learns_of_other_modalities_only_by_asking(predictor, server):
    predictor("meta-prompt").diagnose(stay())

    agents = [r for r in server.asked if r.role == "analyst"]
    leads = [r for r in server.asked if r.role != "analyst"]
    assert all("BLOOD4" in r.prompt and "kidneys?" in r.prompt and "SUMMARY" not in r.prompt for r in agents)
    assert all("SUMMARY" in r.prompt and "is fair" not in r.prompt for r in leads)
    assert leads[-1].prompt.count("Written by") == len(agents) == 2


@pytest.mark.parametrize(("cap", "calls"), [(None, 11), (6, 5), (3, 3)])
def test_the_lead_stops_at_five_questions_or_at_the_cap(predictor, server, cap, calls):
    server.respond = lambda request: scripted(request, questions=99)

    assert predictor("meta-prompt", max_calls_per_case=cap).diagnose(stay()).usage.calls == calls


def test_traj_coa_reads_the_series_in_chunks_and_the_lead_sees_the_last_impression(predictor, server):
    predictor("traj-coa").diagnose(stay())

    *workers, lead = (request.prompt for request in server.asked)
    assert [[n for n in range(1, 5) if f"VITALS{n}" in prompt] for prompt in workers] == [[1], [2], [3], [4]]
    assert [prompt.count("Written by") for prompt in [*workers, lead]] == [0, 1, 1, 1, 1]
    assert "SUMMARY" in lead
    assert "is fair" not in lead


def test_few_shot_shows_one_of_each_answer_and_never_the_case_or_its_patient(predictor, server):
    case = stay(happened=True, patient="p7")
    sibling = SOLVED[0].model_copy(
        update={"id": "earlier", "patient": "p7", "stages": Case(id="x", stages=["SIBLING"]).stages}
    )
    for seed in range(4):
        predictor("few-shot", examples=[case, sibling, *SOLVED], seed=seed).diagnose(case)

    for request in server.asked:
        shown = request.prompt.partition("Case evidence:")[0]
        assert (shown.count('answer: "yes"'), shown.count('answer: "no"')) == (1, 1)
        assert "old farmer" in shown
        assert "SUMMARY" not in shown
        assert "SIBLING" not in shown


def test_few_shot_diagnoses_a_shipped_example_without_showing_its_answer(panel, server, examples):
    router = panel(strategy="few-shot")
    for case in examples:
        router.diagnose(case)
        assert server.asked[-1].prompt.count("The right answer") == 2
        assert f'answer: "{case.reference}"' not in server.asked[-1].prompt


@pytest.mark.parametrize(
    ("strategy", "settings", "cause"),
    [
        ("self-refine", {"max_calls_per_case": 3}, "needs 4"),
        ("few-shot", {"examples": SOLVED[:1]}, "two different answers"),
        ("vote", {"task": None, "seek": True}, "leave out seek"),
        ("vote", {"tools": ["knowledge"]}, "leave out tools"),
    ],
)
def test_a_strategy_that_cannot_work_is_refused(predictor, strategy, settings, cause):
    with pytest.raises(InputError, match=cause):
        predictor(strategy, **settings)
