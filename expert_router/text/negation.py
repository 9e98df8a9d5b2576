"""What a text says about the things it names: present, doubted or denied, and in whom."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from enum import IntEnum

from expert_router.text.sentences import sentences

Span = tuple[int, int]


class Status(IntEnum):
    """How firmly something is said to be there. Where cues overlap, the lowest holds."""

    ABSENT = 0
    UNLIKELY = 1
    POSSIBLE = 2
    PRESENT = 3


def _cues(pattern: str) -> re.Pattern[str]:
    """Alternatives on any number of lines, as whole words."""
    joined = "|".join(line.strip() for line in pattern.strip().splitlines())
    return re.compile(rf"(?<![\w-])(?:{joined})(?![\w-])".replace(" ", r"\s+"), re.IGNORECASE)


_BE = r"(?:(?:is|are|was|were|has|have|had|been|be|can|could|seems?|appears?|remains?|came back) )"
_ADVERB = r"(?:(?:\w+ly|also|all|both|now|then|later|thus|therefore|much|far|very|considered|thought) )"
_SEEN = (
    r"(?:seen|found|noted|present|detected|identified|observed|reported|evident|appreciated|elicited|"
    r"confirmed|supported|demonstrated|visuali[sz]ed|the (?:diagnosis|cause|answer))"
)

# Each pattern is tried in turn, and the words it takes are hidden from those after it.
_NOT_A_CUE = _cues(
    r"""
    not only|not just|no doubt|without (?:a )?doubt|with or without|with and without|whether or not
    not otherwise specified|no (?:significant |further )?(?:change|improvement|response|relief)
    no (?:significant |further |interval )?(?:increase|decrease|reduction|worsening) (?:in|of)
    without (?:any |significant )?(?:improvement|relief|success|difficulty|contrast|delay)
    not (?:possible|able)(?= to (?:exclude|rule out))
    not (?:improv|respon|resolv|reliev|toler|control|able)\w*|gram negative
    """
)
_AFTER = [
    (
        Status.POSSIBLE,
        _cues(
            rf"""
            {_BE}{{0,4}}(?:cannot|can['’]t|not)(?: yet)? (?:be |been )?{_ADVERB}*(?:ruled out|excluded)
            (?:should|must|needs? to|to) be {_ADVERB}*(?:ruled out|excluded|considered)
            {_BE}{{1,4}}{_ADVERB}*(?:possible|[io]n the differential)
            {_BE}{{1,4}}{_ADVERB}*a(?:nother)? (?:possibility|consideration)
            """
        ),
    ),
    (
        Status.UNLIKELY,
        _cues(
            rf"""
            {_BE}{{1,4}}{_ADVERB}*(?:unlikely|improbable|doubtful|(?:less|not) (?:likely|probable|favou?red))
            {_BE}{{1,4}}{_ADVERB}*(?:suspected|considered)(?=,? (?:but|however|until))
            (?:unlikely|less likely)(?=\s*(?:[.,;)]|$|given|because|as|since))|(?:does|do) not fit
            """
        ),
    ),
    (
        Status.ABSENT,
        _cues(
            rf"""
            {_BE}{{1,4}}{_ADVERB}*(?:ruled out|excluded|absent|denied|negative(?! for)|not {_ADVERB}*{_SEEN})
            (?:ruled out|excluded|absent|negative|denied|not {_SEEN})(?=\s*(?:[.,;)]|$|by|on))
            (?<=[:=]\s)(?:no|none|nil)(?=\s*(?:[.,;)]|$))
            """
        ),
    ),
]
_BEFORE = [
    (
        Status.POSSIBLE,
        _cues(
            r"""
            (?:cannot|can['’]t|could not|not|to) (?:rule out|exclude)|r/o|^rule out
            possibl[ey]|possibility of|perhaps|maybe|(?:may|might|could) (?:also )?(?:be|have|represent)
            differentials?(?: diagnos[ie]s)?|ddx|alternative(?:s|ly| diagnos[ie]s)?|also consider(?:ed)?
            other (?:possibilities|considerations|diagnoses)|risk (?:of|for)|screen(?:ed|ing) for|versus|vs
            """
        ),
    ),
    (
        Status.UNLIKELY,
        _cues(
            r"""
            less (?:likely|probabl[ey])|unlikely|rather than|instead of|as opposed to|against|doubt
            mimic(?:s|king)|simulating|(?:masquerading|misdiagnosed) as|mistaken for
            (?:distinguish|differentiate|separate)(?:e?s)? (?:it|this) from
            """
        ),
    ),
    (
        Status.ABSENT,
        _cues(
            r"""
            no|not|never|neither|nor|without|cannot|\w+n['’]t|den(?:y|ies|ied|ying)|negative for|free of
            absence of|rul(?:es?|ed|ing) out|exclud(?:es?|ed|ing)|exclusion of|failed to (?:show|reveal)
            """
        ),
    ),
]
_VERB = (
    r"(?:is|are|was|were|has|have|had|reports?|reported|shows?|showed|reveal(?:s|ed)|developed|presents?|"
    r"presented|admits|complains|confirm(?:s|ed))"
)
_SUBJECT = r"(?:he|she|it|they|there|this|I|we|the|his|her|patient)"
_CLAUSE_END = re.compile(
    rf"""[;]|\s[-–—]\s|—|\b(?:but|however|although|though|except|apart\ from|aside\ from|other\ than|yet
    |whereas|while|which|who|because|since|given|despite|so|therefore|thus|hence|suggesting|indicating
    |confirming|making|leaving|instead(?!\ of)|positive\ for
    |(?:most|more)\ likely|(?:final|leading)\ diagnosis)\b
    |(?:,|\band)\s+(?:{_VERB}|{_SUBJECT}|with|only|just|consistent|favou?ring|as(?!\ well))\b
    |,\s+and\s+(?=(?:\w+\s+){{1,4}}{_VERB}\b)""",
    re.IGNORECASE | re.VERBOSE,
)
_POINTS_TO = _cues(
    r"supports?|suggests?|indicates?|favou?rs?|points? to|confirms?|(?:is|are) (?:consistent|typical)"
)
_FARTHEST_STOP = 1_000
_LIST_CLOSER = _cues(r"or|nor|and")
_TAKES_A_LIST = re.compile(
    r"den|negative|may|might|could|differ|ddx|altern|other|also|less|rul|exclu", re.IGNORECASE
)
_DENIES_A_VERB = _cues(r"not|never|cannot|\w+n['’]t")
_TAKES_AN_OBJECT = re.compile(
    r" (?:\w+ )?(?:ha[vd]|show|reveal|report|experienc|associat|accompan|exhibit|use)"
)
_PLURAL = _cues(r"are|were|have|all|both")
_RELATIVE = _cues(
    r"""
    family history|family members?|relatives?|(?:grand)?(?:mother|father|parent)(?:s|['’]s)?|siblings?
    brothers?|sisters?|aunts?|uncles?|cousins?|nephews?|nieces?|(?:his|her) (?:son|daughter|wife|husband)
    """
)
_AS_INFORMANT = re.compile(
    r"\s+(?:\w+\s+)?(?:report|not(?:e|ic)|sa(?:y|id)|state|br(?:ing|ought)|observ|describ|mention|den|complain)",
    re.IGNORECASE,
)
_AS_COMPANION = re.compile(r"\b(?:by|with|to|of|from|per)\s+(?:[\w-]+\s+){0,3}$", re.IGNORECASE)
_AS_AFFECTED = re.compile(r"\bin (?:his|her|the|an?|one|two) (?:\w+ )?$", re.IGNORECASE)
_BACK_TO_PATIENT = _cues(r"(?:the )?(?:patient|proband)(?!['’]s)|but|however")


def hide(text: str, spans: Iterable[Span]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = (c if c.isspace() or c in "()" else "_" for c in text[start:end])
    return "".join(characters)


def blank(text: str, spans: Iterable[Span]) -> str:
    """`text` at the same length, with spaces in place of the spans."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def _reach_forward(sentence: str, cue: re.Match[str]) -> Span:
    horizon = cue.end() + _FARTHEST_STOP
    found = (pattern.search(sentence, cue.end(), horizon) for pattern in (_CLAUSE_END, _POINTS_TO))
    stops = [stop.start() for stop in found if stop]
    # "Does not suggest X" still denies X.
    end = min((stop for stop in stops if sentence[cue.end() : stop].strip()), default=len(sentence))
    if sentence.rfind("(", 0, cue.start()) > sentence.rfind(")", 0, cue.start()):
        end = min(end, (sentence + ")").find(")", cue.end()))
    comma = sentence.find(",", cue.end() + 1, end)
    is_list = _TAKES_A_LIST.match(cue[0]) or (
        comma >= 0 and _LIST_CLOSER.search(sentence, comma, min(end, horizon))
    )
    if _DENIES_A_VERB.fullmatch(cue[0]) and not _TAKES_AN_OBJECT.match(sentence, cue.end()):
        is_list = None
    return cue.end(), comma if comma >= 0 and not is_list else end


def _reach_back(sentence: str, cue: re.Match[str]) -> Span:
    before = sentence[: cue.start()].rstrip(" ,(:-–—")
    stops = [stop for stop in _CLAUSE_END.finditer(before) if stop[0].lower() != "which"]
    start = max((stop.end() for stop in stops if before[stop.end() :].strip()), default=0)
    if not _PLURAL.search(cue[0]):
        listed = before.removesuffix("which").rstrip(" ,")
        start = max(start, listed.rfind(",") + 1, listed.rfind(" and ") + 1)
    return start, cue.start()


def _family_scope(sentence: str) -> Span | None:
    for relative in _RELATIVE.finditer(sentence):
        before = sentence[max(0, relative.start() - 60) : relative.start()]
        if _AS_AFFECTED.search(before):
            return 0, relative.end()
        is_bystander = _AS_INFORMANT.match(sentence, relative.end()) or _AS_COMPANION.search(before)
        if relative[0].lower().startswith("family") or not is_bystander:
            stop = _BACK_TO_PATIENT.search(sentence, relative.end())
            return relative.start(), stop.start() if stop else len(sentence)
    return None


class CueScopes:
    """The reach of every cue in a text. Words inside `names`, as in "migraine without aura", are no cues."""

    def __init__(self, text: str, names: Iterable[Span] = ()) -> None:
        hidden = hide(text, names)
        self.sentences = sentences(hidden)
        self.cues: list[Span] = []
        self._starts = [start for start, _ in self.sentences]
        self._scopes: list[list[tuple[int, int, Status]]] = []
        self._family: list[Span | None] = []
        for start, end in self.sentences:
            self._read(hidden[start:end], start)

    def _read(self, sentence: str, offset: int) -> None:
        scopes = []
        unread = hide(sentence, (match.span() for match in _NOT_A_CUE.finditer(sentence)))
        for reach, patterns in ((_reach_back, _AFTER), (_reach_forward, _BEFORE)):
            for status, pattern in patterns:
                if cues := list(pattern.finditer(unread)):
                    reached = (reach(sentence, cue) for cue in cues)
                    scopes += [(offset + start, offset + end, status) for start, end in reached]
                    self.cues += [(offset + cue.start(), offset + cue.end()) for cue in cues]
                    unread = hide(unread, (cue.span() for cue in cues))
        self._scopes.append(scopes)
        self._family.append(_family_scope(sentence))

    def sentence_at(self, position: int) -> int:
        """The number of the sentence that holds `position`."""
        return max(0, bisect_right(self._starts, position) - 1)

    def status(self, start: int, end: int) -> Status:
        """The weakest status that reaches any of the span."""
        scopes = self._scopes[self.sentence_at(start)]
        reaching = (status for first, last, status in scopes if first < end and start < last)
        return min(reaching, default=Status.PRESENT)

    def in_relative(self, position: int) -> bool:
        number = self.sentence_at(position)
        scope = self._family[number]
        return scope is not None and scope[0] <= position - self._starts[number] < scope[1]
