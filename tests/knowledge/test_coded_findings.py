"""Evidence that brings its own HPO terms."""

import pytest

from expert_router import Case, Evidence, ExpertRouter
from expert_router.cases.findings import findings_of
from expert_router.knowledge.ontology.formats import read_obo
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge

SEIZURE, FEVER, HYPOKALEMIA = "HP:0001250", "HP:0001945", "HP:0002900"


def coded(text, *ids, excluded=()):
    return Evidence(text=text, terms=[{"id": id, "excluded": id in excluded} for id in [*ids, *excluded]])


def test_terms_are_taken_and_nothing_else_is_sought():
    item = coded("Fits. Rash, gout and sodium 118 mmol/L. Fever.", SEIZURE, "HP:9999999", excluded=[FEVER])

    found = findings_of(Case(id="1", stages=[[item]]))

    assert [(one["id"], one["status"]) for one in found] == [(SEIZURE, "present"), (FEVER, "absent")]
    assert found[1]["text"] == "Fever"


def test_the_same_text_with_other_terms_is_assessed_afresh():
    knowledge = load_knowledge(Sources.packaged())
    items = [coded("Cough.", SEIZURE), coded("Cough.", FEVER), Evidence(text="Cough.")]

    read = [
        [knowledge.ontology.labels[f] for f in knowledge.assess([item]).reading.present] for item in items
    ]

    assert read == [["Seizure"], ["Fever"], ["Cough"]]


def test_former_ids_lead_to_the_current_term(tmp_path):
    stanzas = [
        "id: HP:1\nname: Now\nalt_id: HP:2",
        "id: HP:3\nis_obsolete: true\nreplaced_by: HP:4",
        "id: HP:4\nis_obsolete: true\nreplaced_by: HP:1",
        "id: HP:5\nis_obsolete: true\nreplaced_by: HP:5",
    ]
    (tmp_path / "hp.obo").write_text("format-version: 1.2\n" + "".join(f"\n[Term]\n{s}\n" for s in stanzas))

    assert read_obo(tmp_path / "hp.obo").current_ids() == dict.fromkeys(["HP:2", "HP:3", "HP:4"], "HP:1")
    assert findings_of(Case(id="1", stages=[[coded("Fits.", "HP:0002279")]]))[0]["id"] == SEIZURE


@pytest.mark.parametrize("strategy", ["sparse", "adaptive"])
def test_new_terms_are_news_though_their_text_is_not(strategy):
    stages = [[coded("See the codes.", SEIZURE)], [coded("See the codes.", HYPOKALEMIA)]]

    result = ExpertRouter(strategy=strategy).diagnose(Case(id="1", stages=stages))

    assert result.stages[1].experts
    held = [hypothesis for opinion in result.stages[1].opinions for hypothesis in opinion.hypotheses]
    assert any("Hypokalemia" in hypothesis.findings_for for hypothesis in held)
