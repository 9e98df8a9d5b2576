"""The figures of a run that predicts an outcome, and what the other commands make of such a run."""

import csv
import json
import tracemalloc

import numpy as np
import pytest
from rich.console import Console
from sklearn import metrics
from sklearn.calibration import calibration_curve
from stored_risks import made_up, printed, stored_run, words

from expert_router import InputError, load_run
from expert_router.eval.risk import calibration_bins, ranking, roc_points
from expert_router.eval.scoring import scorer
from expert_router.report.summary_table import summary_tables

OUTCOMES, RISKS, EARLY, SCORE, RIVAL = made_up(300, 0.3, 2, 3, 0.35)


@pytest.fixture(autouse=True)
def no_scorer(monkeypatch):
    monkeypatch.setattr(scorer, "_scorer_of", lambda *_: pytest.fail("an outcome run scores no text"))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return stored_run(
        tmp_path_factory.mktemp("figures") / "run",
        OUTCOMES,
        RISKS,
        baselines={"SOFA": SCORE, "logistic regression": RIVAL},
        stages={"waiting": [None] * 300, "[b]day 1": EARLY, "day 2": RISKS},
        fields=lambda n: {"metadata": {"Ward": "=north" if n % 3 else "south"}},
    )


def shown(run):
    console = Console(width=80)
    with console.capture() as captured:
        console.print(summary_tables(run.summary))
    return captured.get()


def width(estimate):
    return estimate.ci[1] - estimate.ci[0]


def test_every_figure_is_scikit_learns(run):
    outcome = run.summary.outcome
    assert (outcome.task, outcome.cases, outcome.events) == ("readmission", 300, sum(OUTCOMES))
    assert outcome.stages[0].figures is None
    systems = [(outcome.panel, RISKS), (outcome.stages[1].figures, EARLY), (outcome.baselines["SOFA"], SCORE)]
    for figures, risks in systems:
        assert figures.auroc.value == pytest.approx(metrics.roc_auc_score(OUTCOMES, risks))
        assert figures.auprc.value == pytest.approx(metrics.average_precision_score(OUTCOMES, risks))
        assert figures.brier.value == pytest.approx(metrics.brier_score_loss(OUTCOMES, risks))
        gaps = [each.cases * abs(each.risk - each.observed) for each in calibration_bins(risks, OUTCOMES)]
        assert figures.ece.value == pytest.approx(sum(gaps) / 300)


def test_the_curves_and_a_resample_are_scikit_learns():
    false, true, _ = metrics.roc_curve(OUTCOMES, RISKS, drop_intermediate=False)
    assert np.allclose(roc_points(RISKS, OUTCOMES), np.column_stack([false, true]))
    off_the_edges = np.array(RISKS) * 0.997
    observed, stated = calibration_curve(OUTCOMES, off_the_edges, n_bins=10)
    bins = calibration_bins(off_the_edges, OUTCOMES)
    assert np.allclose([each[:2] for each in bins], np.column_stack([stated, observed]))
    weights = np.random.default_rng(0).poisson(1, (5, 300)).astype(float)
    theirs = (metrics.roc_auc_score, metrics.average_precision_score)
    expected = [[figure(OUTCOMES, RISKS, sample_weight=row) for figure in theirs] for row in weights]
    assert np.allclose(ranking(RISKS, OUTCOMES)(weights), expected)


def test_the_interval_of_auroc_is_as_wide_as_delongs(run):
    risks, happened = np.array(RISKS), np.array(OUTCOMES)
    wins = (np.sign(risks[happened, None] - risks[~happened]) + 1) / 2
    variance = sum(wins.mean(axis=axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    assert width(run.summary.outcome.panel.auroc) == pytest.approx(2 * 1.96 * variance**0.5, rel=0.1)


def test_the_panel_is_tested_against_each_baseline(run):
    outcome = run.summary.outcome
    weak, close = outcome.baselines.values()
    gain = weak.differences["auroc"]
    assert gain.value == pytest.approx(outcome.panel.auroc.value - weak.auroc.value)
    assert gain.ci[0] > 0 > weak.differences["brier"].ci[1]
    assert weak.p_holm["auroc"] == 2 * gain.p_value < 0.0005
    assert close.p_holm["auroc"] > 0.05


def test_one_event_is_never_significant(tmp_path):
    risks = np.linspace(0.9, 0.1, 40).tolist()
    made = stored_run(tmp_path / "run", [True] + [False] * 39, risks, baselines={"SOFA": risks[::-1]})
    difference = made.summary.outcome.baselines["SOFA"].differences["auroc"]
    assert (difference.value, difference.p_value) == (1, 1)
    assert "With fewer than 30 cases with the outcome" in words(shown(made))


def test_a_patients_cases_are_resampled_together(run, tmp_path):
    made = stored_run(tmp_path / "run", OUTCOMES * 4, RISKS * 4, fields=lambda n: {"patient": f"p{n % 300}"})
    assert made.summary.outcome.panel.auroc.ci == pytest.approx(run.summary.outcome.panel.auroc.ci, abs=0.005)


def test_a_failed_case_gets_the_mean_risk_and_an_unknown_outcome_is_left_out(tmp_path):
    made = stored_run(tmp_path / "run", [True, False, True, False, None], [0.9, 0.3, None, 0.6, 0.0])
    outcome = made.summary.outcome
    assert (outcome.cases, outcome.events, outcome.failed, outcome.sources) == (4, 2, 1, {"stated": 4})
    assert outcome.panel.brier.value == pytest.approx((0.01 + 0.09 + 0.16 + 0.36) / 4)
    assert outcome.panel.auroc.value == 3.5 / 4
    assert "Failed cases: 1. Each counts with the mean risk" in shown(made)
    with pytest.warns(UserWarning, match="chosen by their outcomes"):
        assert made.wrong_ids == ["c0002", "c0003"]


def test_a_partial_baseline_is_measured_and_tested_on_its_own_cases(tmp_path):
    made = stored_run(tmp_path / "run", OUTCOMES, RISKS, baselines={"SOFA": [None] * 100 + SCORE[100:]})
    sofa = made.summary.outcome.baselines["SOFA"]
    ours, theirs = (metrics.roc_auc_score(OUTCOMES[100:], risks[100:]) for risks in (RISKS, SCORE))
    assert (sofa.cases, sofa.auroc.value) == (200, pytest.approx(theirs))
    assert sofa.differences["auroc"].value == pytest.approx(ours - theirs)
    assert "has a risk for: SOFA 200." in words(shown(made))


@pytest.mark.parametrize(
    ("outcomes", "risks", "said"),
    [
        ([False, False], [0.1, 0.2], "AUROC and AUPRC need cases both with and without"),
        ([True], [0.1], "AUROC and AUPRC need cases both with and without"),
        ([None, None], [0.1, 0.2], "no case has a known outcome"),
        ([True, False], [None, None], "Every case with a known outcome failed"),
    ],
)
def test_a_figure_that_cannot_be_had_is_not_made_up(tmp_path, outcomes, risks, said):
    made = stored_run(tmp_path / "run", outcomes, risks, baselines={"SOFA": [0.5] * len(risks)})
    panel = made.summary.outcome.panel
    assert panel is None or (panel.auroc, panel.auprc) == (None, None)
    assert said in words(shown(made))
    assert said in made._repr_html_()


def test_a_calibrated_run_with_mixed_sources_says_both(tmp_path):
    def fields(n):
        return {"uncalibrated_risk": RISKS[n] ** 0.3, "risk_source": "stated" if n else "log-probabilities"}

    made = stored_run(tmp_path / "run", OUTCOMES, RISKS, fields=fields)
    outcome = made.summary.outcome
    assert outcome.uncalibrated.auroc == outcome.panel.auroc
    assert outcome.uncalibrated.ece.value > 3 * outcome.panel.ece.value
    assert "before calibration" in shown(made)
    assert "stated 299, log-probabilities 1. The sources are mixed" in words(shown(made))


def test_the_summary_fits_a_screen_and_names_stay_text(run):
    text, outcome = shown(run), run.summary.outcome
    assert len(text.splitlines()) <= 32
    assert f"panel {outcome.panel.auroc} {outcome.panel.auprc}" in words(text)
    assert f"logistic regression {outcome.baselines['logistic regression'].auroc}" in words(text)
    assert "[b]day 1" in text
    assert "waiting" not in text
    assert "reference" not in text + run._repr_html_()


def test_the_figures_are_stored_and_can_be_made_again(run):
    stored = json.loads((run.path / "summary.json").read_text())
    assert (stored["figures"], stored["score_signature"], stored["outcome"]["cases"]) == (None, "", 300)
    (run.path / "summary.json").unlink()
    auroc = f"AUROC {stored['outcome']['panel']['auroc']['value']:.3f} over 300 cases"
    assert f"{auroc} before, and {auroc} now" in words(printed("rescore", run.path))
    assert load_run(run.path).summary.model_dump(mode="json") == stored


def test_rows_hold_risks_and_no_verdict(run):
    frame = run.to_frame()
    assert (list(frame["risk"]), list(frame["outcome"])) == (RISKS, OUTCOMES)
    assert list(frame["risk.stage_2"]) == EARLY
    assert not {"verdict", "f1", "rank"} & {*frame}


def test_figures_by_metadata(run, tmp_path):
    north, south = run.accuracy_by("ward")
    assert (north.cases, south.name, south.events) == (200, "south", sum(OUTCOMES[::3]))
    assert south.auroc.value == pytest.approx(metrics.roc_auc_score(OUTCOMES[::3], RISKS[::3]))
    assert str(south.auroc) in printed("accuracy", run.path, "--by", "ward", "--out", tmp_path / "by.csv")
    with (tmp_path / "by.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["group"] == "'=north"
    with pytest.raises(InputError, match=r"cannot be split by 'specialty'. Choose from .?Ward"):
        printed("accuracy", run.path)


@pytest.mark.parametrize(
    "command",
    [
        "sheet RUN --out sheet.csv",
        "correlate RUN --labels labels.csv",
        "export RUN --out chats",
        "fit RUN --out routing.json",
        "learn RUN --out lessons",
        "rescore RUN --references labels.csv",
        "rescore RUN --cases examples",
        "rescore RUN --encoder another",
    ],
)
def test_what_needs_diagnoses_refuses(run, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "labels.csv").write_text("id,reference,grade\nc0000,gout,correct\n")
    with pytest.raises(InputError, match="predicts the outcome 'readmission' and makes no diagnoses, so"):
        printed(*(run.path if word == "RUN" else word for word in command.split()))
    assert [file.name for file in tmp_path.iterdir()] == ["labels.csv"]


def test_resampling_takes_bounded_memory(tmp_path):
    made = stored_run(tmp_path / "run", *made_up(2000, 0.3))
    tracemalloc.start()
    made.rescore()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 2000 * 8, "what every resample's weights would take at once"
