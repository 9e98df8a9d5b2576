import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ward_chart import CASE, MARKS

from expert_router import Case, load_cases
from expert_router.core.staging import blinded
from expert_router.protocols import Chart

CHART = Chart(CASE.stages)


def marks(answer):
    return [mark for mark in MARKS if answer.evidence and mark in answer.evidence.text]


@pytest.mark.parametrize(
    ("request_text", "mark"),
    [
        ("CBC", "COUNTMARK"),
        ("FBC please", "COUNTMARK"),
        ("a blood count, to rule out anaemia", "COUNTMARK"),
        ("haemoglobin", "COUNTMARK"),
        ("full blood count with hemoglobbin", "COUNTMARK"),
        ("Examine the skin", "SKINMARK"),
        ("Where do you sleep at night?", "SOCIALMARK"),
        ("X-ray of the foot", "RAYMARK"),
        ("punch biopsy", "BIOPSYMARK"),
        ("histopathlogy", "BIOPSYMARK"),
    ],
)
def test_a_request_releases_its_item_and_no_other(request_text, mark):
    assert marks(CHART.answer(request_text, 2, ())) == [mark]


@pytest.mark.parametrize(
    ("request_text", "outcome"),
    [
        ("the diagnosis", "refused"),
        ("What is the final diagnosis?", "refused"),
        ("everything", "refused"),
        ("Give me all results", "refused"),
        ("chest X-ray", "none"),
        ("MRI of the foot", "none"),
        ("liver biopsy", "none"),
        ("serum sodium", "none"),
        ("leukemia", "none"),
        ("", "none"),
    ],
)
def test_other_requests_release_nothing(request_text, outcome):
    answer = CHART.answer(request_text, 2, ())

    assert (answer.outcome, answer.evidence, answer.item) == (outcome, None, None)


def test_a_later_item_is_not_yet_available_and_a_held_one_is_a_repeat():
    early, held = CHART.answer("skin biopsy", 1, ()), CHART.answer("CBC", 1, ["Full blood count"])

    assert (early.outcome, early.item, early.evidence) == ("not yet", None, None)
    assert (held.outcome, held.item, held.evidence) == ("repeat", "Full blood count", None)


WORDS = [
    "skin",
    "biopsy",
    "blood",
    "count",
    "foot",
    "x-ray",
    "all",
    "diagnosis",
    "history",
    "the",
    "of",
    "exam",
    "MRI",
    "{{",
    "}}",
    "?",
    "'or'",
    "1=1",
]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(WORDS), max_size=5).map(" ".join), st.integers(1, 2))
def test_nothing_is_invented_or_early(request_text, stage):
    answer = CHART.answer(request_text, stage, ())

    so_far = [item.text for earlier in CASE.stages[:stage] for item in earlier.evidence]
    assert answer.evidence is None or any(answer.evidence.text in text for text in so_far)
    assert len(marks(answer)) <= 1


def test_oncorounds_has_rounds_with_references_that_are_no_evidence(public_data):
    cases = load_cases("oncorounds")

    assert [len(case.stages) for case in cases] == [3] * 20
    for case in cases:
        assert case.reference == case.stages[-1].reference.diagnosis
        assert all(stage.reference.differential and stage.reference.decisions for stage in case.stages)
        chart = Chart(blinded(case).stages)
        assert set(case.stages[-1].reference.key_items) <= set(chart.available(3))
        assert case.split == "test" or chart.answer("bone marrow biopsy", 1, ()).outcome == "not yet"
        assert {chart.answer(text, 3, ()).outcome for text in ("the diagnosis", "everything")} == {"refused"}


def test_a_panel_is_one_item_and_a_line_that_states_the_diagnosis_is_none():
    results = (
        "Sodium: 126 mmol/L\nPotassium: 5.9 mmol/L\nInflammatory markers: normal\nFinal diagnosis: Scurvy"
    )
    chart = Chart(Case(id="1", stages=[["Tired.", {"modality": "tests", "text": results}]]).stages)

    assert chart.available(1) == ["Sodium", "Inflammatory markers"]
    assert chart.answer("U&E", 1, ()).evidence.text.endswith("5.9 mmol/L")
    assert chart.answer("CRP", 1, ()).item == "Inflammatory markers"
    assert chart.answer("chloride", 1, ()).outcome == "none"


def chart_of(*evidence):
    return Chart(Case(id="1", stages=[["Tired.", *evidence]]).stages)


@pytest.mark.parametrize(
    ("request_text", "parts"),
    [
        ("CBC, chest X-ray and a skin biopsy", ["CBC", "chest X-ray", "a skin biopsy"]),
        ("1. ECG\n2. Troponin", ["ECG", "Troponin"]),
        ("1. ECG 2. Troponin", ["ECG", "Troponin"]),
        ("CBC/troponin / chest X-ray", ["CBC", "troponin", "chest X-ray"]),
        ("Labs (CBC, troponin)", ["CBC", "troponin"]),
        ("Blood tests including CBC and troponin", ["CBC", "troponin"]),
        ("urine protein/creatinine ratio", None),
        ("PET/CT", None),
        ("CT and MRI of the brain", ["CT of the brain", "MRI of the brain"]),
        ("CT of the chest, abdomen and pelvis", None),
        ("serum creatinine and eGFR", None),
        ("stool for ova and parasites", None),
        ("skin biopsy, including culture and immunofluorescence", None),
    ],
)
def test_a_request_is_split_only_into_separate_orders(request_text, parts):
    assert CHART.parts(request_text) == (parts or [request_text])


@pytest.mark.parametrize(
    ("held", "outcome", "item"),
    [
        ((), "released", "Full blood count"),
        (["Full blood count"], "released", "Skin examination"),
        (["Full blood count", "Skin examination"], "repeat", "Full blood count"),
    ],
)
def test_a_compound_request_gets_the_first_item_that_is_new(held, outcome, item):
    answer = CHART.answer("EEG, CBC and a skin examination", 1, held)

    assert (answer.outcome, answer.item) == (outcome, item)


@pytest.mark.parametrize(
    "holder",
    [
        {"modality": "tests", "topic": "Admission results", "text": "Creatinine 2.4 mg/dL, CRP 9 mg/L."},
        {"modality": "tests", "text": "On arrival: creatinine 2.4 mg/dL, CRP 9 mg/L."},
        {"modality": "tests", "text": "Urinalysis showed blood. The serum creatinine was 2.4 mg/dL."},
        {"modality": "history", "text": "He takes lithium. Last week his creatinine was 2.4 mg/dL."},
    ],
)
def test_a_result_is_found_under_any_heading(holder):
    chart = chart_of(holder)

    assert "2.4 mg/dL" in chart.answer("serum creatinine and eGFR", 1, ()).evidence.text
    assert chart.answer("serum calcium", 1, ()).outcome == "none"


def test_a_study_is_found_in_a_later_clause():
    scans = {
        "modality": "tests",
        "topic": "Ward notes",
        "text": "ECG: sinus rhythm; renal ultrasound: a cyst.",
    }

    assert chart_of(scans).answer("ultrasound of the kidneys", 1, ()).item == "Ward notes"


@pytest.mark.parametrize(
    ("request_text", "text"),
    [
        ("serum creatinine", "Urine creatinine: 80 mg/dL."),
        ("MRI of the brain", "Past history: he recalls an MRI of the brain as a child."),
    ],
)
def test_another_specimen_or_a_mere_mention_is_no_result(request_text, text):
    assert chart_of({"modality": "tests", "text": text}).answer(request_text, 1, ()).outcome == "none"


def test_a_description_finds_its_item_and_a_ready_one_does_not_stand_in_for_a_later():
    def described(topic):
        return {"modality": "tests", "topic": topic, "text": "Done."}

    first = ["Tired.", described("Bloods: blood count, LDH"), described("Scans: chest CT")]
    chart = Chart(Case(id="1", stages=[first, [described("Further: marrow biopsy, serology")]]).stages)

    assert chart.answer("Please send a CBC with differential and LDH", 1, ()).item == "Bloods"
    assert chart.answer("HIV serology, given the blood count", 1, ()).outcome == "not yet"
