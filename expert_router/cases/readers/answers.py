"""Headings that hold the answer, or could give it away.

Only English headings are known, and the prose under a harmless one is not searched here.
"""

import re
from functools import lru_cache

from expert_router.cases.readers.headings import LONGEST_HEADING, words_of
from expert_router.files.tables import heading_key

# From the surest to the least sure. Of several in one source, the surest is the reference.
REFERENCE_NAMES = (
    "reference|reference diagnosis|reference standard|ref",
    "final diagnosis|final dx|correct diagnosis|true diagnosis|confirmed diagnosis|definitive diagnosis"
    "|gold diagnosis|actual diagnosis|ground truth|gold|gold standard|gold label|truth|correct answer",
    "discharge diagnosis|principal diagnosis|primary diagnosis|main diagnosis",
    "diagnosis|dx|diagnoses|final diagnoses|discharge diagnoses",
    "postoperative diagnosis|postoperative diagnoses|postop diagnosis|postop dx|postprocedure diagnosis"
    "|postprocedure diagnoses|mdt diagnosis|consensus diagnosis|integrated diagnosis|agreed diagnosis"
    "|final pathologic diagnosis|final pathological diagnosis",
    "diagnosis at discharge|diagnosis on discharge|dx final|diagnosis final",
    "primary dx name|primary diagnosis name|diagnosis name|dx name|diagnosis problem",
    "primary dx|principal dx",
    "diagnosis 1|dx 1",
    "answer|disease|disease name|expected|solution",
    "label|target",
)
_RANKS = {heading_key(name): rank for rank, names in enumerate(REFERENCE_NAMES) for name in names.split("|")}

_BOARD = r"mdt|mdm|mdc|mtb|board|multi ?disciplinary|consensus|conference|committee|(?:^|(?<=expert ))panel"
_OF_THE_BOARD = re.compile(
    rf"(?:(?!for |of |to |pre)\w+ ){{0,3}}(?:{_BOARD})(?: (?:{_BOARD}|tumou?r|team|meeting|s))*\b"
)
_FILLER = re.compile(
    r"\b(?:final|clinical|overall|my|our|the|of|from|by|and|agreed|initial|diagnostic|ed|team|meeting|key)\b"
)
_JUDGEMENT = r"impressions?|assessments?|conclusions?|opinion|imp|formulation|consensus"
_ADVICE = r"recommendations?|recs|plans?|management|treatment|advice|actions?|discussion|summary"
# Where a source has no heading of a diagnosis, one of these most likely names it. From the surest.
# The board's name stands as "board", wherever it is in the heading.
_CONCLUSIONS = tuple(
    re.compile(rf"(?:{pattern})(?: (?:{_JUDGEMENT}|{_ADVICE}|decisions?|outcomes?))*")
    for pattern in (
        rf"board(?: summary)? (?:{_JUDGEMENT}|decisions?|outcomes?|verdict|diagnos[ei]s)",
        rf"(?:summary )?(?:{_JUDGEMENT})|a p|diagnos[ei]s (?:{_JUDGEMENT}|{_ADVICE}|stage|staging)",
        rf"board (?:{_ADVICE}|comments?|view|review|minutes)|summary discussion|discussion summary",
        r"decisions?",
        r"(?:pathologic|pathological|histological|histologic|histopathological|tissue|cancer) diagnos[ei]s",
        r"(?:pre ?op|pre ?operative|pre ?procedure|admitting|admission|working|provisional|presumptive|likely"
        r"|most likely|suspected|probable|current)? ?(?:diagnos[ei]s|dx)(?: (?:on|at) admission)?",
        r"recommendations?|outcomes?",
    )
)
_WHEN = re.compile(r"\([^()]*\)|\b(?:(?:on|of) )?\d{1,4}[ ./-].{0,30}\d\d$")
_PLAN = re.compile(
    r"\b(?:plans?|recommendations?|recs|decisions?|disposition|instructions|next steps|hospital course)\b"
    r"|^a p$|^discharge \w"
)

_TELLING_WORD = re.compile(
    r"\b(?:diagnos[ei]s?|diag|d?dx|differentials?|impressions?|assessments?|conclusions?|answers?"
    r"|(?:suggested|proposed|recommended|planned|agreed) (?:management|treatment|therapy)"
    r"|opinion|consensus|formulation|next steps|action points?|agreed actions?"
    r"|decisions?|recommendations?|labels?|truth|gold|icd\w*|snomed|omim|orpha\w*|mondo|drg|plans?"
    r"|discussion|outcomes?"
    r"|explanation|rationale|verdict|predictions?|predicted|teaching|learning points?|hospital course"
    r"|problem list|cause of death|autopsy|diagnostico)\b"
    r"|diagnos[ei]s|^discharge \w|\b(?:at|on) discharge"
)
_TELLING_NAMES = (
    "title|case title|a/p|imp|condition|disorder|syndrome|class|options|treatment|management|therapy"
    "|recommendations|disposition|final name|references|diagnostic|recs|recommended|advice|actions"
    "|rx|prognosis|medical decision making|mdm|ed course|dc summary|issues|active issues|active problems"
    "|information for gp|gp actions|actions for gp"
)
_TELLING_KEYS = {*_RANKS, *map(heading_key, _TELLING_NAMES.split("|"))}
_HARMLESS = re.compile(
    r"differential (?:\w+ ){0,3}count|"
    r"^age at diagnosis$|^date (?:of )?(?:mdt )?(?:discussion|decision|assessment)$|"
    r"(?:physical|general|neuro(?:logic(?:al)?)?|pain|skin|wound|airway|gait|neurovascular|nutritional"
    r"|cognitive|functional) assessment|^(?:reason|questions?) for (?:\w+ ){0,2}(?:discussion|opinion"
    r"|assessment)$"
)


def reference_heading_rank(heading: str) -> int | None:
    """How surely the heading is that of the right diagnosis, 0 being surest; None if it is not."""
    return _RANKS.get(heading_key(heading))


@lru_cache(maxsize=4096)
def conclusion_heading_rank(heading: str) -> int | None:
    """The same for a heading such as 'MDT decision', which gives the reference where nothing surer does."""
    if len(heading) > LONGEST_HEADING or reference_heading_rank(heading) is not None:
        return None
    words = words_of(_WHEN.sub("", heading))
    for name in (words, *_with_board_first(words)):
        name = " ".join(_FILLER.sub("", name).split())
        ranks = (rank for rank, pattern in enumerate(_CONCLUSIONS) if pattern.fullmatch(name))
        if (rank := next(ranks, None)) is not None:
            return rank
    return None


def _with_board_first(words: str) -> list[str]:
    """'Lung MDT outcome' and 'Outcome of the tumour board' are both 'board outcome'."""
    what, _, whose = re.sub(r" (?:of|from|by) (?:the )?", "|", words, count=1).partition("|")
    orders = (words, f"{whose} {what}") if whose else (words,)
    return [f"board{order[found.end() :]}" for order in orders if (found := _OF_THE_BOARD.match(order))]


def is_plan_heading(heading: str) -> bool:
    """Whether it heads what is to be done, once the case has been judged."""
    return bool(_PLAN.search(words_of(heading)))


def looks_like_answer(heading: str) -> bool:
    """Whether what stands under this heading must be kept from the experts."""
    if heading_key(heading) in _TELLING_KEYS:
        return True
    words = _HARMLESS.sub("", words_of(heading))
    return bool(_TELLING_WORD.search(words)) or conclusion_heading_rank(heading) is not None
