"""Trying every image before the first call is paid for."""

from collections.abc import Sequence

from expert_router.core.case import Stage
from expert_router.core.errors import InputError
from expert_router.files.images import check_image


def refuse_unusable_images(stages: Sequence[Stage], where: str) -> None:
    for image in dict.fromkeys(item.image for stage in stages for item in stage.evidence if item.image):
        try:
            check_image(image)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
