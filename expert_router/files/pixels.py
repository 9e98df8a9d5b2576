"""What all kinds of image share: a frame, the limit on its size, and the way down to 256 levels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from expert_router.core.errors import InputError

MAX_PIXELS = 80_000_000
TOO_MANY_PIXELS = (
    f"is over the limit of {MAX_PIXELS:,} pixels. Export the region of interest, or a smaller copy"
)


@dataclass(frozen=True)
class Frame:
    """One frame or page of an image, upright and at its full resolution."""

    shown: NDArray[np.uint8]
    """As a viewer first shows it, in grey or RGB."""
    values: NDArray[Any]
    """One a pixel, before any window: rescaled for DICOM, and the brightness of a colour."""
    size: tuple[int, int]
    """The width and height at which its pixels are square."""
    number: int = 1
    count: int = 1
    is_inverted: bool = False
    """Higher values are darker."""
    is_hounsfield: bool = False


def check_frame_number(number: int, count: int) -> None:
    if not 1 <= number <= count:
        raise InputError(f"has no frame {number}: it has {count:,}, counted from 1")


def brightness(shown: NDArray[np.uint8]) -> NDArray[np.uint8]:
    from PIL import Image

    return np.asarray(Image.fromarray(shown).convert("L"))


def as_eight_bits(values: NDArray[Any], span: tuple[float, float] | None = None) -> NDArray[np.uint8]:
    """`span` runs from black to white. Without one, the darkest and the brightest value do."""
    levels = values.astype(np.float32)
    if span is None:
        finite = levels[np.isfinite(levels)]
        span = (float(finite.min()), float(finite.max())) if finite.size else (0, 0)
    levels -= span[0]
    levels *= 255 / max(span[1] - span[0], 1e-12)
    return np.asarray(np.nan_to_num(levels, copy=False).clip(0, 255).round(), dtype=np.uint8)
