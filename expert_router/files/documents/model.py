"""What a Word or a PDF file holds, once its format is gone."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

from expert_router.core.errors import InputError, on_os_error

MAX_DOCUMENT_BYTES = 100 * 2**20

UNSEEN = "a reader of the final text does not see them"
NOT_BODY = "only the body of a document is read"
NOT_TEXT = "only the text of a document is read"

# Both formats keep the Symbol and Wingdings fonts' characters in a private range.
_SYMBOLS = {
    0xF000 + ord(code): sign
    for code, sign in zip("abgdklm£³±°´\xad¯®·§¨þüû", "αβγδκλµ≤≥±°×↑↓→••☐☒✓✗", strict=True)
}
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_PLAIN: dict[int, str] = _SYMBOLS | _LIGATURES | {0xA0: " ", 0xAD: "", 0x200B: "", 0xFEFF: ""}


@dataclass(frozen=True)
class Paragraph:
    text: str
    level: int = 0
    """From 1 to 6 in a heading's style."""
    bold: str = ""
    """As much of its start as is bold."""
    is_title: bool = False


@dataclass(frozen=True)
class Grid:
    """A table. A cell that spans columns is followed by empty ones, unless it is alone in its row."""

    rows: list[list[list["Block"]]]


Block = Paragraph | Grid


@dataclass
class Document:
    blocks: list[Block] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason, for each kind of thing that was not read."""
    is_recognised: bool = False
    """Whether some of its text was recognised from a scan."""
    is_repaired: bool = False
    """Whether the parser had to pass over something."""

    @property
    def length(self) -> int:
        return sum(len(paragraph.text) for paragraph in paragraphs_in(self.blocks))


def paragraphs_in(blocks: Iterable[Block]) -> Iterator[Paragraph]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield block
        else:
            yield from paragraphs_in(inner for row in block.rows for cell in row for inner in cell)


def plain(text: str) -> str:
    return unicodedata.normalize("NFC", text.translate(_PLAIN))


@contextmanager
def opened_document(path: Path, kind: str) -> Iterator[BytesIO]:
    """The file's bytes. Any failure to parse them becomes an error that names the file."""
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    with on_os_error(InputError, f"{path} cannot be read"):
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise InputError(
                f"{path} is over the limit of {MAX_DOCUMENT_BYTES // 2**20} MiB. Save it without its "
                f"pictures."
            )
        content = BytesIO(path.read_bytes())
    try:
        yield content
    except InputError:
        raise
    except Exception as error:  # The parsers raise every kind of error on damaged data.
        raise InputError(
            f"{path} is damaged, or is not a {kind} file ({error!s:.150}). Open it and save it again."
        ) from error
