"""What a note names without saying that anyone has it: advice, risks, orders and vaccines."""

import re
from collections.abc import Iterator

from expert_router.text.cues import Span, words_pattern
from expert_router.text.layout import Line, blocks
from expert_router.text.note_cues import WITH_A_COURSE
from expert_router.text.note_lists import ends_a_list
from expert_router.text.note_reach import NoteSentence, reach_forward

_TOLD = r"(?:discussed|explained|reviewed|outlined|given|provided|advised)"
_DANGERS = r"(?:risks?|side[-\s]effects|complications|red flags?|warning signs)"
_VACCINES = r"(?:vaccin(?:e|ation)|immuni[sz]ation|imm|booster)s?"
_ADVICE = (
    r"(?:return|discharge|er|ed) precautions|safety[-\s]?net\w*|worsening advice|reasons to (?:return|call)"
)
_SEEK_HELP = (
    r"(?:return(?! visit)|come back|call(?! from)|re-?attend|re-?present|seek|notify|rtc|rted|go to"
    r"|contact (?:your|the|us|gp))"
)
_LIMIT = r"(?:[^\W\d]\w{0,15}+\s?){1,3}(?:[<>≤≥]|above|below|over|under)\s?\d[\d./]{0,8}+"
# "Seek help for fever" is advice, but "she did not seek help for fever" is history.
_AS_ADVICE = (
    r"(?:^|(?<=[:;,*•.-]\s)|(?<=^\s)|(?:please|should|must|will) "
    r"|(?:advi[sc]e|told|instruct|ask|counsel|encourag|know|agree|aware)\w* (?:\w+ ){0,2}to "
    r"|^\s?to )"
)
_OVER_A_LIST = words_pattern(
    rf"""
    {_ADVICE}|{_AS_ADVICE}{_SEEK_HELP} (?:[\w/&]+ ){{0,5}}(?:for|if|in (?:case|the event) of)(?: s?he| they)?
    {_DANGERS} (?:\w+ ){{0,5}}{_TOLD}(?=\s*+[:,(-]| (?:inc|such))
    (?:discussed|explained|understands|informed of|aware of) (?:the )?(?:\w+ )?(?:risks?|side[-\s]effects)
    hold (?:\w+ ){{0,2}}for(?= {_LIMIT})
    risks (?:of|inc\w*)|risks(?=:)|(?:possible|potential) (?:side[-\s]effects|complications)(?=:| inc)
    (?:warned|counsell?ed|educated|advised) (?:about|of|re|regarding)|(?:watch|look) out for
    (?:monitor(?:ed|ing)?|watch|observe) (?:\w+ly )?for(?! (?:\w+ ){{1,2}}(?:hour|day|week|month|year))
    {_VACCINES}(?: history| status| received| given)?(?=:)|(?:un)?(?:vaccin|immuni[sz])\w+ (?:for|against)
    {_VACCINES} (?:[\w-]+,? ){{0,5}}includ\w+|immun(?:e|ity) (?:to|against)
    endemic (?:(?:area|region|country) )?for
    (?:up[-\s]to[-\s]date|utd) (?:with|on|for)
    """
)
_LIST_END = re.compile(
    r";|\b(?:but|however|because|despite|although|now|currently|today|presents|presented|developed|c/o|denies)\b"
    r"|(?:,|\band)\s(?:s?he|(?:the\s)?patient|pt|has|had|is|was|reports|known)\b"
    rf"|(?:,|(?<=_))\s(?-i:[A-Z])[\w ]{{0,30}}+:|{WITH_A_COURSE}",
    re.IGNORECASE,
)
_TESTING = (
    r"(?:screen(?:ed|ing)?|test(?:s|ed|ing)?|check|swab(?:s|bed)?|serology|sen[dt](?: off)?"
    r"|panel|(?<=\bto\s)(?:look|search)"
    r"|tests (?:\w+ )?(?:performed|done|ordered|requested))"
)
_OVER_AN_ITEM = words_pattern(
    rf"""
    (?:believes|belief|convinced|fears|afraid|worried) (?:that )?s?he (?:has|(?:may|might|could) have)
    apprehension of|genes (?:associated with|(?:related|linked) to|for)|preventing
    (?:to|for) (?:prevent|avoid)\w*|prevention of|prophyla\w+ (?:for|against|of)
    (?:risk|fear|afraid) (?:of|for)|risks for|risk factors? (?:of|for)|antibod(?:y|ies) (?:to|against)
    (?<!\bas\s)(?<!\beven\s)(?:if|unless)(?! (?:his|her) _)(?: (?:s?he|they|you|there|the|patient))?
    should (?=(?:s?he|they|you|there|any|the|patient|_+))\w*
    in case of|return for|(?:counsell?ed|educated|advised) on|(?:exposure|exposed) to
    contacts? with|(?:asked|questioned) about|predispos\w+ to|in (?:patients|individuals|people) with
    (?P<test>{_TESTING} for(?! (?:\w+ )?(?:evaluation|assessment|management)))
    (?P<prn>(?:prn|p\.r\.n\.?|(?:as|when) (?:needed|required))(?: for|(?= _)))
    """
)
_TARGET = re.compile(
    r"\b(?<!able\sto\s)(?<!not\s)(?:target|goal|aim(?:ing)?|keep|maintain)(?:\sfor)?:?\s"
    r"(?:[^\W\d_]\w{0,15}+\s?){1,2}"
    rf"[<>≤≥]?\s?\d[\d./]{{0,8}}+(?:%?(?:,|\sand)\s{_LIMIT}){{0,6}}",
    re.IGNORECASE,
)
_A_RESULT = re.compile(r"positive|negative|confirm|reactive|[+-]ve\b|\b(?:pos|neg)\b", re.IGNORECASE)
_NEAR = 20
_IN_USE = words_pattern(r"takes|taking|took|uses|using|used|requir(?:es|ing)")
_NAMES = re.compile(r"_++(?:(?:,?\s(?:and|or)\s|,\s|[\s/-])_++)*+")
_OF_A_VACCINE = re.compile(
    rf"\s(?:{_VACCINES}|shots?|jabs?)\b(?!-)|[\s:-]{{1,3}}(?:(?:is|are|was)\s)?"
    r"(?:(?:non-?\s?|not\s)?immun(?:e|ity)|up[ -]to[ -]date|utd|given(?!\s\d{1,3}\s?[a-z]))"
    r"(?=\s{0,9}(?:[.,;()\d]|$)|\s(?:and|today|in|at|on)\b)",
    re.IGNORECASE,
)
_AS_RISKS = re.compile(
    rf"\s(?:(?:was|were)\s{_TOLD}\sas\s(?:a\s)?|(?:are|as)\s)(?:possible\s)?risks?\b(?!\sf)", re.I
)
_HAVING = re.compile(r"\b(?:with|history\sof|for)\s$", re.IGNORECASE)
_ALLERGIC_TO = re.compile(r"\ballerg(?:y|ies)\s?:|\ballerg(?:ic|y)\sto\b", re.IGNORECASE)
_REACTION = re.compile(r"\([^()]{1,60}+\)")
_HEADING = re.compile(
    rf"(?:(?:strict )?{_ADVICE}|{_VACCINES}|risks|{_SEEK_HELP} [\w ]{{0,50}}\b(?:if|for)\b)[\w ]{{0,40}}$",
    re.IGNORECASE,
)


def _is_stated_after_all(sentence: NoteSentence, cue: re.Match[str]) -> bool:
    """A test states its disease if it has a result, and a drug its symptom if the patient does take it."""
    if cue["test"]:
        before = sentence.places(_A_RESULT).last_before(cue.start())
        is_called = before is not None and cue.start() - before.end() < _NEAR
        return is_called or bool(sentence.places(_A_RESULT).first_from(cue.end()))
    return bool(cue["prn"] and sentence.places(_IN_USE).last_before(cue.start()))


def _vaccines(text: str) -> Iterator[Span]:
    """As in "measles, mumps and rubella vaccine", and "rubella immune"."""
    for names in _NAMES.finditer(text):
        start, end = names.span()
        is_had = _HAVING.search(text, max(0, start - 12), start)
        if (after := _OF_A_VACCINE.match(text, end)) and not (is_had and "given" in after[0].lower()):
            is_a_list = " and " in names[0] and not is_had
            yield start if is_a_list else start + names[0].rfind(",") + 1, end


def unstated_scopes(sentence: NoteSentence, unread: str) -> Iterator[Span]:
    """`unread` is the sentence less the cues that have been read."""
    text = sentence.text
    for cue in _OVER_A_LIST.finditer(unread):
        yield cue.start(), sentence.places(_LIST_END).next_start(cue.end(), len(text))
    for cue in _OVER_AN_ITEM.finditer(unread):
        if not _is_stated_after_all(sentence, cue):
            yield cue.start(), reach_forward(sentence, cue)[1]
    yield from (target.span() for target in _TARGET.finditer(text))
    yield from _vaccines(text)
    if risks := _AS_RISKS.search(text):
        yield sentence.places(_LIST_END).last_end(risks.start()), risks.start()
    if allergic := _ALLERGIC_TO.search(sentence.written):
        yield from (reaction.span() for reaction in _REACTION.finditer(text, allergic.end()))


def _opens(line: Line) -> int | None:
    return len(line.text) if line.is_heading and _HEADING.match(line.title or "") else None


def unstated_blocks(lines: list[Line]) -> Iterator[Span]:
    """What stands under a heading such as "Return precautions:"."""
    return blocks(lines, _opens, ends_a_list)
