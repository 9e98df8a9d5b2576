"""Likely identifiers in case text. This is a warning, and no de-identification."""

import re
from collections.abc import Iterable, Sequence

from expert_router.cases.readers.headings import words_of
from expert_router.core.case import Evidence

_GAP = r"[\s:.#=*|()-]{0,6}"
_DATE = (
    r"(?:\d{1,4}[./-] ?\w{1,9}[./-] ?\d{1,4}|\d\d?(?:st|nd|rd|th)? [a-z]{3,9},? \d{4}"
    r"|[a-z]{3,9}\.? \d\d?(?:st|nd|rd|th)?,? \d{4}|\d{8})"
)
_NUMBER_WORD = r"(?:number|num|no|nr|id|#)"
_RECORD = (
    rf"mrn|mr ?#|ssn|urn|(?:nhs|chi|medical record)(?: ?{_NUMBER_WORD})?"
    rf"|(?:hospital|hosp|record|patient|pt|unit|chart|account|insurance|social security)\.? ?{_NUMBER_WORD}"
)
_TELEPHONES = (
    rf"\b(?:tel|telephone|phone|mobile|mob|fax|contact|call)(?: ?{_NUMBER_WORD}| on| at)?{_GAP}"
    r"\+?\(?\d(?:[ ().-]{0,2}\d){6}",
    r"(?<![\w.+-])\+[1-9]\d{0,2}[ -]?\(?\d(?:[ ()-]{0,2}\d){7}",
    r"(?<![\w.+-])(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}\b",
    r"(?<![\w.+:-])0[1-9]\d{1,3}[ -]?\d{3,4}[ -]?\d{3,4}\b",
)
_KINDS = {
    "a date of birth": rf"\b(?:d\.?o\.?b|date of birth|birth ?date|born(?: on)?){_GAP}(?:is |was )?{_DATE}",
    "a record number": (
        rf"\b(?:{_RECORD}){_GAP}(?:is )?[a-z]{{0,4}}-?\d(?:[ /-]?\d){{3}}|(?<![\w.-])\d{{3}}-\d\d-\d{{4}}\b"
    ),
    "a telephone number": "|".join(_TELEPHONES),
    "an e-mail address": r"\w@[a-z][a-z\d-]{0,62}(?:\.[a-z\d-]{1,63}){0,4}\.[a-z]{2}",
}
_PATTERNS = {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in _KINDS.items()}
_RECORD_HEADING = re.compile(r"\b(?:mrn|ssn|nhs|urn|(?:hospital|hosp|medical record) (?:number|num|no|nr))\b")
_PERSON_HEADING = re.compile(
    r"\b(?:d ?o ?b|birth ?date|date of birth|born|(?:sur|fore|first|last|full|given|family) ?names?"
    r"|initials|address|street|post ?code|zip|tel|(?:tele)?phone|mobile|e ?mail|next of kin|nok|insurance"
    rf"|(?:record|patient|pt|subject|unit|chart|account|accession) {_NUMBER_WORD})\b"
    r"|\b(?:patient|pt)(?: s)? ?name|^(?:patient|pt|name)$"
)


def identifiers_in(evidence: Iterable[Evidence]) -> list[str]:
    """The kinds that are found, never the identifiers themselves."""
    texts = [item.text for item in evidence]
    return [kind for kind, pattern in _PATTERNS.items() if any(map(pattern.search, texts))]


def in_words(kinds: Sequence[str]) -> str:
    return f"identifiers ({', '.join(kinds)})"


def has_identifier(text: str) -> bool:
    return any(pattern.search(text) for pattern in _PATTERNS.values())


def is_identifying_heading(heading: str) -> bool:
    return is_record_number_heading(heading) or bool(_PERSON_HEADING.search(words_of(heading)))


def is_record_number_heading(heading: str) -> bool:
    return bool(_RECORD_HEADING.search(words_of(heading)))
