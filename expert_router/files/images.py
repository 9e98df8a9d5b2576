"""From an image file to a picture that a model's provider accepts."""

import io
import os
import stat
import warnings
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from expert_router.core.errors import InputError, on_os_error
from expert_router.files.dicom import dicom_pixels, is_dicom
from expert_router.files.pixels import MAX_PIXELS, TOO_MANY_PIXELS, as_eight_bits

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_FILE_BYTES = 512 * 2**20
MAX_SENT_BYTES = 20 * 2**20
LONGEST_SIDE = 2048
"""Of a converted picture. Providers scale larger ones down themselves."""

_LINKS = ("http://", "https://", "data:image/")
_SENT_AS_THEY_ARE = ("PNG", "JPEG", "GIF", "WEBP")
_LONGEST_UNCONVERTED_SIDE = 8000
_MOST_PAGES = 1000
# Whatever else a header holds, such as EXIF or a comment, may name the patient or the diagnosis.
_TECHNICAL = {
    *("dpi", "gamma", "srgb", "chromaticity", "icc_profile", "transparency", "interlace", "aspect"),
    *("jfif", "jfif_version", "jfif_unit", "jfif_density", "adobe", "adobe_transform", "progressive"),
    *("progression", "version", "background", "duration", "loop", "timestamp"),
}


class Picture(NamedTuple):
    kind: str
    """As in a media type: png, jpeg, gif or webp."""
    content: bytes
    remark: str = ""
    """What of the file the picture does not show."""


def is_link(image: str) -> bool:
    return image.lower().startswith(_LINKS)


def check_image(image: str) -> None:
    """Raise `InputError` unless the file can be sent as a picture. Warn if only a part of it would be."""
    if not is_link(image) and (remark := read_picture(image).remark):
        warnings.warn(f"The image {image} {remark}.", stacklevel=2)


def read_picture(image: str) -> Picture:
    """The file's kind is told from its content, so it needs no extension."""
    if "\0" in image:
        raise InputError(f"The image {image!r} cannot be read: its name holds a NUL.")
    with on_os_error(InputError, f"The image {image} cannot be read"):
        status = os.stat(image)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode):
            raise InputError(
                f"The image {image} is not a file. Of a series in a folder, name the key images."
            )
        if status.st_size > MAX_FILE_BYTES:
            raise InputError(
                f"The image {image} is over the limit of {MAX_FILE_BYTES // 2**20} MiB. Export a part of it."
            )
        return _picture(image, status.st_size, (status.st_ino, status.st_mtime_ns))


@lru_cache(maxsize=32)
def _picture(image: str, size: int, _version: tuple[int, int]) -> Picture:
    """Cached, since every expert's prompt holds the same pictures."""
    from PIL import Image, UnidentifiedImageError

    with open(image, "rb") as file:  # noqa: PTH123
        try:
            # A DICOM file's preamble may be the start of a TIFF.
            if is_dicom(file):
                pixels, remark = dicom_pixels(file)
                return _converted(Image.fromarray(pixels), "PNG", remark)
            with Image.open(file, formats=(*_SENT_AS_THEY_ARE, "TIFF", "BMP")) as opened:
                remark = _choose_page(opened)
                opened.load()
                if remark or not _is_fit_to_send(opened) or size > MAX_SENT_BYTES:
                    return _converted(opened, "JPEG" if opened.format in ("JPEG", "MPO") else "PNG", remark)
                file.seek(0)
                return Picture(str(opened.format).lower(), file.read())
        except InputError as error:
            cause = str(error)
        except UnidentifiedImageError:
            cause = "is not a PNG, JPEG, GIF, WebP, TIFF, BMP or DICOM file, or is damaged. Export it as PNG"
        except Image.DecompressionBombError:
            cause = TOO_MANY_PIXELS
        except Exception as error:  # Decoders raise every kind of error on damaged data.
            cause = f"is damaged or cut short ({str(error).partition(chr(10))[0]:.200}). Export it again"
    raise InputError(f"The image {image} {cause}.")


def _choose_page(opened: "Image") -> str:
    """Go to the first page that is not too large: a slide's later pages are smaller copies of it."""
    sizes = []
    for page in range(min(getattr(opened, "n_frames", 1), _MOST_PAGES) if opened.format == "TIFF" else 1):
        opened.seek(page)
        sizes.append(opened.size)
    width, height = sizes[0]
    copies = [
        at for at, (w, h) in enumerate(sizes) if at == 0 or (w < width and abs(w / width * height - h) < 2)
    ]
    chosen = next((at for at in copies if sizes[at][0] * sizes[at][1] <= MAX_PIXELS), None)
    if chosen is None:
        raise InputError(TOO_MANY_PIXELS)
    pages = 1 if opened.format == "MPO" else getattr(opened, "n_frames", 1)
    opened.seek(chosen)
    return f"has {pages:,} pages or frames, and only the first is sent" if pages > len(copies) else ""


def _is_fit_to_send(opened: "Image") -> bool:
    return (
        opened.format in _SENT_AS_THEY_ARE
        and opened.mode in ("1", "L", "LA", "P", "RGB", "RGBA")
        and max(opened.size) <= _LONGEST_UNCONVERTED_SIDE
        and opened.info.keys() <= _TECHNICAL
    )


def _converted(opened: "Image", kind: str, remark: str) -> Picture:
    from PIL import Image, ImageOps

    picture = ImageOps.exif_transpose(opened)
    if picture.mode.startswith(("I", "F")):
        grey = as_eight_bits(np.asarray(picture))
        # Pillow inverts a white-is-zero TIFF only if it has eight bits or fewer.
        picture = Image.fromarray(255 - grey if getattr(opened, "tag_v2", {}).get(262) == 0 else grey)
    picture = picture.convert(
        "RGBA" if picture.has_transparency_data else "L" if picture.mode in ("1", "L") else "RGB"
    )
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    picture.info = {}
    content = io.BytesIO()
    picture.save(content, kind, quality=95)
    return Picture(kind.lower(), content.getvalue(), remark)
