"""A DICOM file's pixels as a viewer shows them. Nothing of its header is given back.

This is no de-identification: a name in the pixels goes with them, and many scanners do not set
BurnedInAnnotation. RLE, baseline JPEG and JPEG 2000 are decoded; lossless JPEG and JPEG-LS need pylibjpeg.
"""

from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from expert_router.core.errors import InputError
from expert_router.files.pixels import (
    MAX_PIXELS,
    TOO_MANY_PIXELS,
    Frame,
    as_eight_bits,
    brightness,
    check_frame_number,
)

if TYPE_CHECKING:
    from pydicom import Dataset

_PIXEL_DATA = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
# Older archives leave out the preamble, and start with an element of group 2 or 8.
_BARE_STARTS = (b"\x02\x00", b"\x08\x00", b"\x00\x08")
_MOST_STRETCH, _STRETCHED_SIDE = 50, 2048


def is_dicom(file: BinaryIO) -> bool:
    start = file.read(132)
    file.seek(0)
    return start[128:] == b"DICM" or start.startswith(_BARE_STARTS)


def dicom_frame(file: BinaryIO, number: int | None = None) -> Frame:
    """The middle frame, unless one is named. An error's message continues 'The image X'."""
    import pydicom
    from pydicom.pixels.processing import apply_modality_lut

    data = pydicom.dcmread(file, force=True)
    if not any(name in data for name in _PIXEL_DATA):
        raise InputError("is a DICOM file without pixels, such as a report or an index, or is cut short")
    if str(data.get("BurnedInAnnotation", "")).upper() == "YES":
        raise InputError(
            "says that the patient's details are burned into its pixels. Mask them and export it as PNG"
        )
    if data.Rows * data.Columns > MAX_PIXELS:
        raise InputError(TOO_MANY_PIXELS)
    count = int(data.get("NumberOfFrames") or 1)
    number = count // 2 + 1 if number is None else number
    check_frame_number(number, count)
    index = number - 1
    pixels, size = _frame(data, index), _size_with_square_pixels(data, index)
    if pixels.ndim == 3 or data.PhotometricInterpretation == "PALETTE COLOR":
        colours = _in_colour(pixels, data)
        return Frame(colours, brightness(colours), size, number, count)
    rescaling = _of_frame(data, index, "PixelValueTransformationSequence")
    values = apply_modality_lut(pixels, rescaling)
    grey = _windowed(pixels, values, data, index)
    is_inverted = data.PhotometricInterpretation == "MONOCHROME1"
    # A CT image names its unit only if that is not Hounsfield's.
    unit = rescaling.get("RescaleType") or ("HU" if data.get("Modality") == "CT" else "")
    is_hounsfield = unit == "HU" and "RescaleIntercept" in rescaling
    return Frame(255 - grey if is_inverted else grey, values, size, number, count, is_inverted, is_hounsfield)


def _size_with_square_pixels(data: "Dataset", frame: int) -> tuple[int, int]:
    """A reformatted scan's pixels may be taller than they are wide."""
    spacing = _of_frame(data, frame, "PixelMeasuresSequence").get("PixelSpacing")
    sides = np.ravel(spacing or data.get("ImagerPixelSpacing") or data.get("PixelAspectRatio") or [])
    if len(sides) != 2 or not 0 < float(sides.max()) <= _MOST_STRETCH * float(sides.min()):
        return data.Columns, data.Rows
    shape = (data.Rows, data.Columns)
    size = np.array(shape) * sides.astype(float) / float(sides.min())
    height, width = np.ceil(size * min(1, max(*shape, _STRETCHED_SIDE) / size.max()) - 0.5).clip(1)
    return int(width), int(height)


def _in_colour(pixels: NDArray[Any], data: "Dataset") -> NDArray[np.uint8]:
    from pydicom.pixels.processing import apply_color_lut

    if data.PhotometricInterpretation == "PALETTE COLOR":
        colours = apply_color_lut(pixels, data)[..., :3]
        return as_eight_bits(colours, (0, 255 if colours.max() <= 255 else 65535))
    return as_eight_bits(pixels, (0, 2**data.BitsStored - 1))


def _frame(data: "Dataset", index: int) -> NDArray[Any]:
    from pydicom import uid
    from pydicom.pixels.utils import pixel_array

    if "TransferSyntaxUID" not in data.file_meta:
        is_implicit, is_little_endian = data.original_encoding
        explicit = uid.ExplicitVRLittleEndian if is_little_endian else uid.ExplicitVRBigEndian
        data.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if is_implicit else explicit
    try:
        return pixel_array(data, index=index)
    except (RuntimeError, NotImplementedError):
        raise InputError(
            f"is compressed as {data.file_meta.TransferSyntaxUID.name!r}, which could not be decoded. Export "
            "it uncompressed, or add decoders with: pip install pylibjpeg pylibjpeg-libjpeg"
        ) from None


def _windowed(pixels: NDArray[Any], values: NDArray[Any], data: "Dataset", frame: int) -> NDArray[np.uint8]:
    from pydicom.pixels.processing import apply_voi

    view = _of_frame(data, frame, "FrameVOILUTSequence")
    centre, width = _first(view.get("WindowCenter")), _first(view.get("WindowWidth"))
    if centre is not None and width is not None and width > 0:
        function = view.get("VOILUTFunction")
        if function == "SIGMOID":
            return as_eight_bits(np.tanh(2 * (values - centre) / width), (-1, 1))
        is_exact = function == "LINEAR_EXACT" or width <= 1
        return as_eight_bits(values, (centre - width / 2, centre + width / 2 - (not is_exact)))
    if view.get("VOILUTSequence"):
        bits = view.VOILUTSequence[0].LUTDescriptor[2]
        return as_eight_bits(apply_voi(values.astype(np.int64), view), (0, 2**bits - 1))
    if values.dtype == np.uint8 and data.BitsStored == 8:
        return values
    inside = values[pixels != data.get("PixelPaddingValue")]
    return as_eight_bits(values, (float(inside.min()), float(inside.max())) if inside.size else None)


def _of_frame(data: "Dataset", frame: int, sequence: str) -> Any:
    """An enhanced multi-frame file keeps its rescaling and its window with each frame, or shared."""
    own = data.get("PerFrameFunctionalGroupsSequence") or []
    for group in (*own[frame : frame + 1], *(data.get("SharedFunctionalGroupsSequence") or [])):
        if group.get(sequence):
            return group.get(sequence)[0]
    return data


def _first(value: Any) -> float | None:
    return None if value in (None, "") else float(np.ravel(value)[0])
