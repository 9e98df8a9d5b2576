"""An image in words, from a vision-language model or a captioner."""

from typing import Any

from pydantic import Field

from expert_router.core.errors import InputError
from expert_router.files.pixels import Frame
from expert_router.tools.images.evidence import ImageArguments
from expert_router.tools.images.model import CAPTIONERS, ImageModel, open_model
from expert_router.tools.images.wording import OutputWording
from expert_router.tools.tool import Tool, ToolError, ToolOutput

MAX_TOKENS = 256
_REQUEST = "Describe what this image shows."


class QuestionArguments(ImageArguments):
    question: str | None = Field(None, max_length=500, description="Leave it out for a general description.")


def describe_tool(source: str, wording: OutputWording) -> Tool:
    model = open_model(source, "describe", "ImageTextToText")
    if model.config.model_type in CAPTIONERS:
        description = "Have an image described in words."
        return model.as_tool(
            "image_describe", description, ImageArguments, _caption, wording, gives_evidence=True
        )
    if model.tokenizer is None or not model.processor.chat_template:
        raise InputError(
            f"The model {model.files.name} cannot describe images. It needs a chat template, "
            f"or to be of one of these types: {', '.join(CAPTIONERS)}."
        )
    description = "Have an image described in words, or ask one question about it."
    return model.as_tool(
        "image_describe", description, QuestionArguments, _answer, wording, gives_evidence=True
    )


def _answer(model: ImageModel, frame: Frame, arguments: QuestionArguments, _: OutputWording) -> ToolOutput:
    content = [
        {"type": "image", "image": model.picture(frame)},
        {"type": "text", "text": arguments.question or _REQUEST},
    ]
    inputs = model.processor.apply_chat_template(
        [{"role": "user", "content": content}],
        add_generation_prompt=True,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
    )
    return _generated(model, inputs, 0 if model.config.is_encoder_decoder else inputs["input_ids"].shape[1])


def _caption(model: ImageModel, frame: Frame, _: ImageArguments, __: OutputWording) -> ToolOutput:
    return _generated(model, model.inputs(frame), 0)


def _generated(model: ImageModel, inputs: Any, prompt_tokens: int) -> ToolOutput:
    tokens = model.network.generate(**inputs, max_new_tokens=MAX_TOKENS, do_sample=False)[0, prompt_tokens:]
    text = model.tokenizer.decode(tokens, skip_special_tokens=True).strip()
    if not text:
        raise ToolError(f"The image model {model.files.name} said nothing.")
    return ToolOutput(text + ("\n(Truncated.)" if len(tokens) >= MAX_TOKENS else ""))
