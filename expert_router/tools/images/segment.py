"""The share of an image that each of a model's labels covers, and a picture of where."""

import numpy as np
from numpy.typing import NDArray

from expert_router.files.pixels import Frame
from expert_router.tools.images.drawing import COLOURS, as_address, fitted, picture_of, with_masks
from expert_router.tools.images.evidence import ImageArguments
from expert_router.tools.images.model import ImageModel, open_model
from expert_router.tools.images.wording import OutputWording, boxed, plain_label
from expert_router.tools.tool import Tool, ToolOutput

LEAST_SHARE = 0.0005
"""Stray pixels are no finding."""
_MASK_SIDE = 512
_BACKGROUND = ("background", "unlabeled", "unlabelled")


def segment_tool(source: str, wording: OutputWording) -> Tool:
    model = open_model(source, "segment", "SemanticSegmentation")
    description = (
        "Colour the regions that a model knows in an image. Gives the share of the image that each covers, "
        "and its box as [left, top, right, bottom] from 0 to 1."
    )
    return model.as_tool("image_segment", description, ImageArguments, _segment, wording, gives_evidence=True)


def _label_of_each_pixel(model: ImageModel, frame: Frame) -> NDArray[np.int64]:
    """-1 where a model with one label does not find it."""
    from torch.nn.functional import interpolate

    # A mask of the centre alone would be stretched over the whole image.
    logits = model.network(**model.inputs(frame, do_center_crop=False)).logits
    size = fitted(frame.size, _MASK_SIDE, _MASK_SIDE)[::-1]
    scores = interpolate(logits, size, mode="bilinear")[0].numpy()
    return np.asarray(scores.argmax(0) if len(scores) > 1 else np.where(scores[0] > 0, 0, -1))


def _segment(model: ImageModel, frame: Frame, _: ImageArguments, __: OutputWording) -> ToolOutput:
    labels = _label_of_each_pixel(model, frame)
    shares = np.bincount(labels[labels >= 0]) / labels.size
    regions = [
        int(number)
        for number in np.argsort(-shares, kind="stable")
        if shares[number] >= LEAST_SHARE and model.label(int(number)).lower() not in _BACKGROUND
    ]
    if not regions:
        return ToolOutput("It marked no region.")
    masks, lines = [], []
    for number, colour in zip(regions, COLOURS, strict=False):
        masks.append(labels == number)
        rows, columns = np.nonzero(masks[-1])
        box = np.divide(
            (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1), labels.shape[::-1] * 2
        )
        name = plain_label(model.label(number))
        lines.append(f"Found: {name}. It covers {shares[number]:.1%} of the image. {boxed(box, colour)}")
    if len(regions) > len(masks):
        lines.append(f"Another {len(regions) - len(masks):,} regions follow these.")
    return ToolOutput("\n".join(lines), as_address(with_masks(picture_of(frame.shown, frame.size), masks)))
