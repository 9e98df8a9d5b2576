"""Numbers in a column of text, with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Sequence

from expert_router.core.errors import InputError

_NUMBER = re.compile(r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d+)?\s?%?")
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}\s?%?")
_BLANKS = {"", "-", "–", "—", ".", "?", "na", "n/a", "n.a.", "#n/a", "nan", "<na>", "null", "none", "\\n"}


def _ascii(text: str) -> str:
    """Full-width forms and the minus sign made plain. NFKC as a whole would turn `2²` into 22."""
    narrow = re.sub("[\uff01-\uff5e]", lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return narrow.replace("−", "-")


def is_blank(text: str) -> bool:
    return text.casefold() in _BLANKS


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(_ascii(text)))


def read_numbers(cells: Sequence[tuple[str, str]]) -> list[float | None]:
    """The value of each `(where, text)` cell of one column, or None where it is blank.

    The column as a whole decides whether `1,234` has a decimal comma.
    """
    filled = [(where, _ascii(text)) for where, text in cells if not is_blank(text)]
    for where, text in filled:
        if not is_number(text):
            raise InputError(f"{where}: {text[:60]!r} is not a number. Write it like 0.75 or 0,75.")
    certain = "".join(text for _, text in filled if not _COULD_BE_THOUSANDS.fullmatch(text))
    doubtful = "." if "," in certain else ","
    if "," in certain and "." in certain:
        doubtful = ".,"
    percent = next((text for _, text in filled if text.endswith("%")), None)
    values = []
    for where, text in filled:
        if _COULD_BE_THOUSANDS.fullmatch(text) and any(mark in text for mark in doubtful):
            whole = re.sub("[.,]", "", text)
            raise InputError(
                f"{where}: {text!r} could be a decimal or {whole}. "
                "Write the column with decimal points and no thousands separators."
            )
        value = float(text.rstrip("%").strip().replace(",", "."))
        if not math.isfinite(value):
            raise InputError(f"{where}: {text[:60]!r} is too large.")
        if percent and not text.endswith("%") and value:
            raise InputError(f"{where}: {text!r} has no % sign, but {percent!r} in the same column has.")
        values.append(value / 100 if percent else value)
    remaining = iter(values)
    return [None if is_blank(text) else next(remaining) for _, text in cells]
