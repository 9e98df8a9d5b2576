"""`adaptive` with model experts: who is called, why, and what each is told."""

import pytest
from model_server import Answer, conclusion

from expert_router import Case

SWOLLEN = "A 60-year-old woman has swollen ankles, frothy urine and 6 g of protein in the urine a day."


def holding(name, probability, **fields):
    return {"explanation": "It fits.", "hypotheses": [{"name": name, "probability": probability}], **fields}


def script(server, *replies):
    """The experts answer in this order, and the last answer is repeated."""
    waiting = list(replies)

    def respond(request):
        if request.role == "chair":
            return conclusion("Frostbite")
        return waiting.pop(0) if len(waiting) > 1 else waiting[0]

    server.respond = respond


def roles(server):
    return [request.role for request in server.requests]


@pytest.mark.parametrize(("probability", "calls", "chairs"), [(0.97, 2, 0), (0.45, 4, 1), (0.25, 5, 1)])
def test_calls_follow_the_models_confidence(panel, server, case, probability, calls, chairs):
    script(server, holding("Frostbite", probability))
    result = panel(strategy="adaptive").diagnose(case)

    assert (result.usage.calls, roles(server).count("chair")) == (calls, chairs)
    assert result.diagnosis == "Frostbite"
    assert "It fits." in result.conclusion


def test_sparse_wakes_its_k_and_its_chair_however_sure_they_are(panel, server, case):
    script(server, holding("Frostbite", 0.99))

    assert panel().diagnose(case).usage.calls == 7


def test_later_experts_are_told_why_they_were_called(panel, server):
    script(server, holding("Gout", 0.3), holding("Cellulitis", 0.8), holding("Cellulitis", 0.9))
    stage = panel(strategy="adaptive").diagnose(Case(id="a", stages=["A red, hot foot."])).stages[0]
    first, second, third, chair = (request.prompt for request in server.requests)

    assert [job for routing in stage.routing for job in routing.jobs.values()] == [
        "alternative",
        "disagreement",
    ]
    assert "You were called" not in first
    assert "best case for an alternative" in second and '"Gout"' in second
    assert "colleagues disagree" in third and '"Cellulitis"' in third
    assert all(expert in chair for expert in stage.experts)


def test_a_sure_experts_referral_is_obeyed_once(panel, server):
    script(server, holding("Amyloidosis", 0.9, referrals=["ophthalmology"]))
    result = panel(strategy="adaptive").diagnose(Case(id="a", stages=[SWOLLEN, "Congo red is positive."]))

    assert result.stages[0].experts == ("nephrology_urology", "ophthalmology")
    assert "referred the case" in result.stages[0].routing[1].reasons["ophthalmology"]
    assert len(result.stages[1].experts) == 1
    assert "chair" not in roles(server)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Haematology/Oncology", ("hematology_oncology",)),
        ("cardiologist", ("cardiology",)),
        ("paediatrician", ("genetics_pediatrics",)),
        ("infectious diseases", ("infectious_disease",)),
        ("neurosurgery", ()),
        ("cardiology or neurology", ()),
    ],
)
def test_a_referral_may_name_the_colleague_in_other_words(panel, server, written, meant):
    script(server, holding("Amyloidosis", 0.9, referrals=[written]))

    assert panel(strategy="adaptive").diagnose(Case(id="a", stages=[SWOLLEN])).stages[0].experts[1:] == meant


def test_sparse_obeys_referrals_and_the_models_differential_at_the_next_stage(panel, server):
    script(server, holding("Schizophrenia", 0.7, referrals=["ent_oral", "dermatology"]))
    result = panel().diagnose(Case(id="a", stages=[SWOLLEN, "The serum albumin is low."]))

    assert set(result.stages[1].experts[:2]) == {"ent_oral", "dermatology"}
    assert "Schizophrenia" in result.stages[1].routing[0].reasons[result.stages[1].experts[2]]


def test_of_the_owners_of_a_diagnosis_the_one_who_fits_the_patient_is_called(panel, server):
    script(server, holding("Chronic myeloid leukemia", 0.9))
    stages = ["A man has fatigue, easy bruising and night sweats.", "His spleen is large, and his hip aches."]

    assert panel(strategy="adaptive").diagnose(Case(id="a", stages=stages)).stages[1].experts == (
        "hematology_oncology",
    )


@pytest.mark.parametrize("cap", [2, 3])
def test_escalation_keeps_within_the_cap(panel, server, case, cap):
    script(server, holding("Gout", 0.1, referrals=["ent_oral", "psychiatry"]))

    assert panel(strategy="adaptive", max_calls_per_case=cap).diagnose(case).usage.calls <= cap


def test_an_expert_who_fails_is_replaced(panel, server):
    server.respond = lambda request: (
        Answer(status=400, error={"message": "no"}) if "nephro" in request.role else holding("Gout", 0.9)
    )
    stage = panel(strategy="adaptive").diagnose(Case(id="a", stages=[SWOLLEN])).stages[0]

    assert [failure.expert for failure in stage.failures] == ["nephrology_urology"]
    assert len(stage.opinions) == 1


@pytest.mark.parametrize(
    ("text", "is_news"),
    [
        ("Radiographs were performed.", False),
        ("Blood cultures were sent, and the results are pending.", False),
        ("The patient underwent an MRI of the brain.", False),
        ("Radiographs were normal.", True),
        ("Radiographs were performed, and showed a fracture.", True),
        ("A biopsy was done: granulomas.", True),
        ("No blood in the urine.", True),
        ("CT performed: mass", True),
        ("A hot, red toe.", False),
        ("A red, hot knee.", True),
        ("The toe is not red.", True),
    ],
)
def test_evidence_that_says_nothing_wakes_nobody(panel, server, text, is_news):
    script(server, holding("Gout", 0.9))
    result = panel(strategy="adaptive").diagnose(Case(id="a", stages=["A red, hot toe.", text]))

    assert bool(result.stages[1].experts) == is_news
    assert (result.diagnosis, result.usage.calls) == ("Gout", 1 + is_news)


def test_the_chair_hears_the_experts_of_every_stage_and_notes_keep_their_reasons(panel, server):
    early = holding("Gout", 0.5, referrals=["psychiatry"]) | {"explanation": "EARLY REASON"}
    script(server, early, holding("Gout", 0.5))
    result = panel(top_k=1).diagnose(Case(id="a", stages=[SWOLLEN, "She sleeps badly."]))

    assert [stage.experts for stage in result.stages] == [("nephrology_urology",), ("psychiatry",)]
    assert "EARLY REASON" in server.requests[-1].prompt
    assert result.stages[0].memories["nephrology_urology"].reasoning == "EARLY REASON"


@pytest.mark.parametrize("strategy", ["sparse", "adaptive"])
@pytest.mark.parametrize(
    "text",
    [
        "患者女性，60岁，双下肢水肿两周，尿中泡沫增多，尿蛋白明显升高。",
        "60 J., weiblich. Akute Beinödeme beidseits, Schaumurin.",
        "Eine 60-jährige Patientin stellt sich mit Ödemen der Beine und schäumendem Urin vor.",
    ],
)
def test_a_model_makes_the_first_pick_for_evidence_in_another_language(panel, server, strategy, text):
    server.respond = lambda request: {
        "coordinator": {"experts": ["nephrology_urology"]},
        "chair": conclusion("Nephrotic syndrome"),
    }.get(request.role, holding("Nephrotic syndrome", 0.9))
    result = panel(strategy=strategy, top_k=1).diagnose(Case(id="a", stages=[text, f"{text} 2"]))

    assert [stage.experts for stage in result.stages] == [("nephrology_urology",)] * 2
    assert "not in English" in result.stages[0].routing[0].note
    assert roles(server).count("coordinator") == 1
