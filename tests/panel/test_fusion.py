"""Experts who agree share one entry, and those who do not keep their own."""

from itertools import permutations

import pytest
from model_server import conclusion, opinion

from expert_router import Case, ExpertRouter, clinfescore


@pytest.fixture
def fused(panel, server):
    """The differential of one stage at which each expert names one of these."""

    def fuse(*held):
        waiting = [{"name": one} if isinstance(one, str) else one for one in held]
        server.respond = lambda request: (
            conclusion("Gout")
            if request.role == "chair"
            else {"hypotheses": [waiting.pop() | {"probability": 0.9}]}
        )
        return (
            panel(top_k=len(held)).diagnose(Case(id="a", stages=["She feels unwell."])).stages[0].differential
        )

    return fuse


@pytest.mark.parametrize(
    "names",
    [
        (
            "Somatic symptom disorder",
            "Somatic symptom disorder (SSD)",
            "Somatic symptom disorder (somatization disorder)",
        ),
        ("Pulmonary embolism", "Acute pulmonary embolism (PE)", "Pulmonary thromboembolism"),
        (
            "Granulomatosis with polyangiitis",
            "Wegener's granulomatosis",
            "Granulomatosis with polyangiitis, GPA",
        ),
        ("Lighthouse knee", "Lighthouse knee (LK)", "lighthouse knee"),
    ],
)
def test_wordings_of_one_diagnosis_are_one_entry(fused, names):
    for order in permutations(names):
        assert [entry.probability for entry in fused(*order)] == [pytest.approx(0.9)]


@pytest.mark.parametrize(
    "names",
    [
        ("Type 1 diabetes mellitus", "Type 2 diabetes mellitus"),
        ("Hypothyroidism", "Hyperthyroidism"),
        ("Hodgkin lymphoma", "Non-Hodgkin lymphoma"),
        ("Hepatitis B", "Hepatitis C"),
        ("Diabetes insipidus", "Diabetes mellitus"),
        ("Gout", "Pseudogout"),
        ("Rib fracture", "Sternal fracture"),
        ("Deep vein thrombosis", "Superficial vein thrombosis"),
        ("Humeral neck fracture", "Humeral shaft fracture"),
        ("Proximal humerus fracture", "Distal humerus fracture"),
        ("Anterior uveitis", "Posterior uveitis"),
        ("Mesenteric adenitis", "Mesenteric cyst"),
    ],
)
def test_different_diagnoses_stay_apart(fused, names):
    assert {entry.name: entry.probability for entry in fused(*names)} == dict.fromkeys(names, 0.45)


def test_a_subtype_supports_its_parent_and_is_not_lost(fused):
    (entry,) = fused("Viral hepatitis", "Viral hepatitis", "Chronic viral hepatitis")

    assert (entry.name, entry.probability) == ("Viral hepatitis", pytest.approx(0.9))
    assert entry.includes["Chronic viral hepatitis"] == pytest.approx(0.3)


def test_what_an_expert_weighs_against_each_other_stays_apart(panel, server, case):
    """Mondo has dermatomyositis as a kind of polymyositis."""
    server.respond = lambda _: opinion("Polymyositis", "Dermatomyositis")
    differential = panel(strategy="single").diagnose(case).differential

    assert [(entry.name, entry.probability) for entry in differential] == [
        ("Polymyositis", 0.6),
        ("Dermatomyositis", 0.3),
    ]


def test_a_detail_is_stated_unless_the_experts_dispute_it(fused):
    left, right = ({"name": "Pneumothorax", "detail": side} for side in ("left", "right"))

    assert fused(left, left, "Pneumothorax")[0].full_name == "Pneumothorax (left)"
    assert fused(left, right)[0].full_name == "Pneumothorax"


def test_a_long_detail_is_not_read_as_a_second_diagnosis(fused):
    (entry,) = fused(
        {"name": "Marfan syndrome", "detail": "severe; aortic dissection; FBN1 (exon 24) variant"}
    )

    assert clinfescore(entry.full_name, "Marfan syndrome").verdict == "correct"


def test_the_kinds_of_one_disease_do_not_fill_the_knowledge_experts_top_five():
    story = "Flaccid paralysis, ptosis and diplopia after canned food. Botulinum toxin was found."
    differential = ExpertRouter().diagnose(Case(id="a", stages=[story])).differential
    kinds = [entry for entry in differential[:5] if "botulism" in entry.name.lower()]

    assert 1 <= len(kinds) <= 2
    assert sum(len(entry.includes) for entry in kinds) >= 2
