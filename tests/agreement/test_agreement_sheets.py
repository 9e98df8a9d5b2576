import json

import pytest
from openpyxl import load_workbook
from scipy import stats
from typer.testing import CliRunner

from expert_router import ExpertRouter, InputError, Result, StageResult, clinfescore, load_cases, load_run
from expert_router.cli import app
from expert_router.core.settings import Settings
from expert_router.files.tables import read_table
from expert_router.files.tables.writing import write_table
from expert_router.runs.folder import RunFolder
from expert_router.runs.info import RunInfo
from expert_router.runs.sheets import correlate_run, export_sheet, score_run

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# The diagnosis, its reference, and a made-up grade.
ANSWERS = [
    ("Gout", "Gout", "correct"),
    ("Heart attack", "Myocardial infarction", "correct"),
    ("Asthma", "Asthma and scurvy", "partly"),
    ("Migraine", ("Appendicitis", "Typhlitis"), "wrong"),
    ("=1+1", "Measles", "wrong"),
]
GRADES = {diagnosis: grade for diagnosis, _, grade in ANSWERS}


def make_run(path, answers=ANSWERS, **settings):
    folder = RunFolder(path)
    path.mkdir()
    folder.begin(
        RunInfo(settings=Settings(**settings), versions={}, cases_hash="", case_count=len(answers) + 1)
    )
    stage = StageResult(
        name="First", evidence=[{"id": "E1", "stage": 1, "modality": "history", "text": "Unwell for a week."}]
    )
    for number, (diagnosis, reference, _) in enumerate(answers):
        folder.add(
            Result(
                case_id=f"case-{number}",
                reference=reference,
                diagnosis=diagnosis,
                conclusion=diagnosis,
                stages=[stage],
            )
        )
    folder.add(Result(case_id="lost", status="timed out", reference="Gout"))
    return load_run(path)


@pytest.fixture
def run(tmp_path):
    return make_run(tmp_path / "run")


def graded(run, path, grades=GRADES):
    """Export a sheet, then fill it in and sort it as a grader might."""
    export_sheet(run, path)
    sheet = read_table(path, worksheet="Grades")
    rows = [{**row.cells, "grade": grades.get(row.text("diagnosis"), "")} for row in sheet.rows]
    write_table(path, sheet.headings, sorted((list(row.values()) for row in rows), key=lambda row: row[2]))
    return path


def test_the_sheet_is_shuffled_blind_and_inert(run, tmp_path):
    with pytest.warns(UserWarning, match="failed: 'lost'"):
        assert export_sheet(run, tmp_path / "a.xlsx") == 5
    book = load_workbook(tmp_path / "a.xlsx")
    cells = [cell for row in book["Grades"].iter_rows() for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert not any("case-" in cell.value or "sparse" in cell.value for cell in cells)
    assert "history: Unwell for a week." in [cell.value for cell in cells]
    assert book["Grades"].data_validations.dataValidation[0].formula1 == '"correct,partly,wrong,cannot judge"'
    assert book.sheetnames == ["Grades", "Instructions"]

    def order(name, seed):
        export_sheet(run, tmp_path / name, seed=seed)
        return [row.text("diagnosis") for row in read_table(tmp_path / name).rows]

    assert order("b.csv", 1) == order("c.csv", 1) != order("d.csv", 2)


def test_a_sheet_is_never_overwritten(run, tmp_path):
    before = graded(run, tmp_path / "a.csv").read_bytes()
    with pytest.raises(InputError, match="exists"):
        export_sheet(run, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == before


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
def test_the_round_trip(run, tmp_path, name):
    grading = correlate_run(run.path, graded(run, tmp_path / name))
    assert (grading.correct, grading.counted, grading.failed, grading.ungraded) == (2, 6, ("lost",), ())
    assert grading.accuracy.ci == pytest.approx(tuple(stats.binomtest(2, 6).proportion_ci(method="wilson")))
    scores = [clinfescore(diagnosis, reference).f1 for diagnosis, reference, _ in ANSWERS]
    assert grading.agreement.pearson.value == pytest.approx(stats.pearsonr(scores, [2, 2, 1, 0, 0]).statistic)


def test_ungraded_rows_are_named(run, tmp_path):
    sheet = graded(run, tmp_path / "a.csv", GRADES | {"Gout": "", "Migraine": "Cannot judge"})
    grading = correlate_run(run, sheet)
    assert (grading.accuracy.value, grading.ungraded) == (1 / 4, ("case-0", "case-3"))
    assert "between 16.7% and 50.0%" in grading.notes[0]


def test_several_graders_need_a_majority(run, tmp_path):
    sheets = [graded(run, tmp_path / "a.csv"), graded(run, tmp_path / "b.xlsx", GRADES | {"Gout": "partly"})]
    grading = correlate_run(run, sheets)
    assert (grading.correct, grading.agreement.raters.n) == (1, 5)
    assert "evenly split: 'case-0'" in grading.notes[0]
    assert correlate_run(run, [*sheets, graded(run, tmp_path / "c.csv")]).correct == 2


def test_another_scale_by_case_id_needs_to_be_told_what_is_correct(run, tmp_path):
    write_table(tmp_path / "a.csv", ["case_id", "rating"], [[f"case-{n}", 5 - n] for n in range(5)])
    assert correlate_run(run, tmp_path / "a.csv").accuracy is None
    assert correlate_run(run, tmp_path / "a.csv", correct_from=3).correct == 3


@pytest.mark.parametrize("change", [{"top_k": 5}, {"answers": [("Pseudogout", "Gout", ""), *ANSWERS[1:]]}])
def test_a_sheet_of_another_run_is_refused(run, tmp_path, change):
    with pytest.raises(InputError, match="made from another run"):
        correlate_run(make_run(tmp_path / "other", **change), graded(run, tmp_path / "a.csv"))


def test_codes_sorted_apart_from_their_rows_are_refused(run, tmp_path):
    sheet = read_table(graded(run, tmp_path / "a.csv"))
    rows = [list(row.cells.values()) for row in sheet.rows]
    rows[0][0], rows[1][0] = rows[1][0], rows[0][0]
    write_table(tmp_path / "a.csv", sheet.headings, rows)
    with pytest.raises(InputError, match="sorted without the others"):
        correlate_run(run, tmp_path / "a.csv")


def test_an_untouched_sheet_is_refused(run, tmp_path):
    assert CliRunner().invoke(app, ["sheet", str(run.path), "--out", str(tmp_path / "a.xlsx")]).exit_code == 0
    with pytest.raises(InputError, match="No answer is graded"):
        correlate_run(run, tmp_path / "a.xlsx")


def test_constant_grades_still_give_the_accuracy(run, tmp_path):
    sheet = graded(run, tmp_path / "a.csv", dict.fromkeys(GRADES, "correct"))
    arguments = ["correlate", str(run.path), "--labels", str(sheet)]
    printed = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    assert (printed["accuracy"]["value"], printed["spearman"]) == (5 / 6, None)
    assert "constant" in printed["notes"][0]
    assert "accuracy: 83.3%" in CliRunner().invoke(app, arguments).stdout


def test_a_failed_case_is_not_scored_and_stays_in_the_totals(run):
    result = CliRunner().invoke(app, ["score", str(run.path), "--json"])
    lost = json.loads(result.stdout.splitlines()[-1])
    assert (lost["id"], lost["f1"], lost["verdict"], result.exit_code) == ("lost", None, "not scored", 1)
    assert "timed out" in lost["note"]
    assert "6 in all" in result.stderr


def test_a_real_run_goes_round(tmp_path):
    run = ExpertRouter().run(load_cases("examples")[:3], out=tmp_path / "run")
    sheet = graded(run, tmp_path / "a.xlsx", {result.diagnosis: "correct" for result in run.results})
    assert correlate_run(tmp_path / "run", sheet).accuracy.value == 1
    assert list(score_run(run).values()) == [grade.score for grade in run.grades]
