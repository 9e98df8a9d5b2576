"""What becomes of the columns that are not evidence: metadata, or an offer to read them."""

import re
import shlex
from collections.abc import Mapping, Sequence
from statistics import fmean

from expert_router.cases.identifiers import has_identifier, is_identifying_heading
from expert_router.cases.readers.headings import words_of
from expert_router.cases.readers.stage_order import NUMBER

_BOOKKEEPING = re.compile(
    r"\b(?:u?id|pmc?id|no|nr|number|date|time|timestamp|by|url|link|path|file|index|row|unnamed|year|version"
    r"|consultant|clinician|author|doctor|surgeon|hospital|site|centre|center|ward|journal|department)\b"
)
_NO_CATEGORY = re.compile(r"\b(?:notes?|comments?|remarks?|text|date|time|url|link|path|file|unnamed|uid)\b")
_OF_A_TEST = re.compile(r"\b(?:report|results?|findings?|scan|test)\b|gram\b|graphy\b|logy\b")
_OF_CARE = re.compile(r"(?:nurs\w+|clinical|medical|progress|triage|ward|icu|ed)(?: s)? notes?")
_VALUE = re.compile(r"[<>≤≥~]? ?[-+−]?\d[\d.,/]{0,12} ?[^\s\d]{0,12}")
_YES_OR_NO = re.compile(
    r"y(?:es)?|no?|true|false|present|absent|pos(?:itive)?|neg(?:ative)?|[+-]{1,4}(?:ve)?|unknown", re.I
)
_DATE = re.compile(r"\d{1,4}[./-]\w{1,9}[./-]\d{1,4}|\d\d?:\d\d")
_LONGEST_CATEGORY, _WORDS_IN_A_CATEGORY = 40, 4
_FEW, _MANY, _FEW_NUMBERS = 5, 30, 12
_MOST_OFFERS = 30


def is_category(heading: str, cells: Sequence[str]) -> bool:
    """Whether a column's filled cells are a few short values, which name a group rather than a person."""
    values = set(cells)
    if not values or is_identifying_heading(heading) or _NO_CATEGORY.search(words_of(heading)):
        return False
    if any(len(value) > _LONGEST_CATEGORY or len(value.split()) > _WORDS_IN_A_CATEGORY for value in values):
        return False
    if any(_DATE.match(value) or has_identifier(value) or value[0] in "[{" for value in values):
        return False
    if any(value.endswith(".") and " " in value for value in values):
        return False
    repeats = 2 * len(values) <= len(cells)
    if all(map(_VALUE.fullmatch, values)) and any(map(NUMBER.fullmatch, values)):
        are_small = all(value.isdigit() and len(value) <= 4 for value in values)
        return are_small and len(values) <= _FEW_NUMBERS and (repeats or "year" in words_of(heading).split())
    return repeats or len(values) <= _FEW or len(values) < min(len(cells), _MANY)


def flags_to_read(columns: Mapping[str, Sequence[str]]) -> str:
    """The options that would add those of these columns whose filled cells look clinical."""
    stages = ((heading, _stage_for(heading, cells)) for heading, cells in columns.items())
    return " ".join([stage_flag(stage, heading) for heading, stage in stages if stage][:_MOST_OFFERS])


def stage_flag(stage: str, heading: str) -> str:
    """Quoted so that it can be pasted into a shell, whatever the heading holds."""
    value = f"{stage}+={' '.join(heading.split())}"
    return f"--stage {shlex.quote(value)}" if re.search(r'["$`\\!]', value) else f'--stage "{value}"'


def _stage_for(heading: str, cells: Sequence[str]) -> str | None:
    words = words_of(heading)
    if not cells or is_identifying_heading(heading) or any(map(_DATE.fullmatch, cells)):
        return None
    if _OF_CARE.fullmatch(words):
        return "history"
    if fmean(len(cell.split()) for cell in cells) >= 3 or any(cell.endswith(".") for cell in cells):
        is_prose = not _BOOKKEEPING.fullmatch(words.rpartition(" ")[2])
        return ("tests" if _OF_A_TEST.search(words) else "history") if is_prose else None
    if _BOOKKEEPING.search(words):
        return None
    if all(map(_YES_OR_NO.fullmatch, cells)):
        return (
            "history" if any(cell[0] in "yYtT" or cell.lower() in ("n", "no") for cell in cells) else "tests"
        )
    return "tests" if 2 * sum(bool(_VALUE.fullmatch(cell)) for cell in cells) > len(cells) else None
