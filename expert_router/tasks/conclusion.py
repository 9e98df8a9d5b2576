"""The panel's last word, by a chair or without one."""

from collections.abc import Sequence

from expert_router.core.opinion import Candidate, Opinion, with_detail
from expert_router.core.results import Conclusion, Result
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness import are_one, mutual_relation
from expert_router.tasks.fusion import DEPTH
from expert_router.tasks.replies import ConclusionReply, as_probabilities

WORDED_OPENING = "Most likely diagnosis:"
_CHAIRED_OPENING = "Diagnosis:"
_WEAK_FIT = "Confidence is low: the evidence fits it only weakly."
_NO_FIT, _LOW_CONFIDENCE = 0.005, 0.1


def worded_conclusion(opinions: Sequence[Opinion], fused: tuple[Candidate, ...]) -> Conclusion:
    """The fused differential in words, without a model call."""
    if not fused or fused[0].probability < _NO_FIT:
        text = "The diagnosis is unknown: the evidence fits nothing that the experts know."
        return Conclusion(diagnosis="unknown", differential=fused, conclusion=text)
    leader = fused[0]
    wordings = [
        (o, h)
        for o in opinions
        for h in o.hypotheses
        if h.name == leader.name or h.full_name in leader.includes
    ]
    opinion, held = max(wordings, key=lambda pair: pair[1].probability)
    lines = [f"{WORDED_OPENING} {leader.full_name}.", opinion.reasoning]
    if held.findings_for:
        lines.append(f"Supporting findings: {', '.join(held.findings_for)}.")
    if leader.probability < _LOW_CONFIDENCE:
        lines.append(_WEAK_FIT)
    lines.append(_less_likely(fused))
    return Conclusion(
        diagnosis=leader.full_name, differential=fused, conclusion=" ".join(filter(None, lines))
    )


def _less_likely(fused: Sequence[Candidate]) -> str:
    return f"Less likely: {' or '.join(other.name for other in fused[1:3])}." if fused[1:] else ""


def unframed(result: Result) -> str:
    """The conclusion without the sentences that are added here, which show whether a chair was called."""
    text, opening = result.conclusion, f"{WORDED_OPENING} {result.diagnosis}."
    if not text.startswith(opening):
        return text.removeprefix(f"{_CHAIRED_OPENING} {result.diagnosis.rstrip('.')}.").strip()
    grounds = text.removeprefix(opening).removesuffix(_less_likely(result.differential)).strip()
    return grounds.removesuffix(_WEAK_FIT).strip()


def chaired_conclusion(
    reply: ConclusionReply, fused: tuple[Candidate, ...], ontology: Ontology
) -> Conclusion:
    stated = [
        Candidate(name=entry.name, detail=entry.detail, probability=probability)
        for entry, probability in zip(reply.differential, as_probabilities(reply.differential), strict=True)
    ]
    listed: dict[object, Candidate] = {}
    for candidate in sorted(stated, key=lambda entry: -entry.probability) or fused:
        listed.setdefault((ontology.identity(candidate.name), candidate.detail.casefold()), candidate)
    entries = list(listed.values())[:DEPTH]
    first = _entry_of(reply.diagnosis, entries, ontology)
    # A diagnosis that the model left out of its own differential has the probability it left over.
    left_over = max(0.0, round(1 - sum(entry.probability for entry in entries), 6))
    leader = Candidate(
        name=reply.diagnosis, detail=reply.detail, probability=first.probability if first else left_over
    )
    diagnosis, text = with_detail(reply.diagnosis, reply.detail), reply.conclusion.strip()
    if not text.casefold().startswith(reply.diagnosis.casefold()):
        text = f"{_CHAIRED_OPENING} {diagnosis.rstrip('.')}. {text}".strip()
    differential = (leader, *(entry for entry in entries if entry is not first))
    return Conclusion(diagnosis=diagnosis, differential=differential[:DEPTH], conclusion=text)


def _entry_of(diagnosis: str, entries: Sequence[Candidate], ontology: Ontology) -> Candidate | None:
    """The entry with that diagnosis in any wording, or else the first entry if it differs only in depth."""
    same = (entry for entry in entries if mutual_relation(entry.name, diagnosis, ontology) == "same")
    return next(same, None) or next((e for e in entries[:1] if are_one(e.name, diagnosis, ontology)), None)
