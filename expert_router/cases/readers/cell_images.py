"""The images that a cell names."""

import os
import re
from pathlib import Path

from expert_router.cases.readers.validation import URL

# Some of these cannot be sent. They are images all the same, so that a run says so rather than send a name.
_PICTURES = r"png|jpe?g|gif|webp|bmp|tiff?|dcm|dicom|ima|heic|jp2|avif|svs|ndpi|nii(?:\.gz)?|nrrd|mh[ad]"
_PICTURE_END = re.compile(rf"[^.\s]\.(?:{_PICTURES})\Z", re.IGNORECASE)
_FILE_END = re.compile(r"\w\.[A-Za-z]\w{1,4}\Z")
_BETWEEN = re.compile(rf"[;|\n]|(\.(?:{_PICTURES})['\"]?)[, ]", re.IGNORECASE)
_WORDS_IN_A_NAME = 4


def names_a_picture(text: str) -> bool:
    return bool(_PICTURE_END.search(text))


def images_in(text: str, modality: str, folder: Path | None, *, is_for_images: bool) -> list[str]:
    """The paths and links of a cell that holds nothing else."""
    if text[:11].lower() == "data:image/":
        return [text]
    lines = _BETWEEN.sub(lambda found: (found[1] or "") + "\n", text).split("\n")
    parts = [part for line in lines if (part := line.strip(" ,'\""))]
    if text.startswith("[") and text.endswith("]"):
        parts = [
            bare for part in parts for name in re.split("[\"'], ", part) if (bare := name.strip("[]'\""))
        ]

    def is_image(name: str) -> bool:
        if URL.match(name):
            return " " not in name and (modality == "imaging" or bool(_PICTURE_END.search(name)))
        is_short = len(name.split()) <= _WORDS_IN_A_NAME
        if _PICTURE_END.search(name):
            return is_for_images or (is_short and modality == "imaging") or " " not in name or exists(name)
        return is_for_images and (
            (is_short and bool(_FILE_END.search(name))) or exists(name) or _is_path(name)
        )

    def exists(name: str) -> bool:
        # Unlike Path.exists, this does not fail on a long text.
        return os.path.exists((folder or Path()) / name)  # noqa: PTH110

    if len(parts) > 1 and "\n" not in text and _PICTURE_END.search(text) and exists(text):
        return [text]
    parts = [
        name
        for part in parts
        for name in (part.split(", ") if all(map(exists, part.split(", "))) else [part])
    ]
    if any(map(is_image, parts)) and all(is_image(name) or exists(name) for name in parts):
        return parts
    # A link may hold a semicolon, and a file's name a comma.
    return [text] if len(text.split()) == 1 and is_image(text) else []


def _is_path(name: str) -> bool:
    """As of a DICOM file, which often has no ending. 'CT/MRI' is none."""
    return " " not in name and bool(re.search(r"[/\\]", name)) and any(map(str.isdigit, name))
