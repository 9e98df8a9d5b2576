"""Files that could be misread are read rightly, refused with the cause, or doubted."""

import json
from pathlib import Path

import pytest
from checked_cases import kinds, texts
from openpyxl import Workbook
from typer.testing import CliRunner

from expert_router.cases import Case, check_cases, load_cases
from expert_router.cli import app
from expert_router.core.errors import InputError


@pytest.fixture
def checked(tmp_path):
    def check(text, name="a.csv", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return check_cases(tmp_path / name, **options)

    return check


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("id,stage,test,value\n1,1,Rash,absent\n1,1,Fever,-", ["Rash: absent", "Fever: -"]),
        ("id,stage,finding,present\n1,1,Rash,0\n1,1,Fever,1", ["Rash: no", "Fever: yes"]),
        ("id,test,result\n1,Rash,absent", ["Rash: absent"]),
        ("id;day;test;value;unit\n1;1;K;2,8;mmol/L\n1;2;;Cramps;", ["K: 2,8 mmol/L", "Cramps"]),
        ("id,stage,test,value,unit\n1,1,CRP,0,mg/L", ["CRP: 0 mg/L"]),
        ("id,test,value\n1,Rash,no\n1,Diagnosis,Gout", ["Rash: no"]),
        ("id,age,symptoms,Exam rash\n1,0,1,0", ["Age: 0", "symptoms: yes", "Exam rash: no"]),
        ("id,Lab CRP\n1,0\n2,7", ["Lab CRP: 0"]),
        ("id,Genetic result,Clinical summary\n1,b,a", ["a", "b"]),
        (
            "id,Neurological assessment,Reason for admission\n1,b,a",
            ["Chief complaint: a", "Neurological assessment: b"],
        ),
    ],
)
def test_a_finding_keeps_its_value(checked, table, expected):
    assert texts(checked(table)) == expected


@pytest.mark.parametrize(
    ("late", "early", "is_sure"),
    [
        ("03.02.2024", "28.01.2024", True),
        ("01/02/2024", "28/01/2024", True),
        ("2/3/24", "1/28/24", True),
        ("3 Feb 2024", "28 Jan 2024", True),
        ("Feb 3, 2024", "Jan 28, 2024 09:30", True),
        ("01/02/2024", "02/01/2024", False),
        ("3 Feb", "28 Jan", False),
    ],
)
def test_dates_are_sorted_or_doubted(checked, late, early, is_sure):
    check = checked(f"id;visit;text\n1;{late};late\n1;{early};early")
    assert texts(check) == (["early", "late"] if is_sure else ["late", "early"])
    assert ("unsure_order" not in kinds(check)) == is_sure


@pytest.mark.parametrize(
    ("table", "kind"),
    [
        *(
            (f"history,diagnosis\nKnown gout,{name}", "reference_in_evidence")
            for name in ("Gout.", "Gout (M10.0)", "Gout [OMIM:138900].", "M10.0 Gout")
        ),
        *(
            (f"history,diagnosis\nCough,{name}", "meaningless_reference")
            for name in ("B", "(c)", "0", "Unknown", "OMIM:999999", "M10.0")
        ),
        ("history,Final pathology\nCough,Adenocarcinoma", "answer_heading"),
        ("id,test,value\n1,Rash,\n1,Fever,no", "no_value"),
    ],
)
def test_doubts_about_tables(checked, table, kind):
    assert kind in kinds(checked(table))


@pytest.mark.parametrize("name", ["Diabetes (type 1)", "TB", "痛风"])
def test_real_references_raise_no_doubt(checked, name):
    check = checked(f"history,diagnosis\nHis aunt has diabetes,{name}")
    assert not check.doubts and f"References: {name!r}." in str(check)


def test_terms_without_labels_are_doubted():
    packet = {"id": "a", "phenotypicFeatures": [{"type": {"id": "HP:9999999"}}]}
    check = check_cases(packet | {"diseases": [{"term": {"id": "OMIM:999999"}}]})
    assert kinds(check) == {"unlabelled_term", "meaningless_reference"}


@pytest.mark.parametrize(
    ("body", "reference", "is_sure"),
    [
        ("### Primary\nGout\n### Secondary\nAsthma", "Gout", True),
        ("### Differential\nCellulitis\n### Final\nGout", "Gout", True),
        ("Secondary: Asthma\nPrimary: Gout", "Gout", True),
        ("### Gout\nCrystals.\n### Asthma", "Gout", False),
        ("**Gout**, first attack", "Gout, first attack", True),
        ("| Type | Name |\n|---|---|\n| Primary | Gout |", "Gout", True),
        ("| Diagnosis | Code |\n|---|---|\n| Gout | M10 |", "Gout", False),
        ("He was found to have acute\ngout.", "He was found to have acute gout.", False),
        ("The final diagnosis was:\n\nGout", "Gout", True),
        ("<details><summary>Reveal</summary>Gout</details>", "Gout", True),
    ],
)
def test_the_reference_of_a_note(checked, body, reference, is_sure):
    check = checked(f"## History\nHot toe\n## Diagnosis\n{body}", "a.md")
    assert (check.cases[0].reference, texts(check)) == (reference, ["Hot toe"])
    assert ("unsure_reference" not in kinds(check)) == is_sure


@pytest.mark.parametrize(
    "hidden",
    [
        "<details>\n<summary><b>Diagnosis</b></summary>\n\nSECRET\n</details>",
        "<details><summary>Click here</summary>SECRET</details>",
        "<details><summary>Labs</summary><details>SECRET</details>SECRET</details>",
        "> [!answer]- Reveal\n> SECRET",
        "> [!note] Diagnosis\n> SECRET",
        "Treatment: SECRET\nand SECRET",
        "General impression: SECRET",
        "![SECRET](SECRET.png)",
    ],
)
def test_only_what_may_be_the_answer_is_left_out(checked, hidden):
    check = checked(f"## History\nHot toe.\n{hidden}\nNow fever.\n## Diagnosis\nGout", "a.md")
    assert " ".join(texts(check)).split() == ["Hot", "toe.", "Now", "fever."]
    assert kinds(check) & {"withheld", "ignored"}


@pytest.mark.parametrize("heading", ["<details><summary>Labs</summary>K 2.8</details>\n## ", "##", "#"])
def test_a_diagnosis_under_loose_markdown_is_the_reference(checked, heading):
    check = checked(f"## History\nHot toe.\n{heading}Diagnosis\nGout", "a.md")
    assert check.cases[0].reference == "Gout" and "Gout" not in " ".join(texts(check))


def test_the_amount_withheld_is_told(checked):
    assert "3 of 'Plan'" in str(checked("## History\na\nPlan: b\nc\n\nd", "a.md"))


def test_a_table_of_results_stays_whole(checked):
    table = "| Test | Value |\n|---|---|\n| Urinalysis | normal |\n| K | 2.8 |"
    assert texts(checked(f"## Labs\n{table}", "a.md")) == [table]


def test_a_heading_can_be_added_to_the_usual_ones(checked, tmp_path):
    assert '--stage "tests+=HEADING"' in str(checked("Zinc,history,MRI\n9,a,b"))
    shown = CliRunner().invoke(app, ["cases", str(tmp_path / "a.csv"), "--stage", "tests+=Zinc", "--json"])
    assert [stage["name"] for stage in json.loads(shown.stdout)["stages"]] == ["history", "tests", "imaging"]
    assert texts(checked("## Hb\n9\n## HPI\na", "a.md", stages={"labs+": "Hb"})) == ["a", "Hb: 9"]
    with pytest.raises(InputError, match="or name them all"):
        checked("Hb,history\n9,a", stages={"tests+": "Hb", "first": "history"})


def test_no_option_is_advised_for_files_or_front_matter(checked, tmp_path):
    checked("---\nauthor: Sam\n---\nCough.", "a.md")
    (tmp_path / "scan.png").touch()
    shown = str(check_cases(tmp_path))
    assert "'author'" in shown and "'scan.png'" in shown and "--stage" not in shown


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("id", "stage", "text"), ("A", 1, "a"), (None, 2, "b")], "merged"),
        ([("id", "Labs", None), (None, "Na", "K"), ("A", 140, 2.8)], "header takes two rows"),
    ],
)
def test_a_blank_id_names_its_likely_cause(tmp_path, rows, cause):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=cause):
        load_cases(tmp_path / "a.xlsx")


@pytest.mark.parametrize("paths", [["a.md", "b.md"], [Path("a.md")]])
def test_a_list_of_paths_is_told_the_way(paths):
    with pytest.raises(InputError, match="name their folder"):
        load_cases(paths)


def test_one_row_of_a_data_frame():
    frame = pytest.importorskip("pandas").DataFrame([{"id": "007", "history": "Hot toe."}])
    assert load_cases(frame.iloc[0]) == load_cases(frame)


def test_every_key_of_the_format_reads_back(tmp_path):
    decision = {"kind": "medication", "name": "Colchicine", "action": "start", "codes": ["10:M10"]}
    stage = {
        "evidence": [{"text": "Urate 600", "topic": "Urate"}],
        "decide": ["plan"],
        "reference": {"diagnosis": "Gout", "decisions": [decision], "key_items": ["Urate"]},
    }
    record = {"folder": "/data", "admitted": "2150-01-01T08:00:00", "cutoffs": ["2150-01-02T08:00:00"]}
    stages = [stage, {"evidence": "Better.", "decide": []}]
    case = Case(id="a", stages=stages, split="dev", patient="007", record=record)
    path = tmp_path / "a.jsonl"
    path.write_text(case.model_dump_json())
    assert load_cases(path) == [case]
