"""From the bytes of a file, however it was saved, to its text."""

import re
import warnings
from pathlib import Path

import chardet

from expert_router.core.errors import InputError

MAX_BYTES = 256 * 2**20

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_CONTROLS_AS_SPACES = bytes.maketrans(bytes(range(1, 32)), b" " * 31)
_BINARY_STARTS = (b"PK\x03\x04", b"\x1f\x8b", b"%PDF-", b"\xd0\xcf\x11\xe0", b"\x89PNG", b"\xff\xd8\xff")
# Western text has an accent here and there; other scripts' code pages give whole words of high bytes.
_NOT_WESTERN = re.compile(rb"[\x80-\x9f\xa1-\xff]{4}|[\0\x81\x8d\x8f\x90\x9d]")
_REMEDY = "Save it as UTF-8 text."
_NAME_IT = "For cases, pairs or labels you can name the encoding, as in --encoding gbk."


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text, with every line ending as `\\n`. Unless named, the encoding is a UTF or Windows-1252."""
    return text_of(read_bytes(path), path, encoding)


def text_of(data: bytes, path: Path, encoding: str | None = None) -> str:
    if data.startswith(_BINARY_STARTS):
        raise InputError(f"{path} is a binary or compressed file, not text. {_REMEDY}")
    text = _decode(data, encoding or _encoding_of(data, path), path)
    if "\0" in text:
        raise InputError(f"{path} holds NUL bytes, so it is binary or damaged. {_REMEDY}")
    # DOS tools end a file with Ctrl-Z.
    return text.removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            # A pipe has no size until it is read.
            data = file.read(MAX_BYTES + 1) if size <= MAX_BYTES else b""
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except OSError as error:
        cause = "it is a folder" if isinstance(error, IsADirectoryError) else error.strerror
        raise InputError(f"{path} cannot be read: {cause}.") from error
    if max(size, len(data)) > MAX_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_BYTES // 2**20} MiB. Split it into several files."
        )
    return data


def _encoding_of(data: bytes, path: Path) -> str:
    # Neither a page break nor an accent at the very end is a sign of damage.
    sample = (data + data[:4]).translate(_CONTROLS_AS_SPACES)
    # Not charset-normalizer: it takes some valid UTF-8 reports for Windows-1252.
    found = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS)["encoding"]
    is_western = found == "Windows-1252"
    # Nearly any bytes decode as Windows-1252, so mixed files and other scripts are refused as bad UTF-8.
    if is_western and (not data.decode(errors="ignore").isascii() or _NOT_WESTERN.search(data)):
        found = None
    elif is_western:
        warnings.warn(
            f"{path} is not UTF-8 and was read as Windows-1252. Check its accents and symbols. {_NAME_IT}",
            stacklevel=3,
        )
    return (found or "utf-8").upper()


def _decode(data: bytes, encoding: str, path: Path) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(
            f"{path}, line {line}: not valid {encoding.removesuffix('-SIG')}. The file is binary, cut short, "
            f"or in another or a mixed encoding. {_REMEDY} {_NAME_IT}"
        ) from None
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"{encoding!r} is not a known encoding. Write one such as gbk, shift_jis, cp1251 or latin-1."
        ) from None
