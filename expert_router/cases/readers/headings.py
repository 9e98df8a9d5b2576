"""Comparing headings and choosing among them, whatever they stand for."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from expert_router.core.errors import InputError
from expert_router.files.tables import heading_key, listed

LONGEST_HEADING = 80


@lru_cache(maxsize=4096)
def words_of(heading: str) -> str:
    """A heading as plain words in lower case: `finalDx_2` is `final dx 2`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|[A-Z]{2})|(?<=[A-Za-z])(?=\d)", " ", heading)
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced))
    return " ".join(re.findall(r"[^\W_]+", unaccented.casefold()))


def first_of(keys: str, headings: Iterable[str]) -> str | None:
    """The heading for the first of `keys` that has one. They are `heading_key`s, joined by `|`."""
    spellings = {heading_key(name): name for name in headings}
    return next((spellings[key] for key in keys.split("|") if key in spellings), None)


def refuse_several(found: Sequence[str], key: str, where: str) -> None:
    """Where several headings fit a key equally well, the user has to choose."""
    if len(found) > 1:
        raise InputError(
            f'{where}: the {key} could be any of {listed(found)}. Choose with --column "{key}={found[0]}".'
        )
