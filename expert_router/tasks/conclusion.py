"""The panel's last word."""

from collections.abc import Sequence

from expert_router.core.opinion import Candidate, Opinion
from expert_router.core.results import Conclusion
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.tasks.fusion import DEPTH
from expert_router.tasks.replies import ConclusionReply, as_probabilities

_NO_FIT, _LOW_CONFIDENCE = 0.005, 0.1


def worded_conclusion(opinions: Sequence[Opinion], fused: tuple[Candidate, ...]) -> Conclusion:
    """The fused differential in words, without a model call."""
    if not fused or fused[0].probability < _NO_FIT:
        text = "The diagnosis is unknown: the evidence fits nothing that the experts know."
        return Conclusion(diagnosis="unknown", differential=fused, conclusion=text)
    leader = fused[0]
    opinion, held = next((o, h) for o in opinions for h in o.hypotheses if h.name == leader.name)
    lines = [f"Most likely diagnosis: {leader.name}.", opinion.reasoning]
    if held.findings_for:
        lines.append(f"Supporting findings: {', '.join(held.findings_for)}.")
    if leader.probability < _LOW_CONFIDENCE:
        lines.append("Confidence is low: the evidence fits it only weakly.")
    if len(fused) > 1:
        lines.append(f"Less likely: {' or '.join(other.name for other in fused[1:3])}.")
    return Conclusion(diagnosis=leader.name, differential=fused, conclusion=" ".join(filter(None, lines)))


def chaired_conclusion(
    reply: ConclusionReply, fused: tuple[Candidate, ...], ontology: Ontology
) -> Conclusion:
    stated = [
        Candidate(name=entry.name, probability=probability)
        for entry, probability in zip(reply.differential, as_probabilities(reply.differential), strict=True)
    ]
    entries: dict[int | str, Candidate] = {}
    for candidate in sorted(stated, key=lambda entry: -entry.probability) or fused:
        entries.setdefault(ontology.identity(candidate.name), candidate)
    # A diagnosis that the model left out of its own differential has the probability it left over.
    left_over = max(0.0, round(1 - sum(entry.probability for entry in entries.values()), 6))
    first = entries.pop(ontology.identity(reply.diagnosis), None)
    differential = (first or Candidate(name=reply.diagnosis, probability=left_over), *entries.values())
    text = reply.conclusion.strip()
    if not text.casefold().startswith(reply.diagnosis.casefold()):
        text = f"Diagnosis: {reply.diagnosis.rstrip('.')}. {text}".strip()
    return Conclusion(diagnosis=reply.diagnosis, differential=differential[:DEPTH], conclusion=text)
