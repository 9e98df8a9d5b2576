"""GA4GH Phenopackets, versions 1 and 2. Only the fields named here ever become evidence."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from expert_router.cases.readers.coded import CodedFinding, coded_evidence, label_of
from expert_router.cases.readers.headings import words_of
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.packet_measurements import measurement_line
from expert_router.cases.readers.packet_values import (
    duration_of,
    is_excluded,
    items_at,
    term_of,
    time_of,
    value_at,
)
from expert_router.cases.readers.sections import DEMOGRAPHICS
from expert_router.core.errors import InputError
from expert_router.files.tables import heading_key
from expert_router.files.tables.records import PlacedRecord
from expert_router.knowledge.ontology.identifiers import disease_by_id

_USES = {
    "id": "id",
    "subject": "evidence (sex and age) in the stage 'phenotype'",
    "phenotypicfeatures": "evidence (terms, onset, resolution and severity) in the stage 'phenotype'",
    "measurements": "evidence in the stage 'measurements'",
    "diseases": "reference",
    "interpretations": "reference (the diagnosis; never its genes or variants)",
}
_TELLING = {"biosamples", "medicalactions", "genes", "variants"}
# Protocol buffers may write a status as its number.
_OPEN = {"UNSOLVED", "IN_PROGRESS", "1", "4"}


def phenopackets_in(record: object) -> list[Any]:
    """The record if it is a Phenopacket, the members of a cohort, or the proband of a family."""
    has_features = isinstance(value_at(record, "phenotypicFeatures"), list)
    if has_features or (
        value_at(record, "metaData", "phenopacketSchemaVersion") and value_at(record, "subject")
    ):
        return [record]
    inside = [value_at(record, "proband"), *items_at(record, "members")]
    return inside[not inside[0] :] if any(part and phenopackets_in(part) for part in inside) else []


def read_phenopackets(
    records: Sequence[PlacedRecord], options: ReadOptions, folder: Path | None
) -> LoadedCases:
    options.refuse_unless(source="Phenopackets")
    loaded = LoadedCases("Phenopackets")
    for _, place, record in records:
        packets = phenopackets_in(record)
        if not packets:
            raise InputError(f"{place}: not a Phenopacket like the others: it has no 'phenotypicFeatures'.")
        if value_at(record, "relatives"):
            loaded.ignored.add("relatives")
        for number, packet in enumerate(packets, 1):
            where = f"{place}, member {number}" if len(packets) > 1 else place
            loaded.add(_case(packet, where), where, folder)
            for key in map(str, packet):
                if heading_key(key) in _USES:
                    loaded.used[key] = _USES[heading_key(key)]
                elif heading_key(key) != "metadata":
                    (loaded.withhold if heading_key(key) in _TELLING else loaded.ignored.add)(key)
            if any(value_at(feature, "description") for feature in items_at(packet, "phenotypicFeatures")):
                loaded.ignored.add("the features' descriptions")
            if any(map(_is_open, items_at(packet, "interpretations"))):
                loaded.withhold("interpretations that are not solved")
    return loaded


def _case(packet: object, where: str) -> dict[str, Any]:
    features = items_at(packet, "phenotypicFeatures")
    findings = [_feature(feature, where) for feature in features]
    evidence = [
        {"modality": DEMOGRAPHICS, "text": _subject(value_at(packet, "subject"))},
        *coded_evidence("phenotype", (finding for finding in findings if not finding.excluded)),
        *coded_evidence("phenotype", (finding for finding in findings if finding.excluded)),
    ]
    stages = [{"name": "phenotype", "evidence": evidence}]
    if measured := "\n".join(measurement_line(item, where) for item in items_at(packet, "measurements")):
        stages.append({"name": "measurements", "evidence": [{"modality": "laboratory", "text": measured}]})
    return {"id": value_at(packet, "id"), "stages": stages, "reference": _reference(packet)}


def _is_open(interpretation: object) -> bool:
    status = value_at(interpretation, "progressStatus") or value_at(interpretation, "resolutionStatus")
    return str(status).strip().upper() in _OPEN


def _reference(packet: object) -> str | list[str]:
    """A settled diagnosis if there is one, since `diseases` may also list what else the patient has."""
    settled = [item for item in items_at(packet, "interpretations") if not _is_open(item)]
    diagnosed = [term_of(value_at(item, "diagnosis", "disease")) for item in settled]
    present = [
        term_of(value_at(item, "term")) for item in items_at(packet, "diseases") if not is_excluded(item)
    ]
    written = filter(None, diagnosed if any(diagnosed) else present)
    names = list(dict.fromkeys(disease_by_id(name) or name for name in written))
    return names[0] if len(names) == 1 else names


def _subject(subject: object) -> str:
    sex = words_of(str(value_at(subject, "sex")))
    age = time_of(value_at(subject, "timeAtLastEncounter")) or duration_of(
        value_at(subject, "ageAtCollection", "age")
    )
    age = age or _age_from_dates(subject)
    parts = (
        f"Sex: {sex}." if sex in ("female", "male") else "",
        f"Age: {age}." if age else "",
        "Deceased." if value_at(subject, "vitalStatus", "status") == "DECEASED" else "",
    )
    return " ".join(filter(None, parts))


def _age_from_dates(subject: object) -> str:
    with suppress(ValueError):
        stamps = value_at(subject, "dateOfBirth"), value_at(subject, "timeAtLastEncounter", "timestamp")
        born, seen = (date.fromisoformat(str(stamp)[:10]) for stamp in stamps)
        years, months = divmod(
            12 * (seen.year - born.year) + seen.month - born.month - (seen.day < born.day), 12
        )
        if years >= 0:
            return duration_of(
                f"P{years}Y{months * (years < 2)}M" if years or months else f"P{(seen - born).days}D"
            )
    return ""


def _feature(feature: object, where: str) -> CodedFinding:
    if not (name := term_of(value_at(feature, "type"))):
        raise InputError(f"{where}: a phenotypic feature has no 'type' with a label or an id.")
    onset = time_of(value_at(feature, "onset")) or term_of(value_at(feature, "classOfOnset"))
    terms = (value_at(feature, "severity"), *items_at(feature, "modifiers"))
    details = [label_of(term_of(term)).lower() for term in terms]
    details.append(onset if "onset" in onset or not onset else f"onset at {onset}")
    if resolution := value_at(feature, "resolution"):
        details.append(f"resolved at {time_of(resolution)}" if time_of(resolution) else "resolved")
    words = label_of(name) + (f" ({', '.join(filter(None, details))})" if any(details) else "")
    excluded = is_excluded(feature)
    return CodedFinding(
        str(value_at(feature, "type", "id")), f"No {words}." if excluded else f"{words}.", excluded
    )
