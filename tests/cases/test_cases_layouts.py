"""Public sets by their paths: the answer is never the evidence."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from checked_cases import INPUTS

from expert_router import InputError, check_cases, load_cases

STORY = "A 41-year-old woman has had cramps and a craving for salt for a year."
EXPECTED = {
    "medcasereasoning": ([[STORY]], "Gitelman syndrome"),
    "ddxplus": ([["Age: 33", "Sex: F", "Chief complaint: E_91", "E_91\nE_201"]], "Influenza"),
    "diagnosisarena": ([[STORY], ["Blood pressure 100/60."], ["Potassium 2.7 mmol/L."]], "Gitelman syndrome"),
    "pmcpatients": ([["Age: 41 years", "Sex: F", STORY]], None),
    "rarebench": ([["Hypokalemia.\nHypomagnesemia.\nMuscle spasm."]], "Gitelman syndrome"),
}


def read(source, **options):
    [case] = check_cases(source, **options).cases
    return [[item.text for item in stage.evidence] for stage in case.stages], case.reference


def record(name):
    return json.loads((INPUTS / f"{name}_shape.jsonl").read_bytes())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_layout_reads_alike_from_json_csv_and_a_frame(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame([record(name)])
    frame.to_csv(tmp_path / "a.csv")

    for source in (INPUTS / f"{name}_shape.jsonl", tmp_path / "a.csv", frame):
        assert read(source) == EXPECTED[name]


def test_options_apply_on_top_of_a_layout():
    path = INPUTS / "medcasereasoning_shape.jsonl"

    assert read(path, columns={"id": "pmcid"}) == EXPECTED["medcasereasoning"]
    assert read(path, stages={"history+": "journal"})[0] == [[STORY, "journal: J"]]
    assert read(path, stages=["case_prompt"]) == EXPECTED["medcasereasoning"]


def test_ddxplus_is_put_into_words_by_its_codebook(tmp_path):
    codebook = {
        "E_91": {"question_en": "Do you have a fever?"},
        "E_201": {"question_en": "Do you cough?"},
        "E_1": {"question_en": "Where?", "value_meaning": {"V_1": {"en": "chest"}, "V_2": {"en": "NA"}}},
        "E_2": {"question_en": "How bad?", "value_meaning": {}, "possible-values": list(range(11))},
    }
    path = Path(shutil.copy(INPUTS / "ddxplus_shape.jsonl", tmp_path))
    assert "release_evidences.json" in str(check_cases(path))
    (tmp_path / "release_evidences.json").write_text(json.dumps(codebook))
    path.write_text(
        json.dumps(record("ddxplus") | {"EVIDENCES": ["E_201", "E_1_@_V_1", "E_1_@_V_2", "E_2_@_4"]})
    )

    assert read(path)[0][0][2:] == [
        "Chief complaint: Do you have a fever? Yes.",
        "Do you cough? Yes.\nWhere? chest.\nHow bad? 4 of 10.",
    ]
    path.write_text(json.dumps(record("ddxplus") | {"EVIDENCES": ["E_7"]}))
    with pytest.raises(InputError, match=r"line 1: .* does not explain the code 'E_7'"):
        load_cases(path)


def test_ids_are_named_where_they_are_known():
    row = {"Phenotype": ["HP:0000057", "HP:9999999"], "RareDisease": ["CCRD:1", "OMIM:154700"]}

    assert read(row) == ([["Clitoral hypertrophy.", "HP:9999999."]], "Marfan syndrome")
    assert read({"HPO": "HP_0001250; HP:0001251", "diagnosis": "MONDO:0007947"}) == (
        [["Seizure.\nAtaxia."]],
        "Marfan syndrome",
    )
    [family] = load_cases({"id": "a", "Family history": "HP:0001250"})[0].stages[0].evidence
    assert (family.text, family.terms) == ("Family history: Seizure", ())


def test_agentclinic_by_path():
    stages, reference = read(INPUTS / "agentclinic_nejm_shape.jsonl")

    assert (stages[0], reference) == (["The patient is 60 and woke with a sore toe."], "Gout")
    assert "Cellulitis" not in str(stages)
    with pytest.raises(InputError, match=r"record 1: .*not exactly one answer is marked"):
        load_cases(record("agentclinic_nejm") | {"answers": []})
    with pytest.raises(InputError, match="it lacks 'Patient_Actor'"):
        load_cases({"OSCE_Examination": {}})


@pytest.mark.parametrize("name", ["nejm", "medqa"])
def test_agentclinic_by_path_is_the_named_set(name, public_data):
    path = Path(os.environ["EXPERT_ROUTER_DATA"], "agentclinic", f"agentclinic_{name}_extended.jsonl")
    assert check_cases(path).cases == [case.model_copy(update={"source": None}) for case in load_cases(name)]
