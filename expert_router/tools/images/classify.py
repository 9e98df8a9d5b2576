"""Scores for a model's own labels, or for the expert's where the model is zero-shot.

A model is taken as multi-label only if it has one output, or if its config.json has `"problem_type":
"multi_label_classification"`. The labels of any other compete for one score.
"""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from expert_router.core.errors import InputError
from expert_router.files.pixels import Frame
from expert_router.tools.images.evidence import ImageArguments
from expert_router.tools.images.model import ImageModel, open_model
from expert_router.tools.images.wording import LIKELY, LIKELY_AMONG_RIVALS, OutputWording
from expert_router.tools.tool import Tool, ToolError, ToolOutput

_MOST_RIVALS, _MOST_LABELS = 5, 20


class LabelArguments(ImageArguments):
    labels: list[Annotated[str, Field(min_length=1, max_length=100)]] = Field(
        min_length=2,
        max_length=10,
        description="Rival captions, such as 'a chest X-ray with pneumothorax' and 'a normal chest X-ray'.",
    )


def classify_tool(source: str, wording: OutputWording) -> Tool:
    model = open_model(source, "classify", "ImageClassification", "ZeroShotImageClassification")
    if model.kind == "ZeroShotImageClassification":
        description = "Score how well each of your captions fits an image. The scores add up to 1."
        return model.as_tool(
            "image_classify", description, LabelArguments, _by_captions, wording, gives_evidence=False
        )
    if model.config.problem_type == "regression":
        raise InputError(f"The model {model.files.name} cannot classify images: it is a regression model.")
    labels = [model.label(number) for number in range(model.config.num_labels)]
    known = f"these labels: {'; '.join(labels)}" if len(labels) <= _MOST_LABELS else f"{len(labels):,} labels"
    return model.as_tool(
        "image_classify",
        f"Score an image from 0 to 1 for {known}.",
        ImageArguments,
        _by_own_labels,
        wording,
        gives_evidence=True,
    )


def _by_own_labels(model: ImageModel, frame: Frame, _: ImageArguments, wording: OutputWording) -> ToolOutput:
    logits = model.network(**model.inputs(frame)).logits[0]
    labels = [model.label(number) for number in range(len(logits))]
    if model.config.problem_type == "multi_label_classification" or len(labels) == 1:
        return _listed(labels, logits.sigmoid().tolist(), _MOST_LABELS, wording, LIKELY)
    return _listed(labels, logits.softmax(0).tolist(), _MOST_RIVALS, wording, LIKELY_AMONG_RIVALS)


def _by_captions(
    model: ImageModel, frame: Frame, arguments: LabelArguments, wording: OutputWording
) -> ToolOutput:
    # SigLIP was trained on captions padded to its full length, and CLIP is indifferent to it.
    length = model.config.text_config.max_position_embeddings
    inputs = model.inputs(
        frame, text=arguments.labels, padding="max_length", max_length=length, truncation=True
    )
    scores = model.network(**inputs).logits_per_image[0].softmax(0).tolist()
    return _listed(arguments.labels, scores, len(scores), wording, LIKELY_AMONG_RIVALS)


def _listed(
    labels: Sequence[str], scores: Sequence[float], most: int, wording: OutputWording, likely: float
) -> ToolOutput:
    if not all(0 <= score <= 1 for score in scores):
        raise ToolError("The image model gave scores that are not numbers.")
    ranked = sorted(zip(labels, scores, strict=True), key=lambda pair: -pair[1])
    lines = [wording.scored(label, score, likely) for label, score in ranked[:most]]
    if len(ranked) > most:
        lines.append(f"Another {len(ranked) - most:,} labels follow these.")
    return ToolOutput("\n".join(lines))
