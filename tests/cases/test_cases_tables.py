"""Cases from tables, flat records and Python values."""

import json
import random

import pandas as pd
import pytest
import yaml
from openpyxl import Workbook

from expert_router.cases import check_cases, load_cases
from expert_router.core.errors import InputError
from expert_router.files.tables.writing import write_table

ROWS = [
    {"Case ID": "007", "Labs": "Urate 600", "Age": "54", "HPI": "Hot toe.", "Exam": "Red.", "Dx": "Gout"},
    {"Case ID": "010", "Labs": None, "Age": "7", "HPI": "Barks.", "Exam": "Stridor.", "Dx": "Croup || LTB"},
]
STAGED = [
    {"history": ["Age: 54", "Hot toe."], "examination": ["Red."], "laboratory": ["Urate 600"]},
    {"history": ["Age: 7", "Barks."], "examination": ["Stridor."], "laboratory": []},
]
SUFFIXES = ["csv", "tsv", "xlsx", "json", "jsonl", "yaml"]


def outline(case):
    return [(stage.name, [item.text or item.image for item in stage.evidence]) for stage in case.stages]


def saved(folder, rows, suffix):
    path = folder / f"cases.{suffix}"
    if suffix in ("csv", "tsv", "xlsx"):
        write_table(path, list(rows[0]), [list(row.values()) for row in rows])
    else:
        dump = {
            "json": json.dumps,
            "yaml": yaml.safe_dump,
            "jsonl": lambda rows: "\n".join(map(json.dumps, rows)),
        }
        path.write_text(dump[suffix](rows))
    return path


@pytest.fixture
def written(tmp_path):
    def write(text, name="cases.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def assert_are_the_rows(cases):
    assert [(case.id, case.reference) for case in cases] == [("007", "Gout"), ("010", ("Croup", "LTB"))]
    assert [outline(case) for case in cases] == [list(stages.items()) for stages in STAGED]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_row_a_case_reads_alike_in_every_format(tmp_path, suffix):
    assert_are_the_rows(load_cases(saved(tmp_path, ROWS, suffix)))


@pytest.mark.parametrize(
    "source",
    [
        ROWS,
        iter(ROWS),
        {"cases": ROWS},
        {row["Case ID"]: {key: row[key] for key in row if key != "Case ID"} for row in ROWS},
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS).convert_dtypes().set_index("Case ID"),
        pd.DataFrame(ROWS).astype({"Age": float}),
        pd.DataFrame(ROWS).to_dict("list"),
        pd.DataFrame(ROWS).to_dict(),
    ],
)
def test_python_values_read_like_a_table(source):
    assert_are_the_rows(load_cases(source))


def test_staged_cases_may_be_given_as_values(examples):
    dicts = [case.model_dump() for case in examples]
    assert load_cases(examples) == load_cases(dicts) == load_cases(pd.DataFrame(dicts)) == examples
    assert load_cases(dicts[0]) == load_cases(examples[0]) == examples[:1]


def test_yaml_values_stay_as_typed(written):
    [case] = load_cases(written("id: 010\nstages: [no, 1:30, 2024-13-01, 1.10]\n", "case.yml"))
    assert (case.id, [texts for _, texts in outline(case)]) == (
        "010",
        [["no"], ["1:30"], ["2024-13-01"], ["1.10"]],
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("text\nCough.", {"stage 1": ["Cough."]}),
        ("Ward cases\n\nid;vignette\n1;Cough.", {"history": ["Cough."]}),
        ("question,answer\nCough. Why?,Croup", {"stage 1": ["Cough. Why?"]}),
        ("question,history,tests\nWhy?,a,b", {"history": ["a"], "tests": ["b", "Why?"]}),
        ("text,labs\na,b", {"history": ["a"], "laboratory": ["b"]}),
        ("stage_10,stage_2,sex\nb,a,F", {"stage 2": ["Sex: F", "a"], "stage 10": ["b"]}),
        ("Week 1,Day 2 labs,Day 2 exam\nc,b,a", {"day 2": ["a", "b"], "week 1": ["c"]}),
        (
            "history,Brain MRI findings\na,normal",
            {"history": ["a"], "imaging": ["Brain MRI findings: normal"]},
        ),
        ("history,meds,labs\na,None,N/A", {"history": ["a", "Medications: None"], "laboratory": []}),
        ("history,image\na,https://a.test/b", {"history": ["a"], "imaging": ["https://a.test/b"]}),
        ("id,stage,text\n1,10,c\n1,2,a\n1,2.0,b", {"stage 2": ["a", "b"], "stage 10": ["c"]}),
        ("id,stage,text\n1,Day 10,b\n1,Day 9,a", {"Day 9": ["a"], "Day 10": ["b"]}),
        ("id,stage,text\n1,2024-02-01,b\n1,2024-01-30,a", {"2024-01-30": ["a"], "2024-02-01": ["b"]}),
        ("id,stage,text\n1,Ward,a\n1,ICU,c\n1,ward,b", {"Ward": ["a", "b"], "ICU": ["c"]}),
        ("id,type,value,age\n1,history,a,5\n1,labs,b,5", {"history": ["Age: 5", "a"], "labs": ["b"]}),
    ],
)
def test_columns_become_stages(written, text, expected):
    [case] = load_cases(written(text))
    assert outline(case) == list(expected.items())


def test_a_txt_file_with_a_header_is_a_table(written):
    [case] = load_cases(written("id\thistory\n01\tCough.\n", "export.txt"))
    assert (case.id, outline(case)) == ("01", [("history", ["Cough."])])


def test_a_tumours_stage_does_not_make_rows_into_evidence(written):
    check = check_cases(written("id,stage,history,notes\n1,IIIA,Cough.,ask Sam"))
    assert outline(check.cases[0]) == [("history", ["Cough."])]
    assert "'notes'" in check.doubts[0].message and check.cases[0].metadata == {"stage": "IIIA"}


@pytest.mark.parametrize(
    "heading",
    [
        *("Diagnosis", "Final diagnosis", "finalDx", "Impression", "Assessment and plan", "answer", "label"),
        *("ICD-10 code", "icd10", "DISCHARGE DIAGNOSIS", "Radiology impression", "stage_3_diagnosis", "A/P"),
        *("Differential", "Title", "pathology_diagnosis", "Brief hospital course"),
    ],
)
def test_an_answer_is_never_evidence(heading):
    row = {
        "history": "Cough.",
        "reference": "Croup",
        heading: "SECRET",
        "tests": {"CRP": 4, heading: "SECRET"},
    }
    with pytest.warns(UserWarning, match=f"withheld '{heading}'"):
        [case] = load_cases(row)
    assert outline(case) == [("history", ["Cough."]), ("tests", ["CRP: 4"])]
    for naming in ({"stages": [heading]}, {"columns": {"text": heading}}):
        with pytest.raises(InputError, match="never evidence"):
            load_cases(row, **naming)


def test_rows_of_answers_are_not_evidence(written):
    with pytest.warns(UserWarning, match="withheld 'rows of impression'"):
        [case] = load_cases(written("id,type,text\n1,history,a\n1,impression,b\n1,diagnosis,Gout"))
    assert (outline(case), case.reference) == ([("history", ["a"])], "Gout")


def test_whatever_is_left_out_is_named(written):
    with pytest.warns(
        UserWarning, match=r"ignored 'Surname', 'column 1 \(no heading\)', 'exam date'.*--stage"
    ):
        load_cases(written(",id,history,Surname,exam date\n0,1,Cough.,B,May"))


def test_columns_can_be_named(written):
    path = written("Nr.,Pt,Early,Story,Late,Verdict\n9,01,a,b,c,Gout")
    stages = {"first": ["story", "early"], "then": "Late"}
    with pytest.warns(UserWarning, match="ignored 'Nr.'"):
        [case] = load_cases(path, columns={"id": "pt", "reference": "Verdict"}, stages=stages)
    assert (case.id, case.reference) == ("01", "Gout")
    assert outline(case) == [("first", ["story: b", "early: a"]), ("then", ["c"])]
    [case] = load_cases(
        written("Pt,When,What\n1,2,b\n1,1,a"), columns={"id": "Pt", "stage": "When", "text": "What"}
    )
    assert outline(case) == [("stage 1", ["a"]), ("stage 2", ["b"])]


def test_a_worksheet_can_be_chosen(tmp_path):
    book = Workbook()
    for sheet in (book.active, book.create_sheet("Later")):
        sheet.append(["id", "history"])
        sheet.append([sheet.title, "Cough."])
    book.save(tmp_path / "cases.xlsx")
    with pytest.raises(InputError, match="--worksheet"):
        load_cases(tmp_path / "cases.xlsx")
    assert load_cases(tmp_path / "cases.xlsx", worksheet="later")[0].id == "Later"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,history\n1,a\n2,b\n1,c\n2,d", {}, "line 4: id: '1' is already used on line 2.*'1', '2'"),
        ("id,history\n1,a\n,b", {}, "line 3: the id, in column 'id', is blank"),
        ("id,history\n1,a\n2,", {}, "line 3: .*no evidence"),
        ("id,age,history\n1,5,a\nTotal,5,\n2,5,b", {}, "line 3: the row 'Total'"),
        ("id,history\n1,#NAME?", {}, "line 2, column 'history': the cell shows the error"),
        ("id,stage,text\n1,1,a\n1,about 2,b", {}, "line 3: the stage 'about 2' is not a number"),
        ("id,foo\n1,a", {}, "no column that is known to hold evidence.*--stage"),
        ("foo,bar\n1,a", {}, "no column for evidence.*'foo', 'bar'.*--stage"),
        ("history,dx,diagnosis\na,b,c", {}, "reference could be any of 'dx', 'diagnosis'"),
        ("id,stage,text,dx\n1,1,a,Gout\n1,2,b,Croup", {}, "line 3: the reference is 'Croup', but 'Gout'"),
        ("id,stage,text\n1,1,a\n1,,b", {}, "line 3: the stage.*is blank"),
        ("id,history\n1,a", {"stages": ["labs"]}, "no column 'labs'"),
        ("id,history\n1,a", {"stages": ["history"], "columns": {"id": "history"}}, "named twice"),
        ("id,history\n1,a", {"stages": "history"}, "stages="),
        ("id,history\n1,a", {"columns": {"idd": "id"}}, "Cannot name a column for 'idd'"),
        ("id,history\n1,a", {"worksheet": "A"}, "not a workbook"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_place(written, text, options, message):
    with pytest.raises(InputError, match=message):
        load_cases(written(text), **options)


@pytest.mark.parametrize("seed", range(12))
def test_both_layouts_give_the_same_cases_in_any_order(tmp_path, seed):
    luck = random.Random(seed)

    def text():
        return "a" + "".join(luck.choices("ab ,;\t\n\"'é=|:#", k=luck.randrange(12))) + "z"

    truth = {f"{number:03}": [text() for _ in range(3)] for number in range(luck.randint(1, 4))}
    wide = [
        {"id": name} | {f"stage {at + 1}": texts[at] for at in (2, 0, 1)} for name, texts in truth.items()
    ]
    long = [
        {"text": texts[at], "id": name, "stage": at + 1} for name, texts in truth.items() for at in range(3)
    ]
    luck.shuffle(long)
    for rows in (wide, long):
        cases = load_cases(saved(tmp_path, rows, SUFFIXES[seed % len(SUFFIXES)]))
        assert {case.id: [texts[0] for _, texts in outline(case)] for case in cases} == truth
