"""Boxes around what a detector knows, or around a phrase where the detector is zero-shot."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import Field

from expert_router.files.pixels import Frame
from expert_router.tools.images.drawing import COLOURS, Box, as_address, picture_of, with_boxes
from expert_router.tools.images.evidence import ImageArguments
from expert_router.tools.images.model import ImageModel, open_model
from expert_router.tools.images.wording import LIKELY, OutputWording, boxed, plain_label
from expert_router.tools.tool import Tool, ToolOutput

_LEAST_FOR_A_PHRASE = 0.1
"""Zero-shot detectors score even clear matches low."""
_BOXES = "A box is [left, top, right, bottom] from 0 to 1, as image_crop takes it."


class PhraseArguments(ImageArguments):
    phrase: str = Field(min_length=1, max_length=100, description="What to find, such as 'a pacemaker'.")


def locate_tool(source: str, wording: OutputWording) -> Tool:
    model = open_model(source, "locate things in", "ObjectDetection", "ZeroShotObjectDetection")
    if model.kind == "ZeroShotObjectDetection":
        description = f"Draw boxes around what a phrase names in an image. {_BOXES}"
        return model.as_tool(
            "image_locate", description, PhraseArguments, _by_phrase, wording, gives_evidence=False
        )
    description = f"Draw boxes around the things that a detector knows in an image. {_BOXES}"
    return model.as_tool(
        "image_locate", description, ImageArguments, _by_own_labels, wording, gives_evidence=True
    )


def _by_own_labels(model: ImageModel, frame: Frame, _: ImageArguments, __: OutputWording) -> ToolOutput:
    [found] = model.processor.post_process_object_detection(
        model.network(**model.inputs(frame)), threshold=LIKELY, target_sizes=[frame.size[::-1]]
    )
    return _listed(found, lambda place: model.label(int(found["labels"][place])), LIKELY, frame)


def _by_phrase(model: ImageModel, frame: Frame, arguments: PhraseArguments, _: OutputWording) -> ToolOutput:
    outputs = model.network(**model.inputs(frame, text=[[arguments.phrase]], truncation=True))
    [found] = model.processor.post_process_grounded_object_detection(
        outputs, threshold=_LEAST_FOR_A_PHRASE, target_sizes=[frame.size[::-1]]
    )
    return _listed(found, lambda place: arguments.phrase, _LEAST_FOR_A_PHRASE, frame)


def _listed(found: Any, label: Callable[[int], str], least: float, frame: Frame) -> ToolOutput:
    scores = found["scores"].numpy()
    if not len(scores):
        return ToolOutput(f"It drew no box with a score of {least} or more.")
    shares = (found["boxes"].numpy() / np.array(frame.size * 2)).clip(0, 1)
    boxes: list[Box] = []
    lines = []
    for place, colour in zip(np.argsort(-scores, kind="stable"), COLOURS, strict=False):
        boxes.append(tuple(shares[place]))
        name = plain_label(label(place))
        lines.append(f"Found: {name} (score {scores[place]:.2f}). {boxed(shares[place], colour)}")
    if len(scores) > len(boxes):
        lines.append(f"Another {len(scores) - len(boxes):,} boxes follow these.")
    return ToolOutput("\n".join(lines), as_address(with_boxes(picture_of(frame.shown, frame.size), boxes)))
