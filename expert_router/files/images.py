"""From an image file to a picture that a model's provider accepts, or to its full pixels."""

import base64
import hashlib
import io
import os
import stat
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import numpy as np

from expert_router.core.errors import InputError, on_os_error
from expert_router.files.dicom import dicom_frame, is_dicom
from expert_router.files.pixels import (
    MAX_PIXELS,
    TOO_MANY_PIXELS,
    Frame,
    as_eight_bits,
    brightness,
    check_frame_number,
)

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_FILE_BYTES = 512 * 2**20
MAX_SENT_BYTES = 20 * 2**20
LONGEST_SIDE = 2048
"""Of a converted picture. Providers scale larger ones down themselves."""

_INLINE = "data:image/"
_LINKS = ("http://", "https://", _INLINE)
_SENT_AS_THEY_ARE = ("PNG", "JPEG", "GIF", "WEBP")
_FORMATS = (*_SENT_AS_THEY_ARE, "TIFF", "BMP")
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


class _Version(NamedTuple):
    size: int
    inode: int
    changed: int


def is_link(image: str) -> bool:
    return image.lower().startswith(_LINKS)


def is_inline(image: str) -> bool:
    return image[: len(_INLINE)].lower() == _INLINE


def check_image(image: str) -> None:
    """Raise `InputError` unless the file can be sent as a picture. Warn if only a part of it would be."""
    if not is_link(image) and (remark := read_picture(image).remark):
        warnings.warn(f"The image {image} {remark}.", stacklevel=2)


def read_picture(image: str) -> Picture:
    """The file's kind is told from its content, so it needs no extension."""
    with _checked(image, image) as version:
        return _picture(image, version)


def read_frame(image: str, number: int | None, name: str) -> Frame:
    """Without a `number`, the frame of `read_picture`. An error says `name`, and nothing from the file."""
    from PIL import Image, ImageOps

    with _opened(image, name) as file, _decoding(name, quotes=False):
        if is_dicom(file):
            return dicom_frame(file, number)
        with Image.open(file, formats=_FORMATS) as opened:
            count = getattr(opened, "n_frames", 1) if _choose_page(opened) else 1
            number = 1 if number is None else number
            check_frame_number(number, count)
            if number > 1:
                opened.seek(number - 1)
            if opened.width * opened.height > MAX_PIXELS:
                raise InputError(TOO_MANY_PIXELS)
            upright = ImageOps.exif_transpose(opened)
            is_inverted = _is_inverted(opened)
            picture = _in_eight_bits(upright, is_inverted)
            if picture.mode == "RGBA":
                picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert(
                    "RGB"
                )
            shown = np.asarray(picture)
            values = np.asarray(upright) if _is_deep(upright) else brightness(shown)
            return Frame(shown, values, picture.size, number, count, is_inverted)


def image_digest(image: str) -> str:
    """The SHA-256 of the file, or of the text of an inline image."""
    if is_inline(image):
        return hashlib.sha256(image.encode(errors="replace")).hexdigest()
    with _checked(image, image) as version:
        return _digest(image, version)


@lru_cache(maxsize=1024)
def _digest(image: str, _version: _Version) -> str:
    with open(image, "rb") as file:  # noqa: PTH123
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _opened(image: str, name: str) -> Iterator[BinaryIO]:
    if is_inline(image):
        with _decoding(name, quotes=False):
            content = base64.b64decode(image.partition(",")[2])
        yield io.BytesIO(content)
    else:
        with _checked(image, name), open(image, "rb") as file:  # noqa: PTH123
            yield file


@contextmanager
def _checked(image: str, name: str) -> Iterator[_Version]:
    if "\0" in image:
        raise InputError(f"The image {name!r} cannot be read: its name holds a NUL.")
    with on_os_error(InputError, f"The image {name} cannot be read"):
        status = os.stat(image)  # noqa: PTH116
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"The image {name} is not a file. Of a series in a folder, name the key images.")
        if status.st_size > MAX_FILE_BYTES:
            raise InputError(
                f"The image {name} is over the limit of {MAX_FILE_BYTES // 2**20} MiB. Export a part of it."
            )
        yield _Version(status.st_size, status.st_ino, status.st_mtime_ns)


@contextmanager
def _decoding(name: str, *, quotes: bool) -> Iterator[None]:
    """A decoder's own message may hold the path or a part of the header."""
    from PIL import Image, UnidentifiedImageError

    try:
        yield
        return
    except InputError as error:
        cause = str(error)
    except UnidentifiedImageError:
        cause = "is not a PNG, JPEG, GIF, WebP, TIFF, BMP or DICOM file, or is damaged. Export it as PNG"
    except Image.DecompressionBombError:
        cause = TOO_MANY_PIXELS
    except Exception as error:  # Decoders raise every kind of error on damaged data.
        quoted = f" ({str(error).partition(chr(10))[0]:.200})" if quotes else ""
        cause = f"is damaged or cut short{quoted}. Export it again"
    raise InputError(f"The image {name} {cause}.")


@lru_cache(maxsize=32)
def _picture(image: str, version: _Version) -> Picture:
    """Cached, since every expert's prompt holds the same pictures."""
    from PIL import Image

    with open(image, "rb") as file, _decoding(image, quotes=True):  # noqa: PTH123
        # A DICOM file's preamble may be the start of a TIFF.
        if is_dicom(file):
            frame = dicom_frame(file)
            remark = f"has {frame.count:,} frames, and only frame {frame.number:,} is sent"
            square = Image.fromarray(frame.shown).resize(frame.size)
            return _converted(square, "PNG", remark if frame.count > 1 else "")
        with Image.open(file, formats=_FORMATS) as opened:
            remark = _choose_page(opened)
            opened.load()
            if remark or not _is_fit_to_send(opened) or version.size > MAX_SENT_BYTES:
                return _converted(opened, "JPEG" if opened.format in ("JPEG", "MPO") else "PNG", remark)
            file.seek(0)
            return Picture(str(opened.format).lower(), file.read())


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


def _is_deep(picture: "Image") -> bool:
    return picture.mode.startswith(("I", "F"))


def _is_inverted(opened: "Image") -> bool:
    """Pillow inverts a white-is-zero TIFF only if it has eight bits or fewer."""
    return _is_deep(opened) and getattr(opened, "tag_v2", {}).get(262) == 0


def _in_eight_bits(picture: "Image", is_inverted: bool) -> "Image":
    from PIL import Image

    if _is_deep(picture):
        grey = as_eight_bits(np.asarray(picture))
        picture = Image.fromarray(255 - grey if is_inverted else grey)
    return picture.convert(
        "RGBA" if picture.has_transparency_data else "L" if picture.mode in ("1", "L") else "RGB"
    )


def _converted(opened: "Image", kind: str, remark: str) -> Picture:
    from PIL import Image, ImageOps

    picture = _in_eight_bits(ImageOps.exif_transpose(opened), _is_inverted(opened))
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    picture.info = {}
    content = io.BytesIO()
    picture.save(content, kind, quality=95)
    return Picture(kind.lower(), content.getvalue(), remark)
