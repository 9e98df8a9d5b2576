"""Pictures as parts of a chat message."""

import base64
from pathlib import Path

from expert_router.core.errors import InputError, on_os_error
from expert_router.llm.transport import Message

MAX_IMAGE_BYTES = 20 * 2**20
_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"WEBP": "webp"}


def image_part(image: str) -> Message:
    """A link is passed on as it is. A file is sent only if its content is a picture."""
    if not image.lower().startswith(("http://", "https://", "data:image/")):
        with on_os_error(InputError, f"The image {image} cannot be read"), Path(image).open("rb") as file:
            content = file.read(MAX_IMAGE_BYTES + 1)
        if len(content) > MAX_IMAGE_BYTES:
            raise InputError(f"The image {image} is larger than {MAX_IMAGE_BYTES // 2**20} MiB.")
        kind = next((kind for signature, kind in _SIGNATURES.items() if signature in content[:12]), None)
        if kind is None:
            raise InputError(f"The image {image} is not a PNG, JPEG, GIF or WebP file.")
        image = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    return {"type": "image_url", "image_url": {"url": image}}
