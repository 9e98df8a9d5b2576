"""From the bytes of a file, however it was saved, to its text."""

import re
import warnings
from pathlib import Path

from expert_router.core.errors import InputError

MAX_BYTES = 256 * 2**20

# The little-endian mark of UTF-32 begins with that of UTF-16, so it is tried first.
_MARKED = ("UTF-8", "UTF-32-LE", "UTF-32-BE", "UTF-16-LE", "UTF-16-BE")
_BINARY_STARTS = (b"PK\x03\x04", b"\x1f\x8b", b"%PDF-", b"\xd0\xcf\x11\xe0", b"\x89PNG", b"\xff\xd8\xff")
# Western text has an accent here and there; other scripts' code pages give whole words of high bytes.
_OTHER_SCRIPT = re.compile(rb"[\x80-\x9f\xa1-\xff]{4}")
_REMEDY = "Save it as UTF-8 text."


def read_text(path: Path) -> str:
    """The text of a UTF-8, UTF-16, UTF-32 or Windows-1252 file, with every line ending as `\\n`.

    Raises:
        InputError: The file is missing, unreadable, over `MAX_BYTES`, binary or in another encoding.
    """
    data = _read_bytes(path)
    if data.startswith(_BINARY_STARTS):
        raise InputError(f"{path} is a binary or compressed file, not text. {_REMEDY}")
    text = _decode(data, path)
    if "\0" in text:
        raise InputError(f"{path} holds NUL bytes, so it is binary or damaged. {_REMEDY}")
    # DOS tools end a file with Ctrl-Z.
    return text.removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def _read_bytes(path: Path) -> bytes:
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


def _decode(data: bytes, path: Path) -> str:
    # Not charset-normalizer: it takes some valid UTF-8 case reports, with a few symbols, for Windows-1252.
    marked = (name for name in _MARKED if data.startswith("\ufeff".encode(name)))
    encoding = next(marked, None) or _unmarked_utf16(data) or "UTF-8"
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        if encoding != "UTF-8" or not _is_windows_1252(data):
            line = data[: error.start].decode(encoding).count("\n") + 1
            raise InputError(
                f"{path}, line {line}: not valid {encoding}. The file is binary, cut short, "
                f"or in another or a mixed encoding. {_REMEDY}"
            ) from None
    warnings.warn(
        f"{path} is not UTF-8 and was read as Windows-1252. Check its accents and symbols.", stacklevel=3
    )
    return data.decode("cp1252")


def _unmarked_utf16(data: bytes) -> str | None:
    """In mostly Latin text, every other byte of UTF-16 is zero."""
    even, odd = data[0:4096:2], data[1:4096:2]
    for high, low, encoding in ((odd, even, "UTF-16-LE"), (even, odd, "UTF-16-BE")):
        if high.count(0) > len(high) / 2 and low.count(0) < len(low) / 10:
            return encoding
    return None


def _is_windows_1252(data: bytes) -> bool:
    """Nearly any bytes decode as Windows-1252, so rule out what would come out garbled."""
    holds_utf8 = not data.decode("utf-8", errors="ignore").isascii()
    undefined = "\ufffd" in data.decode("cp1252", errors="replace")
    return not (holds_utf8 or undefined or b"\0" in data or _OTHER_SCRIPT.search(data))
