"""The cues of clinical shorthand, together with those of prose."""

import re

from expert_router.text.cues import AFTER, BEFORE, NOT_A_CUE, Status, words_pattern
from expert_router.text.layout import QUERY

_CANNOT = r"(?:can(?:not|['’]?t)|could(?: not|n['’]t)|(?:un|not )able to)"
_SOME_WORDS = r"(?:(?!and |but )[\w/-]+ ){1,7}"
NO_APOSTROPHE = r"(?:do|does|did|has|have|had|is|was)nt"
NO_CUE_IN_A_NOTE = words_pattern(
    rf"""
    (?:no|without|not) (?:\w+ ){{0,2}}(?:changes?|improvement|increase
    decrease|reduction|worsening|progression
    resolution|relief|response|cause|explanation|reason|source|effect|benefit) (?:in|of|to|for|from|on)
    (?:has|have|had|is|was|did) not (?:increase|decrease|change|worsen|progress|stop|settle|subside)\w*
    not (?:limited to|surprisingly|uncommon|until)|no (?:less|more) than
    without (?:any )?(?:warning|treatment)|no (?:energy|appetite|strength)(?=,| and)
    {_CANNOT} (?!be |exclude|rule){_SOME_WORDS}(?:without|w/o)
    (?:gram|culture|sero|triple|coagulase)[ -]negative|negative (?:pressure|birefring\w+|t[ -]waves?)
    differential (?:cell |blood )?counts?|with differential|{NOT_A_CUE.pattern}
    """
)
_TEST = r"(?:tests?|testing|screen(?:ing)?|serolog(?:y|ies)|panel|work-?up|pcr|antibod(?:y|ies)|cultures?)"
AFTER_IN_A_NOTE = [
    (
        Status.POSSIBLE,
        words_pattern(
            r"""
            (?:is|are|was|were) (?:\w+ly )?(?:suspected|considered|queried
            likely|probable)(?!,? (?:but|to|however))(?! (?:due|caused|related|secondary|benign|malignant))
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
            (?:is|are|was|were) not detectable
            (?:did|does|do) not (?:occur|develop|appear)(?=\s*+(?:[.,;)]|$))|returned negative
            """
        ),
    ),
]
FREE_OF = re.compile(r"(?<=_)[- ]free\b(?! of)", re.IGNORECASE)
WITH_A_COURSE = r",(?=[\w\s]{1,40}\s(?:since|for\s\d|x\s?\d))"
"""The comma before an item such as "cough for 2 days", which is the patient's own."""
VERSUS = re.compile(r"(?<=_)\s(?:vs|versus)\b", re.IGNORECASE)
_NAME_SOON = r"(?:an? )?(?:(?!that|the|for)[a-z-]{1,20} )?_"
BEFORE_IN_A_NOTE = [
    (
        Status.POSSIBLE,
        words_pattern(
            rf"""
            (?:unable|difficult|impossible) to (?:exclude|rule out)|(?:does|do|did) not (?:rule out|exclude)
            (?:cannot|can['’]t|can not|could not) \w+ly (?:rule out|exclude)|^likely|poss\.?(?= _)
            suspect(?:ed|s)?|suspicio(?:us|n) (?:of|for)|concern(?:s
            ing)? for|worrisome for|questionable|query
            question of|(?<!less\s)probable|presumed|presumptive|suggestive of|\+/-|(?:evaluat|assess)e for
            potential(?= {_NAME_SOON})|probably (?:represent|reflect)\w*|favou?ring
            suggest(?:s|ed|ing)(?= {_NAME_SOON})|(?:treated|managed) as(?= {_NAME_SOON})
            (?:initially|at first|originally) (?:(?:diagnosed|interpreted|labell?ed) as
            attributed to|thought to)
            (?<![.\d]\s)rule[ -]out(?<!ed\sout)|{BEFORE[0][1].pattern}
            """
        ),
    ),
    (Status.UNLIKELY, words_pattern(rf"misdiagnos(?:ed with|is of)|{BEFORE[1][1].pattern}")),
    (
        Status.ABSENT,
        words_pattern(
            rf"""
            w/o|w/out|nil|(?:neg|-ve|negative
            unremarkable)\.?(?: {_TEST}| results?)? for|(?:neg|-ve|negative|absent)(?= _)
            negatives?(?=:)|(?:absent|neg|-ve|excluded)(?=:)|lack(?:s|ed
            ing)?(?= (?:any )?_)|free from|none of
            0(?:/| (?:out )?of )\d+ (?:\w+ ){{0,3}}(?:with|positive for|show\w*|contain\w*|involved by)
            {NO_APOSTROPHE}|lack of(?= _)|{BEFORE[2][1].pattern}
            """
        ),
    ),
]
QUERY_MARK = re.compile(f"{QUERY}|±")
