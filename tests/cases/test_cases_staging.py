"""How each public set's records are cut, shown on invented records of the same shape."""

import json

import pytest

from expert_router.cases import NOT_A_DIAGNOSIS, QUESTION, Evidence
from expert_router.cases.datasets.mac import stage_mac
from expert_router.cases.datasets.medqa import stage_medqa
from expert_router.cases.datasets.nejm import stage_nejm


def content(stage):
    return [(item.modality, item.text) for item in stage.evidence]


@pytest.mark.parametrize("chat", ["", "Sure, see below:\n\n"])
@pytest.mark.parametrize(("further", "new"), [("Urate high.", [("tests", "Urate high.")]), ("", [])])
def test_mac_follow_up_holds_only_what_is_new(chat, further, new):
    def presentation(sections):
        return json.dumps(chat + json.dumps(sections).replace("\\n", "\n"))

    initial = {
        "Basic Information": "A baker.",
        "Clinical Presentation": "Hot\ntoe.",
        "Past Medical History": "",
    }
    case = stage_mac(
        {
            "Number": 7,
            "Final Name": "Bunion ",
            "Initial Presentation": presentation(initial),
            "Follow-up Presentation": presentation({**initial, "Further Diagnostic Tests": further}),
        }
    )
    assert (case.id, case.split, case.reference) == ("mac-7", "test", "Bunion")
    assert content(case.stages[0]) == [("demographics", "A baker."), ("presentation", "Hot\ntoe.")]
    assert content(case.stages[1]) == new


def test_medqa_objects_become_one_line_a_finding():
    parts = {
        "Objective_for_Doctor": "Confirm the crystal disease.",
        "Patient_Actor": {
            "Demographics": "A baker",
            "Symptoms": ["Hot toe", "Limp"],
            "Social_History": "N/A",
        },
        "Physical_Examination_Findings": {"Left_Foot": {"Swollen": True, "Warm": False, "Other": {}}},
        "Test_Results": {"Blood_Tests": {"Urate": "high", "IgG": 0}, "Foot_MRI": {"Findings": "Erosion"}},
        "Correct_Diagnosis": "Bunion",
        "Management_and_Follow_Up": "Allopurinol",
    }
    assert [content(stage) for stage in stage_medqa({"OSCE_Examination": parts}, 0).stages] == [
        [("demographics", "Demographics: A baker"), ("symptoms", "Symptoms: Hot toe\nSymptoms: Limp")],
        [("examination", "Left foot, swollen: yes\nLeft foot, warm: no")],
        [("tests", "Blood tests, urate: high\nBlood tests, IgG: 0"), ("imaging", "Foot MRI: Erosion")],
    ]


def nejm(**fields):
    record = {
        "patient_info": "Hot toe.",
        "physical_exams": "Urate high.",
        "question": "A baker limps. What is the diagnosis?",
        "image_url": "https://example.org/toe.png",
        "answers": [{"text": "Sprain", "correct": False}, {"text": "Bunion", "correct": True}],
    }
    return stage_nejm(record | fields, 0)


def test_nejm_ends_with_the_vignette_and_the_question_but_no_options():
    case = nejm()
    assert case.stages[2].evidence == (
        Evidence(modality="vignette", text="A baker limps.", image="https://example.org/toe.png"),
        Evidence(modality=QUESTION, text="What is the diagnosis?"),
    )
    assert case.reference == "Bunion"
    assert "Sprain" not in repr(case)


@pytest.mark.parametrize(
    ("script", "history"),
    [
        (
            "As the patient, you are a baker. Your toe bothers you.",
            "The patient is a baker. Their toe bothers them.",
        ),
        ("For a patient actor: - **Job**: baker - Limp You are not aware of the tophi.", "Job: baker\nLimp"),
        ("1. You limp. Remember, you don't know about the urate.", "They limp."),
        ("You don't know the urate, but you know you take a thiazide.", "They take a thiazide."),
        ("You haven't had chills. Remember, you fell.", "They haven't had chills. They fell."),
        ("You are the father of a boy who limps.", "The history is given by the father of a boy who limps."),
    ],
)
def test_nejm_history_loses_the_role_and_keeps_the_facts(script, history):
    assert content(nejm(patient_info=script).stages[0]) == [("history", history)]


@pytest.mark.parametrize(
    ("reply", "results"),
    [
        ("I see no instrument readings. It describes the history and symptoms.", None),
        (
            "I see no instrument readings. It mentions a tap with crystals, but no count.",
            "A tap with crystals.",
        ),
        (
            "The information in this case report:\n- Urate: high\n- Culture: no growth",
            "Urate: high\nCulture: no growth",
        ),
        ("Urate: high (units not provided)\nFoot film:\n- Its result is not detailed.", "Urate: high"),
        ("No erosions are seen.", "No erosions are seen."),
    ],
)
def test_nejm_results_lose_the_remarks_and_keep_the_findings(reply, results):
    assert content(nejm(physical_exams=reply).stages[1]) == ([("tests", results)] if results else [])


@pytest.mark.parametrize(
    ("asked", "shown", "flags"),
    [
        ("Which of the following is the likely diagnosis?", "What is the likely diagnosis?", ()),
        ("What is the cause of their symptoms?", "What is the cause of their symptoms?", ()),
        ("Which of the following drugs is best?", "Which drug is best?", (NOT_A_DIAGNOSIS,)),
        ("Which of the following hobbies did it?", "Which hobby did it?", (NOT_A_DIAGNOSIS,)),
        ("Which stain proves the diagnosis?", "Which stain proves the diagnosis?", (NOT_A_DIAGNOSIS,)),
    ],
)
def test_nejm_questions(asked, shown, flags):
    case = nejm(question=f"A baker limps. {asked}")
    assert (case.stages[2].evidence[-1].text, case.flags) == (shown, flags)
