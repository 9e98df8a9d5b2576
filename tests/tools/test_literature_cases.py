"""How a case comes to know its article."""

import json

import pytest

from expert_router import check_cases, load_cases
from expert_router.core.articles import article_keys

TEXT = "Cramps and salt craving."
SOURCES = {
    "a number in JSON": ("a.json", json.dumps({"id": 1, "stages": [TEXT], "article": 900}), "900"),
    "YAML": ("a.yaml", f"id: 1\nstages: [{TEXT}]\nArticle: doi:10.1000/a", "doi:10.1000/a"),
    "a column": ("a.csv", f"history,article\n{TEXT},https://a.example/1", "https://a.example/1"),
    "rows of evidence": ("a.csv", f"id,stage,text,article\n1,1,{TEXT},\n1,2,Low potassium.,PMC9", "PMC9"),
    "front matter": ("a.md", f"---\narticle: PMC9\n---\n# History\n{TEXT}", "PMC9"),
    "MedCaseReasoning": ("a.csv", f"pmcid,case_prompt,final_diagnosis\nPMC9,{TEXT},Gout", "PMC9"),
    "PMC-Patients": ("a.csv", f"patient_uid,PMID,patient\n9-1,900,{TEXT}", "900"),
    "a title in a column": ("a.csv", f"history,article\n{TEXT},A rare cause of cramps in the young", None),
    "an object in JSON": ("a.json", json.dumps({"id": 1, "stages": [TEXT], "article": {"a": 1}}), None),
}


@pytest.mark.parametrize(("name", "text", "article"), SOURCES.values(), ids=SOURCES)
def test_a_file_gives_the_article_and_it_is_no_evidence(tmp_path, name, text, article):
    (path := tmp_path / name).write_text(text)
    [case] = check_cases(path).cases
    assert case.article == article
    assert case.stages[0].evidence[0].text == TEXT


def test_any_column_can_be_named_as_the_article():
    [case] = load_cases([{"history": TEXT, "DOI": "10.1000/a"}], columns={"article": "DOI"})
    assert (case.article, case.metadata) == ("10.1000/a", {})


def test_every_mac_case_has_an_article_of_its_own(public_data):
    keys = [article_keys(case.article) for case in load_cases("mac")]
    assert len(set(keys)) == 302 and all(len(of_case) == 1 for of_case in keys)
