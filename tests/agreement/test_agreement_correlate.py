import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from expert_router.core.errors import InputError
from expert_router.eval.agreement import correlate, text_baselines
from expert_router.report.scatter import plot_agreement

pytestmark = pytest.mark.filterwarnings("ignore:With only")

_random = np.random.default_rng(0)
LABELS = _random.integers(0, 5, 60)
SCORES = LABELS / 5 + _random.normal(0, 0.2, 60)
NOISE = _random.random(60)
RISING = [0.1, 0.5, 0.9]


def test_the_figures_match_scipy():
    agreement = correlate(SCORES, LABELS)
    assert (agreement.n, agreement.auroc, agreement.notes) == (60, None, ())
    for estimate, reference in [
        (agreement.spearman, stats.spearmanr),
        (agreement.pearson, stats.pearsonr),
        (agreement.kendall, stats.kendalltau),
    ]:
        assert estimate.value == pytest.approx(reference(SCORES, LABELS).statistic)
        assert estimate.ci[0] < estimate.value < estimate.ci[1]


@pytest.mark.parametrize(
    ("scores", "labels"),
    [
        (list(SCORES), tuple(LABELS)),
        (SCORES[::-1], LABELS[::-1]),
        (pd.Series(SCORES), pd.Series(LABELS, dtype="Int64")),
        (list(SCORES), pd.Series(LABELS, index=range(200, 140, -1))),
        (pd.Series(SCORES, index=[0, 1] * 30), pd.Series(LABELS, index=[0, 1] * 30)),
        (pd.Series(SCORES).sort_values(), pd.Series(LABELS).sort_values()),
        (dict(enumerate(SCORES)), {str(key): LABELS[key] for key in reversed(range(60))}),
    ],
)
def test_every_container_gives_the_same_figures(scores, labels):
    assert correlate(scores, labels).spearman == correlate(SCORES, LABELS).spearman


def test_a_fresh_index_beside_a_sorted_one_joins_by_index_and_says_so():
    with pytest.warns(UserWarning, match="joined by index"):
        agreement = correlate(pd.Series(SCORES), pd.Series(LABELS).sort_values())
    assert agreement.spearman == correlate(SCORES, LABELS).spearman


@pytest.mark.parametrize(
    "labels",
    [
        [0, 0, 1, 1],
        [False, False, True, True],
        ["No", "n", "YES", "y"],
        ["incorrect", "wrong", "Correct", "right"],
    ],
)
def test_yes_or_no_labels_have_an_auroc(labels):
    assert correlate([0.1, 0.4, 0.35, 0.8], labels).auroc.value == 0.75


@pytest.mark.parametrize(
    ("labels", "order"),
    [
        (["Incorrect", "partially_correct", "correct"], None),
        (["poor", "fair", "good"], None),
        (["disagree", "neutral", "agree"], None),
        (["1 - bad", "2 - fine", "3 - great"], None),
        (["0", "0,5", "1"], None),
        (["none", "Some", "all"], ["none", "some", "all"]),
        ([3, 2, 1], ["3", "2", "1"]),
    ],
)
def test_ordinal_labels(labels, order):
    assert correlate(RISING, labels, order=order).pearson.value == pytest.approx(1)


def test_whatever_is_left_out_is_named():
    scores = {"a": 0.1, "b": 0.5, "c": 0.9, "blank": 0.3, "007": 0.2, "failed": None}
    labels = {"a": 1, "b": 2, "c": 3, "blank": pd.NA, "7": 1, "failed": 2}
    with pytest.warns(UserWarning, match="Left out") as caught:
        agreement = correlate(scores, labels)
    assert agreement.n == 3
    assert {item.id: item.reason for item in agreement.left_out} == {
        "blank": "blank label",
        "007": "no label with this id",
        "7": "no score with this id",
        "failed": "not scored",
    }
    assert any("Is '7' meant to be '007'" in str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    ("scores", "labels", "options", "message"),
    [
        (RISING, [1, 1, 1], {}, "labels are constant: all 3 are 1"),
        ([0.5] * 3, [1, 2, 3], {}, "scores are constant"),
        (RISING, [1, 2], {}, "3 scores, 2 labels"),
        ([], [], {}, "at least 3"),
        (RISING, [1, 2, np.nan], {}, "there are 2.*blank label.*'2'"),
        ([0.1, np.inf, 0.9], [1, 2, 3], {}, "item 1: 'inf' is not a number"),
        (RISING, ["wrong", "corect", "correct"], {}, "item 1: the label 'corect'.*--order"),
        (RISING, ["0", "1-Feb", "2"], {}, "item 1: the label '1-Feb' is not a number"),
        (RISING, ["a", "b", "c"], {"order": ["a", "b"]}, "'c' is not in the order"),
        (RISING, {"a": 1, "b": 2, "c": 3}, {}, "can only go by position"),
        ({"a": 0.1}, {"b": 1}, {}, "No id is shared"),
        (
            pd.Series(RISING, index=list("aab")),
            pd.Series([1, 2, 3], index=list("abc")),
            {},
            "duplicate ids.*'a'",
        ),
        (RISING, pd.DataFrame({"id": [1, 2, 3], "x": [1, 2, 3]}), {}, "not a rater"),
        (RISING, "labels.csv", {}, "correlate_pairs"),
        (RISING, [1, 2, 3], {"cases": ["p", None, "q"]}, "case id is blank for '1'"),
        (RISING, [1, 2, 3], {"cases": ["p"] * 3}, "Every item belongs to the case 'p'"),
        (RISING, [1, 2, 3], {"measure": "recall"}, "plain numbers"),
        (RISING, [1, 2, 3], {"resamples": 1}, "resamples"),
    ],
)
def test_what_has_no_honest_answer_is_refused(scores, labels, options, message):
    with pytest.raises(InputError, match=message):
        correlate(scores, labels, **options)


def test_repeated_cases_are_resampled_whole():
    agreement = correlate(np.repeat(SCORES, 4), np.repeat(LABELS, 4), cases=np.repeat(np.arange(60), 4))
    assert (agreement.n, agreement.cases) == (240, 60)
    assert agreement.pearson.ci == pytest.approx(correlate(SCORES, LABELS).pearson.ci)


def test_raters_are_averaged_and_give_the_ceiling():
    frame = pd.DataFrame({"Ada": LABELS, "Ben": LABELS + (NOISE > 0.5), "Cy": LABELS - 2 * (NOISE < 0.2)})
    agreement = correlate(SCORES, frame)
    rest = {name: frame.drop(columns=name).mean(axis=1) for name in frame}
    assert agreement.pearson.value == pytest.approx(stats.pearsonr(SCORES, frame.mean(axis=1)).statistic)
    assert agreement.raters.spearman.value == pytest.approx(
        np.mean([stats.spearmanr(frame[name], rest[name]).statistic for name in frame])
    )
    assert agreement.raters.score_spearman.value == pytest.approx(
        np.mean([stats.spearmanr(SCORES, rest[name]).statistic for name in frame])
    )
    assert correlate(SCORES, frame.to_numpy()).raters.spearman == agreement.raters.spearman


def test_alpha_matches_krippendorffs_worked_example():
    raters = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    rows = [[None if label == "." else int(label) for label in item] for item in zip(*raters, strict=True)]
    assert correlate(NOISE[:12], rows).raters.alpha.value == pytest.approx(0.849, abs=5e-4)


def test_evenly_split_raters_are_left_out_of_the_auroc_only():
    with pytest.warns(UserWarning, match="evenly split: '2'"):
        agreement = correlate([0.1, 0.2, 0.99, 0.8, 0.9], [[0, 0], [0, 0], [0, 1], [1, 1], [1, 1]])
    assert (agreement.n, agreement.auroc.value) == (5, 1)


def test_baselines_are_tested_in_pairs():
    with pytest.warns(UserWarning, match="'flat' is not shown"):
        agreement = correlate(
            SCORES, LABELS, baselines={"noise": NOISE, "twin": SCORES * 2, "flat": [1] * 60}
        )
    noise, twin = agreement.baselines.values()
    assert noise.lead["spearman"].value == pytest.approx(agreement.spearman.value - noise.spearman.value)
    assert noise.lead["spearman"].p_value < 0.01
    assert twin.lead["pearson"].p_value == 1


def test_text_baselines():
    scores = text_baselines(
        ["Acute gout of toe", "", "podagra"], ["toe: acute gout", "Gout", ("Gout", "Podagra")]
    )
    assert scores["token_f1"] == pytest.approx([6 / 7, 0, 1])
    assert scores["rouge_l"] == pytest.approx([4 / 7, 0, 1])
    assert scores["cosine"][1:] == [0, 1]
    assert 0.8 < scores["cosine"][0] < 1


def test_the_worst_disagreement_comes_first_and_is_named_in_the_plot(tmp_path):
    agreement = correlate({"a": 0, "b": 1, "$c^$": 0.9, "d": 0.7}, {"a": 0, "b": 1, "$c^$": 0, "d": 1})
    assert [point.id for point in agreement.worst] == ["$c^$", "d"]
    figure = plot_agreement(agreement, tmp_path / "plot.png")
    assert {text.get_text() for text in figure.axes[0].texts} == {"$c^$", "d"}
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_plot_without_matplotlib_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(InputError, match=r'pip install "\.\[plot\]"'):
        plot_agreement(correlate(SCORES, LABELS))


def test_a_score_near_its_label_is_no_disagreement():
    assert (
        correlate([0.0, 0.2, 0.5, 0.93, 1.0], ["wrong", "wrong", "partly", "correct", "correct"]).worst == ()
    )


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize("words", ["can't judge", "Can\u2019t tell", "unable to assess"])
def test_other_words_for_cannot_judge_are_a_blank(words):
    agreement = correlate([*RISING, 0.3], ["wrong", "partly", "correct", words])
    assert [(item.id, item.reason) for item in agreement.left_out] == [("3", "blank label")]
