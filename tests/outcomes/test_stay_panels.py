"""Whole runs of PhysioNet's stays."""

import os

import pytest
from model_server import risk

from expert_router import Case, ExpertRouter, load_cases
from expert_router.protocols import Opinion, Profile

LOCAL_MODEL = os.environ.get("EXPERT_ROUTER_TEST_SERVER")


@pytest.fixture
def stays(public_data):
    return load_cases("physionet2012", split="dev", limit=12)


def test_with_no_key_a_few_organ_experts_give_a_risk_at_each_stage(stays, tmp_path):
    run = ExpertRouter(task="mortality").run(stays, tmp_path, progress=False)

    assert (run.summary.failed, run.summary.calls_per_case, run.summary.outcome.sources) == (
        0,
        0,
        {"fitted": 12},
    )
    for result in run.results:
        assert all(0 < stage.risk < 1 and len(stage.experts) <= 3 for stage in result.stages)
        assert all(
            o.reasoning and s.memories[o.expert].risk == o.risk for s in result.stages for o in s.opinions
        )
        assert {"logistic regression", "gradient boosting"} <= result.baselines.keys()
    assert len({result.stages[-1].experts for result in run.results}) > 3


def test_the_fused_risk_is_the_same_whether_or_not_the_evidence_came_in_stages(stays):
    staged, at_once = (ExpertRouter(task="mortality", one_stage=one) for one in (False, True))
    for stay in stays[:3]:
        assert staged.diagnose(stay).stages[-1].risk == at_once.diagnose(stay).stages[-1].risk


def test_no_risk_depends_on_the_outcome_the_severity_scores_or_a_later_stage(stays):
    router = ExpertRouter(task="mortality")
    for stay, other in zip(stays[:3], stays[3:], strict=False):
        result = router.diagnose(stay)
        relabelled = router.diagnose(stay.model_copy(update={"outcomes": {}, "metadata": {"SOFA": "23"}}))
        spliced = router.diagnose(stay.model_copy(update={"stages": stay.stages[:2] + other.stages[2:]}))

        assert (relabelled.risk, relabelled.stages) == (result.risk, result.stages)
        assert spliced.stages[:2] == result.stages[:2]
        assert spliced.risk != result.risk


@pytest.mark.parametrize(
    ("strategy", "consulted"),
    [("dense", 9), ("single", 1), ("vote", 4), ("weighted-vote", 4), ("random", 3), ("fixed", 3)],
)
def test_the_strategies_that_need_no_model(stays, strategy, consulted):
    result = ExpertRouter(task="mortality", strategy=strategy).diagnose(stays[1])

    assert (len(result.stages[-1].opinions), result.risk_source) == (consulted, "fitted")


@pytest.mark.parametrize(
    ("strategy", "calls"), [("few-shot", 1), ("weighted-vote", 4), ("traj-coa", 5), ("adaptive", 4)]
)
def test_a_model_reads_a_stay_in_words_beside_the_baselines(stays, panel, server, strategy, calls):
    server.respond = lambda r: {"text": "Better."} if r.role == "analyst" else risk(0.1)

    result = panel(task="mortality", strategy=strategy).diagnose(stays[1])

    assert len(server.asked) == calls
    assert (result.risk, len(result.baselines)) == (pytest.approx(0.1), 4)
    assert not any(
        word in request.prompt for request in server.asked for word in ("SOFA", "SAPS", "physionet")
    )


def test_a_settings_file_names_the_task_and_the_examples(public_data, server, tmp_path, command_here):
    server.respond = lambda request: risk(0.1)
    settings = {
        "task": "mortality",
        "strategy": "few-shot",
        "examples": "physionet2012",
        "api_base": server.url,
    }
    (tmp_path / "a.toml").write_text("\n".join(f'{name} = "{value}"' for name, value in settings.items()))

    done = command_here(
        "run", "physionet2012", "--limit", 2, "--config", "a.toml", "--model", "openai/x", "--out", "r"
    )

    assert done.returncode == 0, done.stderr
    assert "gradient boosting" in done.stdout
    assert [request.prompt.count("The right answer") for request in server.asked] == [2, 2]


def test_an_expert_of_your_own_is_not_overruled_by_the_fitted_conclusion(stays):
    class Gloomy:
        profile = Profile(id="gloomy", field="bad news")

        async def consult(self, brief):
            return Opinion(risk=0.999)

    result = ExpertRouter(task="mortality", strategy="dense", experts=[Gloomy()]).diagnose(stays[1])
    without = ExpertRouter(task="mortality", strategy="dense").diagnose(stays[1])

    assert result.risk == result.stages[-1].risk > without.stages[-1].risk
    assert result.risk_source == "mixed"


def test_stays_without_vital_signs_are_warned_of(stays, tmp_path):
    def without_vitals(stay):
        kept = [[item for item in stage.evidence if item.modality != "vitals"] for stage in stay.stages]
        return Case(id=stay.id, stages=kept, outcomes=stay.outcomes)

    with pytest.warns(UserWarning, match="--leave-out vitals"):
        ExpertRouter(task="mortality").run(map(without_vitals, stays), tmp_path, progress=False)


@pytest.mark.skipif(not LOCAL_MODEL, reason="no model server: run the tests under scripts/with-local-model")
def test_a_real_model_gives_its_risk_by_log_probabilities(stays):
    router = ExpertRouter(
        "openai/smol", api_base=LOCAL_MODEL, task="mortality", strategy="single", stop_after=1
    )

    result = router.diagnose(stays[0])

    assert result.risk_source == "log-probabilities"
    assert 0 < result.risk < 1
