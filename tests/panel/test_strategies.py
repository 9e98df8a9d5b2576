"""Every strategy on the same case, against the requests that a server receives."""

import re
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from model_server import agreeable, conclusion, opinion

from expert_router import Case, ExpertRouter, InputError
from expert_router.protocols import Hypothesis, Notes, Opinion, Profile, Routing

TYPICAL = "A 30-year-old man has cramps, salt craving, hypokalemia, hypomagnesemia and hypocalciuria."


def coordinated(answer=agreeable):
    """The coordinator picks the first experts on offer, or whoever has spoken least."""

    def respond(request):
        if request.role != "coordinator":
            return answer(request)
        offered = re.search(r"(?:The experts|speak next): (.+?)\.", request.prompt)[1].split(", ")
        return {"experts": sorted(offered, key=lambda expert: request.prompt.count(f"\n{expert}:"))[:3]}

    return respond


def quarrelsome():
    numbers = count()
    return lambda request: (
        conclusion("Frostbite") if request.role == "chair" else opinion(f"Idea {next(numbers)}")
    )


@pytest.mark.parametrize(
    ("strategy", "agreeing", "quarrelling"),
    [
        ("random", 7, 7),
        ("fixed", 7, 7),
        ("llm", 9, 9),
        ("self-consistency", 5, 5),
        ("debate", 7, 19),
        ("mac", 20, 48),
    ],
)
def test_the_calls_that_each_baseline_makes(panel, server, case, strategy, agreeing, quarrelling):
    for answer, calls in ((agreeable, agreeing), (quarrelsome(), quarrelling)):
        server.requests.clear()
        server.respond = coordinated(answer)
        result = panel(strategy=strategy).diagnose(case)

        assert result.usage.calls == len(server.requests) == calls
        assert not any("Zanzibar" in request.prompt for request in server.requests)


@pytest.mark.parametrize(
    "needy", [{"strategy": s} for s in ("llm", "self-consistency", "debate", "mac")] + [{"leads": True}]
)
def test_what_needs_a_model_says_so(needy):
    with pytest.raises(InputError, match="needs a model"):
        ExpertRouter(**needy)


def test_debaters_read_each_other_only_after_answering_alone(panel, server, case):
    server.respond = quarrelsome()
    panel(strategy="debate", stop_after=1).diagnose(case)

    assert not any("Idea" in request.prompt for request in server.requests[:3])
    assert all(f"Idea {n}" in request.prompt for n in range(3) for request in server.requests[3:6])


def test_samples_are_warm_and_distinct_across_repeats(panel, server, case):
    for seed in (0, 1):
        panel(strategy="self-consistency", seed=seed).diagnose(case)

    assert {request.body["temperature"] for request in server.requests} == {0.7}
    assert len({request.body["seed"] for request in server.requests}) == 10


def test_random_picks_follow_the_seed_and_fixed_ones_never_change(examples):
    def picks(**settings):
        return [
            stage.experts for case in examples[:3] for stage in ExpertRouter(**settings).diagnose(case).stages
        ]

    assert picks(strategy="random") == picks(strategy="random") != picks(strategy="random", seed=1)
    assert len(set(picks(strategy="fixed"))) == 1


def test_one_stage_hands_over_everything_at_once(panel, server, case):
    result = panel(one_stage=True).diagnose(case)

    assert (len(result.stages), result.usage.calls) == (1, 4)
    assert all("FIRSTMARK" in r.prompt and "SECONDMARK" in r.prompt for r in server.requests)


@pytest.mark.parametrize("strategy", ["sparse", "single"])
@pytest.mark.parametrize(
    ("leads", "text", "shown"),
    [
        (True, f"{TYPICAL} A homozygous SLC12A3 variant was found.", True),
        (False, TYPICAL, False),
        (True, "Tired.", False),
    ],
)
def test_leads_are_shown_only_when_asked_for_and_confident(panel, server, strategy, leads, text, shown):
    panel(strategy=strategy, leads=leads).diagnose(Case(id="1", stages=[text]))

    assert {("Gitelman" in r.prompt, "often wrong" in r.prompt) for r in server.requests} == {(shown, shown)}


def test_adaptive_wakes_fewer_experts_when_the_case_is_clear(examples):
    router = ExpertRouter(strategy="adaptive")
    counts = [len(stage.experts) for case in examples for stage in router.diagnose(case).stages]
    clear = router.diagnose(Case(id="1", stages=[f"{TYPICAL} A homozygous SLC12A3 variant was found."]))

    assert 1 == min(counts) < max(counts) <= 3
    assert (len(clear.stages[0].experts), clear.diagnosis) == (1, "Gitelman syndrome")


@pytest.mark.parametrize(
    ("second", "is_new"), [("He has hypokalemia and cramps.", False), ("He has no cramps.", True)]
)
def test_an_expert_with_nothing_new_to_read_is_not_called_again(panel, second, is_new):
    first, later = panel(strategy="adaptive").diagnose(Case(id="1", stages=[TYPICAL, second])).stages

    assert later.routing[0].standing == (() if is_new else first.experts)
    assert is_new or (later.experts == () and later.differential == first.differential)


@pytest.mark.parametrize("contradicted", [True, False])
def test_a_contradicted_leader_brings_in_a_fresh_expert(panel, server, contradicted):
    def respond(request):
        if contradicted and "SECONDMARK" in request.prompt and request.role != "chair":
            return opinion("Frostbite", ruled_out=[{"name": "Gitelman syndrome", "reason": "no"}])
        return agreeable(request) if request.role == "chair" else opinion("Gitelman syndrome")

    server.respond = respond
    stages = [
        f"{TYPICAL} A homozygous SLC12A3 variant was found.",
        "The urine shows renal potassium wasting. SECONDMARK",
    ]
    first, second = panel(strategy="adaptive").diagnose(Case(id="1", stages=stages)).stages

    assert bool(set(second.experts) - set(first.experts)) == contradicted
    assert len(second.experts) <= 3


@settings(
    max_examples=25,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.sampled_from(["adaptive", "sparse", "dense", "llm", "debate", "mac"]),
    st.integers(3, 9),
    st.integers(1, 4),
    st.booleans(),
)
def test_the_cap_is_always_obeyed(panel, server, tmp_path_factory, strategy, cap, stages, garbles):
    server.requests.clear()
    answer = coordinated(quarrelsome())
    server.respond = lambda request: (
        "pardon?" if garbles and len(server.requests) % 3 == 2 else answer(request)
    )
    case = Case(id="1", stages=["Fever.", "A cough.", "A rash.", "Vertigo."][:stages])
    (result,) = (
        panel(strategy=strategy, max_calls_per_case=cap)
        .run([case], tmp_path_factory.mktemp("run"), progress=False)
        .results
    )

    assert result.usage.calls == len(server.requests) <= cap
    assert garbles or result.status == "ok"


def test_a_cap_too_small_to_answer_is_refused():
    with pytest.raises(InputError, match="needs 2"):
        ExpertRouter(max_calls_per_case=1)


class Oracle:
    profile = Profile(id="oracle", field="guessing")

    async def consult(self, brief):
        name = "Remembered" if brief.notes.open_questions else "Frostbite"
        return Opinion(hypotheses=[Hypothesis(name=name, probability=1)])


class Always:
    def __init__(self, expert):
        self.expert = expert

    async def route(self, situation):
        return Routing(experts=[self.expert])


class Curious:
    def remember(self, notes, opinion, evidence):
        return Notes(open_questions=["why?"])


def test_own_parts_are_used_and_recorded(case):
    router = ExpertRouter(router=Always("oracle"), experts=[Oracle()], memory=Curious())

    assert [stage.differential[0].name for stage in router.diagnose(case).stages] == [
        "Frostbite",
        "Remembered",
    ]
    assert router.settings.own_parts == ("router: Always", "memory: Curious", "oracle: Oracle")


@pytest.mark.parametrize("parts", [{"router": Always}, {"router": Curious()}, {"experts": [Curious()]}])
def test_a_part_that_does_not_fit_its_protocol_is_refused(parts):
    with pytest.raises(InputError, match="async def"):
        ExpertRouter(**parts)


def test_a_router_that_picks_a_stranger_is_told(case):
    with pytest.raises(InputError, match="'nobody', who is not on the panel"):
        ExpertRouter(router=Always("nobody")).diagnose(case)


@pytest.mark.parametrize("strategy", ["single", "self-consistency", "mac"])
def test_a_strategy_without_a_chair_asks_for_as_deep_a_differential(panel, server, case, strategy):
    def as_many_as_allowed(request):
        shape = request.body["response_format"]["json_schema"]["schema"]["properties"]["hypotheses"]
        assert "up to ten hypotheses" in request.prompt
        return opinion(*(f"Idea {number}" for number in range(shape["maxItems"])))

    server.respond = coordinated(as_many_as_allowed)

    assert len(panel(strategy=strategy).diagnose(case).differential) == 10
