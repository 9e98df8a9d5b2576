"""Fitting the router to graded runs."""

import json
import re
import warnings

import pytest
from model_server import ModelServer, conclusion

from expert_router import Case, ExpertRouter, InputError, fit_routing

pytestmark = pytest.mark.filterwarnings("ignore:There are only")
CASES = [Case(id=f"c{n}", stages=[f"A red, hot toe. Bed {n}."], reference="Gout") for n in range(20)]
FRESH = Case(id="fresh", stages=["A red, hot toe. Bed 101."])


def overconfident(wrong, right=0.99):
    """Experts are wrong about the odd beds, and a chair never is."""

    def respond(request):
        if request.role == "chair":
            return conclusion("Gout")
        is_odd = int(re.search(r"Bed (\d+)", request.prompt)[1]) % 2
        return {"hypotheses": [{"name": ["Gout", "Asthma"][is_odd], "probability": [right, wrong][is_odd]}]}

    return respond


def run_of(out, respond, cases=CASES, **settings):
    """The server is gone afterwards, so a fit cannot call it."""
    with ModelServer() as server:
        server.respond = respond
        return ExpertRouter("openai/scripted", api_base=server.url, **settings).run(
            cases, out, progress=False
        )


@pytest.fixture(scope="module")
def sparse(tmp_path_factory):
    return run_of(tmp_path_factory.mktemp("sparse") / "run", overconfident(0.9))


def test_the_threshold_rises_above_an_overconfident_models_wrong_answers(sparse, panel, server, tmp_path):
    fit = fit_routing(sparse, out=tmp_path / "routing.json")
    rows = {row.threshold: (row.accuracy.value, row.calls) for row in fit.tradeoffs}
    server.respond = overconfident(0.9)

    assert (rows[0.6], rows[0.93], rows[1.0]) == ((0.5, 1), (1, 2), (1, 3))
    assert (fit.chosen.threshold, fit.chosen.accuracy.value, fit.confidence_auroc.value) == (0.93, 1, 1)
    assert (fit.run_accuracy.value, fit.run_calls) == (1, 4)
    assert panel(strategy="adaptive").diagnose(FRESH).diagnosis == "Asthma"
    assert panel(strategy="adaptive", routing=tmp_path / "routing.json").diagnose(FRESH).diagnosis == "Gout"


def test_the_replay_of_an_adaptive_run_is_that_run(tmp_path):
    cases = [Case(id=c.id, stages=[c.stages[0], "The urate is high."], reference="Gout") for c in CASES[:10]]
    fit = fit_routing(run_of(tmp_path / "run", overconfident(0.2), cases, strategy="adaptive"))
    (as_run,) = (row for row in fit.tradeoffs if row.threshold == 0.6)

    assert (as_run.accuracy, as_run.calls, as_run.estimated) == (fit.run_accuracy, fit.run_calls, 0)
    assert as_run.calls == 3.5


def test_a_run_that_never_doubted_still_raises_the_threshold_and_says_what_it_cannot_know(tmp_path):
    run = run_of(tmp_path / "run", overconfident(0.9), strategy="adaptive")

    with pytest.warns(UserWarning, match="never made"):
        chosen = fit_routing(run).chosen
    assert (chosen.threshold, chosen.accuracy.value, chosen.estimated) == (0.93, 0.5, 0.5)


def test_a_model_that_always_claims_certainty_always_gets_a_chair(tmp_path):
    with warnings.catch_warnings(action="ignore"):
        chosen = fit_routing(run_of(tmp_path / "run", overconfident(1, 1), CASES[:10], top_k=1)).chosen

    assert (chosen.threshold, chosen.accuracy.value) == (1, 1)


def test_a_routing_file_that_would_change_nothing_is_warned_of(tmp_path):
    (tmp_path / "routing.json").write_text('{"threshold": 0.8}')

    with pytest.warns(UserWarning, match="Nothing in .* applies to sparse"):
        ExpertRouter("openai/scripted", routing=tmp_path / "routing.json")


def test_confidence_that_predicts_nothing_is_warned_of(sparse, tmp_path):
    with pytest.warns(UserWarning, match="Confidence predicts nothing"):
        fit_routing(run_of(tmp_path / "run", overconfident(0.9, 0.9), CASES[:10], top_k=1))
    assert not any("predicts nothing" in warning for warning in fit_routing(sparse).warnings)


def test_weights_move_towards_the_signal_that_found_the_right_expert(tmp_path):
    def respond(request):
        if request.role == "chair":
            return conclusion("Glaucoma")
        name = "Glaucoma" if "ophthalmology" in request.role and "E2" in request.prompt else "Gout"
        return {"hypotheses": [{"name": name, "probability": 0.8}]}

    eye = "Blurred vision, a cloudy cornea, a fixed pupil and a raised intraocular pressure."
    cases = [Case(id=c.id, stages=[c.stages[0], eye], reference="Glaucoma") for c in CASES]
    with warnings.catch_warnings(action="ignore"):
        fit = fit_routing(run_of(tmp_path / "run", respond, cases, top_k=2))

    assert (fit.shipped_picks < fit.fitted_picks, fit.weights["evidence"] > 1) == (True, True)


def test_knowledge_runs_fit_their_own_limit(examples, tmp_path):
    run = ExpertRouter().run(examples, tmp_path / "run", progress=False)
    with warnings.catch_warnings(action="ignore"):
        fit = fit_routing([run.path], out=tmp_path / "routing.json")

    assert json.loads((tmp_path / "routing.json").read_text())["worth_another_expert"] == fit.chosen.threshold
    assert fit.tradeoffs[0].accuracy == fit.run_accuracy
    assert fit.tradeoffs[0].calls == fit.run_calls > fit.tradeoffs[-1].calls


def test_running_the_fitted_cases_again_is_warned_of(sparse, panel, tmp_path):
    fit_routing(sparse, out=tmp_path / "routing.json")

    with pytest.warns(UserWarning, match="fitted on 2 of these 3 cases"):
        panel(routing=tmp_path / "routing.json").run([*CASES[:2], FRESH], tmp_path / "run", progress=False)


def test_what_cannot_be_fitted_on_is_refused(sparse, tmp_path):
    with pytest.raises(InputError, match="no specialists"):
        fit_routing(run_of(tmp_path / "single", overconfident(0.9), CASES[:1], strategy="single"))
    with pytest.raises(InputError, match="at least 5 graded cases"):
        fit_routing(run_of(tmp_path / "ungraded", overconfident(0.9), [FRESH]))
    with pytest.raises(InputError, match="named twice"):
        fit_routing(sparse, sparse.path)
    with pytest.raises(InputError, match="not a routing file"):
        fit_routing(sparse, out=sparse.path / "run.json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"treshold": 0.5}', "Did you mean 'threshold'"),
        ('{"threshold": 80}', "threshold: .*less than or equal to 1"),
        ('{"signals": {"luck": 1}}', "signals.luck"),
        ('{"format": 2}', "newer"),
        ("[1, 2]", "not a routing file"),
    ],
)
def test_a_faulty_routing_file_is_refused(tmp_path, text, cause):
    (tmp_path / "routing.json").write_text(text)

    with pytest.raises(InputError, match=f"routing.json.*{cause}"):
        ExpertRouter(routing=tmp_path / "routing.json")


def test_the_command_prints_the_table_and_writes_the_file(sparse, command, tmp_path):
    done = command("fit", sparse.path, "--out", "fits/routing.json")

    assert re.search(r"chosen: 0.93 +100.0% .* 2.00", done.stdout)
    assert json.loads((tmp_path / "fits/routing.json").read_text())["threshold"] == 0.93
