"""A urine dipstick: "protein 3+", "blood ++", "2+ ketones", "positive for blood and protein"."""

import re
from collections.abc import Iterator

from expert_router.knowledge.reading.lexicon import Lexicon
from expert_router.knowledge.reading.naming import Named

_FINDINGS = {
    "pro": "Proteinuria",
    "blo": "Hematuria",
    "glu": "Glycosuria",
    "ket": "Ketonuria",
    "nit": "Nitrituria",
    "leu": "Pyuria",
}
_PAD = (
    r"\b(?:protein|blood(?! (?:c[eu]l|in\b))|glucose|ketones?|nitrites?"
    r"|leu[ck](?:s|ocytes?)?(?: esterase)?)\b"
)
_GRADE = r"(?:[1-4]\+|\([1-4]?\+{1,4}\)|\+{1,4}(?![/-])(?:ve|[1-4])?|\bpos(?:itive)?\b(?! for))"
_NEXT_PAD = rf"\n(?=[-*• ]{{0,6}}(?:{_PAD}|ph\b|sg\b|specific|bilirubin|urobil|colou?r))"
_REPORT = re.compile(
    r"\b(?:urine(?! output)|urinalysis|(?-i:U/?A)|dipstick)\b"
    rf"(?:(?!serum|plasma|csf|stool|\.\s)[^\n]|{_NEXT_PAD}){{1,300}}+",
    re.IGNORECASE,
)
# Taken from left to right, each grade goes to one pad, whether grades come first or last.
_GRADED = re.compile(
    rf"{_PAD}(?: (?:was|is|of))?[ :=]{{0,3}}{_GRADE}|{_GRADE} ?(?:for )?{_PAD}"
    rf"|(?:\bpositive|\+ve) for {_PAD}(?:(?:,|,? and) {_PAD}(?! (?:was|is|neg))){{0,5}}",
    re.IGNORECASE,
)
_A_PAD = re.compile(_PAD, re.IGNORECASE)


def dipstick_findings(text: str, lexicon: Lexicon) -> Iterator[Named]:
    for report in _REPORT.finditer(text):
        for graded in _GRADED.finditer(text, *report.span()):
            for pad in _A_PAD.finditer(graded[0]):
                label = _FINDINGS.get(pad[0][:3].lower(), "")
                yield from (Named((one,), graded.span()) for one in lexicon.ontology.findings.of(label)[:1])
