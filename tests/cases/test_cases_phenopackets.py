"""Cases from GA4GH Phenopackets."""

import json
import os
from pathlib import Path

import pytest
import yaml
from checked_cases import INPUTS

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
        (
            PACKET | {"measurements": [{"assay": term("Lead"), "value": {"quantity": {"value": None}}}]},
            "a measurement has no 'assay' or no value",
        ),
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


def sample(name):
    return check_cases(INPUTS / f"packet_{name}.json").cases[0]


def test_a_feature_keeps_its_id_whatever_its_label():
    merged = {"type": {"id": "HP:0001275", "label": "Epilepsy"}, "excluded": True}
    features = [merged, {"type": {"id": "HP:0000057"}}, {"type": term("Ataxia")}]
    [case] = load_cases({"id": "a", "phenotypicFeatures": features})
    terms = [[(term.id, term.excluded) for term in item.terms] for item in case.stages[0].evidence]

    assert texts(case) == [["Clitoral hypertrophy.", "Ataxia.", "No Epilepsy."]]
    assert terms == [[("HP:0008665", False)], [], [("HP:0001250", True)]]
    assert sample("old_label").stages[0].evidence[1].terms[0].id == "HP:0000183"


def test_resolution_and_a_measurement_with_its_range_are_put_into_words():
    assert texts(sample("resolved"))[0][1] == "Seizure (resolved at 2 years)."
    assert texts(sample("age_and_loinc"))[1] == [
        "Potassium in serum or plasma: 2.4 mmol/L (low; reference range 3.5 to 5.1)."
    ]


@pytest.mark.parametrize(
    ("value", "usual", "words"),
    [
        (9, {"low": 1, "high": 5}, "high; reference range 1 to 5"),
        (5, {"high": 5}, "normal; reference range 0 to 5"),
        ("0.5", {"low": 1}, "low; reference range above 1"),
        ("trace", {"high": 5}, "reference range 0 to 5"),
    ],
)
def test_a_measurement_is_judged_by_its_own_range(value, usual, words):
    quantity = {"value": value, "unit": term("Microgram per Deciliter"), "referenceRange": usual}
    check = check_cases(PACKET | {"measurements": [{"assay": term("Lead"), "value": {"quantity": quantity}}]})
    assert texts(check.cases[0])[1] == [f"Lead: {value} µg/dL ({words})."]


@pytest.mark.parametrize(("seen", "age"), [("2021-03-04", "20 years"), ("2001-05-06", "1 year 2 months")])
def test_an_age_is_worked_out_from_dates_which_stay_out_of_the_evidence(seen, age):
    subject = {
        "dateOfBirth": "2000-03-05T00:00:00Z",
        "timeAtLastEncounter": {"timestamp": f"{seen}T09:00:00Z"},
    }
    assert texts(check_cases(PACKET | {"subject": subject}).cases[0])[0][0] == f"Age: {age}."


def test_an_unsolved_interpretation_is_no_reference():
    packet = json.loads((INPUTS / "packet_unsolved.json").read_bytes())
    assert sample("unsolved").reference == "Marfan syndrome"
    assert check_cases(packet | {"diseases": []}).cases[0].reference is None
    packet["interpretations"][0]["progressStatus"] = "SOLVED"
    assert check_cases(packet).cases[0].reference == "Homocystinuria"
