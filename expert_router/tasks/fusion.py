"""From the experts' opinions to one differential, and to the panel's last word."""

from collections import defaultdict
from collections.abc import Sequence

from expert_router.core.opinion import Candidate, Opinion
from expert_router.core.results import Conclusion
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.tasks.replies import ConclusionReply, as_probabilities

DEPTH = 10
_NO_FIT, _LOW_CONFIDENCE = 0.005, 0.1


def fuse(opinions: Sequence[Opinion], ontology: Ontology) -> tuple[Candidate, ...]:
    """Each diagnosis gets its mean probability among the experts who had a say on it.

    An expert who speaks only of its own field has a say on what it names or rules out. Any other has a
    say on everything, and gives nothing to what it leaves out.
    """
    names: dict[int | str, str] = {}
    totals = defaultdict[int | str, float](float)
    says = defaultdict[int | str, int](lambda: sum(not opinion.own_field_only for opinion in opinions))
    for opinion in opinions:
        for held in opinion.hypotheses:
            identity = ontology.identity(held.name)
            names.setdefault(identity, held.name)
            totals[identity] += held.probability
            says[identity] += opinion.own_field_only
        for out in opinion.ruled_out:
            says[ontology.identity(out.name)] += opinion.own_field_only
    means = {identity: float(f"{total / says[identity]:.4g}") for identity, total in totals.items()}
    ranked = sorted(means, key=lambda identity: -means[identity])
    return tuple(Candidate(name=names[identity], probability=means[identity]) for identity in ranked[:DEPTH])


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
