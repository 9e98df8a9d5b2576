"""Denial, doubt and family in clinical notes, which add shorthand, forms and lists to the cues of prose."""

import re
from collections.abc import Callable, Iterable, Iterator

from expert_router.text.answers import answers
from expert_router.text.cues import AFTER, BEFORE, NOT_A_CUE, Span, Status, words_pattern
from expert_router.text.family import family_blocks, family_scopes
from expert_router.text.layout import QUERY, Line, blocks, lines_of
from expert_router.text.negation import CueScopes, Scope, Sentence, end_of_words, fill, merged

_NOT_A_CUE = words_pattern(
    rf"""
    (?:no|without|not) (?:\w+ ){{0,2}}(?:changes?|improvement|increase
    decrease|reduction|worsening|progression
    resolution|relief|response|cause|explanation|reason|source|effect|benefit) (?:in|of|to|for|from|on)
    (?:has|have|had|is|was|did) not (?:increase|decrease|change|worsen|progress|stop|settle|subside)\w*
    not (?:limited to|surprisingly|uncommon|until)|no (?:less|more) than
    without (?:any )?(?:warning|treatment)
    (?:gram|culture|sero|triple|coagulase)[ -]negative|negative (?:pressure|birefring\w+|t[ -]waves?)
    differential (?:cell |blood )?counts?|with differential|{NOT_A_CUE.pattern}
    """
)
_TEST = r"(?:tests?|testing|screen(?:ing)?|serolog(?:y|ies)|panel|work-?up|pcr|antibod(?:y|ies)|cultures?)"
_AFTER = [
    (
        Status.POSSIBLE,
        words_pattern(
            r"""
            (?:is|are|was|were) (?:\w+ly )?(?:suspected|considered|queried
            likely|probable)(?!,? (?:but|to|however))
            (?:suspected|likely|probable|possible)(?=\s*+(?:[.,;)]|$))(?<!less\slikely)(?<!not\slikely)
            (?:cannot|can['’]t) be (?:\w+ )?(?:ruled out|excluded|r/o)|(?:may|might|could) be present
            (?:is|are|was|were) (?:difficult|hard|impossible
            not possible) to (?:exclude|rule out)(?=\s*+(?:[.,;)]|$))
            """
        ),
    ),
    *AFTER,
    (
        Status.ABSENT,
        words_pattern(
            r"""
            (?:is|are|was|were)n['’]t (?:seen|found|noted|present)|(?:neg|-ve)(?=\s*+(?:[.,;)]|$))
            (?:is|are|was|were) (?:not|never) (?:palpable|heard|felt
            visible|shown|apparent|documented|a feature)
            (?:did|does|do) not (?:occur|develop|appear)(?=\s*+(?:[.,;)]|$))|returned negative
            """
        ),
    ),
]
_FREE_OF = re.compile(r"(?<=_)[- ]free\b(?! of)", re.IGNORECASE)
_ANSWERED_LATER = re.compile(r"[^.]{0,120}?(?:positive|negative|confirm)", re.IGNORECASE)
_SUPPOSED = words_pattern(
    r"""
    (?:to|for) (?:prevent|avoid)\w*|prevention of|prophyla\w+ (?:for
    against|of)|(?:risks?|fear|afraid) (?:of|for)
    risk factors? (?:of|for)|(?:vaccin|immuni[sz])\w+ (?:for|against)|antibod(?:y|ies) (?:to|against)
    (?:if|unless|should) (?=(?:s?he|they|you|there|any|the|patient|_+))\w*|in case of|return for|watch for
    (?:warned|counsell?ed|educated|advised) (?:about|on|of)|monitor(?:ed|ing)? for|(?:exposure|exposed) to
    contacts? with|(?:asked|questioned) about|predispos\w+ to|in (?:patients|individuals|people) with
    (?:screen(?:ed|ing)|test(?:ed|ing|s (?:\w+ )?(?:performed|sent|ordered|done|requested))) for
    """
)
_BEFORE = [
    (
        Status.POSSIBLE,
        words_pattern(
            rf"""
            (?:unable|difficult|impossible) to (?:exclude|rule out)|(?:does|do|did) not (?:rule out|exclude)
            (?:cannot|can['’]t|can not|could not) \w+ly (?:rule out|exclude)|^likely|poss\.?(?= _)
            suspect(?:ed|s)?|suspicio(?:us|n) (?:of|for)|concern(?:s
            ing)? for|worrisome for|questionable|query
            question of|(?<!less\s)probable|presumed|presumptive|suggestive of|\+/-|(?:evaluat|assess)e for
            (?<![.\d]\s)rule[ -]out(?<!ed\sout)|{BEFORE[0][1].pattern}
            """
        ),
    ),
    BEFORE[1],
    (
        Status.ABSENT,
        words_pattern(
            rf"""
            w/o|w/out|nil|(?:neg|-ve|negative
            unremarkable)\.?(?: {_TEST}| results?)? for|(?:neg|-ve|negative|absent)(?= _)
            negatives?(?=:)|(?:absent|neg|-ve|excluded)(?=:)|lack(?:s|ed
            ing)?(?= (?:any )?_)|free from|none of
            lack of(?= _)|{BEFORE[2][1].pattern}
            """
        ),
    ),
]
_QUERY = re.compile(f"{QUERY}|±")

_DENIES_A_VERB = re.compile(r"not|never|cannot|\b\w+n['’]t", re.IGNORECASE)
_OF_HAVING = re.compile(
    r"(?<!\s)\s++(?:\w++\s++){0,2}?(?:(?:ha[vds]|show|reveal|report|experienc"
    r"|associat|accompan|exhibit|develop|suffer"
    r"|not(?:e|ic)|complain|find|detect|identif|demonstrat|suggest|indicat|present|diagnos|consistent|observ"
    r"|endors|display|support|confirm|typical|recall|describ|manifest|cause|disclos|induc|provok|elicit|become|became)\w*+|any\b)"
    r"|(?<!\s)\s++(?:(?:an?|in|been|be|feel|felt|appear|seem|look|\w+ly)\s++){0,2}_",
    re.IGNORECASE,
)


def _not_after(words: str) -> str:
    return "".join(rf"(?<!{word}\s)" for word in words.split())


_NEW_TOPIC = words_pattern(
    rf"""
    (?:due|owing|secondary|prior|attributed) to|after|before|until|when|causing|resulting|leading|followed
    (?=with){_not_after("associated consistent compatible present diagnosed problems issues")}with
    (?=for){_not_after("evidence argument significant suspicious concern criteria tive")}for
    besides|beyond|based on|endors\w+|c/o|complain(?:s|ed|ing)|admits
    reports|\+ve|pos for|now|then|still|to explain
    presented|presents|presenting|developed|underwent|as the cause|(?:of
    from|in|to) (?:his|her|the known) (?=_)\w*
    """
)
_VERB = words_pattern(r"(?<!\bthere\s)(?:was|were|is|are|has|had|showed|revealed|shows|reveals)")
_NEXT_LABEL = re.compile(r"(?:[,;]|(?<=[_a-z])\s(?=[A-Z]))\s{0,9}[^\W\d][\w ]{0,30}+:")
_AFFIRMS = re.compile(
    r"(?:,|\band)\s{1,4}(?:mild|moderate|severe|marked|slight|some|occasional|intermittent|persistent|ongoing"
    r"|worsening|positive|normal|elevated|increased|decreased|low|high|known|an?|\d+)\b(?!-)",
    re.IGNORECASE,
)
_COMMA, _OR, _NAME = re.compile(",(?!\\d)"), words_pattern("or|nor"), re.compile("_++")
_LAST_OF_THE_SUBJECT = re.compile(
    r", and (?!the |an? )(?:\w{1,30} ){1,4}were (?:observed|noted|seen|found|detected|reported|present)"
)
_BUT = words_pattern("but|however|except|he|she|has|had")
_BARE_ITEMS = re.compile(
    r"(?:,\s{0,4}+(?:and\s)?(?:[\w/-]{1,30}+\s?){1,3}(?<!\d)(?:\([^()]{0,40}\)\s?)?(?=[,.;]|$)){1,30}"
)
_TAKES_A_LIST = re.compile(r"den|neg|-ve|may|might|could|differ|ddx|altern|other|also|rul|excl|r/o|abs", re.I)
_SUBJECT_START = words_pattern(
    r"with|who|after|during|despite|(?:work-?up|evaluation|imaging|ct|mri) (?:of|for) \w+"
)

_DENIAL = (
    r"den(?:ies|ied|ying)|negative for|negatives?|neg|-ve|no|absent|not (?:present|seen|found|reported|noted)"
    r"|excluded|ruled out|without|(?:no|any) (?:history|evidence|signs?"
    r"|symptoms?) of|(?:does|did) not (?:have|report)"
)
_OF_WHAT = r"(?: (?:any|all|of|the|following|symptoms|findings|features|signs|having))*"
_DENIAL_HEADING = re.compile(rf"(?:^|[ .])(?:{_DENIAL}){_OF_WHAT}$", re.IGNORECASE)
_DOUBT_HEADING = re.compile(
    r"(?:differentials?(?: diagnos[ie]s)?|ddx|(?:to )?rule out|r/o"
    r"|(?:possible|suspected)(?: diagnos[ie]s)?)$",
    re.I,
)
_STATEMENT = words_pattern(
    r"""
    he|she|they|patient|pt|has|had|have|is|was|were|reports?|reported|endorses|admits|complains|c/o|presents?
    positives?|but|exam\w*|o/e|shows?|showed|noted|since|x\s?\d+|for \d+|vitals?|plan|history$|labs?|\+\w*
    """
)
_LONGEST_HEADING = 120


def _heading_of(line: Line) -> str:
    """The last words of a line that announces a list."""
    if line.text.rstrip("* ").endswith(":"):
        return line.text[-_LONGEST_HEADING:].strip("#*: ")
    return "" if line.label or line.is_bulleted or len(line.text.split()) > 2 else line.text.strip("#* ")


def _opens_a_denial(line: Line) -> int | None:
    heading = _heading_of(line)
    is_a_title = line.text.endswith((":", "*")) or heading.lower().startswith(("denie", "pertinent"))
    return len(line.text) if is_a_title and _DENIAL_HEADING.search(heading) else None


def _opens_a_doubt(line: Line) -> int | None:
    return len(line.text) if _DOUBT_HEADING.match(_heading_of(line)) else None


def _ends_a_list(line: Line) -> bool:
    return line.is_heading or bool(line.label or _STATEMENT.search(line.text))


def _opens_with_an_item(line: Line) -> int | None:
    """After "Denies: rash", only bulleted or indented lines go on with the list."""
    label = line.label
    is_one = label and not line.title and _DENIAL_HEADING.search(label[1]) and ". " not in line.text
    return len(line.text) if is_one else None


_LISTS: list[tuple[Callable[[Line], int | None], Callable[[Line], bool], Status]] = [
    (_opens_a_doubt, _ends_a_list, Status.POSSIBLE),
    (_opens_a_denial, _ends_a_list, Status.ABSENT),
    (_opens_with_an_item, lambda _: True, Status.ABSENT),
]


def _reach_forward(sentence: Sentence, cue: re.Match[str]) -> Span:
    text, start = sentence.text, cue.end()
    if _DENIES_A_VERB.fullmatch(cue[0]):
        if not (having := _OF_HAVING.match(text, start)):
            return start, start
        start = having.end() - having[0].endswith("_")
    heads_a_list = text.startswith(":", start)
    end = sentence.places(_BUT).next_start(start, len(text)) if heads_a_list else sentence.clause_end(start)
    # In "no A, B, and C were seen", the verb is the whole list's.
    if (last := _LAST_OF_THE_SUBJECT.match(text, end)) and sentence.places(_VERB).last_end(end) <= (
        sentence.clause_start(start)
    ):
        end = last.end()
    end = sentence.places(_NEXT_LABEL).next_start(start + 1, end)
    end = sentence.places(_NEW_TOPIC).next_start(start + 2, end)
    comma = sentence.places(_COMMA).next_start(start + 1, end)
    if (closer := sentence.places(_OR).next_start(comma, end)) < end:
        return start, sentence.places(_AFFIRMS).next_start(closer, end)
    end = sentence.places(_AFFIRMS).next_start(start + 1, end)
    if _TAKES_A_LIST.match(cue[0]) or heads_a_list or comma >= end:
        return start, end
    # "No fever, chills" denies both, but "short stature, no fever, scoliosis" only one.
    opens_the_list = sentence.places(_NAME).last_end(cue.start()) <= sentence.clause_start(cue.start())
    bare = _BARE_ITEMS.match(text, comma) if opens_the_list and cue[0].lower() != "without" else None
    return start, min(bare.end(), end) if bare else comma


def _supposed(text: str, unread: str) -> list[re.Match[str]]:
    """A test for something states nothing, unless its result follows."""
    cues = _SUPPOSED.finditer(unread)
    return [
        c
        for c in cues
        if not (c[0].lower().startswith(("scr", "test")) and _ANSWERED_LATER.match(text, c.end()))
    ]


def _reach_back(sentence: Sentence, cue: re.Match[str]) -> Span:
    start, end = sentence.reach_back(cue)
    words_end = end_of_words(sentence.text, end, " ,")
    if cue[0].lower().startswith(("were", "are")):
        start = max(start, sentence.places(_VERB).last_end(words_end))
    return max(start, sentence.places(_SUBJECT_START).last_end(words_end)), end


class NoteScopes(CueScopes):
    """`text` must have been made `plain`."""

    def __init__(self, text: str, names: Iterable[Span] = ()) -> None:
        self._unstated = bytearray(len(text))
        self._answered: list[Span] = []
        super().__init__(text.replace("_", " "), names)
        lines = lines_of(self._hidden)
        fill(self._of_relatives, family_blocks(self._hidden, lines), True)
        as_answered = bytes(self._statuses)
        for opens, ends, status in _LISTS:
            for start, end in blocks(lines, opens, ends):
                self._statuses[start:end] = bytes(min(own, status) for own in as_answered[start:end])
        for start, end in self._answered:
            self._statuses[start:end] = as_answered[start:end]

    def _cued(self, sentence: Sentence, unread: str, offset: int) -> Iterator[Scope]:
        for patterns in (_AFTER, _BEFORE):
            if patterns is _BEFORE and (supposed := _supposed(sentence.text, unread)):
                spans = (_reach_forward(sentence, cue) for cue in supposed)
                reached = ((cue.start(), end) for cue, (_, end) in zip(supposed, spans, strict=True))
                fill(self._unstated, reached, True, offset)
            for status, pattern in patterns:
                if cues := list(pattern.finditer(unread)):
                    for cue in cues:
                        is_after = patterns is _AFTER
                        span = _reach_back(sentence, cue) if is_after else _reach_forward(sentence, cue)
                        yield *span, status
                    unread = _masked(unread, (cue.span() for cue in cues))
        for cue in _QUERY.finditer(unread):
            yield *_reach_forward(sentence, cue), Status.POSSIBLE
        for cue in _FREE_OF.finditer(sentence.text):
            yield cue.start() - 1, cue.start(), Status.ABSENT

    def _read(self, text: str, offset: int) -> None:
        sentence = Sentence(text)
        given = answers(sentence)
        taken = [*(answer.cue for answer in given), *(match.span() for match in _NOT_A_CUE.finditer(text))]
        self._weaken(list(self._cued(sentence, _masked(text, taken), offset)), offset)
        for _, (start, end), status in given:
            if status is None:
                fill(self._unstated, [(start, end)], True, offset)
            elif status != Status.PRESENT or _stands_alone(sentence, start, end):
                fill(self._statuses, [(start, end)], status, offset)
                self._answered.append((offset + start, offset + end))
        fill(self._of_relatives, family_scopes(sentence), True, offset)

    def is_stated(self, position: int) -> bool:
        """False for what is only feared, prevented or asked about."""
        return not self._unstated[position]


def _masked(text: str, spans: Iterable[Span]) -> str:
    """Cues that have been read are hidden as names are, but must not pass for names."""
    characters = list(text)
    for start, end in merged(spans):
        characters[start:end] = "0" * (end - start)
    return "".join(characters)


def _stands_alone(sentence: Sentence, start: int, end: int) -> bool:
    """Whether "present" answers for its own item, and does not close "no fever or rash present"."""
    return not any(sentence.places(cue).next_start(start, end) < end for cue in (_OR, _BEFORE[2][1]))
