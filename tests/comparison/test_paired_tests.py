from itertools import product

import numpy as np
import pytest
from scipy.stats import binomtest

from expert_router.eval.statistics import holm, mcnemar, permutation_p


@pytest.mark.parametrize("counts", [(0, 6), (3, 9), (5, 5), (700, 800)])
def test_hits_and_misses_get_the_exact_binomial_test(counts):
    gaps = np.array([1.0] * counts[0] + [-1.0] * counts[1] + [0.0] * 4)

    assert permutation_p(gaps) == mcnemar(*counts) == pytest.approx(binomtest(counts[0], sum(counts)).pvalue)


@pytest.mark.parametrize("seed", range(8))
def test_other_gaps_get_the_share_of_all_signs_that_add_up_to_as_much(seed):
    gaps = np.random.default_rng(seed).normal(0.3, 0.5, 11)
    sums = np.array(list(product((-1, 1), repeat=11))) @ gaps

    assert permutation_p(gaps) == pytest.approx(
        np.mean(abs(sums) >= abs(gaps.sum()) - 1e-9), rel=0.05, abs=0.002
    )


@pytest.mark.parametrize("cases", [40, 400])
def test_chance_alone_is_seldom_significant(cases):
    random = np.random.default_rng(0)
    found = [permutation_p(random.normal(size=cases) * (random.random(cases) < 0.9)) for _ in range(400)]

    assert 0.025 < np.mean(np.array(found) < 0.05) < 0.08


def test_holms_correction_keeps_the_order_of_the_tests():
    assert holm([0.04, 0.01, 0.03, 0.6, 0.005]) == pytest.approx([0.09, 0.04, 0.09, 0.6, 0.025])
    assert (holm([]), holm([0.6, 0.7]), permutation_p(np.zeros(3))) == ([], [1, 1], 1)
