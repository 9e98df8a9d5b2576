import datetime
import re
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from expert_router.core.errors import InputError
from expert_router.eval.pairs import read_pairs
from expert_router.files.tables import read_table
from expert_router.files.tables.model import tidy
from expert_router.files.tables.numbers import read_numbers
from expert_router.files.tables.writing import write_table

HEADER = "id,prediction,reference\n"
PLAIN = HEADER + '007,"Gout, acute",Gout\n008,Ménière,Vertigo\n'
EXPECTED = [("007", "Gout, acute", "Gout"), ("008", "Ménière", "Vertigo")]
RECORDS = (
    '{"id": "007", "prediction": "Gout, acute", "reference": "Gout"}',
    '{"ID": "008", "Reference": "Vertigo", "Prediction": "Ménière"}',
)


def saved(folder, content, name="pairs.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def triples(path, **options):
    return [(pair.id, pair.prediction, pair.reference) for pair in read_pairs(path, **options)]


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", PLAIN),
        ("mark.csv", PLAIN.encode("utf-8-sig")),
        ("unicode.txt", PLAIN.replace("\n", "\r\n").encode("utf-16")),
        ("semicolons.csv", "id;prediction;reference\n007;Gout, acute;Gout\n008;Ménière;Vertigo"),
        ("declared.csv", "sep=~\nid~prediction~reference\n007~Gout, acute~Gout\n008~Ménière~Vertigo\n"),
        ("tabs.tsv", "id\tprediction\treference\n007\tGout, acute\tGout\n008\tMénière\tVertigo\n"),
        ("title.csv", 'Study; round 2,,\n"Saved by A, B"\n\n' + PLAIN),
        ("gaps.csv", PLAIN.replace("\n", "\n\n,,\n")),
        ("names.csv", PLAIN.replace(HEADER, " ID ,Model Output,GROUND-TRUTH\n")),
        ("spaces.csv", HEADER + '007, "Gout, acute" , Gout\n008, Ménière, Vertigo\n'),
        ("trailing.csv", HEADER + '007,"Gout, acute",Gout,\n008,Ménière,Vertigo,\n'),
        ("indexed.csv", ",".join(["", HEADER]) + '0,007,"Gout, acute",Gout\n1,008,Ménière,Vertigo\n'),
        ("joined.csv", PLAIN.replace("008", "\ufeff" + HEADER + "008")),
        ("lines.jsonl", "\n".join(RECORDS)),
        ("array.json", f"[{','.join(RECORDS)}]"),
        ("records.yaml", "".join(f"- {record}\n" for record in RECORDS).replace('"007"', "007")),
        ("composed.csv", PLAIN.replace("é", "e\u0301").replace(" ", "\xa0")),
        ("unsuffixed", f"[{','.join(RECORDS)}]"),
        ("wrapped.json", f'{{"version": 1, "pairs": [{",".join(RECORDS)}]}}'),
        (
            "columns.json",
            '{"id": ["007", "008"], "prediction": ["Gout, acute", "Ménière"], '
            '"reference": ["Gout", "Vertigo"]}',
        ),
    ],
)
def test_a_file_reads_alike_however_it_was_saved(tmp_path, name, content):
    assert triples(saved(tmp_path, content, name)) == EXPECTED


def test_windows_1252_is_read_with_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="Windows-1252"):
        assert triples(saved(tmp_path, PLAIN.encode("cp1252"))) == EXPECTED


@pytest.mark.parametrize(
    ("row", "prediction", "reference"),
    [
        ('1,"two\nlines",Gout', "two\nlines", "Gout"),
        ('1,"said ""gout""",Gout', 'said "gout"', "Gout"),
        ('1,"classic" gout,a 5" tophus', '"classic" gout', 'a 5" tophus'),
        ("1,,Gout", "", "Gout"),
        ("1,NA,None", "NA", "None"),
        ("1,x,Gout || Podagra||", "x", ("Gout", "Podagra")),
        ('1,x,"[""Gout"", ""Podagra""]"', "x", ("Gout", "Podagra")),
        ("1,x,\"['Gout', 'Podagra']\"", "x", ("Gout", "Podagra")),
        ("1,x,[Probable] gout", "x", "[Probable] gout"),
    ],
)
def test_cells(tmp_path, row, prediction, reference):
    assert triples(saved(tmp_path, HEADER + row)) == [("1", prediction, reference)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", HEADER, "no rows"),
        ("a.csv", "id,guess,reference\n1,a,b", "no column for prediction.*'guess'.*--column"),
        ("a.csv", HEADER + "1,a,b\n2,a, b,c\n", "line 3: the header has 3 cells and this row has 4"),
        ("a.csv", HEADER + '1,"a\nb",c\n2,a\n', "line 4: the header has 3 cells and this row has 2"),
        ("a.csv", "id,prediction,reference,label\n1,a,b,1\n2,a, b,c,\n", "line 3: the header has 4"),
        ("a.csv", HEADER + '1,"a,b\n2,"c",d\n', "line 2: the quote .* is not closed"),
        ("a.csv", "id,prediction,Prediction,reference\n1,a,b,c", "same column twice"),
        (
            "a.csv",
            "id,output,response,reference\n1,a,b,c",
            "could be any of the columns 'output', 'response'",
        ),
        ("a.csv", HEADER + "1,a,b\n2,a, \n", "line 3: the reference is blank"),
        ("a.csv", HEADER + "1,a,b\n2,a,b\n1,a,b\n", "line 4: duplicate id '1', first used at line 2"),
        ("a.csv", HEADER + ",a,b\n", "line 2: the id is blank"),
        ("a.csv", HEADER + "1,a," + "b" * 1_000_001, "line 2: a cell is over the limit"),
        ("a.csv", HEADER + "1,a,b" + "," * 2000, "over the limit of 1,000 columns"),
        (
            "a.jsonl",
            RECORDS[0] + '\n{"id": 2, "predicton": "a", "reference": "b"}',
            "line 2, column 'prediction'",
        ),
        ("a.json", f"[{RECORDS[0]}, 3]", "record 2: a row must be a JSON object"),
        ("a.jsonl", '{"id": 1, "prediction": "a", "reference": []}', "line 1: the reference is blank"),
        ("a.jsonl", '{"id": 1, "prediction": "a", "reference": {"name": "b"}}', "text or a list of texts"),
        ("a.xlsx", b"PK\x03\x04 cut short", "not a readable xlsx"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "old .* or password-protected"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_doubtful_file_is_refused_with_its_place_and_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{re.escape(name)}.*{message}"):
        read_pairs(saved(tmp_path, content, name))


def test_columns_can_be_named_and_a_split_chosen(tmp_path):
    path = saved(tmp_path, "Nr,GPT,prediction,reference,split\n1,a,x,b,dev\n2,c,y,d,Test\n")
    assert triples(path, columns={"id": "nr", "prediction": "GPT"}, split="test") == [("2", "c", "d")]
    with pytest.raises(InputError, match="Its splits are 'Test', 'dev'"):
        read_pairs(path, split="train")
    with pytest.raises(InputError, match="Cannot name a column for 'guess'"):
        read_pairs(path, columns={"guess": "GPT"})


@pytest.mark.parametrize(("cases", "ids"), [("pq", ["p", "q"]), ("pp", ["2", "3"])])
def test_without_ids_rows_go_by_their_case_or_their_number(tmp_path, cases, ids):
    path = saved(tmp_path, "case_id,prediction,reference\n" + "".join(f"{case},a,b\n" for case in cases))
    assert [pair.id for pair in read_pairs(path)] == ids


def test_a_workbook_gives_ids_as_they_are_shown(tmp_path):
    rows = [
        ["Study"],
        [],
        ["id", "prediction", "reference"],
        *([name, "a", "b"] for name in (7, 8.0, datetime.date(2024, 3, 1))),
    ]
    book = workbook(Notes=[["Read me"]], Pairs=rows)
    book["Pairs"]["A4"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert [pair.id for pair in read_pairs(tmp_path / "a.xlsx")] == ["007", "8", "2024-03-01"]


def test_one_of_several_fitting_worksheets_must_be_chosen(tmp_path):
    header = ["id", "prediction", "reference"]
    workbook(First=[header, [1, "a", "b"]], Second=[header, [2, "c", "d"]]).save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="'First', 'Second' all have the columns"):
        read_pairs(tmp_path / "a.xlsx")
    assert triples(tmp_path / "a.xlsx", worksheet="second") == [("2", "c", "d")]


@pytest.mark.parametrize(
    ("cell", "cause"), [("=C2", "never calculated"), ("#REF!", "shows the error"), (10**16, "15 digits")]
)
def test_a_cell_without_a_value_matters_only_if_its_column_is_read(tmp_path, cell, cause):
    workbook(Pairs=[["id", "prediction", "reference", "other"], [1, "a", "b", cell]]).save(
        tmp_path / "a.xlsx"
    )
    assert triples(tmp_path / "a.xlsx") == [("1", "a", "b")]
    with pytest.raises(InputError, match=f"row 2, column 'other'.*{cause}"):
        read_pairs(tmp_path / "a.xlsx", columns={"prediction": "other"})


def test_a_workbook_that_unpacks_too_far_is_refused(tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as member,
    ):
        for _ in range(257):
            member.write(bytes(2**20))
    with pytest.raises(InputError, match="unpacks to over the limit of 256 MiB"):
        read_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["0,5", "1,250", "", "N/A"], [0.5, 1.25, None, None]),
        (["1.250", "−2", "1e-1", ".5"], [1.25, -2, 0.1, 0.5]),
        (["0,125", "０．５"], [0.125, 0.5]),
        (["50%", "12,5 %"], [0.5, 0.125]),
        (["1,250", "3"], "could be a decimal or 1250"),
        (["1.250", "0,5"], "could be a decimal or 1250"),
        (["50%", "40"], "has no % sign"),
        (["inf"], "not a number"),
        (["1e999"], "too large"),
    ],
)
def test_numbers(texts, expected):
    cells = [("here", text) for text in texts]
    if isinstance(expected, str):
        with pytest.raises(InputError, match=f"here: .*{expected}"):
            read_numbers(cells)
    else:
        assert read_numbers(cells) == expected


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.lists(st.text("=+-@'\",;\t\n _x0Aé\x1b\U0001f600", max_size=12).map(tidy), min_size=1, max_size=8))
@example(["=1+1", "'=1", "''@a", "-", "#N/A", "007", "_x0041_", "_x0041\x1b", "a\x1b[31m", "'plain", "TRUE"])
def test_written_text_reads_back_unchanged(suffix, texts):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"a.{suffix}")
        write_table(path, ["n", "text"], list(enumerate(texts)))
        assert [row.text("text") for row in read_table(path).rows] == texts


def test_written_text_is_never_a_formula(tmp_path):
    rows = [["=1+1"], ["+1"], ["-1"], ["@SUM(A1)"], ["\t=1"]]
    write_table(tmp_path / "a.xlsx", ["=text"], rows)
    write_table(tmp_path / "a.csv", ["=text"], rows)
    assert {cell.data_type for cell in load_workbook(tmp_path / "a.xlsx").active["A"]} == {"s"}
    assert {line[:2] for line in (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()} == {"\"'"}


def test_text_too_long_for_a_workbook_is_refused_rather_than_cut(tmp_path):
    with pytest.raises(InputError, match="row 2: an xlsx cell holds at most"):
        write_table(tmp_path / "a.xlsx", ["text"], [["a" * 40_000]])
    assert not list(tmp_path.iterdir())


def test_a_first_column_that_looks_like_ids_is_not_passed_over_in_silence(tmp_path, recwarn):
    path = tmp_path / "pairs.csv"
    path.write_text("Case,prediction,reference\n01,Gout,Gout\n02,Gout,Rabies\n")
    assert [pair.id for pair in read_pairs(path, columns={"id": "Case"})] == ["01", "02"]
    assert not recwarn
    with pytest.warns(UserWarning, match='goes by its row.*--column "id=Case"'):
        read_pairs(path)


def test_after_a_cell_of_several_lines_an_error_also_names_the_row_in_a_spreadsheet(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text(HEADER + '1,"Gout,\nor\nrabies",Gout\n\n2,Gout,\n')
    with pytest.raises(
        InputError, match=re.escape("line 6 (row 4 in a spreadsheet): the reference is blank")
    ):
        read_pairs(path)
