"""A case never meets itself, its patient, its article or its twin."""

import random

import pytest
from ward_library import (
    DIVER,
    SKIER,
    SMELTER,
    SOLVED,
    WELDER,
    WELDER_RETOLD,
    cited,
    save_documents,
    save_lines,
)

from expert_router import Case, ExpertRouter, check_cases, load_cases


def changed(case, **fields):
    return case.model_copy(update=fields)


def text_of(case):
    return " ".join(item.text for stage in case.stages for item in stage.evidence)


@pytest.mark.parametrize(
    ("held", "reason"),
    [
        (WELDER, "same case"),
        (changed(SMELTER, patient="p1"), "same patient"),
        (changed(SMELTER, article="https://pubmed.ncbi.nlm.nih.gov/123456/"), "own article"),
        (changed(WELDER, id="copy", patient=None), "twin"),
        (WELDER_RETOLD, "twin"),
        (changed(WELDER_RETOLD, reference="Influenza"), "twin"),
    ],
)
def test_what_is_withheld_changes_nothing_at_any_stage(held, reason):
    case = changed(WELDER, article="PMID: 123456")

    result = ExpertRouter(library=[held, DIVER, SKIER]).diagnose(case)

    assert result.withheld == {f"cases:{held.id}": reason}
    assert f"cases:{held.id}" not in cited(result)
    assert "Zinc" not in result.model_dump_json(exclude={"reference"})


def test_another_patient_with_the_same_disease_is_not_withheld():
    result = ExpertRouter(library=[SMELTER, DIVER]).diagnose(WELDER)

    assert result.withheld == {}
    assert "cases:smelter" in cited(result)


def test_a_twin_is_known_without_a_reference_and_with_only_the_first_stage_run():
    result = ExpertRouter(library=[WELDER_RETOLD, DIVER], stop_after=1).diagnose(
        changed(WELDER, reference=None)
    )

    assert result.withheld == {"cases:retold": "twin"}


def test_a_report_of_the_case_among_documents_is_withheld_and_an_article_on_its_disease_is_not(tmp_path):
    filler = "Occupational illness is easily missed when nobody asks about work. " * 40
    documents = {
        "A Monday illness": f"{filler}\n# Case report\n{text_of(WELDER_RETOLD)}\n# Discussion\n{filler}",
        "Zinc fume fever": "Hours after cutting galvanised metal in unventilated places without a "
        "respirator, a welder gets chills, a sweet metallic taste and aching limbs on a Monday evening.",
    }

    result = ExpertRouter(library=save_documents(tmp_path / "papers.jsonl", documents)).diagnose(WELDER)

    assert result.withheld == {"papers:1": "twin"}
    assert "papers:2" in cited(result)


def test_a_document_at_the_address_of_the_case_is_withheld(tmp_path):
    paper = {"title": "Gout", "text": "A title and nothing more.", "url": "https://doi.org/10.1000/abc"}
    router = ExpertRouter(library=save_lines(tmp_path / "papers.jsonl", [paper]))

    assert router.diagnose(changed(WELDER, article="10.1000/ABC")).withheld == {"papers:1": "own article"}


def test_a_shared_form_makes_no_twins():
    form = (
        "Admission proforma, acute assessment unit. Wristband checked, belongings listed, interpreter "
        "declined, pressure areas inspected, falls assessment completed, thromboprophylaxis considered, "
        "valuables stored. "
    )
    complaints = [
        "jaundice",
        "hemoptysis",
        "dysphagia",
        "diplopia",
        "hematuria",
        "pruritus",
        "vertigo",
        "tremor",
    ]
    pairs = [(a, b) for a in complaints for b in complaints if a < b]
    cases = [
        Case(id=n, reference=f"Illness {n}", stages=[f"{form} Aged {20 + n}, with {a} and {b}."])
        for n, (a, b) in enumerate(pairs)
    ]

    assert ExpertRouter(library=cases).diagnose(cases[0]).withheld == {"cases:0": "same case"}


def test_a_checklist_in_only_some_cases_makes_no_twins_and_moves_no_diagnosis():
    checklist = (
        "Nursing checklist: wristband applied, Waterlow score recorded, swabs sent, falls bundle commenced, "
        "valuables locked away, next of kin informed, dentures labelled. "
    )

    def with_checklist(case):
        return Case(id=case.id, reference=case.reference, stages=[checklist + text_of(case)])

    others = [
        Case(id=f"other-{n}", reference="Gout", stages=[f"Aged {n}, with a hot toe."]) for n in range(30, 60)
    ]
    router = ExpertRouter(library=[*map(with_checklist, [SMELTER, DIVER, SKIER]), *others])
    new = with_checklist(Case(id="new", reference="Frostbite", stages=["A 19-year-old has a black toe."]))

    result = router.diagnose(new)

    assert result.withheld == {}
    assert not cited(result) & {"cases:smelter", "cases:diver"}
    assert router.diagnose(changed(with_checklist(DIVER), id="copy")).withheld == {"cases:diver": "twin"}


def test_three_copies_of_a_case_are_no_form():
    copies = [changed(WELDER, id=name, reference=name) for name in ("Influenza", "Asthma", "Sepsis")]

    assert len(ExpertRouter(library=copies).diagnose(changed(WELDER, patient=None)).withheld) == 3


def test_a_patient_is_known_across_tables_and_notes_and_no_record_number_is_kept(tmp_path):
    (tmp_path / "past.csv").write_text(
        "encounter id,MRN,history,diagnosis\na,X778,Hot toe.,Gout\nb,X9,Cough.,Asthma\n"
    )
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "c.md").write_text(
        "---\nid: c\npatient: x778\n---\nHistory: Itch.\nFinal diagnosis: Scabies\n"
    )
    (tmp_path / "now.csv").write_text("id,Card,history\nd, X 778,Breathless.\n")
    [case] = load_cases(tmp_path / "now.csv", columns={"patient": "Card"})
    router = ExpertRouter(library=[tmp_path / "past.csv", tmp_path / "notes"])

    for same in (case, changed(case, patient="X778"), changed(case, id="X778", patient=None)):
        assert router.diagnose(same).withheld == {"notes:c": "same patient", "past:a": "same patient"}
    assert "X778" not in case.model_dump_json().replace(" ", "")


def test_a_record_number_survives_a_spreadsheet_and_a_placeholder_is_nobody():
    numbers = ["00123", "123", "unknown", "000000"]

    cases = load_cases([{"id": f"e{n}", "MRN": mrn, "history": "A cough."} for n, mrn in enumerate(numbers)])

    assert cases[0].patient == cases[1].patient is not None
    assert cases[2].patient is cases[3].patient is None


def test_the_number_of_a_row_is_not_the_same_case_in_another_file():
    router = ExpertRouter(library=[changed(DIVER, id="1"), changed(WELDER, id="2", patient=None)])

    assert router.diagnose(changed(SKIER, id="1")).withheld == {}
    assert router.diagnose(changed(WELDER, id="2")).withheld == {"cases:2": "same case"}


@pytest.mark.parametrize("ending", ["", ":documents"])
@pytest.mark.parametrize("mark", ["{}:", "## {}\n"])
def test_a_short_note_without_an_age_never_finds_itself(tmp_path, ending, mark):
    parts = {
        "History": "Red, hot wrist on thiazides.",
        "Tests": "Chalky deposits.",
        "Final diagnosis": "Gout",
    }
    (tmp_path / "bed.md").write_text("\n".join(f"{mark.format(name)} {text}" for name, text in parts.items()))

    result = ExpertRouter(library=f"{tmp_path}{ending}").diagnose(load_cases(tmp_path)[0])

    assert len(result.withheld) == 1


def test_a_case_is_withheld_however_it_is_shuffled_thinned_and_padded(examples):
    router, dice = ExpertRouter(library=[*examples, *SOLVED], strategy="single"), random.Random(0)
    for case in [*examples, WELDER, SMELTER]:
        opening, *rest = text_of(case).split(". ")
        kept = [sentence for sentence in rest if dice.random() < 0.8]
        dice.shuffle(kept)
        text = ". ".join([opening, *kept, "The notes were reviewed by the duty team"])
        retold = Case(id="new", stages=[dice.choice([str.upper, str.lower])(text)])

        assert router.diagnose(retold).withheld == {f"cases:{case.id}": "twin"}


def test_cases_doubts_twins_even_in_the_half_that_was_not_chosen():
    cases = [
        changed(WELDER, split="dev"),
        changed(SMELTER, split="dev"),
        changed(WELDER_RETOLD, split="test"),
    ]

    [doubt] = [doubt for doubt in check_cases(cases, split="dev").doubts if doubt.kind == "twin"]

    assert doubt.case_ids == ("welder",)
    assert "other half" in doubt.message


def test_nearly_every_dev_case_of_medqa_has_a_twin_withheld_from_usmle(public_data):
    router = ExpertRouter(library="usmle", strategy="single", stop_after=1)

    withheld = [router.diagnose(case).withheld for case in load_cases("medqa", split="dev", limit=25)]

    assert sum(map(bool, withheld)) >= 24
    assert sum(map(len, withheld)) <= 35
