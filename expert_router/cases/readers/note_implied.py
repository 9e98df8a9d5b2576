"""Headings that a note implies without writing them."""

import re
from collections.abc import Iterable, Iterator

from expert_router.cases.readers.answers import looks_like_answer
from expert_router.cases.readers.note_headings import INLINE, Line
from expert_router.cases.readers.note_sections import known_section
from expert_router.cases.readers.sections import EXAMINATION, HISTORY

_STORY_OPENS = re.compile(
    r"(?:Thank you|Many thanks|Thanks)(?: \w+){0,2} for (?:referring|asking|your referral|your letter|seeing)"
    r"|(?:I|We) (?:have )?(?:saw|seen|reviewed|met|assessed|had the pleasure"
    r"|(?:was|were) \w+ to (?:see|meet))\b"
    r"|It was (?:a pleasure|\w+) to (?:see|meet|review)\b"
    r"|(?:Mr|Mrs|Ms|Miss|This)\b[^.:]{0,60} (?:attended|presented|was seen|was referred)\b"
)
# Above its diagnosis, a letter has only names, addresses and labelled fields.
_IS_STORY = re.compile(r"\b[a-z]{2,20} [a-z]{2,20} [a-z]{2}|\b\d{1,3}[ -]?(?:[MF]\b|y/?o\b|years?\b)")
# With a number or 'in', a delta is a change.
_DELTA = re.compile(r"([Δ∆]{1,2})[ :]{1,3}+(?!in\b|of\b|from\b)(\D.*)")
_MEASURED = re.compile(r"\s[-+]?\d")


def with_implied_headings(lines: Iterable[Line]) -> Iterator[Line]:
    """A clinic letter lists its diagnosis and plan first, and then tells the story under no heading."""
    answer_level, is_told = None, False
    for line in lines:
        text = line.text.strip()
        if (delta := _DELTA.fullmatch(text)) and not _MEASURED.search(text):
            heading = "Impression" if len(delta[1]) == 1 else "Differential"
            line = Line(f"{heading}: {delta[2]}", heading, INLINE, delta[2])
        elif answer_level and not is_told and _STORY_OPENS.match(text):
            line = Line(text, "History", answer_level, text)
        elif not (answer_level or line.rest) and _IS_STORY.search(text):
            is_told = True
        if section := known_section(line.heading):
            is_told |= section.stage == EXAMINATION or (section.stage == HISTORY and not section.label)
        elif line.heading and looks_like_answer(line.heading):
            answer_level = min(line.level, answer_level or line.level)
        yield line
