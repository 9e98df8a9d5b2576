"""From an evidence id to its pixels. An expert never names a file, and is never told the name of one."""

from pydantic import BaseModel, ConfigDict, Field

from expert_router.core.errors import InputError
from expert_router.files.images import image_digest, is_inline, is_link, read_frame
from expert_router.files.pixels import Frame
from expert_router.tools.tool import ToolError, ToolScope


class ImageArguments(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    image: str = Field(max_length=20, description="The id of the evidence that has the image, such as E2.")
    frame: int | None = Field(None, ge=1, description="Of an image with several frames, counted from 1.")

    @property
    def evidence_id(self) -> str:
        return self.image.strip("[] ").upper()


def _file_of(arguments: ImageArguments, scope: ToolScope) -> str:
    images = {item.id: item.image for item in scope.evidence if item.image}
    if not images:
        raise ToolError("No evidence so far has an image.")
    if (image := images.get(arguments.evidence_id)) is None:
        raise ToolError(f"Name the image by its evidence id. These have one: {', '.join(images)}.")
    if is_link(image) and not is_inline(image):
        raise ToolError(
            f"The image of {arguments.evidence_id} is a link, which the image tools do not fetch."
        )
    return image


def frame_of(arguments: ImageArguments, scope: ToolScope) -> Frame:
    try:
        return read_frame(_file_of(arguments, scope), arguments.frame, f"of {arguments.evidence_id}")
    except InputError as error:
        raise ToolError(str(error)) from None


def image_bytes(arguments: ImageArguments, scope: ToolScope) -> str | None:
    """What a call depends on. It is None where the call itself will say what is wrong."""
    try:
        return image_digest(_file_of(arguments, scope))
    except (InputError, ToolError):
        return None


def title_of(arguments: ImageArguments, frame: Frame) -> str:
    return arguments.evidence_id + (f", frame {frame.number} of {frame.count}" if frame.count > 1 else "")
