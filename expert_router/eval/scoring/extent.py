"""How far a diagnosis reaches: over its causes and complications, and not into the reasons for it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from expert_router.eval.scoring.candidates import CandidateName
from expert_router.eval.scoring.phrases import PhrasedText
from expert_router.text.negation import Span


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.VERBOSE)


_VERB = r"""is|are|was|were|has|have|had|can|cannot|could|may|might|should|will|would|must|presents?
    |presented|denies|shows?|showed|does|do|gets|causes|requires|needs|includes?|explains?|accounts?|fits?
    |returns|comes|came|reports|states|complains|underwent|continues
    |remains|seems|appears|best|it|he|she|we|recommend\w*|start|give|treat|plan|refer
    |I(?=\ [a-z]{2,}\b(?<!\ with)(?<!\ and))(?<!type\ I)(?<!stage\ I)(?<!grade\ I)"""
_END = _pattern(
    rf"""(?P<aside>\([^()]{{0,300}}\))|(?<![\w-])(?P<verb>(?-i:(?!HE|IS|CAN|IT))(?:{_VERB}))(?![\w-])
    |(?P<colon>(?<!:):(?![:\d])|\s[-–]\s|—)|[|?)]
    |\b(?:given|based\ on|because|since|which|that|although|though|but|however|while|over
    |in\ (?:view|light)\ of|in\ this|less\ likely|much\ more|differentials?|ddx|pending|requiring
    |(?:supported|evidenced|suggested|confirmed|characteri[sz]ed|indicated)\ by
    |(?<!well\ )(?<!ing\ )(?<!known\ )as(?!\ well|\ a\ (?:result|complication)))\b"""
)
_CLAUSE_BEGINS = _pattern(r"[,;]|\band\b")
_LABEL_ENDS = re.compile(r"(?:stage|grade|tnm|[A-Z]{2}\d?)$")
_LINKED = _pattern(
    r"""[\ ,]{0,3}(?:(?:most\ )?(?:likely|probably)\ )?
    (?:due\ to|secondary\ to|caused\ by|complicated\ by|with|or|vs\.?|versus)\ (?:an?\ |the\ )?"""
)
_WITHIN_A_STATEMENT = _pattern(
    r"""(?:[\ ,/()+-]|\b(?:and|or|with|of|in|to|due|secondary|caused|complicated|by|an?|the|setting
    |context|after|likely|probabl[ey]|possibl[ey]|suspected|presenting|as|patient
    |(?<=acute\ )on|from|following|during|causing|arising)\b){1,60}"""
)
_NEXT_LINE = re.compile(r"[ .,;]{0,4}\r?\n(?:[ \t]{0,12}|\s{0,12}•\s{0,4})")
_MOST_LINES = 30


def _last_clause(text: str, start: int, end: int) -> int:
    """Where the last clause outside brackets begins, or `end` if none does."""
    found, depth = end, 0
    for clause in _CLAUSE_BEGINS.finditer(text, start, end):
        depth += text.count("(", start, clause.start()) - text.count(")", start, clause.start())
        start = clause.start()
        found = found if depth else start
    return found


def _end(phrased: PhrasedText, candidate: CandidateName) -> tuple[int, bool]:
    """Where its statement ends, and whether that is the end of the sentence."""
    text, (first, last) = phrased.unnamed, candidate.span
    end = phrased.context.sentences[candidate.sentence][1]
    if candidate.percent is not None:
        return last, False
    first_clause = _CLAUSE_BEGINS.search(text, last, end)
    for stop in _END.finditer(text, last, end):
        if stop["aside"]:
            continue
        if not (stop["verb"] or stop["colon"]):
            return stop.start(), False
        # "X, stage: II" goes on, and "X, and he is well" ended at the comma.
        is_labelled = stop["colon"] and _LABEL_ENDS.search(text, max(first, stop.start() - 8), stop.start())
        if not (is_labelled and first_clause and first_clause.end() <= stop.start()):
            return _last_clause(text, last, stop.start()), False
    return end, True


def is_bare(phrased: PhrasedText, candidate: CandidateName) -> bool:
    """Whether it stands as a name, and not as the subject or object of a verb."""
    end, is_whole = _end(phrased, candidate)
    stop = _END.search(phrased.unnamed, end, end + 20)
    has_verb = not is_whole and stop and stop["verb"] and phrased.unnamed[end] not in ",;"
    return not has_verb and not {"is", "was", "has", "person", "shows", "could", "plan", "past"} & set(
        candidate.before
    )


def _start(phrased: PhrasedText, candidate: CandidateName, among: Sequence[CandidateName]) -> int:
    """A sentence of names and links is one statement. Otherwise only a linked illness comes before it."""
    earlier = [
        other for other in among if other.sentence == candidate.sentence and other.span < candidate.span
    ]
    gaps = [(one.span[1], other.span[0]) for one, other in pairwise([*earlier, candidate])]
    if (
        earlier
        and not earlier[0].before
        and all(_WITHIN_A_STATEMENT.fullmatch(phrased.text, *gap) for gap in gaps)
    ):
        return earlier[0].span[0]
    start = candidate.span[0]
    for other, gap in zip(reversed(earlier), reversed(gaps), strict=True):
        if not (other.is_illness and _LINKED.fullmatch(phrased.text, *gap)):
            break
        start = other.span[0]
    return start


def statement_span(phrased: PhrasedText, candidate: CandidateName, among: Sequence[CandidateName]) -> Span:
    """Names on the lines below, bare and unnumbered, belong to it."""
    start, text = _start(phrased, candidate, among), phrased.text
    end, is_whole = _end(phrased, candidate)
    for later in [other for other in among if other.span[0] >= end][:_MOST_LINES]:
        is_name = later.is_illness or " " not in text[slice(*later.span)]
        is_next = _NEXT_LINE.fullmatch(text, len(text[:end].rstrip()), later.span[0])
        if is_whole and is_next and is_name and not later.place and (found := _end(phrased, later))[1]:
            end = found[0]
    return start, start + len(text[start:end].rstrip(" \t\r\n,;"))
