"""Clinic letters, ward shorthand and ticked forms. All are model-written."""

import pytest
from made_documents import heading, paragraph, save_word, table

from expert_router import InputError, check_cases


@pytest.fixture
def checked(tmp_path):
    def check(text):
        (tmp_path / "a.txt").write_text(text, encoding="utf-8")
        return check_cases(tmp_path / "a.txt")

    return check


def told(check):
    return "\n".join(item.text for stage in check.cases[0].stages for item in stage.evidence)


@pytest.mark.parametrize(
    "top",
    [
        "Diagnosis: Gout",
        "Diagnoses:\n1. Gout\n2. Asthma\n\nPlan:\nNaproxen",
        "## Diagnosis\nGout\n## Plan\nNaproxen",
    ],
)
@pytest.mark.parametrize(
    "opening", ["Thank you for referring him.", "I saw him today.", "Mr Doe attended the clinic today."]
)
def test_a_letter_tells_its_story_below_its_diagnosis(checked, top, opening):
    check = checked(f"Dear Dr Roe,\n\n{top}\n\n{opening} His toe is hot.\n\nI think he has gout.")

    assert check.cases[0].reference == "Gout"
    assert told(check) == f"Dear Dr Roe,\n{opening} His toe is hot."


@pytest.mark.parametrize("story", ["54M hot toe", "His toe is very hot.", "History: Hot toe."])
def test_a_story_that_was_told_does_not_start_again_in_the_plan(checked, story):
    assert "gout" not in told(checked(f"{story}\nDiagnosis: Gout\nI reviewed the care of gout with him."))


def test_a_letter_whose_story_is_not_found_is_doubted_or_refused(checked):
    rest = "Diagnosis: Gout\n\n" + "His toe has been hot since Monday. " * 4

    assert "mostly_withheld" in [doubt.kind for doubt in checked(f"Dear Dr Roe,\n{rest}").doubts]
    with pytest.raises(InputError, match="such as 'History' above"):
        checked(rest)


@pytest.mark.parametrize(
    ("ending", "reference"),
    [
        (" Imp - gout. Plan - naproxen", "gout"),
        ("\nΔ gout\nΔΔ cellulitis", "gout"),
        ("\nTumor Board Recs: Gout, then surgery.", "Gout"),
        ("\nDiagnosis at discharge: Gout", "Gout"),
        ("\nSummary: A man with gout.", None),
        ("\nActive problems: Gout", None),
        ("\nAssessment: 54 yo M presenting with pain, found to have gout.\n# Gout\n- naproxen", "gout"),
        ("\nBoard consensus: Gout\nGenetics: Refer for testing, given early gout.", "Gout"),
        ("\nDiagnosis:\n[ ] Cellulitis\n[x] Gout", "Gout"),
        ("\nDiagnosis: ☐ Cellulitis ☒ Gout ☐ Fracture", "Gout"),
        ("\nDiagnosis: Cellulitis ☐ Gout ☒", "Gout"),
        ("\nDiagnosis: Gout ☐ proven ☒ likely", "Gout"),
        ("\nDiagnosis: ☐ Cellulitis ☐ Gout", None),
    ],
)
def test_a_conclusion_is_withheld(checked, ending, reference):
    check = checked(f"History: Hot toe.\nExamination: Red joint.{ending}")

    assert (told(check), check.cases[0].reference) == ("Hot toe.\nRed joint.", reference)
    assert "ignored" not in [doubt.kind for doubt in check.doubts]


@pytest.mark.parametrize("line", ["Δ troponin 12 ng/L", "Δ in vision", "Summary: A hot toe."])
def test_what_only_looks_like_a_conclusion_stays(checked, line):
    assert line in told(checked(f"History: Unwell.\n{line}"))


def test_ticks_under_yes_and_no(tmp_path):
    form = table(
        ["Symptom", "Yes", "No", "Remarks"],
        ["Haemoptysis", "", "X", ""],
        ["Cough", "✓", "", "dry"],
        ["Rash", "", "", ""],
        ["Fever", "☐", "☒", ""],
    )
    check = check_cases(save_word(tmp_path / "a.docx", heading("History"), form))

    assert [line for line in told(check).split("\n") if line] == [
        "Haemoptysis: no",
        "Cough: yes, dry",
        "Fever: no",
    ]


def test_a_table_of_diagnoses_marks_the_principal_one(tmp_path):
    coded = table(
        ["Date", "ICD-10", "Description", "Type"],
        ["2019", "J45", "Asthma", "Secondary"],
        ["2024", "M10", "Gout", "Primary"],
    )
    check = check_cases(save_word(tmp_path / "a.docx", paragraph("History: Hot toe."), coded))

    assert (told(check), check.cases[0].reference) == ("Hot toe.", "Gout")
