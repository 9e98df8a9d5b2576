"""View, window and crop, from an image's full-resolution pixels."""

import asyncio
import math
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AliasChoices, Field, field_validator, model_validator

from expert_router.files.pixels import Frame, as_eight_bits
from expert_router.tools.images.drawing import Box, as_address, picture_of
from expert_router.tools.images.evidence import ImageArguments, frame_of, image_bytes, title_of
from expert_router.tools.tool import Tool, ToolError, ToolOutput, ToolScope

Preset = Literal["lung", "mediastinum", "abdomen", "liver", "bone", "brain", "subdural", "stroke"]
PRESETS: dict[Preset, tuple[float, float]] = {
    "lung": (-600, 1500),
    "mediastinum": (50, 350),
    "abdomen": (40, 400),
    "liver": (60, 160),
    "bone": (400, 1800),
    "brain": (40, 80),
    "subdural": (75, 215),
    "stroke": (40, 40),
}
"""The centre and the width, in Hounsfield units."""

_WHOLE: Box = (0, 0, 1, 1)
_ONE_WINDOW = "give one of: a preset; both centre and width; or low and high, from 0 to 1"


class _MaybeWindowed(ImageArguments):
    preset: Preset | None = Field(None, description="A window for CT, in place of centre and width.")
    centre: float | None = Field(
        None,
        validation_alias=AliasChoices("centre", "center"),
        description="The value to show as middle grey.",
    )
    width: float | None = Field(None, gt=0, description="The range of values from black to white.")
    low: float | None = Field(
        None,
        ge=0,
        lt=1,
        description="Where the window starts, from 0, the image's lowest value, to 1, its highest.",
    )
    high: float | None = Field(None, gt=0, le=1, description="Where it ends, on the same scale as low.")

    @field_validator("preset", mode="before")
    @classmethod
    def _any_letter_case(cls, preset: object) -> object:
        return preset.strip().lower() if isinstance(preset, str) else preset

    @property
    def shares(self) -> tuple[float, float] | None:
        return None if self.low is None and self.high is None else (self.low or 0, self.high or 1)

    @model_validator(mode="after")
    def _one_window(self) -> Self:
        given = [way for way in (self.preset, self.width, self.shares) if way]
        if (self.centre is None) != (self.width is None) or given[1:]:
            raise ValueError(_ONE_WINDOW)
        if self.shares and self.shares[0] >= self.shares[1]:
            raise ValueError("low must be less than high")
        return self


class WindowArguments(_MaybeWindowed):
    @model_validator(mode="after")
    def _some_window(self) -> Self:
        if not (self.preset or self.width or self.shares):
            raise ValueError(_ONE_WINDOW)
        return self


class CropArguments(_MaybeWindowed):
    left: float = Field(ge=0, le=1, description="From 0, the picture's left edge, to 1, its right edge.")
    top: float = Field(ge=0, le=1, description="From 0, the picture's top edge, to 1, its bottom edge.")
    right: float = Field(ge=0, le=1, description="More than left, and at most 1.")
    bottom: float = Field(ge=0, le=1, description="More than top, and at most 1.")

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if self.left >= self.right or self.top >= self.bottom:
            raise ValueError("left must be less than right, and top less than bottom")
        return self


def _window(arguments: ImageArguments, frame: Frame) -> tuple[float, float] | None:
    if not isinstance(arguments, _MaybeWindowed):
        return None
    if arguments.preset:
        if not frame.is_hounsfield:
            raise ToolError(
                "The presets are for CT, and this image is not in Hounsfield units. Give low and high, or a "
                f"centre and a width, instead. {_statistics(frame.values, frame)}"
            )
        return PRESETS[arguments.preset]
    if arguments.shares:
        finite = frame.values[np.isfinite(frame.values)]
        least, most = (float(finite.min()), float(finite.max())) if finite.size else (0, 0)
        low, high = (least + share * (most - least or 1) for share in arguments.shares)
        return (low + high) / 2, high - low
    return (
        None if arguments.centre is None or arguments.width is None else (arguments.centre, arguments.width)
    )


def _statistics(values: NDArray[Any], frame: Frame) -> str:
    finite = values[np.isfinite(values)]
    if not finite.size:
        return "It has no finite values."
    kind = (
        "Hounsfield units"
        if frame.is_hounsfield
        else "Brightness values"
        if frame.shown.ndim == 3
        else "Values"
    )
    return (
        f"{kind} run from {finite.min():.6g} to {finite.max():.6g}, with mean {finite.mean(dtype=float):.5g}."
        + (" Higher values are darker." if frame.is_inverted else "")
    )


def _span(start: float, end: float, length: int) -> slice:
    """Every pixel that the range touches, and at least one."""
    first = min(math.floor(round(start * length, 6)), length - 1)
    return slice(first, max(math.ceil(round(end * length, 6)), first + 1))


def _show(arguments: ImageArguments, scope: ToolScope) -> ToolOutput:
    frame = frame_of(arguments, scope)
    title, box = title_of(arguments, frame), _WHOLE
    if isinstance(arguments, CropArguments):
        box = (arguments.left, arguments.top, arguments.right, arguments.bottom)
        title += f", from left {box[0]:g} and top {box[1]:g} to right {box[2]:g} and bottom {box[3]:g}"
    rows, columns = frame.values.shape
    region = _span(box[1], box[3], rows), _span(box[0], box[2], columns)
    values, shown = frame.values[region], frame.shown[region]
    height, width = values.shape
    text = f"{title}: {width} by {height} pixels. {_statistics(values, frame)}"
    if window := _window(arguments, frame):
        centre, breadth = window
        shown = as_eight_bits(values, (centre - breadth / 2, centre + breadth / 2))
        shown = 255 - shown if frame.is_inverted else shown
        text += f" The window has centre {centre:g} and width {breadth:g}."
        if shown.min() == shown.max():
            text += " In this window the picture is blank."
    picture = picture_of(shown, (frame.size[0] * width / columns, frame.size[1] * height / rows))
    return ToolOutput(text, as_address(picture))


async def _run(arguments: ImageArguments, scope: ToolScope) -> ToolOutput:
    return await asyncio.to_thread(_show, arguments, scope)


VIEWING_TOOLS = (
    Tool(
        "image_view",
        "Show an image of the case, or another of its frames. Gives its size and the range of its values.",
        ImageArguments,
        _run,
        image_bytes,
    ),
    Tool(
        "image_window",
        "Show an image with other contrast. For CT, give a preset, or a centre and a width in Hounsfield "
        "units. For any other image, give low and high as shares of its range of values, such as 0 and 0.4 "
        "to spread out the lowest values. It gives the size and the range too, so image_view need not "
        "come first.",
        WindowArguments,
        _run,
        image_bytes,
    ),
    Tool(
        "image_crop",
        "Enlarge a region of an image from its full resolution, and measure the values there. Left and right "
        "are the picture's, not the patient's. A window is optional.",
        CropArguments,
        _run,
        image_bytes,
    ),
)
