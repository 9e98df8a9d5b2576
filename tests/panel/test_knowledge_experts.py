import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from expert_router import Case, ExpertRouter, InputError, load_cases

RULED_OUT_THEN_TEMPTING = Case(
    id="1",
    stages=[
        "A 30-year-old man has cramps, salt craving, hypokalemia, hypomagnesemia and hypocalciuria.",
        "Gitelman syndrome was ruled out.",
        "He still has hypomagnesemia, hypocalciuria, metabolic alkalosis, tetany and chondrocalcinosis, "
        "with renal potassium wasting and renal magnesium wasting.",
    ],
)


def names(stage):
    return [entry.name for entry in stage.differential]


def test_each_stage_wakes_three_of_seventeen_and_says_why(examples):
    result = ExpertRouter().diagnose(examples[0])

    for stage in result.stages:
        (routing,) = stage.routing
        assert stage.experts == tuple(score.expert for score in routing.scores[:3])
        assert len(routing.scores) == 17
        assert all(routing.reasons[expert] for expert in stage.experts)
        assert all(score.score == pytest.approx(sum(score.parts.values())) for score in routing.scores)
    assert "cardiology" in result.stages[-1].experts
    assert (result.diagnosis, len(result.differential), result.usage.calls) == ("Brugada syndrome", 10, 0)


def test_later_evidence_overturns_the_first_impression(examples):
    result = ExpertRouter().diagnose(examples[2])

    assert names(result.stages[0])[0] == "brain stem infarction"
    assert "brain stem infarction" not in names(result.stages[-1])
    assert "botulism" in result.diagnosis


def test_an_exclusion_holds_against_later_findings_only_with_memory():
    remembering = ExpertRouter().diagnose(RULED_OUT_THEN_TEMPTING).stages
    forgetting = ExpertRouter(memory=False).diagnose(RULED_OUT_THEN_TEMPTING).stages

    assert names(remembering[0])[0] == "Gitelman syndrome"
    assert "Gitelman syndrome" in [
        out.name for notes in remembering[2].memories.values() for out in notes.ruled_out
    ]
    assert "Gitelman syndrome" not in names(remembering[2])
    assert "Gitelman syndrome" in names(forgetting[2])


def test_an_exclusion_is_lifted_when_the_disease_is_found_after_all():
    stages = [*RULED_OUT_THEN_TEMPTING.stages, "Sequencing revealed a homozygous SLC12A3 variant."]

    assert ExpertRouter().diagnose(Case(id="1", stages=stages)).diagnosis == "Gitelman syndrome"


def test_evidence_that_fits_nothing_is_said_to(examples):
    result = ExpertRouter().diagnose(Case(id="1", stages=["Lorem ipsum dolor sit amet."]))

    assert (result.diagnosis, result.reference) == ("unknown", None)
    assert result.differential[0].probability < 0.01


def test_it_works_inside_a_running_loop(examples):
    router = ExpertRouter()

    async def as_in_jupyter():
        streamed = [update async for update in router.astream(examples[1])]
        return router.diagnose(examples[1]), await router.adiagnose(examples[1]), streamed[-1]

    blocking, awaited, streamed = asyncio.run(as_in_jupyter())
    assert blocking == awaited == streamed


def test_profiles_can_be_added_edited_and_dropped(tmp_path, examples):
    (tmp_path / "cardiology.yaml").write_text("drop: true")
    (tmp_path / "neurology.yaml").write_text("attends_to: reflexes")
    (tmp_path / "sleep.yml").write_text("field: sleep medicine\nbranches: [MONDO:0100081]")
    result = ExpertRouter(strategy="dense", profiles=tmp_path).diagnose(examples[0])

    assert len(result.stages[0].experts) == 17
    assert "sleep" in result.stages[0].experts
    assert "cardiology" not in result.stages[0].experts
    assert result.diagnosis == "Brugada syndrome"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("field: [", "not valid YAML"),
        ("feild: x", "x.yaml: .* needs a field"),
        ("field: x\nbranches: [MONDO:1]", "MONDO:1"),
    ],
)
def test_a_bad_profile_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "x.yaml").write_text(content)
    with pytest.raises(InputError, match=message):
        ExpertRouter(profiles=tmp_path)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"top_k": 0}, "top_k"),
        ({"top_k": 18}, "only 17"),
        ({"strategy": "ballot"}, "sparse"),
        ({"stop_after": 0}, "stop_after"),
        ({"concurrency": 0}, "concurrency"),
        ({"images": True}, "needs a model"),
        ({"model": "openai/x", "api_base": "http://me:secret@127.0.0.1:1"}, "must not hold a password"),
        ({"model": "nameless"}, "provider/model"),
        ({"model": "openai/x", "api_base": "localhost:1"}, "http://"),
    ],
)
def test_bad_settings_are_refused(bad, message):
    with pytest.raises(InputError, match=message):
        ExpertRouter(**bad)


WORDS = st.sampled_from(
    ["no ", "fever", " and ", "(", ")", ". ", ", ", "mother ", "FBN1 variant", "K 2 mmol/L", "\n"]
)
TEXT = st.lists(WORDS | st.text(max_size=6), max_size=12).map("".join)


@pytest.fixture(scope="module")
def router():
    return ExpertRouter()


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(TEXT, max_size=2), TEXT)
def test_any_text_gives_a_ranked_differential(router, earlier, last):
    result = router.diagnose(Case(id="1", stages=[*earlier, f"{last}."]))

    probabilities = [entry.probability for entry in result.differential]
    assert probabilities == sorted(probabilities, reverse=True)
    assert len(probabilities) == 10
    assert sum(probabilities) <= 1.001


def test_mac_dev_stays_above_the_floor(public_data, tmp_path):
    summary = ExpertRouter().run(load_cases("mac", split="dev"), tmp_path / "run", progress=False).summary

    assert (summary.cases, summary.failed, summary.experts_per_stage) == (151, 0, 3.0)
    assert summary.figures.stages[0].accuracy.top_1 >= 0.13
    assert summary.figures.stages[1].accuracy.top_1 >= 0.25
    assert set(summary.subsets) == {"with names_answer", "without names_answer"}
