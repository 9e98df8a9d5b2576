"""Findings and diagnoses that a source gives as ids of an ontology."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from expert_router.core.case import Reference, accepted_names
from expert_router.knowledge.ontology.identifiers import disease_by_id, finding_by_id

_BETWEEN = re.compile(r"""[\s,;|\[\]'"]+""")
_ID = re.compile(r"[A-Za-z]{2,12}[:_]\d{1,9}")


class CodedFinding(NamedTuple):
    id: str
    line: str
    """The finding in words."""
    excluded: bool = False


def ids_in(text: str) -> list[str]:
    """The ids in a text that holds nothing else."""
    parts = list(filter(None, _BETWEEN.split(text)))
    return parts if all(map(_ID.fullmatch, parts)) else []


def label_of(finding_id: str) -> str:
    known = finding_by_id(finding_id)
    return known[1] if known else finding_id


def coded_evidence(modality: str, findings: Iterable[CodedFinding]) -> list[dict[str, Any]]:
    """Those that HPO knows with their terms. The others stand apart, so that their words are read."""
    coded, terms, uncoded = [], [], []
    for finding in findings:
        if known := finding_by_id(finding.id):
            coded.append(finding.line)
            terms.append({"id": known[0], "excluded": finding.excluded})
        else:
            uncoded.append(finding.line)
    return [
        {"modality": modality, "text": "\n".join(coded), "terms": terms},
        {"modality": modality, "text": "\n".join(uncoded)},
    ]


def named_reference(reference: Reference | None) -> Reference | None:
    """A reference that is nothing but ids, as the names of those that are known."""
    written = [ids_in(name) for name in accepted_names(reference)]
    if not all(written):
        return reference
    names = tuple(dict.fromkeys(filter(None, (disease_by_id(name) for ids in written for name in ids))))
    return names[0] if len(names) == 1 else names or reference
