import asyncio

import pytest

from expert_router.core.routing import Situation
from expert_router.core.staging import numbered
from expert_router.ehr.icu.measurements import ORGAN_EXPERTS
from expert_router.ehr.icu.routing import OrganRouter
from expert_router.ehr.icu.stay import Stay
from expert_router.ehr.icu.summaries import stay_stages

HEART, LUNGS, KIDNEYS, BLOOD = "cardiology", "pulmonology", "nephrology_urology", "hematology_oncology"
SHOCK, LIVER = "emergency_toxicology", "gastroenterology"


def route(by_hour, k=3, experts=ORGAN_EXPERTS):
    series = {
        name: [(60 * hour, value) for hour, value in values.items()] for name, values in by_hour.items()
    }
    stages = stay_stages(Stay({"age": 60}, series, 24))
    evidence = numbered([item for stage in stages for item in stage.evidence], 0, 1)
    situation = Situation(
        experts=experts,
        evidence=evidence,
        new_evidence=evidence,
        stages_to_come=0,
        differential=(),
        earlier_opinions=(),
        discussion=(),
        round=0,
        notes={},
    )
    return asyncio.run(OrganRouter(k).route(situation))


def score(by_hour):
    return route(by_hour).scores[0].score


def test_the_most_deranged_organs_are_woken_in_order():
    signs = {"NIMAP": {24: 45}, "Lactate": {24: 6}, "Bilirubin": {24: 2.5}, "Creatinine": {24: 2.2}}
    routing = route(signs | {"HCT": {24: 29}})

    assert routing.experts == (HEART, SHOCK, KIDNEYS)
    assert [each.expert for each in routing.scores[:5]] == [HEART, SHOCK, KIDNEYS, LIVER, BLOOD]
    assert len(routing.scores) == len(ORGAN_EXPERTS)


def test_a_reason_gives_the_values_and_their_course():
    routing = route({"Creatinine": {2: 1.4, 23: 3.4}, "Urine": dict.fromkeys(range(1, 25), 14)})

    assert routing.reasons == {KIDNEYS: "creatinine 3.4 mg/dL and rising; urine output 14 mL/h"}
    assert route({"Lactate": {22: 10, 24: 1.9}}).reasons == {
        SHOCK: "lactate 1.9 mmol/L, after 10 mmol/L at hour 22"
    }


def test_oxygen_is_judged_against_what_is_given():
    assert route({"PaO2": {24: 90}, "FiO2": {22: 0.6}}).reasons[LUNGS].startswith("PaO2/FiO2 150 mmHg")


def test_recent_and_worsening_count_for_more():
    assert score({"Lactate": {24: 5}}) > score({"Lactate": {2: 5}}) > score({"Lactate": {2: 5, 24: 1}}) > 0
    assert score({"Lactate": {2: 2, 24: 5}}) > score({"Lactate": {2: 5, 24: 5}})


def test_urine_that_is_not_charted_is_not_anuria():
    assert score({"Urine": dict.fromkeys(range(1, 13), 80), "HR": {24: 80}}) == 0
    assert score({"Urine": {18: 0}}) >= 4


def test_fewer_are_woken_when_fewer_are_deranged():
    assert route({"GCS": {24: 7}, "HCT": {24: 30}, "HR": {24: 104}}).experts == ("neurology",)


@pytest.mark.parametrize(
    ("signs", "expert", "reason"),
    [
        ({"HCT": {24: 30}, "HR": {24: 80}}, BLOOD, "the nearest is this one: hematocrit 30%"),
        ({"Bilirubin": {24: 0.5}}, LIVER, "no organ is deranged"),
        ({}, HEART, "no expert's organ has been measured"),
    ],
)
def test_someone_is_always_woken(signs, expert, reason):
    routing = route(signs)

    assert routing.experts == (expert,)
    assert reason in routing.reasons[expert]


def test_only_the_experts_on_offer_are_ranked():
    routing = route({"MAP": {24: 40}, "Bilirubin": {24: 0.5}}, experts=("dermatology", LUNGS, LIVER))

    assert routing.experts == (LIVER,)
    assert [each.expert for each in routing.scores] == [LIVER, "dermatology", LUNGS]
