import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

from expert_router.core.errors import InputError
from expert_router.eval.agreement import coefficients
from expert_router.eval.statistics import Bootstrap, mean, wilson

VALUES = np.random.default_rng(0).normal(size=80)


@pytest.mark.parametrize(("successes", "total"), [(0, 10), (1, 1), (7, 20), (183, 200)])
def test_wilson_matches_scipy(successes, total):
    expected = stats.binomtest(successes, total).proportion_ci(method="wilson")
    assert wilson(successes, total).ci == pytest.approx(tuple(expected))


def test_an_empty_proportion_is_refused():
    with pytest.raises(InputError, match="0 of 0"):
        wilson(0, 0)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 11), st.integers(0, 3)), min_size=3, max_size=30))
def test_a_weight_counts_like_repeating_the_item(rows):
    x, y, weights = np.array(rows, dtype=float).T
    many_x, many_y = np.repeat(x, weights.astype(int)), np.repeat(y, weights.astype(int))
    assume(len(set(many_x)) > 1 and len(set(many_y % 2)) > 1)
    yes, no = many_x[many_y % 2 == 1], many_x[many_y % 2 == 0]
    for statistic, expected in [
        (coefficients.pearson(x, y), stats.pearsonr(many_x, many_y).statistic),
        (coefficients.spearman(x, y), stats.spearmanr(many_x, many_y).statistic),
        (coefficients.kendall(x, y), stats.kendalltau(many_x, many_y).statistic),
        (coefficients.auroc(x, y % 2), stats.mannwhitneyu(yes, no).statistic / (len(yes) * len(no))),
    ]:
        assert statistic(weights[None])[0] == pytest.approx(expected, abs=1e-9)


def test_the_interval_is_close_to_scipys():
    expected = stats.bootstrap((VALUES,), np.mean, method="percentile", rng=1).confidence_interval
    assert Bootstrap(range(80)).estimate(mean(VALUES)).ci == pytest.approx(tuple(expected), abs=0.02)


def test_copies_within_a_cluster_do_not_narrow_the_interval():
    once = Bootstrap(range(80)).estimate(mean(VALUES))
    copied = Bootstrap(np.repeat(np.arange(80), 5)).estimate(mean(np.repeat(VALUES, 5)))
    assert copied.ci == pytest.approx(once.ci)


def test_the_seed_decides_the_interval():
    first, again, other = (Bootstrap(range(80), seed=seed).estimate(mean(VALUES)) for seed in (1, 1, 2))
    assert first == again != other


def test_the_paired_test_is_close_to_a_paired_t_test():
    better = VALUES + np.random.default_rng(1).normal(0.025, 0.1, 80)
    bootstrap = Bootstrap(range(80), resamples=10_000)
    assert bootstrap.difference(mean(better), mean(VALUES)).p_value == pytest.approx(
        stats.ttest_rel(better, VALUES).pvalue, abs=0.02
    )
    same = bootstrap.difference(mean(VALUES), mean(VALUES))
    assert (same.value, same.ci, same.p_value) == (0, (0, 0), 1)
