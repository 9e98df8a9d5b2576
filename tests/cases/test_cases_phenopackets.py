"""Cases from GA4GH Phenopackets."""

import json
import os
from pathlib import Path

import pytest
import yaml

from expert_router.cases import check_cases, load_cases
from expert_router.core.errors import InputError


def term(label):
    return {"id": "X:1", "label": label}


PACKET = {
    "id": "SECRET-1",
    "subject": {
        "id": "SECRET",
        "sex": "FEMALE",
        "timeAtLastEncounter": {"age": {"iso8601duration": "P1Y6M"}},
    },
    "phenotypicFeatures": [
        {"type": term("Seizure"), "onset": {"age": {"iso8601duration": "P3M"}}, "severity": term("Severe")},
        {"type": term("Ataxia"), "excluded": False, "description": "typical of SECRET"},
        {"type": term("Microcephaly"), "excluded": True},
    ],
    "measurements": [
        {"assay": term("Lactate"), "value": {"quantity": {"value": 4.5, "unit": term("mmol/L")}}}
    ],
    "diseases": [{"term": term("SECRET asthma")}, {"term": term("SECRET ruled out"), "excluded": True}],
    "interpretations": [{"diagnosis": {"disease": term("SECRET syndrome"), "gene": "SECRET1"}}],
    "biosamples": [{"histologicalDiagnosis": term("SECRET")}],
    "metaData": {"phenopacketSchemaVersion": "2.0"},
}
TEXTS = [
    [
        "Sex: female. Age: 1 year 6 months.",
        "Seizure (severe, onset at 3 months).\nAtaxia.",
        "No Microcephaly.",
    ],
    ["Lactate: 4.5 mmol/L."],
]


def texts(case):
    return [[item.text for item in stage.evidence] for stage in case.stages]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("SECRET.json", json.dumps(PACKET)),
        ("SECRET.yaml", yaml.safe_dump(PACKET)),
        ("underscores.json", json.dumps(PACKET).replace("phenotypicFeatures", "phenotypic_features")),
        ("cohort.json", json.dumps({"id": "c", "members": [PACKET]})),
        ("family.json", json.dumps({"id": "f", "proband": PACKET})),
    ],
)
def test_only_the_subject_features_and_measurements_are_evidence(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    for source in (tmp_path / name, tmp_path):
        check = check_cases(source)
        [case] = check.cases
        assert (case.id, case.reference, texts(case)) == ("SECRET-1", "SECRET syndrome", TEXTS)
        assert "biosamples" in check.doubts[0].message and "descriptions" in check.doubts[1].message


def test_without_an_interpretation_the_diseases_are_the_reference():
    assert check_cases(PACKET | {"interpretations": []}).cases[0].reference == "SECRET asthma"


def test_version_1_negates_its_features():
    [case] = load_cases({"id": "a", "phenotypicFeatures": [{"type": term("Ataxia"), "negated": True}]})
    assert texts(case) == [["No Ataxia."]]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"id": "b", "history": "Cough."}, "not a Phenopacket"),
        ({"id": "b", "phenotypicFeatures": ["Ataxia"]}, "a phenotypic feature has no 'type'"),
        (PACKET, "id: 'SECRET-1' is already used"),
    ],
)
def test_a_bad_packet_is_refused(other, message):
    with pytest.raises(InputError, match=f"record 2: {message}"):
        load_cases([PACKET, other])


def test_published_packets_keep_their_gene_and_disease_out_of_the_evidence():
    folder = Path(os.environ.get("EXPERT_ROUTER_DATA", "absent"), "phenopackets")
    if not folder.is_dir():
        pytest.skip("there are no Phenopackets in EXPERT_ROUTER_DATA")
    cases = {case.id: case for case in check_cases(folder).cases}
    assert len(cases) == len(list(folder.glob("*.json"))) > 0
    for path in folder.glob("*.json"):
        packet = json.loads(path.read_text(encoding="utf-8"))
        case, gene = cases[packet["id"]], path.name.split("__")[0]
        assert case.reference == packet["diseases"][0]["term"]["label"]
        assert gene not in str(texts(case)) and case.id not in str(texts(case))
        assert all(
            feature["type"]["label"] in "".join(texts(case)[0]) for feature in packet["phenotypicFeatures"]
        )
