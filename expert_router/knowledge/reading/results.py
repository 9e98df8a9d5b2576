"""Laboratory results and vital signs: "Na 118", "her potassium is low", "raised urea and creatinine"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from expert_router.knowledge.reading.lexicon import Lexicon
from expert_router.knowledge.reading.measurements import (
    FILLERS,
    Fluid,
    Level,
    analyte_key,
    common_measurements,
)
from expert_router.knowledge.reading.neighbours import ends_a_phrase, is_function_word, word_before
from expert_router.knowledge.reading.specimens import Specimens, fluid_in
from expert_router.knowledge.reading.values import DEGREE, HIGH, LOW, Reading, reading_after
from expert_router.text.cues import Span
from expert_router.text.words import Word

_LONGEST_NAME = 7
_NEAR = 70
_HARMLESS = (
    r"serum|plasma|blood|circulating|total|absolute|fasting|random|morning"
    r"|corrected|basal|baseline|venous|arterial"
    r"|peripheral|intact|urine|urinary|csf|fluid|24.hour|initial|repeat|peak|spot"
)
_SAID_BEFORE = re.compile(
    rf"(?<![\w-])(?:(?P<low>{LOW}|(?:decrease|reduction|drop) (?:in|of))"
    rf"|(?P<high>{HIGH}|(?:increase|rise|elevations?) (?:in|of))"
    rf"|normal) ?(?:(?:{_HARMLESS}|(?:levels?|concentrations?|numbers?"
    rf"|excretion|activity) of|the|her|his) ){{0,4}}$",
    re.IGNORECASE,
)
_IS_HARMLESS = re.compile(
    rf"{_HARMLESS}|{LOW}|{HIGH}|{DEGREE}|normal|labs?|[a-z]{{1,30}}(?:ed|ing)|shows?|reveals?|\d.*",
    re.IGNORECASE,
)
_CHANGES_THE_ANALYTE = re.compile(
    r"vitamin|vit|corpuscular|mean|diastolic|fetal|anti|non|free|pulmonary"
    r"|ratio|oral|iv|intravenous|dietary|room"
    r"|ambient|nucleated|atypical|venous|target|goal|vaginal|gastric|o?esophageal|of|[a-z]{4,30}o",
    re.IGNORECASE,
)
_OF_A_RATIO_OR_SUBSET = re.compile(
    r"\bratio of (?:[\w-]{1,30} ){1,3}to $|\b(?:B|T|NK|CD\d{1,2}\+?)[ -]$", re.IGNORECASE
)
_JOINED = re.compile(rf"\)?(?:,|,? and|,? or|\s?/)\s?(?:(?:{_HARMLESS}) ){{0,2}}", re.IGNORECASE)
_INSIDE_A_NAME = re.compile(r"[ .,'’‐–-]{0,2}| in ")
_ASIDE = re.compile(r"\s?[(\[][^()\[\]\n]{1,40}[)\]]")
_A_CHANGE, _FROM = re.compile(r"\w{1,12} (?:in|of) "), re.compile(r"\b(?:from|by)\b")
_HAS_A_VERB = re.compile(r"(?: (?:levels?|counts?))? (?:was|is|were|are|remained)\b")


@dataclass(frozen=True)
class MeasuredResult:
    analyte: str
    span: Span
    fluid: Fluid
    level: Level | None
    has_a_value: bool


def _analytes(text: str, words: Sequence[Word], lexicon: Lexicon) -> Iterator[tuple[str, Span]]:
    covered = 0
    for first, word in enumerate(words):
        if first < covered or (word.key not in lexicon.analyte_words and word.key != "blood"):
            continue
        longest = None
        for last in range(first, min(first + _LONGEST_NAME, len(words))):
            key = words[last].key
            if key not in lexicon.analyte_words and key not in FILLERS:
                break
            gap = text[words[last - 1].end : words[last].start] if last > first else ""
            if not _INSIDE_A_NAME.fullmatch(gap) or gap in (". ", ", "):
                break
            name = analyte_key(w.key for w in words[first : last + 1])
            if key not in FILLERS and name in lexicon.analytes:
                longest, covered = (name, (word.start, words[last].end)), last + 1
        if longest:
            yield longest


def _is_the_whole_name(text: str, analyte: str, span: Span, follows_a_result: bool) -> bool:
    """False in "vitamin K", "mean corpuscular hemoglobin" and "toxoplasma IgG"."""
    written, common = text[slice(*span)], common_measurements().get(analyte)
    if len(written) <= 2 and not (written in common.names if common else written.isupper()):
        return False
    if written.lower() in ("pressure", "pressures", "sugar", "sugars"):
        return False
    if follows_a_result:
        return True
    if text.endswith(("/", "-"), 0, span[0]) and text[max(0, span[0] - 2) : span[0] - 1].isalpha():
        return False
    if _OF_A_RATIO_OR_SUBSET.search(text, max(0, span[0] - _NEAR), span[0]):
        return False
    before = word_before(text, span[0])
    if common and len(written) > 1:
        return before in ("of", "to", "no", "also", "venous") or not _CHANGES_THE_ANALYTE.fullmatch(before)
    return not before or is_function_word(before) or bool(_IS_HARMLESS.fullmatch(before))


def _said_before(text: str, start: int, reached: int) -> tuple[Level | None, int]:
    said = _SAID_BEFORE.search(text, max(reached, start - _NEAR), start)
    if said is None:
        return None, start
    return "low" if said["low"] else "high" if said["high"] else "normal", said.start()


def _level(analyte: str, reading: Reading, fluid: Fluid, age: float | None) -> Level | None:
    common = common_measurements().get(analyte)
    if reading.value is None or common is None or fluid != "blood":
        return None
    return common.level(reading.value, reading.unit, age)


def results(text: str, words: Sequence[Word], lexicon: Lexicon, age: float | None) -> list[MeasuredResult]:
    """Each analyte that the text names, with its level where that is told."""
    specimens, found = Specimens(text), list[MeasuredResult]()
    listed_from, shared = 0, None
    for analyte, (start, end) in _analytes(text, words, lexicon):
        reached = found[-1].span[1] if found else 0
        follows = bool(found) and found[-1].has_a_value and 0 <= start - reached <= 1
        if start < reached or not _is_the_whole_name(text, analyte, (start, end), follows):
            continue
        reading = reading_after(text, end)
        has_a_value = reading.value is not None
        if not has_a_value and not ends_a_phrase(text, reading.end, also=FILLERS):
            continue
        fluid = fluid_in(f"{reading.specimen}; {text[start:end]}") or specimens.at(
            start, analyte, has_a_value
        )
        before, start = _said_before(text, start, reached)
        if _FROM.search(text, end, end + _NEAR // 2) and _A_CHANGE.match(text, start):
            before = None
        is_listed = bool(found) and start - reached < _NEAR and _JOINED.fullmatch(text, reached, start)
        if not is_listed or before:
            listed_from, shared = len(found), before
        level = reading.said or before or _level(analyte, reading, fluid, age)
        is_own_statement = _HAS_A_VERB.match(text, end) or (has_a_value and not _ASIDE.match(text, end))
        if is_own_statement:
            shared = None
        if reading.is_plural and reading.said:
            waiting = enumerate(found[listed_from:], listed_from)
            for place, other in ((place, other) for place, other in waiting if other.level is None):
                found[place] = replace(other, level=reading.said)
            listed_from = len(found)
        found.append(MeasuredResult(analyte, (start, reading.end), fluid, level or shared, has_a_value))
    return found
