"""What all kinds of image share: the limit on their size, and the way down to 256 levels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_PIXELS = 80_000_000
TOO_MANY_PIXELS = (
    f"is over the limit of {MAX_PIXELS:,} pixels. Export the region of interest, or a smaller copy"
)


def as_eight_bits(values: NDArray[Any], span: tuple[float, float] | None = None) -> NDArray[np.uint8]:
    """`span` runs from black to white. Without one, the darkest and the brightest value do."""
    levels = values.astype(np.float32)
    if span is None:
        finite = levels[np.isfinite(levels)]
        span = (float(finite.min()), float(finite.max())) if finite.size else (0, 0)
    levels -= span[0]
    levels *= 255 / max(span[1] - span[0], 1e-12)
    return np.asarray(np.nan_to_num(levels, copy=False).clip(0, 255).round(), dtype=np.uint8)
