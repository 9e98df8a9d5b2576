"""What the default knowledge base reads in a case."""

from collections.abc import Iterator

from expert_router.core.case import Case, evidence_of
from expert_router.core.staging import about_patient

_STATUSES = {"PRESENT": "present", "POSSIBLE": "possible", "UNLIKELY": "absent", "ABSENT": "absent"}


def findings_of(case: Case) -> list[dict[str, str]]:
    """The `id`, `label`, `status` and `text` of each finding and disease that the ranker is given."""
    return [finding for finding, _, _ in located_findings(case)]


def located_findings(case: Case) -> Iterator[tuple[dict[str, str], str, int]]:
    """Each with the text that holds it, and where it starts there."""
    from expert_router.knowledge.ontology.concepts import load_ontology
    from expert_router.knowledge.ontology.sources import Sources
    from expert_router.knowledge.ranker.passages import EvidenceReader, as_source

    ontology = load_ontology(Sources.packaged())
    evidence = about_patient(evidence_of(case))
    reading = EvidenceReader(ontology).read([as_source(item) for item in evidence])
    for number, mention in reading.mentions("finding", "disease"):
        text, (start, end) = reading.passages[number].text, mention.span
        status = "relative" if mention.in_relative else _STATUSES[mention.status.name]
        for concept in mention.concepts:
            named = {"id": ontology.ids[concept], "label": ontology.labels[concept]}
            yield named | {"status": status, "text": text[start:end]}, text, start
