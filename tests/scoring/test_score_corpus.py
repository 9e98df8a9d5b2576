import pickle

import pandas as pd
import pytest

from expert_router import InputError, Scorer

REFERENCES = ["Botulism", "Tetanus", "Leprosy", "Frostbite"] * 5
GOOD = ["Botulism", "Tetanus", "Hansen disease", "Gout"] * 5
POOR = ["Botulism", "Gout", "Gout", "Gout"] * 5


@pytest.fixture(scope="module")
def scorer():
    return Scorer()


def test_a_corpus_has_its_accuracy_and_means_with_intervals(scorer):
    corpus = scorer.corpus(GOOD, REFERENCES)

    assert (corpus.n, corpus.correct.value, corpus.f1.value) == (20, 0.75, 0.75)
    assert corpus.correct.ci == pytest.approx((0.5313, 0.8881), abs=1e-4)
    assert corpus.f1.ci[0] < 0.75 < corpus.f1.ci[1]
    assert list(corpus.to_frame()["verdict"][2:4]) == ["correct", "wrong"]
    assert "0.750 [0.531, 0.888]" in str(corpus)


def test_lists_series_and_frames_give_the_same(scorer):
    frame = pd.DataFrame({"prediction": GOOD, "reference": REFERENCES}, index=range(40, 20, -1))
    renamed = frame.set_axis(["answer", "truth"], axis=1)

    assert (
        scorer.corpus(GOOD, REFERENCES)
        == scorer.corpus(frame["prediction"], frame["reference"])
        == scorer.corpus(frame)
        == scorer.corpus(renamed, ("answer", "truth"))
    )


def test_two_systems_are_tested_pair_by_pair(scorer):
    gain = scorer.corpus(GOOD, REFERENCES, against=POOR).differences["correct"]

    assert gain.value == 0.5
    assert gain.ci[0] > 0
    assert gain.p_value < 0.01
    assert scorer.corpus(GOOD, REFERENCES, against=GOOD).differences["f1"].p_value == 1


def test_pairs_of_one_case_are_resampled_together(scorer):
    apart, together = (scorer.corpus(GOOD, REFERENCES, cases=cases).f1.ci for cases in (None, REFERENCES))

    assert together[1] - together[0] > apart[1] - apart[0]


def test_repeating_the_pairs_of_a_case_adds_no_significance(scorer):
    once = scorer.corpus(GOOD[:4], REFERENCES[:4], against=POOR[:4])
    five_times = scorer.corpus(GOOD, REFERENCES, against=POOR, cases=REFERENCES)

    for name in ("correct", "f1"):
        assert five_times.differences[name].p_value == once.differences[name].p_value == 0.5


@pytest.mark.parametrize("blank", [float("nan"), None, pd.NA])
def test_blank_and_unreadable_answers_stay_in_the_denominator(scorer, blank):
    corpus = scorer.corpus(["Botulism", blank, "破伤风", "Frostbite"], REFERENCES[:4])

    assert [score.verdict for score in corpus.scores] == ["correct", "wrong", "not scored", "correct"]
    assert (corpus.correct.value, corpus.not_scored) == (0.5, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((GOOD, REFERENCES[:3]), "20 predictions, 3 references"),
        ((["Gout", "Gout"], ["Gout", float("nan")]), "Row 2: The reference is empty"),
        (("Gout", "Gout"), "list or a Series"),
        (([], []), "nothing to score"),
        ((pd.DataFrame({"answer": ["Gout"]}),), "one column 'prediction'"),
        ((pd.Series(GOOD[:2]), pd.Series(REFERENCES[:2], index=[1, 0])), "different indexes"),
    ],
)
def test_what_cannot_be_paired_is_refused(scorer, arguments, cause):
    with pytest.raises(InputError, match=cause):
        scorer.corpus(*arguments)


def test_a_scorer_can_be_pickled_without_its_key(scorer, monkeypatch):
    monkeypatch.setenv("EXPERT_ROUTER_JUDGE_API_KEY", "sk-secret")
    judge = Scorer(model="openai/judge", api_base="http://127.0.0.1:9/v1")

    assert pickle.loads(pickle.dumps(scorer)).score("Gout", "Tetanus") == scorer.score("Gout", "Tetanus")
    assert pickle.loads(pickle.dumps(judge)).signature == judge.signature
    assert b"sk-secret" not in pickle.dumps(judge)
