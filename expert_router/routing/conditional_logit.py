"""A conditional logit: of the options in each choice, any of the right ones should score highest."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp

Array = NDArray[np.floating]


def fit(
    features: Array,
    right: NDArray[np.bool_],
    offsets: Array,
    importance: Array,
    penalties: Array,
    bounds: list[tuple[float, float]],
) -> Array:
    """The weights of `features`, whose shape is (choices, options, features). `offsets` add to the scores."""
    flat = features.reshape(-1, features.shape[2]).astype(np.float32)
    scale = flat.std(axis=0, dtype=np.float64) + 0.1
    flat /= scale

    def loss(weights: Array) -> tuple[float, Array]:
        scores = (flat @ weights.astype(np.float32)).reshape(right.shape) + offsets
        of_right = np.where(right, scores, -np.inf)
        overall, hit = (logsumexp(s, axis=1, keepdims=True) for s in (scores, of_right))
        pull = importance[:, None] * (np.exp(scores - overall) - np.exp(of_right - hit))
        value = importance @ (overall - hit).ravel() + penalties @ weights**2
        return float(value), pull.ravel().astype(np.float32) @ flat + 2 * penalties * weights

    scaled_bounds = [(low * unit, high * unit) for (low, high), unit in zip(bounds, scale, strict=True)]
    found = minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", bounds=scaled_bounds, tol=1e-8)
    return np.asarray(found.x / scale)
