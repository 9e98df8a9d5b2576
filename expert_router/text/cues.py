"""The words that deny or doubt something in prose, and those that end a clause."""

import re
from bisect import bisect_left, bisect_right
from enum import IntEnum

Span = tuple[int, int]


class Status(IntEnum):
    """How firmly something is said to be there. Where cues overlap, the lowest holds."""

    ABSENT = 0
    UNLIKELY = 1
    POSSIBLE = 2
    PRESENT = 3


def words_pattern(pattern: str) -> re.Pattern[str]:
    """Alternatives on any number of lines, as whole words."""
    joined = "|".join(line.strip() for line in pattern.strip().splitlines())
    return re.compile(rf"(?<![\w-])(?:{joined})(?![\w-])".replace(" ", r"\s++"), re.IGNORECASE)


_BE = r"(?:(?:is|are|was|were|has|have|had|been|be|can|could|seems?|appears?|remains?|came back) )"
_ADVERB = r"(?:(?:\w+ly|also|all|both|now|then|later|thus|therefore|much|far|very|considered|thought) ){0,4}"
_SEEN = (
    r"(?:seen|found|noted|present|detected|identified|observed|reported|evident|appreciated|elicited|"
    r"confirmed|supported|demonstrated|visuali[sz]ed|the (?:diagnosis|cause|answer))"
)

# Each pattern is tried in turn, and the words it takes are hidden from those after it.
NOT_A_CUE = words_pattern(
    r"""
    not only|not just|no doubt|without (?:a )?doubt|with or without|with and without|whether or not
    not otherwise specified|no (?:significant |further )?(?:change|improvement|response|relief)
    no (?:significant |further |interval )?(?:increase|decrease|reduction|worsening) (?:in|of)
    without (?:any |significant )?(?:improvement|relief|success|difficulty|contrast|delay)
    not (?:possible|able)(?= to (?:exclude|rule out))
    not (?:improv|respon|resolv|reliev|toler|control|able)\w*|gram negative
    """
)
AFTER = [
    (
        Status.POSSIBLE,
        words_pattern(
            rf"""
            {_BE}{{0,4}}(?:cannot|can['’]t|not)(?: yet)? (?:be |been )?{_ADVERB}(?:ruled out|excluded)
            (?:should|must|needs? to|to) be {_ADVERB}(?:ruled out|excluded|considered)
            {_BE}{{1,4}}{_ADVERB}(?:possible|[io]n the differential)
            {_BE}{{1,4}}{_ADVERB}a(?:nother)? (?:possibility|consideration)
            """
        ),
    ),
    (
        Status.UNLIKELY,
        words_pattern(
            rf"""
            {_BE}{{1,4}}{_ADVERB}(?:unlikely|improbable|doubtful|(?:less|not) (?:likely|probable|favou?red))
            {_BE}{{1,4}}{_ADVERB}(?:suspected|considered)(?=,? (?:but|however|until))
            (?:unlikely|less likely)(?=\s*+(?:[.,;)]|$|given|because|as|since))|(?:does|do) not fit
            """
        ),
    ),
    (
        Status.ABSENT,
        words_pattern(
            rf"""
            {_BE}{{1,4}}{_ADVERB}(?:ruled out|excluded|absent|denied|negative(?! for)|not {_ADVERB}{_SEEN})
            (?:ruled out|excluded|absent|negative|denied|not {_SEEN})(?=\s*+(?:[.,;)]|$|by|on))
            (?<=[:=]\s)(?:no|none|nil)(?=\s*+(?:[.,;)]|$))
            """
        ),
    ),
]
BEFORE = [
    (
        Status.POSSIBLE,
        words_pattern(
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
        words_pattern(
            r"""
            less (?:likely|probabl[ey])|unlikely|rather than|instead of|as opposed to|against|doubt
            mimic(?:s|king)|simulating|(?:masquerading|misdiagnosed) as|mistaken for
            (?:distinguish|differentiate|separate)(?:e?s)? (?:it|this) from
            """
        ),
    ),
    (
        Status.ABSENT,
        words_pattern(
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
CLAUSE_END = re.compile(
    rf"""[;]|\s[-–—]\s|—|\b(?:but|however|although|though|except|apart\ from|aside\ from|other\ than|yet
    |whereas|while|which|who|because|since|given|despite|so|therefore|thus|hence|suggesting|indicating
    |confirming|making|leaving|instead(?!\ of)|positive\ for
    |(?:most|more)\ likely|(?:final|leading)\ diagnosis)\b
    |(?:,|\band)\s+(?:{_VERB}|{_SUBJECT}|with|only|just|consistent|favou?ring|as(?!\ well))\b
    |,\s+and\s+(?=(?:\w+\s+){{1,4}}{_VERB}\b)""",
    re.IGNORECASE | re.VERBOSE,
)
POINTS_TO = words_pattern(
    r"supports?|suggests?|indicates?|favou?rs?|points? to|confirms?|(?:is|are) (?:consistent|typical)"
)


class Places:
    """Where a pattern matches in a text. A search from each of many cues would take quadratic time."""

    def __init__(self, pattern: re.Pattern[str], text: str) -> None:
        self.matches = list(pattern.finditer(text))
        self._starts = [match.start() for match in self.matches]
        self._ends = [match.end() for match in self.matches]

    def first_from(self, position: int) -> re.Match[str] | None:
        place = bisect_left(self._starts, position)
        return self.matches[place] if place < len(self.matches) else None

    def next_start(self, position: int, limit: int) -> int:
        """Where the first match from `position` on starts, or `limit` if that comes sooner."""
        return min(match.start(), limit) if (match := self.first_from(position)) else limit

    def last_before(self, position: int) -> re.Match[str] | None:
        place = bisect_right(self._ends, position)
        return self.matches[place - 1] if place else None

    def last_end(self, position: int) -> int:
        """Where the last match before `position` ends, or 0."""
        return match.end() if (match := self.last_before(position)) else 0
