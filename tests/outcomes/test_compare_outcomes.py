"""Comparing runs that predict an outcome."""

import json
from statistics import fmean, stdev

import pytest
from stored_risks import made_up, printed, stored_run, words

from expert_router import InputError, compare, plot_comparison

OUTCOMES, WEAK, STRONG, AGAIN, SCORE = made_up(200, 2.5, 0.2, 0.8, 1.5)
FIGURES = ("auroc", "auprc", "brier", "ece")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")

    def stored(name, risks, outcomes=OUTCOMES, **more):
        return stored_run(folder / name, outcomes, risks, **{"baselines": {"SOFA": SCORE}} | more)

    return stored


@pytest.fixture(scope="module")
def weak(store):
    return store("weak", WEAK, strategy="single")


@pytest.fixture(scope="module")
def strong(store):
    return store("strong", STRONG)


def test_arms_and_baselines_have_their_runs_figures_and_are_tested_against_the_first(weak, strong):
    comparison = compare(weak, strong)
    (first, second), (sofa,) = comparison.arms, comparison.baselines
    assert (comparison.task, comparison.graded, comparison.events) == ("readmission", 200, sum(OUTCOMES))
    own = weak.summary.outcome.baselines["SOFA"]
    for name in FIGURES:
        assert getattr(second, name) == getattr(strong.summary.outcome.panel, name)
        assert getattr(sofa, name) == getattr(own, name)
        assert sofa.differences[name].value == pytest.approx(-own.differences[name].value)
    gain = second.differences["auroc"]
    assert gain.value == pytest.approx(second.auroc.value - first.auroc.value)
    assert second.p_holm["auroc"] == 2 * gain.p_value < 0.01
    assert (second.correct, sofa.against, comparison.notes) == (None, "weak", ())


def test_equal_risks_do_not_differ(store, strong):
    differences = compare(strong, store("twin", STRONG, top_k=1)).arms[1].differences
    assert {(differences[name].value, differences[name].p_value) for name in FIGURES} == {(0, 1)}


def test_repeats_are_averaged_as_figures_and_not_as_risks(store, weak, strong):
    again = store("again", AGAIN, seed=1)
    arm = compare(weak, strong, again).arms[1]
    each = [run.summary.outcome.panel.auroc.value for run in (strong, again)]
    assert (arm.repeats, arm.auroc.value) == (2, pytest.approx(fmean(each)))
    assert arm.spread["auroc"] == pytest.approx(stdev(each))
    assert "SD" in printed("compare", weak.path, strong.path, again.path, "--full")


def test_every_form_holds_the_baselines(weak, strong, tmp_path):
    comparison = compare(weak, strong)
    sofa, both = comparison.baselines[0], (weak.path, strong.path)
    files = [word for suffix in ("csv", "md", "tex") for word in ("--out", tmp_path / f"table.{suffix}")]
    assert f"SOFA {sofa.auroc}" in words(printed("compare", *both, *files))
    full = words(printed("compare", *both, "--full"))
    assert all(f"SOFA {getattr(sofa, name)} {sofa.differences[name]:+z.3f}" in full for name in FIGURES)
    assert (
        json.loads(printed("compare", *both, "--json"))["baselines"][0]["auroc"]["value"] == sofa.auroc.value
    )
    assert f"| SOFA | {sofa.auroc} | {sofa.auprc} |" in (tmp_path / "table.md").read_text()
    assert rf"SOFA & \Figure{{{sofa.auroc.value:.3f}}}" in (tmp_path / "table.tex").read_text()
    for text in [full, comparison._repr_html_(), *(file.read_text() for file in tmp_path.iterdir())]:
        assert not any(word in text for word in ("ClinFEScore", "reference", "ignature", "f1"))
    frame = comparison.to_frame().set_index("arm")
    assert list(frame["strategy"]) == ["single", "sparse", "baseline"]
    assert frame.loc["SOFA", "ece_p_holm"] == sofa.p_holm["ece"]
    figure = plot_comparison(comparison)
    assert [axes.get_ylabel().split()[0].lower() for axes in figure.axes] == list(FIGURES)
    assert [line.get_ydata()[0] for line in figure.axes[0].lines] == list(frame["auroc"])


def test_failures_other_sources_and_other_baselines_are_told(store, weak):
    other = store(
        "other",
        [None, *STRONG[1:]],
        baselines={"SOFA": [None, *AGAIN[1:]]},
        fields=lambda _: {"risk_source": "fitted"},
    )
    comparison = compare(weak, other)
    assert [row.name for row in comparison.baselines] == ["SOFA", "SOFA (as in other)"]
    assert list(comparison.to_frame()["graded"]) == [200, 200, 200, 199]
    notes = " ".join(comparison.notes)
    assert "Failed cases: 1 in other. Each counts with the mean risk" in notes
    assert "SOFA (as in other) 199" in notes
    assert "(weak: stated 200; other: fitted 199)" in notes


def test_a_baseline_that_saw_less_is_named_for_it(store, weak):
    ablated = store("ablated", STRONG, baselines={"SOFA": AGAIN}, leave_out=["laboratory"])
    assert [row.name for row in compare(ablated, weak).baselines] == ["SOFA without laboratory", "SOFA"]


def test_flagged_and_unshared_cases_can_be_left_out(store, weak):
    part = store("part", STRONG[:100], OUTCOMES[:100], fields=lambda n: {"flags": ["odd"] * (n % 2)})
    comparison = compare(weak, part, shared=True, without="odd")
    assert (comparison.graded, comparison.events) == (50, sum(OUTCOMES[:100:2]))


@pytest.mark.parametrize(
    ("name", "outcomes", "risks"),
    [
        ("one-kind", [False] * 3, [0.2] * 3),
        ("unknown", [None] * 3, [0.2] * 3),
        ("lost", [True, False], [None] * 2),
    ],
)
def test_missing_figures_stay_missing(store, tmp_path, name, outcomes, risks):
    runs = store(name, risks, outcomes), store(f"{name}-2", [0.4] * len(risks), outcomes, top_k=1)
    comparison = compare(*runs)
    assert comparison.arms[0].auroc is None
    assert "auroc" not in comparison.arms[1].differences
    files = [
        "--out",
        tmp_path / "table.tex",
        "--out",
        tmp_path / "table.csv",
        "--plot",
        tmp_path / "plot.svg",
    ]
    assert "nan" not in printed("compare", *(run.path for run in runs), "--full", *files)


def test_other_tasks_and_other_outcomes_are_refused(store, weak):
    with pytest.raises(InputError, match=r"weak predicts 'readmission' and .*death predicts 'mortality', so"):
        compare(weak, store("death", STRONG, task="mortality"))
    with pytest.raises(InputError, match="the outcome or question differs in 'c0000'"):
        compare(weak, store("relabelled", STRONG, [not OUTCOMES[0], *OUTCOMES[1:]]))
    diagnosed = store("diagnosed", STRONG).path
    info = json.loads((diagnosed / "run.json").read_text())
    (diagnosed / "run.json").write_text(json.dumps(info | {"settings": {}}))
    with pytest.raises(InputError, match=r"diagnosed makes diagnoses and .*weak predicts 'readmission', so"):
        compare(diagnosed, weak)
