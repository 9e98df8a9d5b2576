"""A hospital's export loads without flags, and what is left out is offered."""

import json
import random
import shlex
from pathlib import Path

import pytest
from checked_cases import INPUTS, evidence, texts
from openpyxl import Workbook
from typer.testing import CliRunner

from expert_router import InputError, check_cases, load_run, to_frame
from expert_router.cli import app


@pytest.fixture
def checked(tmp_path):
    def check(text, name="a.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return check_cases(tmp_path / name, **options)

    return check


def images(check):
    return [Path(item.image).name for item in evidence(check) if item.image]


def said(check, kind):
    return " ".join(doubt.message for doubt in check.doubts if doubt.kind == kind)


def test_an_export_needs_no_flags():
    check = check_cases(INPUTS / "export.csv")
    [case] = check.cases

    assert [stage.name for stage in case.stages] == ["history", "laboratory", "imaging", "pathology"]
    assert texts(check) == [
        "Cough and weight loss for three months.",
        "Hb (g/dL): 11.2",
        "TTF-1 positive malignant glands.",
    ]
    assert images(check) == ["chest.dcm", "slide.tiff"]
    assert (case.id, case.metadata) == ("00101", {"Tumour group": "Lung"})
    assert case.reference.startswith("Lung adenocarcinoma") and "Chemo" not in case.reference
    assert "'MDT decision'" in said(check, "unsure_reference") and "'MRN'" in said(check, "identifiers")


@pytest.mark.parametrize(
    ("heading", "cell", "stage"),
    [
        *(
            (name, "4.1", "laboratory")
            for name in ("K", "Na", "CRP", "WBC count", "serum_creatinine", "HbA1c")
        ),
        *((name, "<5", "laboratory") for name in ("Zinc (µmol/L)", "CA 19-9", "hb_g_dl", "CD4 (cells/mm3)")),
        *(
            (name, "38", "examination")
            for name in ("Temp (°C)", "SpO2", "heart_rate", "ECOG PS", "Weight kg")
        ),
        ("Bronchoscopy report", "A mass narrows the bronchus.", "tests"),
        ("K (mmol/L)", "haemolysed", "laboratory"),
        ("PET", "An avid node.", "imaging"),
        ("Cytology", "Atypical cells.", "pathology"),
    ],
)
def test_a_column_named_for_a_test_is_evidence(checked, heading, cell, stage):
    [_, found] = checked(f"id,{heading},history\n1,{cell},Cough.").cases[0].stages
    assert (found.name, found.evidence[0].text) == (stage, f"{heading.replace('_', ' ')}: {cell}")


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        *(("HR", "Smith"), ("Survival (months)", "14"), ("Hb date", "2024-01-02")),
        *(("Morphine dose (mg/mL)", "2"), ("Hb at discharge", "9"), ("Upper limit (g/L)", "9")),
    ],
)
def test_one_that_only_looks_so_is_not(checked, heading, cell):
    assert texts(checked(f"id,history,{heading}\n1,Cough.,{cell}")) == ["Cough."]


@pytest.mark.parametrize("heading", ["Nurse's remarks on arrival", 'The "$HOME" `story`!', "a=b"])
def test_the_offered_flags_can_be_pasted(checked, tmp_path, heading):
    quoted = heading.replace('"', '""')
    rows = f'id,history,"{quoted}",Mitoses,Surname,Seen\n1,Cough.,Short of breath.,12.5,Doe,2024-01-02'
    flags = shlex.split(said(checked(rows), "ignored").partition("add: ")[2])
    shown = CliRunner().invoke(app, ["cases", str(tmp_path / "a.csv"), "--json", *flags])

    read = [item["text"] for stage in json.loads(shown.stdout)["stages"] for item in stage["evidence"]]
    assert read == ["Cough.", f"{heading}: Short of breath.", "Mitoses: 12.5"]


def test_a_table_with_no_known_evidence_is_refused_with_the_flags(checked):
    with pytest.raises(InputError, match=r'add: --stage "history\+=Story"$'):
        checked("id,Story,Final diagnosis\n1,A hot toe since Monday.,Gout")


def test_only_short_groups_become_metadata(checked):
    rows = [
        f"{n},Cough.,{'AB'[n % 2]},{2020 + n % 3},Pat{n},X{n},Doe,"
        f"1960-01-0{n % 2 + 1},{n * 1.5},Died,{'YN'[n % 2]}"
        for n in range(12)
    ]
    check = checked("\n".join(["id,history,Ward,Year,Called,Ticket,Surname,Seen,Cost,Outcome,Smoker", *rows]))

    assert check.cases[1].metadata == {"Ward": "B", "Year": "2021", "Smoker": "N"}
    assert check.cases[1].reference is None
    assert said(check, "metadata").endswith('add: --stage "history+=Smoker"')


def test_metadata_of_many_rows_is_what_holds_for_the_whole_case(checked):
    check = checked("id,stage,text,Ward,Shift\n1,1,Cough.,B,day\n1,2,Fever.,,night")
    assert check.cases[0].metadata == {"Ward": "B"}


def test_results_keep_metadata_and_no_expert_sees_it(checked, panel, server, tmp_path):
    cases = checked("id,history,Tumour group,diagnosis\n1,A cough.,SECRETGROUP,Asthma").cases
    seen = []

    class Source:
        def __init__(self, case):
            seen.append(case.metadata)
            raise InputError("Seen.")

    panel(top_k=1).run(cases, tmp_path / "run", progress=False)
    with pytest.raises(InputError, match="Seen"):
        panel(seek=True, source=Source).diagnose(cases[0])

    [result] = load_run(tmp_path / "run").results
    assert result.metadata == {"Tumour group": "SECRETGROUP"}
    assert list(to_frame(result)["metadata.Tumour group"]) == ["SECRETGROUP"]
    assert server.requests and "SECRETGROUP" not in str(server.requests) and seen == [{}]


def test_the_case_format_takes_any_metadata():
    given = {
        "id": "a",
        "stages": ["Cough."],
        "metadata": {"Ward": "B", "year": 2020, "tags": ["x"], "no": None},
    }
    [case] = check_cases(given).cases

    assert case.metadata == {"Ward": "B", "year": "2020", "tags": '["x"]'}
    assert check_cases(json.loads(case.model_dump_json())).cases == [case] and len({case, case}) == 1
    assert "'metadata'" in said(check_cases(given | {"metadata": "old"}), "ignored")


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        *((f"a.png{mark}b.DCM", ["a.png", "b.DCM"]) for mark in (";", ", ", " | ", " ", "\n", " || ")),
        ('[""a b.png"", ""c.tif""]', ["a b.png", "c.tif"]),
        ("['a.png', 'scans/IM0002']", ["a.png", "IM0002"]),
        ("my scans/the left knee in May of 2020.jpg", ["the left knee in May of 2020.jpg"]),
        ("head.nii.gz; letter.pdf", ["head.nii.gz", "letter.pdf"]),
        ("IM0001", ["IM0001"]),
        ("Doe, J.png", ["Doe, J.png"]),
        ("https://example.org/a;v=1", ["a;v=1"]),
        ("CT/MRI", []),
        ("A mass in the right lung; no nodes.", []),
    ],
)
def test_a_cell_names_any_number_of_images(checked, tmp_path, cell, names):
    (tmp_path / "IM0001").touch()
    assert images(checked(f'id,history,Images\n1,Cough.,"{cell}"')) == names
    if names:
        assert images(checked(f'id,stage,text,image\n1,1,Cough.,"{cell}"')) == names


def test_a_picture_in_another_column_is_no_text(checked):
    check = checked("id,CT,Histology\n1,ct.dcm,slide.svs")
    assert (texts(check), images(check)) == ([], ["ct.dcm", "slide.svs"])


def test_a_conclusion_is_the_reference_only_where_nothing_is_surer(checked):
    surer = checked("id,history,MDT decision,Final diagnosis\n1,Cough.,Probable asthma.,Croup")
    rows = checked("id,section,text\n1,history,Cough.\n1,Impression,Asthma")

    assert (surer.cases[0].reference, texts(surer), said(surer, "unsure_reference")) == (
        "Croup",
        ["Cough."],
        "",
    )
    assert (rows.cases[0].reference, texts(rows)) == ("Asthma", ["Cough."]) and said(rows, "unsure_reference")


def test_another_encoding_is_named(tmp_path):
    path = INPUTS / "chinese_gbk.csv"
    with pytest.raises(InputError, match="--encoding gbk"):
        check_cases(path)
    with pytest.raises(InputError, match="'klingon' is not a known encoding"):
        check_cases(path, encoding="klingon")

    shown = CliRunner().invoke(app, ["cases", str(path), "--encoding", "gbk", "--json"])
    assert json.loads(shown.stdout)["reference"] == "痛风"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"id": 1, "stages": ["Кашель"]}'),
        ("a.yaml", "id: 1\nhistory: Кашель"),
        ("a.txt", "id\thistory\n1\tКашель"),
        ("a.md", "## History\nКашель"),
    ],
)
def test_every_text_reader_takes_the_encoding(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode("cp1251"))
    assert texts(check_cases(tmp_path / name, encoding="cp1251")) == ["Кашель"]


@pytest.mark.parametrize(
    ("name", "case", "expected"),
    [
        ("sodium.csv", 0, ["Na: 118 mmol/L", "K: 4.1 mmol/L"]),
        ("times.csv", 0, ["Hot toe.", "Urate 600."]),
        ("plus_minus.csv", 0, ["Fever", "HIV test: negative"]),
        ("plus_minus.csv", 1, ["Cough", "HIV test: positive"]),
        ("percent_cells.xlsx", 0, ["Oxygen saturation: 88%", "Ejection fraction: 100%", "HbA1c: 9.1%"]),
    ],
)
def test_cells_that_were_misread(name, case, expected):
    assert texts(check_cases(INPUTS / name), case) == expected


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("id,test,value\n1,NA,118\n1,CL,NA", ["Na: 118", "CL: NA"]),
        ("id,history,Na,K\n1,Weak.,118,NA", ["Weak.", "Na: 118"]),
        ("id,labs\n1,−\n2,++", ["labs: negative"]),
        (
            "id,test,value,unit\n1,Nitrite,(-),\n1,Protein,2+,\n1,Blood,+/-,\n1,Urea,-,mmol/L",
            ["Nitrite: negative", "Protein: positive, 2+", "Blood: equivocal", "Urea: - mmol/L"],
        ),
        (
            "id,test,value\n1,Date of onset,45293\n1,Platelets,45293",
            ["Date of onset: 2024-01-02", "Platelets: 45293"],
        ),
    ],
)
def test_other_cells_of_those_kinds(checked, table, expected):
    assert texts(checked(table)) == expected


def test_a_dash_that_may_be_a_result_is_doubted(checked):
    assert "'HIV test'" in said(checked("id,history,HIV test\n1,Fever,-\n2,Cough,positive"), "unsure_dash")
    assert not said(checked("id,history,HIV test\n1,Fever,-\n2,Cough,negative"), "unsure_dash")


def test_a_percentage_has_one_sign_and_a_printed_sign_does_not_scale(tmp_path):
    book = Workbook()
    book.active.append(["id", "test", "value", "unit"])
    for name, value, shown_as in (("EF", 0.57, "0.00%"), ("Blasts", 12, '0"%"'), ("Hct", 31, "0\\%")):
        book.active.append([1, name, value, "%"])
        book.active.cell(book.active.max_row, 3).number_format = shown_as
    book.save(tmp_path / "a.xlsx")

    assert texts(check_cases(tmp_path / "a.xlsx")) == ["EF: 57%", "Blasts: 12 %", "Hct: 31 %"]
    book.active["C2"] = "0.57"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"row 2, column 'value': 0\.57 is text in a cell for percentages"):
        check_cases(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    "stages",
    [
        ["9:05", "10:30", "14:00"],
        ["12:10 am", "9 AM", "11:45 a.m."],
        ["2024-1-2 9:05", "2024-01-02T10:30:00", "2024-1-10"],
        ["2024-01-02T11:00+02:00", "2024-01-02T10:00Z", "2024-01-02T06:00-05:00"],
        ["28/01/2024 9:05 PM", "28/01/2024 10:30 PM", "01/02/2024 1:00 AM"],
        ["Day -1", "Day 1 9:05", "Day 1 10:30", "Day 10"],
        ["Day -1", "Day 1", "Day 2"],
        ["45293.25", "2024-01-02 10:30", "45300"],
    ],
)
def test_stages_come_in_order_of_time(checked, stages):
    rows = [f"1,{stage},Note {number}." for number, stage in enumerate(stages)]
    for seed in range(4):
        check = checked("\n".join(["id,stage,text", *random.Random(seed).sample(rows, len(rows))]))
        assert texts(check) == [f"Note {number}." for number in range(len(stages))]


def test_times_that_may_pass_midnight_keep_their_order_with_a_doubt(checked):
    check = checked("id,stage,text\n1,23:30,First.\n1,1:00,Second.")
    assert texts(check) == ["First.", "Second."] and said(check, "unsure_order")


def test_a_column_of_dates_gives_the_stages(checked):
    check = checked("id,Date,Time,test,value\n1,45294,8:00,Na,125\n1,45293,10:30,Na,120\n1,45293,9:05,Na,118")
    names = [stage.name for stage in check.cases[0].stages]
    assert names == ["2024-01-02 9:05", "2024-01-02 10:30", "2024-01-03 8:00"]


@pytest.mark.parametrize("last", ["Total,,", "TOTAL:,2 cases,", "Mean,41.5,\nGrand total,83,"])
def test_a_row_of_totals_is_no_case(checked, last):
    with pytest.warns(UserWarning, match="line 4: this row sums up the others"):
        check = checked(f"history,age,diagnosis\nCough.,40,Croup\nA hot toe.,43,Gout\n{last}")
    assert len(check.cases) == 2


def test_a_whole_note_in_a_cell_loses_its_assessment(checked):
    note = "CC: Sore toe. EXAM: Red joint. ASSESSMENT: 1. Gout. PLAN: Naproxen."
    alone = checked(f"id,transcription\n1,{note}\n2,Onset: Monday.")
    labelled = checked(f"id,note,diagnosis\n1,{note},Podagra")

    assert texts(alone) == texts(labelled) == ["Chief complaint: Sore toe.\nRed joint."]
    assert texts(alone, 1) == ["Onset: Monday."]
    assert (alone.cases[0].reference, labelled.cases[0].reference) == ("Gout", "Podagra")
    assert said(alone, "unsure_reference") and "PLAN" in said(labelled, "withheld")


def test_an_image_that_cannot_be_sent_is_doubted(checked, tmp_path):
    (tmp_path / "ct.dcm").write_text("Not a picture.")
    assert "ct.dcm" in said(checked("id,history,CT\n1,Cough.,ct.dcm"), "unusable_image")
    assert not said(check_cases(INPUTS / "export.csv"), "unusable_image")


@pytest.mark.parametrize("ending", ["txt", "docx", "pdf"])
def test_a_board_report_is_doubted_for_its_identifiers(ending):
    words = said(check_cases(INPUTS / f"board.{ending}"), "identifiers")
    assert "a date of birth, a record number, a telephone number" in words


def test_a_score_of_0_or_1_stays_a_number(checked):
    assert texts(checked("id,history,ECOG\n1,Lump.,0\n2,Cough.,1")) == ["Lump.", "ECOG: 0"]


def test_a_report_in_a_cell_loses_its_impression(checked):
    check = checked('id,history,radiology_report\n1,Cough.,"FINDINGS: A mass.\nIMPRESSION: Lung cancer."')

    assert (texts(check), check.cases[0].reference) == (["Cough.", "Findings: A mass."], "Lung cancer")


def test_the_headings_of_a_records_system(checked):
    check = checked("AGE_YRS,HPI_TEXT,BP_SYSTOLIC,HER2,labs_complete,PRIMARY_DX_NAME\n67,Pain.,90,3+,2,Gout")

    assert texts(check) == ["Age: 67", "Pain.", "BP SYSTOLIC: 90", "HER2: positive, 3+"]
    assert check.cases[0].reference == "Gout"


def test_a_header_of_two_rows_is_refused(checked):
    with pytest.raises(InputError, match="line 2 seems to be the second row of a header"):
        checked(",Demographics,,Admission bloods,Outcome\nID,Age,Sex,Hb,Diagnosis\n1,50,M,120,Gout")


def test_a_row_of_means_is_no_case(checked):
    with pytest.warns(UserWarning, match="sums up the others"):
        assert len(checked("id,age,history\n1,54,Fever.\nMean (SD),57 (4.2),").cases) == 1


def test_images_are_found_under_other_headings_and_by_windows_paths(checked, tmp_path):
    (tmp_path / "scans").mkdir()
    for name in ("IM1", "a.png", "scans/b.png"):
        (tmp_path / name).touch()
    check = checked('id,history,MRI,Image 2\n1,Cough.,"IM1, a.png",scans\\b.png')

    assert (texts(check), sorted(images(check))) == (["Cough."], ["IM1", "a.png", "b.png"])
    assert not said(check, "missing_image")
