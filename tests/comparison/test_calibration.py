import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from expert_router.eval.statistics import brier, ece


def value(statistic, weights):
    return statistic(np.array([weights], dtype=float))[0]


@pytest.mark.parametrize(
    ("probabilities", "outcomes", "expected_ece", "expected_brier"),
    [
        ([1, 0], [1, 0], 0, 0),
        ([1, 0], [0, 1], 1, 1),
        ([0.5, 0.5], [1, 0], 0, 0.25),
        ([0.75] * 4, [1, 1, 1, 0], 0, 0.1875),
        ([0.9] * 4, [1, 0, 0, 0], 0.65, 0.61),
        ([0.2, 0.8], [1, 0], 0.8, 0.64),
        ([0.15, 0.95, 0.95, 0.95], [0, 1, 1, 0], 0.25, 0.2325),
        ([0.25, 0.1 + 0.2], [1, 0], 0.225, 0.32625),  # An edge belongs to the bin below it.
        ([0.3, 0.35], [1, 0], 0.525, 0.30625),
        ([0, 0.1], [1, 0], 0.45, 0.505),
    ],
)
def test_known_values(probabilities, outcomes, expected_ece, expected_brier):
    once = [1] * len(outcomes)

    assert value(ece(probabilities, outcomes), once) == pytest.approx(expected_ece)
    assert value(brier(probabilities, outcomes), once) == pytest.approx(expected_brier)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.floats(0, 1), st.booleans(), st.integers(1, 4)), min_size=1, max_size=20))
def test_a_weight_is_a_repetition_and_brier_bounds_ece(items):
    probabilities, outcomes, weights = zip(*items, strict=True)
    repeated = np.repeat(probabilities, weights), np.repeat(outcomes, weights)

    error, squared = (value(measure(probabilities, outcomes), weights) for measure in (ece, brier))

    assert error == pytest.approx(value(ece(*repeated), [1] * sum(weights)), abs=1e-9)
    assert 0 <= error <= squared**0.5 + 1e-9
