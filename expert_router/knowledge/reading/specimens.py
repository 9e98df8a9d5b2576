"""Which fluid a result was measured in."""

import re
from functools import cached_property

from expert_router.knowledge.reading.measurements import Fluid
from expert_router.text.cues import Places
from expert_router.text.layout import Line, blocks, lines_of
from expert_router.text.negation import fill
from expert_router.text.words import key_set

_NAMED = re.compile(
    r"\b(?:(?P<urine>urin(?:e|ary|alysis)|(?-i:UA)|dipstick)|(?P<csf>csf"
    r"|cerebrospinal|spinal fluid|lumbar puncture|(?-i:LP))"
    r"|(?P<other>(?:pleural|peritoneal|ascitic|synovial|joint|pericardial"
    r"|amniotic|cyst|drain|body) (?:fluid|tap)|fluid analysis"
    r"|aspirate|stool|fa?ecal|sweat|saliva\w*|semen|marrow|dialysate|lavage|biopsy|histo\w+|\w+centesis)"
    r"|(?P<blood>serum|plasma|blood(?! cell|:)|bloods|cbc|fbc|labs?|laboratory|vitals?|chemistry))\b",
    re.IGNORECASE,
)
_FLUIDS: tuple[Fluid, ...] = ("blood", "urine", "csf", "other")
_OF_A_SYMPTOM = re.compile(
    r" (?:tract|symptoms?|frequency|urgency|retention|incontinence|output"
    r"|catheter|bladder|infections?|leak)\b",
    re.I,
)
_LINE_BREAK, _SENTENCE_END = re.compile(r"[\n\r]"), re.compile(r"\.\s")
_CLAUSE = re.compile(r"\b(?:is|was)\b[^,;]{0,30} and ")
_IN_ANY_FLUID = key_set("glucose protein lactate WBC RBC leukocytes erythrocytes lymphocytes neutrophils")
_IN_ANY_FLUID |= {"cell whit", "cell red", "ph"}


def _fluid(named: re.Match[str]) -> Fluid:
    return next(fluid for fluid in _FLUIDS if named[fluid])


def fluid_in(words: str) -> Fluid | None:
    """The fluid that a few words name."""
    named = _NAMED.search(words)
    return _fluid(named) if named else None


class Specimens:
    def __init__(self, text: str) -> None:
        self._text = text
        self._named = Places(_NAMED, text)
        self._lines, self._sentences = Places(_LINE_BREAK, text), Places(_SENTENCE_END, text)

    @cached_property
    def _under_headings(self) -> bytearray:
        marks, lines = bytearray(len(self._text)), lines_of(self._text)
        for number, fluid in enumerate(_FLUIDS[1:], 1):

            def opens(line: Line, fluid: Fluid = fluid) -> int | None:
                is_title = line.title and (line.is_heading or not re.search(r"[\d.]", line.text))
                return len(line.text) if is_title and fluid_in(line.text) == fluid else None

            def ends(line: Line) -> bool:
                return line.is_heading or (fluid_in(line.text) == "blood" and not line.label)

            fill(marks, blocks(lines, opens, ends), number)
        return marks

    def at(self, position: int, analyte: str, has_a_value: bool) -> Fluid:
        """The last fluid named in the sentence, or else the one in the heading above."""
        named = self._named.last_before(position)
        if named and named.end() > self._lines.last_end(position):
            is_in_sentence = named.end() >= self._sentences.last_end(position)
            is_past = not has_a_value and _CLAUSE.search(
                self._text, max(named.end(), position - 60), position
            )
            is_symptom = _OF_A_SYMPTOM.match(self._text, named.end())
            if (is_in_sentence or analyte in _IN_ANY_FLUID) and not is_past and not is_symptom:
                return _fluid(named)
        return _FLUIDS[self._under_headings[position]]
