"""The names of findings and diseases that a file gives by their ids, from the packaged ontologies."""

import re
from functools import cache

from expert_router.knowledge.ontology.sources import Sources

_FINDING_ID = re.compile(r"HP[:_](\d{7})", re.IGNORECASE)
_DISEASE_ID = re.compile(r"(O?MIM|ORPHA(?:NET)?|MONDO|DECIPHER)[:_] ?(\d{1,9})", re.IGNORECASE)
_PREFIXES = {"MIM": "OMIM", "ORPHANET": "ORPHA"}


def finding_by_id(written: str) -> tuple[str, str] | None:
    """The current id and label of an HPO term, also by an id that was merged or replaced."""
    found = _FINDING_ID.fullmatch(written.strip())
    return _findings().get(f"HP:{found[1]}") if found else None


def disease_by_id(written: str) -> str | None:
    if not (found := _DISEASE_ID.fullmatch(written.strip())):
        return None
    prefix = _PREFIXES.get(found[1].upper(), found[1].upper())
    return (_mondo_names() if prefix == "MONDO" else _annotated_names()).get(f"{prefix}:{found[2]}")


@cache
def _findings() -> dict[str, tuple[str, str]]:
    # Not obonet, which takes seconds over the tags that are not wanted here.
    current: dict[str, tuple[str, str]] = {}
    former: dict[str, str] = {}
    for stanza in Sources.packaged().hpo_terms.read_text("utf-8").split("[Term]\n")[1:]:
        own, label, *tags = (line.partition(": ")[::2] for line in stanza.partition("\n\n")[0].split("\n"))
        if ("is_obsolete", "true") not in tags:
            current[own[1]] = (own[1], label[1])
        former |= {value: own[1] for tag, value in tags if tag == "alt_id"}
        former.update((own[1], value) for tag, value in tags if tag == "replaced_by")
    return {old: current[new] for old, new in former.items() if new in current} | current


@cache
def _annotated_names() -> dict[str, str]:
    with Sources.packaged().hpo_annotations.open(encoding="utf-8") as lines:
        return {row[0]: row[1] for line in lines if len(row := line.split("\t", 2)) == 3}


@cache
def _mondo_names() -> dict[str, str]:
    from expert_router.knowledge.ontology.formats import read_mondo

    return {term.id: term.name for term in read_mondo(Sources.packaged().mondo).terms.values()}
