"""GA4GH Phenopackets, versions 1 and 2. Only the fields named here ever become evidence."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.sections import DEMOGRAPHICS
from expert_router.core.errors import InputError
from expert_router.files.tables import heading_key
from expert_router.files.tables.records import PlacedRecord

_USES = {
    "id": "id",
    "subject": "evidence (sex and age) in the stage 'phenotype'",
    "phenotypicfeatures": "evidence (terms, onset and severity) in the stage 'phenotype'",
    "measurements": "evidence in the stage 'measurements'",
    "diseases": "reference",
    "interpretations": "reference (the diagnosis; never its genes or variants)",
}
_TELLING = {"biosamples", "medicalactions", "genes", "variants"}
_DURATION = re.compile(r"P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T.*)?")


def phenopackets_in(record: object) -> list[Any]:
    """The record if it is a Phenopacket, the members of a cohort, or the proband of a family."""
    has_features = isinstance(_at(record, "phenotypicFeatures"), list)
    if has_features or (_at(record, "metaData", "phenopacketSchemaVersion") and _at(record, "subject")):
        return [record]
    inside = [_at(record, "proband"), *_items(record, "members")]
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
        if _at(record, "relatives"):
            loaded.ignored.add("relatives")
        for number, packet in enumerate(packets, 1):
            where = f"{place}, member {number}" if len(packets) > 1 else place
            loaded.add(_case(packet, where), where, folder)
            for key in map(str, packet):
                if heading_key(key) in _USES:
                    loaded.used[key] = _USES[heading_key(key)]
                elif heading_key(key) != "metadata":
                    (loaded.withhold if heading_key(key) in _TELLING else loaded.ignored.add)(key)
            if any(_at(feature, "description") for feature in _items(packet, "phenotypicFeatures")):
                loaded.ignored.add("the features' descriptions")
    return loaded


def _case(packet: object, where: str) -> dict[str, Any]:
    features = _items(packet, "phenotypicFeatures")
    findings = [(_is_excluded(feature), _feature(feature, where)) for feature in features]
    evidence = [
        {"modality": DEMOGRAPHICS, "text": _subject(_at(packet, "subject"))},
        {"modality": "phenotype", "text": "\n".join(f"{text}." for absent, text in findings if not absent)},
        {"modality": "phenotype", "text": "\n".join(f"No {text}." for absent, text in findings if absent)},
    ]
    stages = [{"name": "phenotype", "evidence": evidence}]
    if measured := "\n".join(_measurement(item, where) for item in _items(packet, "measurements")):
        stages.append({"name": "measurements", "evidence": [{"modality": "laboratory", "text": measured}]})
    return {"id": _at(packet, "id"), "stages": stages, "reference": _reference(packet)}


def _reference(packet: object) -> str | list[str]:
    """The interpreted diagnosis if there is one, since `diseases` may also list what else the patient has."""
    diagnosed = [_term(_at(item, "diagnosis", "disease")) for item in _items(packet, "interpretations")]
    present = [_term(_at(item, "term")) for item in _items(packet, "diseases") if not _is_excluded(item)]
    names = list(dict.fromkeys(filter(None, diagnosed if any(diagnosed) else present)))
    return names[0] if len(names) == 1 else names


def _subject(subject: object) -> str:
    sex = str(_at(subject, "sex")).strip().lower()
    age = _time(_at(subject, "timeAtLastEncounter")) or _duration(_at(subject, "ageAtCollection", "age"))
    parts = (
        f"Sex: {sex}." if sex in ("female", "male") else "",
        f"Age: {age}." if age else "",
        "Deceased." if _at(subject, "vitalStatus", "status") == "DECEASED" else "",
    )
    return " ".join(filter(None, parts))


def _feature(feature: object, where: str) -> str:
    if not (name := _term(_at(feature, "type"))):
        raise InputError(f"{where}: a phenotypic feature has no 'type' with a label or an id.")
    onset = _time(_at(feature, "onset")) or _term(_at(feature, "classOfOnset"))
    details = [_term(term).lower() for term in (_at(feature, "severity"), *_items(feature, "modifiers"))]
    details.append(onset if "onset" in onset or not onset else f"onset at {onset}")
    return f"{name} ({', '.join(filter(None, details))})" if any(details) else name


def _measurement(measurement: object, where: str) -> str:
    parts = [
        f"{_term(_at(part, 'type'))} {_quantity(_at(part, 'quantity'))}"
        for part in _items(_at(measurement, "complexValue"), "typedQuantities")
    ]
    value = _at(measurement, "value")
    result = ", ".join(parts) or _term(_at(value, "ontologyClass")) or _quantity(_at(value, "quantity"))
    if not (assay := _term(_at(measurement, "assay"))) or not result:
        raise InputError(f"{where}: a measurement has no 'assay' or no value.")
    return f"{assay}: {result}."


def _quantity(quantity: object) -> str:
    if not isinstance(quantity, dict):
        return ""
    # Protocol buffers leave out a number that is zero.
    amount = f"{_at(quantity, 'value') or 0} {_term(_at(quantity, 'unit'))}".strip()
    usual = _at(quantity, "referenceRange")
    high = _at(usual, "high")
    return f"{amount} (reference range {_at(usual, 'low') or 0} to {high})" if high else amount


def _time(element: object) -> str:
    if weeks := _at(element, "gestationalAge", "weeks"):
        return f"{weeks} weeks of gestation"
    ends = (_duration(_at(element, "ageRange", end, "iso8601duration")) for end in ("start", "end"))
    age = _duration(_at(element, "age", "iso8601duration")) or " to ".join(filter(None, ends))
    return age or _term(_at(element, "ontologyClass")).lower()


def _duration(text: object) -> str:
    if not (match := _DURATION.fullmatch(str(text))):
        return ""
    counts = zip(match.groups(), ("year", "month", "week", "day"), strict=True)
    parts = [f"{count} {unit}{'s' * (count != '1')}" for count, unit in counts if count and count.strip("0")]
    return " ".join(parts) or "0 days"


def _term(term: object) -> str:
    return str(_at(term, "label") or _at(term, "id") or "").strip()


def _is_excluded(item: object) -> bool:
    return str(_at(item, "excluded") or _at(item, "negated")).strip().lower() in ("true", "yes", "1")


def _items(value: object, key: str) -> list[Any]:
    found = _at(value, key)
    return found if isinstance(found, list) else [found] if found else []


def _at(value: Any, *keys: str) -> Any:
    """The value under these keys, which protocol buffers may write in camel case or with underscores."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        spellings = (
            inner for name, inner in value.items() if str(name).replace("_", "").lower() == key.lower()
        )
        value = value[key] if key in value else next(spellings, None)
    return value
