"""What the default knowledge base reads in a case."""

from expert_router.core.case import Case
from expert_router.core.staging import about_patient

_STATUSES = {"PRESENT": "present", "POSSIBLE": "possible", "UNLIKELY": "absent", "ABSENT": "absent"}


def findings_of(case: Case) -> list[dict[str, str]]:
    """The `id`, `label`, `status` and `text` of each finding and disease that the ranker is given."""
    from expert_router.knowledge.ontology.concepts import load_ontology
    from expert_router.knowledge.ontology.sources import Sources
    from expert_router.knowledge.ranker.passages import EvidenceReader, as_source

    ontology = load_ontology(Sources.packaged())
    evidence = about_patient(item for stage in case.stages for item in stage.evidence)
    reading = EvidenceReader(ontology).read([as_source(item) for item in evidence])
    return [
        {
            "id": ontology.ids[concept],
            "label": ontology.labels[concept],
            "status": "relative" if mention.in_relative else _STATUSES[mention.status.name],
            "text": reading.passages[number].text[slice(*mention.span)],
        }
        for number, mention in reading.mentions("finding", "disease")
        for concept in mention.concepts
    ]
