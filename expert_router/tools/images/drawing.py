"""The pictures that the image tools give back."""

import base64
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.Image import Image

SHORTEST, LONGEST = 512, 1024
"""Bounds on a picture's longer side. Finer detail is had by cropping."""

COLOURS = ("red", "cyan", "yellow", "lime", "magenta", "orange", "blue", "pink", "teal", "brown")
"""By name, so that a text can say which is which."""

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the width and the height."""


def fitted(size: tuple[float, float], shortest: int, longest: int) -> tuple[int, int]:
    scale = min(max(max(size), shortest), longest) / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def picture_of(pixels: NDArray[np.uint8], size: tuple[float, float]) -> "Image":
    from PIL import Image

    return Image.fromarray(pixels).resize(fitted(size, SHORTEST, LONGEST), Image.Resampling.LANCZOS)


def as_address(picture: "Image") -> str:
    content = io.BytesIO()
    picture.save(content, "PNG")
    return f"data:image/png;base64,{base64.b64encode(content.getvalue()).decode()}"


def with_boxes(picture: "Image", boxes: Sequence[Box]) -> "Image":
    from PIL import ImageDraw

    drawn = picture.convert("RGB")
    pen = ImageDraw.Draw(drawn)
    for box, colour in zip(boxes, COLOURS, strict=False):
        pen.rectangle(np.multiply(box, drawn.size * 2).tolist(), outline=colour, width=3)
    return drawn


def with_masks(picture: "Image", masks: Sequence[NDArray[np.bool_]]) -> "Image":
    from PIL import Image

    drawn = picture.convert("RGB")
    for mask, colour in zip(masks, COLOURS, strict=False):
        opacity = Image.fromarray(mask.astype(np.uint8) * 90).resize(drawn.size, Image.Resampling.NEAREST)
        drawn.paste(colour, mask=opacity)
    return drawn
