"""Headings that hold the answer, or could give it away."""

import re
import unicodedata

from expert_router.files.tables import heading_key

# From the surest to the least sure. Of several in one source, the surest is the reference.
REFERENCE_NAMES = (
    "reference|reference diagnosis|reference standard|ref",
    "final diagnosis|final dx|correct diagnosis|true diagnosis|confirmed diagnosis|definitive diagnosis"
    "|gold diagnosis|actual diagnosis|ground truth|gold|gold standard|gold label|truth|correct answer",
    "discharge diagnosis|principal diagnosis|primary diagnosis|main diagnosis",
    "diagnosis|dx|diagnoses|final diagnoses|discharge diagnoses",
    "answer|disease|disease name|expected|solution",
    "label|target",
)
_RANKS = {heading_key(name): rank for rank, names in enumerate(REFERENCE_NAMES) for name in names.split("|")}

# Where a source has none of those, one of these most likely names the diagnosis, among other things.
_CONCLUSION = re.compile(
    r"(?:(?:mdt|mdm|board|tumou?r board|final|clinical|overall) )*"
    r"(?:(impression|assessment|conclusion)|(decision|outcome)|(recommendation))s?"
)

_TELLING_WORD = re.compile(
    r"\b(?:diagnos[ei]s?|diag|d?dx|differentials?|impressions?|assessments?|conclusions?|answers?"
    r"|decisions?|recommendations?|labels?|truth|gold|icd\w*|snomed|omim|orpha\w*|mondo|drg|plans?|discussion|outcomes?"
    r"|explanation|rationale|verdict|predictions?|predicted|teaching|learning points?|hospital course"
    r"|problem list|cause of death|autopsy|diagnostico)\b"
    r"|diagnos[ei]s|^discharge \w|\b(?:at|on) discharge"
)
_TELLING_NAMES = (
    "title|case title|a/p|imp|condition|disorder|syndrome|class|options|treatment|management|therapy"
    "|recommendations|disposition|final name|references|diagnostic"
)
_TELLING_KEYS = {*_RANKS, *map(heading_key, _TELLING_NAMES.split("|"))}
_HARMLESS = re.compile(r"(?:physical|general|neurologic(?:al)?|pain) assessment")


def words_of(heading: str) -> str:
    """A heading as plain words in lower case: `finalDx_2` is `final dx 2`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]|[A-Z]{2})|(?<=[A-Za-z])(?=\d)", " ", heading)
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced))
    return " ".join(re.findall(r"[^\W_]+", unaccented.casefold()))


def reference_heading_rank(heading: str) -> int | None:
    """How surely the heading is that of the right diagnosis, 0 being surest; None if it is not."""
    return _RANKS.get(heading_key(heading))


def conclusion_heading_rank(heading: str) -> int | None:
    """The same for a heading such as 'MDT decision', which gives the reference where nothing surer does."""
    found = _CONCLUSION.fullmatch(words_of(heading))
    return found.lastindex if found else None


def looks_like_answer(heading: str) -> bool:
    """Whether what stands under this heading must be kept from the experts."""
    return heading_key(heading) in _TELLING_KEYS or bool(
        _TELLING_WORD.search(_HARMLESS.sub("", words_of(heading)))
    )
