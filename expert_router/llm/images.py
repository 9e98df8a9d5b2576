"""Pictures as parts of a chat message."""

import base64

from expert_router.files.images import is_link, read_picture
from expert_router.llm.transport import Message


def image_part(image: str) -> Message:
    """A link is passed on as it is. Of a file only the picture is sent, and never its name."""
    if not is_link(image):
        picture = read_picture(image)
        image = f"data:image/{picture.kind};base64,{base64.b64encode(picture.content).decode()}"
    return {"type": "image_url", "image_url": {"url": image}}
