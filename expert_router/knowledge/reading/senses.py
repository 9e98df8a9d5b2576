"""Whether a name stands for its concept. It does not in "tumor markers", nor wholly in "no facial pain"."""

import re

from expert_router.knowledge.reading.lexicon import Lexicon
from expert_router.knowledge.reading.neighbours import word_before
from expert_router.text.cues import Span
from expert_router.text.words import key_set, word_key, word_keys

_OF_A_TEST = re.compile(
    r"[ -](?:virus |viral )?(?:test|screen|panel|serolog|antibod|antigen|pcr"
    r"|work-?up|ig[gm]\b|[dr]na\b|surface|core|titer"
    r"|culture|stud(?:y|ies)|profile|evaluation|assessment|(?:corona)?virus)",
    re.IGNORECASE,
)
_WAS_POSITIVE = re.compile(r"[^.;,\n]{0,50}?(?:positive|\+|detected|reactive)", re.IGNORECASE)
_OF_SOMETHING_ELSE = re.compile(
    r"(?:(?<=pneumoniae)|-like|-specific|-associated| (?:is|was|are|were) (?:normal|unremarkable|intact)\b"
    r"|[ -](?:toxoid|department|ward\b|scan\b|vaccin|immuni[sz]|markers?|scales?|scores?|prophyla"
    r"|prevention|precaution|clinic\b|specialist"
    r"|genes?\b|proteins?\b|factors?|risk|protocol|cent(?:er|re)|board"
    r"|necrosis factor|suppressor|inhibit|sens(?:ation|e)"
    r"|perception|threshold|stimul|medicine|medications?|killers?|team"
    r"|nurse|educator|unit|index|questionnaire|status|type:|scare|phobia|(?:concern|fear|worry)(?! for)\b))",
    re.IGNORECASE,
)
_SECOND_SENSE = re.compile(
    r"shocks? (?:(?:was|were|is) )?(?:delivered|advised|administered|given|x ?\d)|(?<=\blast )tetanus", re.I
)
_AS_A_STIMULUS = re.compile(
    r"\b(?:intact|normal|sensation|(?:un)?respon[ds]\w{0,7}|withdr\w{2,6}|locali[sz]\w{1,5}|open\w{0,3}|eyes"
    r"|rous\w{1,4}|(?:flex|exten[ds]|grimac|moan)\w{0,3})(?: only)? to "
    r"(?:[a-z ]{1,20}(?:,|,? and|,? or) ){0,3}$|\bcan (?:still )?(?:feel|sense) $",
    re.IGNORECASE,
)
_SOME_RESULT = re.compile(r"positiv|\+|detected|presen|elevated|raised|high|1:\d", re.IGNORECASE)
_NEAR = 40
_JUST_AFTER = 25
_DENYING_PREFIX = re.compile(
    r"\b(?:non|anti|pseudo|near|human|normal|good|(?:in)?adequate|appropriate)[- ]$|(?:\wo|\bpara|\bperi)-$",
    re.IGNORECASE,
)
_A_DEPARTMENT = re.compile(r"\b[Dd]epartments? of (?:[A-Z][a-z]{2,30}(?:,|,? and) ){0,4}$")
_PHRASE_END = re.compile(r"[.;\n]")

_NARROWS = key_set("new other further additional serious severe major transmitted")
_AN_ADJECTIVE = re.compile(r"[a-z]{2,30}(?:al|ar|ic|ac|ary|ory)")
_DENIES_ALL_THE_SAME = key_set(
    """
    clinical physical personal medical substantial actual real clear particular specific typical classic
    classical characteristic abnormal pathological pathologic radiological radiologic radiographic sonographic
    histological histologic residual general initial history structural unintentional blood
    """
)
_ONLY_AT_TIMES = re.compile(r" (?:other than|except|apart from) (?:with|when|during|on|at|in|after)\b", re.I)
_ONLY_SOME_PAIN = re.compile(
    r" (?:[a-z]{2,12}ed )?(?:on|upon|with|when|during|in|over|at) "
    r"(?!exam|admission|presentation|arrival|all\b|present|th(?:is|e) (?:time|moment|past|last))",
    re.IGNORECASE,
)


def _has_another_sense(text: str, span: Span, concept: int, lexicon: Lexicon) -> bool:
    if not (telling := lexicon.other_senses.get(concept)):
        return False
    start, end = span
    before = _PHRASE_END.split(text[max(0, start - _NEAR) : start])[-1]
    after = _PHRASE_END.split(text[end : end + _JUST_AFTER].partition(",")[0])[0]
    return not telling.isdisjoint(word_keys(f"{before} {text[start:end]} {after}"))


def is_meant(text: str, span: Span, concept: int, is_denied: bool, lexicon: Lexicon) -> bool:
    start, end = span
    # HPO calls a positive test by the name of the test.
    if "positiv" in lexicon.ontology.labels[concept].lower() and not is_denied:
        return bool(_SOME_RESULT.search(text, max(0, start - _NEAR), end + _NEAR))
    if _OF_SOMETHING_ELSE.match(text, end) or _DENYING_PREFIX.search(text, max(0, start - 13), start):
        return False
    if _SECOND_SENSE.match(text, start) or _has_another_sense(text, span, concept, lexicon):
        return False
    near = max(0, start - 2 * _NEAR)
    if _A_DEPARTMENT.search(text, near, start) or (
        _is_pain(text, span) and _AS_A_STIMULUS.search(text, near, start)
    ):
        return False
    test = _OF_A_TEST.match(text, end)
    return not test or is_denied or bool(_WAS_POSITIVE.match(text, test.end()))


def _is_pain(text: str, span: Span) -> bool:
    return text[slice(*span)].lower() in ("pain", "painful")


def is_narrowed(text: str, span: Span, lexicon: Lexicon) -> bool:
    """Whether only one kind of the concept is named. To deny a diastolic murmur is not to deny any murmur."""
    start, end = span
    if _ONLY_AT_TIMES.match(text, end) or (_is_pain(text, span) and _ONLY_SOME_PAIN.match(text, end)):
        return True
    before = word_before(text, start)
    if (key := word_key(before)) in _DENIES_ALL_THE_SAME:
        return False
    return key in _NARROWS or key in lexicon.body_parts or bool(_AN_ADJECTIVE.fullmatch(before))
