"""The parts of a clinical note that are about the patient's relatives, or about other people."""

import re
from collections.abc import Iterator, Sequence

from expert_router.text.cues import Places, Span, words_pattern
from expert_router.text.layout import Line, blocks
from expert_router.text.negation import Sentence
from expert_router.text.note_cues import WITH_A_COURSE

# Before a number of two digits, FH is the fundal height or the fetal heart.
_HISTORY = (
    r"family (?:medical )?(?:history|hx)|fam\.? hx|f/?hx|famil(?:ial|y with(?: an?)?) history"
    r"|(?-i:FH(?![\s:=]{1,3}\d\d(?!\s?-?y))|F/H|FMH)"
)
_WOMEN = r"(?:grand)?m(?:other|om|um)|mommy|mummy|grandma|granny|sister|aunt|niece|(?:grand)?daughter|wife"
_MEN = r"(?:grand)?(?:father|dad)|daddy|grandpa|brother|uncle|nephew|(?:grand)?son|husband"
_RELATIVE = words_pattern(
    rf"""
    (?P<history>{_HISTORY})|(?:(?:half|step|great)-)?(?:(?P<woman>{_WOMEN})|(?P<man>{_MEN}))(?:s|['’]s)?
    (?:half-)?(?:sib|sibling|cousin|(?:grand)?parent|family member)(?:s|['’]s)?|relatives|(?-i:[MP]G[MF])
    (?<=\ba\s)relative(?= (?:with|who|ha[sd]))|(?<=degree\s)relative|(?<=\bin\s)(?:the|his|her) family
    (?:his|her|their) (?:\w+ )?(?:twin|children)
    (?P<parental>[mp]aternal(?= (?:history|_)))
    """
)
_OTHER_PERSON = words_pattern(
    r"""
    (?:co-?worker|colleague|(?:class|room|house|flat|team|cell|play)mate|(?:boy|girl)?friend|neighbou?r
    boss|partner|spouse|ex-(?:husband|wife)|(?:sick|ill|close|household) contact)(?:s|['’]s)?
    (?:his|her|their|the|family|pet) (?:dog|cat|pet)s?(?= ha[sd])
    (?:every|some)(?:one|body) (?:else|at|in)
    (?:other|several|many) (?:children|kids|students|people|residents|workers)
    """
)
_IS_ILL = re.compile(
    r":|\s(?:(?!and\b|when\b|s?he\b)[^\W_]++\s){0,4}?"
    r"(?:ha[sd]|have|with|diagnosed|treated|died|sick|ill|unwell|positive)\b",
    re.I,
)
_AS_INFORMANT = re.compile(
    r"(?<!\s)\s++(?:\([\w ]{1,20}\)\s)?(?:[^\W_]++\s++){0,2}?"
    r"(?!(?:(?<=was\s)|(?<=were\s)|(?<=been\s))(?:found|noted|reported|given|observed|told))(?:report|not(?:e|ic)|sa(?:y|id|w)|state"
    r"|br(?:ing|ought)|observ|describ|mention"
    r"|den[yi]|complain|concern|worrie|thinks?|thought|feels?|felt|found|witness|recall|call|took|sought"
    r"|g(?:ave|iv)(?!\w{0,3}\sbirth)|tried(?!\sto)|appl[iy]|administer|dr(?:ove|ives)|rush|accompan|help(?:s|ed|ing)|car\w+\sfor"
    r"|look\w*\safter|check|measured|rang\b|phoned|ask|request|want|t(?:old|ells)|believ|hear(?:d|s)|translat"
    r"|at\s(?:the\s)?bedside|updated|informed|aware|visiting|him\b|(?:wake|woke)\s)",
    re.IGNORECASE,
)
_OF_ONESELF = words_pattern(r"(?:her|him)self|(?:her|his) own|having")
_AS_COMPANION = re.compile(r"\b(?:by|with|to|of|from|per)\s{1,4}(?:[\w-]+\s{1,4}){0,3}$", re.IGNORECASE)
_IS_DESCRIBED = words_pattern(r"who|with|ha[sd]|having|affected|suffering")
_IS_THE_PATIENT = re.compile(r"\b(?:is|was) (?:the|an?) (?:[\w-]+ ){0,2}$|\b(?:unlike|like) \w+ $")
_OF_SO_MANY = re.compile(r" of (?:\d|one|two|three|four|five|twins)")
_AS_AFFECTED = re.compile(
    r"\b(?:in|affect(?:s|ed|ing)) (?:(?:his|her|the|an?|one|two|both|several|patient['’]s) ){0,2}"
    r"(?:(?:[mp]aternal|older|elder|younger|twin|other) )?$",
    re.IGNORECASE,
)
_AS_ASIDE = re.compile(r"(?:[(:–—]|\s-)\s?(?:[mp]aternal )?$", re.IGNORECASE)
_ASIDE_END = re.compile(r"\s{0,9}(?:[).,;]|$|and\b)")
_CLAUSE_START = re.compile(r";|\b(?:but|and there|as (?:did|does|has))\b", re.IGNORECASE)
_ITEM_START = re.compile(r"[,;)]")
_PATIENT = r"(?:the )?(?:patient|pt|proband|child|baby|infant)(?!['’]s)"
_OTHER_SECTION = (
    r"(?:(?-i:PMH|PMHx|HPI|ROS|SH|SHx|PE|O/E|CC)|exam\w*|labs?|tests?|social history|medications?|imaging"
    r"|(?:past )?medical history|symptoms|review of systems|investigations)(?=:)|on exam\w*|o/e"
)
_BACK_TO_PATIENT = words_pattern(
    rf"(?<!\bof\s)(?<!\bas\s)(?<!\bof\sthe\s)(?<!\bto\s)(?<!\bto\sthe\s){_PATIENT}"
    rf"|but|however|{_OTHER_SECTION}"
)
_NEW_SUBJECT = r"(?:;|,|\band|\bwhile|\bwhereas|\bthat|\bwhen)\s{1,4}"
_HE, _SHE = (
    re.compile(rf"{_NEW_SUBJECT}{pronoun}\b|;\s?(?:he|she)\b|\b{own}\s(?=_)", re.IGNORECASE)
    for pronoun, own in (("he", "his"), ("she", "her"))
)
_HE_OR_SHE = re.compile(rf"{_NEW_SUBJECT}s?he\b", re.IGNORECASE)
_NO_HISTORY = r"(?:none|nil|negative|unremarkable|non-?contributory)"
_AFTER_A_HISTORY = re.compile(
    r"(?<=_),? (?:who|presents|presented|complains|c/o|(?:is|was) (?:admitted|seen|referred|brought))\b"
    rf"|,\s(?:has|reports|now)\b|\b{_NO_HISTORY},",
    re.IGNORECASE,
)
_BRINGS = words_pattern(r"br(?:ings?|ought) (?:him|her)")
_BROUGHT_BY = re.compile(
    r"\b(?:by|(?:present|attend|arriv|c[ao]me)\w{0,3} (?:in )?with) (?:\w{1,9} )?$", re.IGNORECASE
)
_AFTER_ANOTHER = re.compile(
    r";|\b(?:now|presents|presented|c/o)\b|(?:,|\band)\s(?:has|reports|developed)\b|:\s(?:none|no|nil)\b"
    rf"|{WITH_A_COURSE}",
    re.I,
)
_RECENT_OR_MEASURED = re.compile(
    r"\b(?:for|x) ?\d{1,3} ?(?:hour|day|week)|\d ?[a-zµμ]{1,5}/[a-z]", re.IGNORECASE
)
_NEAR = 60

_HEADING = re.compile(rf"[#*\s]{{0,8}}(?:{_HISTORY}|family)(?:\*\*)?(?: ?:|\s-\s|$)[*\s]*", re.IGNORECASE)
_NOTHING = words_pattern(r"none|nil|negative|unremarkable|non-?contributory|not \w+|no|unknown|n/a|nad")
_ABOUT_THE_PATIENT = words_pattern(
    rf"""
    (?:he|she)(?! (?:died|passed|(?:has|had) (?:an?|two|one) (?:\w+ )?(?:{_WOMEN}|{_MEN}|sib|cousin)))
    {_PATIENT}|{_OTHER_SECTION}|present(?:s|ed|ing)|complain\w+|c/o|admitted|today|now|currently|vitals?
    (?:physical |clinical )?exam\w*|history of present\w*|past \w+|social|investigations?|laboratory|results
    plan|assessment|impression|allergies$|medications?|review of systems|(?-i:PMH|PMHx|HPI|ROS|BP|HR)
    """
)
_AN_ANSWER = words_pattern(r"yes|no|none|positive|negative|\+|-")


def _scope(sentence: Sentence, relative: re.Match[str]) -> Span | None:
    text, (start, end) = sentence.text, relative.span()
    before = text[max(0, start - _NEAR) : start]
    if _AS_AFFECTED.search(before) or relative[0].lower().endswith(" family"):
        return sentence.places(_CLAUSE_START).last_end(start), end
    if _AS_ASIDE.search(before) and _ASIDE_END.match(text, end):
        return sentence.places(_ITEM_START).last_end(start), end
    if not (relative["history"] or relative["parental"]):
        informs = _AS_INFORMANT.match(text, end) and not _OF_ONESELF.search(text, end, end + _NEAR)
        is_described = _IS_DESCRIBED.match(text, end + 1) and "by" not in before[-12:].split()
        is_patient = _IS_THE_PATIENT.search(before) or _OF_SO_MANY.match(text, end)
        if informs or is_patient or (_AS_COMPANION.search(before) and not is_described):
            return None
    pronoun = _HE if relative["woman"] else _SHE if relative["man"] else _HE_OR_SHE
    stops = (_BACK_TO_PATIENT, pronoun, _AFTER_A_HISTORY if relative["history"] else _BRINGS)
    return start, min(sentence.places(stop).next_start(end, len(text)) for stop in stops)


def family_scopes(sentence: Sentence) -> Iterator[Span]:
    """What one sentence says of a relative who is not just the informant or a companion."""
    return filter(None, (_scope(sentence, relative) for relative in _RELATIVE.finditer(sentence.text)))


def other_peoples_scopes(sentence: Sentence) -> Iterator[Span]:
    """What one sentence says that someone has who is neither the patient nor a relative."""
    text = sentence.text
    for person in _OTHER_PERSON.finditer(text):
        start, end = person.span()
        is_companion = _BROUGHT_BY.search(text, max(0, start - _NEAR), start)
        if _IS_ILL.match(text, end) and not _AS_INFORMANT.match(text, end) and not is_companion:
            stops = (_BACK_TO_PATIENT, _HE_OR_SHE, _AFTER_ANOTHER)
            yield start, min(sentence.places(stop).next_start(end, len(text)) for stop in stops)


def _opens(line: Line) -> int | None:
    heading = _HEADING.match(line.text)
    return heading.end() if heading else None


def _ends(line: Line) -> bool:
    if label := line.label:
        is_answered = _AN_ANSWER.match(line.text, label.end()) and label[1].count("_")
        return not (is_answered or _RELATIVE.search(label[1]) or _RELATIVE.fullmatch(line.text, label.end()))
    if _RECENT_OR_MEASURED.search(line.text) and not _RELATIVE.search(line.text):
        return True
    return line.is_heading or bool(_ABOUT_THE_PATIENT.match(line.text))


_SENTENCE_ABOUT_THE_PATIENT = re.compile(rf"[.;]\s++(?={_ABOUT_THE_PATIENT.pattern})", re.IGNORECASE)
_SENTENCE_WITH_A_LABEL = re.compile(r"\.\s++(?=([A-Z][\w /]{0,30}+):)")
_EMPTY_HISTORY = re.compile(rf"{_NO_HISTORY}[,;]|[^_.]{{1,80}}+\.", re.IGNORECASE)
_LINE_END = re.compile(r"[\n\r]")


def family_blocks(text: str, lines: Sequence[Line]) -> Iterator[Span]:
    """What stands under a heading such as "Family history", until the note turns back to the patient."""
    for start, end in blocks(list(lines), _opens, _ends):
        block = text[start:end]
        if _NOTHING.match(block):
            block = _LINE_END.split(block, maxsplit=1)[0]
            if empty := _EMPTY_HISTORY.match(block):
                block = empty[0]
        labels = (label for label in _SENTENCE_WITH_A_LABEL.finditer(block) if not _RELATIVE.search(label[1]))
        stop = Places(_SENTENCE_ABOUT_THE_PATIENT, block).next_start(0, len(block))
        yield start, start + min(stop, next((label.start() for label in labels), stop))
