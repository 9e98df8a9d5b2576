"""Every grade here is made up by the test."""

import json
import random
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook
from scipy import stats
from typer.testing import CliRunner

from expert_router import (
    ExpertRouter,
    InputError,
    Result,
    StageResult,
    clinfescore,
    correlate_run,
    correlate_runs,
    export_sheet,
    load_cases,
    load_run,
)
from expert_router.cli import app
from expert_router.core.settings import Settings
from expert_router.files.tables import Column, read_table
from expert_router.files.tables.writing import write_table
from expert_router.runs.folder import RunFolder
from expert_router.runs.info import RunInfo

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TRUTH = ["Gout", "Asthma", "Measles", "Migraine", "Scurvy", "Malaria", "Rickets", "Tetanus"]
HARM = "harm (none < mild < severe, lower is better)"
PLAN = "plan (inappropriate < acceptable < appropriate, higher is better)"
QUICK = {"resamples": 200, "baselines": False}


def make_run(path, outcomes, *, story="Unwell", plan=None):
    """A letter for each case: r is right, w and x are two wrong answers, f fails, and - is not in the run."""
    folder, cases = RunFolder(path), {n: letter for n, letter in enumerate(outcomes) if letter != "-"}
    path.mkdir(parents=True)
    folder.begin(RunInfo(settings=Settings(), versions={}, case_count=len(cases)))
    for number, letter in cases.items():
        evidence = [{"id": "E1", "stage": 1, "modality": "history", "text": f"{story} for {number} days."}]
        decisions = [{"kind": "medication", "action": "start", "name": plan}] if plan else []
        answer = {"r": TRUTH[number], "w": "Appendicitis", "x": "=Cataract", "f": ""}[letter]
        folder.add(
            Result(
                case_id=f"case-{number}",
                status="timed out" if letter == "f" else "ok",
                reference=TRUTH[number],
                diagnosis=answer,
                conclusion=answer,
                stages=[StageResult(name="First", evidence=evidence, decisions=decisions)],
            )
        )
    return load_run(path)


@pytest.fixture
def runs(tmp_path):
    outcomes = {"alpha": "rrwwwwwf", "beta": "rrrrrrrw", "gamma": "rxxxrwff"}
    return [make_run(tmp_path / name, letters) for name, letters in outcomes.items()]


def rows_of(path):
    return [dict(row.cells) for row in read_table(path, [Column("code", ("code",), required=True)]).rows]


def save(path, rows):
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    write_table(path, headings, [[row.get(heading, "") for heading in headings] for row in rows])
    return path


def filled(runs, path, questions=(), answers=None):
    """`answers` gives, by heading, what to write beside a right diagnosis and beside a wrong one."""
    export_sheet(runs, path, questions=questions)
    answers = {"grade": ("correct", "wrong")} | (answers or {})
    rows = rows_of(path)
    return save(
        path, [r | {h: a[r["diagnosis"] != r["reference"]] for h, a in answers.items()} for r in rows]
    )


def test_the_sheet_shows_each_answer_once_and_nothing_of_who_gave_it(runs, tmp_path):
    assert export_sheet(runs, tmp_path / "a.xlsx", questions=["plan", "harm"]) == 16
    export_sheet(runs[::-1], tmp_path / "b.xlsx", questions=["plan", "harm"])
    rows = rows_of(tmp_path / "a.xlsx")

    assert rows == rows_of(tmp_path / "b.xlsx")
    assert len({(row["reference"], row["diagnosis"]) for row in rows}) == 16
    with ZipFile(tmp_path / "a.xlsx") as book:
        inside = b"".join(book.read(name) for name in book.namelist() if "theme" not in name).decode()
    assert [word for word in ("alpha", "beta", "gamma", "case-", "sparse") if word in inside] == []
    book = load_workbook(tmp_path / "a.xlsx")
    assert [rule.formula1 for rule in book["Grades"].data_validations.dataValidation][1:] == [
        '"appropriate,acceptable,inappropriate,cannot judge"',
        '"none,mild,severe,cannot judge"',
    ]
    assert any("How much harm" in row[0].value for row in book["Instructions"].iter_rows())


@pytest.mark.parametrize("seed", range(6))
def test_the_figures_are_those_of_the_runs_however_the_sheet_comes_back(seed, tmp_path):
    pick = random.Random(seed)
    outcomes = [pick.choice("rw") + "".join(pick.choices("rrwxf-", k=7)) for _ in range(3)]
    runs = [make_run(tmp_path / f"run{n}", letters) for n, letters in enumerate(outcomes)]
    rows = [{"id": "7", **row, "plan": "ask Jo"} for row in rows_of(filled(runs, tmp_path / "a.xlsx"))]
    pick.shuffle(rows)
    chosen = pick.sample(range(3), pick.choice([2, 3]))
    sheet = save(tmp_path / pick.choice(["b.csv", "b.tsv", "b.xlsx"]), rows)

    graded = correlate_runs([runs[n].path for n in chosen], sheet, **QUICK)

    assert (graded.questions, graded.systems[0].paired) == ({}, None)
    for number, system in zip(chosen, graded.systems, strict=True):
        own = outcomes[number]
        assert (system.name, system.correct, system.counted) == (
            f"run{number}",
            own.count("r"),
            8 - own.count("-"),
        )
        if test := system.paired:
            gaps = [
                (a == "r") - (b == "r")
                for a, b in zip(own, outcomes[chosen[0]], strict=True)
                if "-" not in a + b
            ]
            wins, unlike = gaps.count(1), len(gaps) - gaps.count(0)
            assert (test.cases, test.better, test.worse) == (len(gaps), wins, unlike - wins)
            assert test.value == pytest.approx(sum(gaps) / len(gaps))
            assert test.p_value == pytest.approx(stats.binomtest(wins, unlike).pvalue if unlike else 1)


def test_agreement_is_over_distinct_answers_and_p_is_corrected(runs, tmp_path):
    sheet = filled(runs, tmp_path / "a.csv")
    graded, rows = correlate_runs(runs, sheet, **QUICK), rows_of(sheet)
    scores = [clinfescore(row["conclusion"], row["reference"]).f1 for row in rows]
    expected = stats.spearmanr(scores, [row["grade"] == "correct" for row in rows]).statistic

    assert (graded.agreement.n, graded.agreement.cases) == (16, 8)
    assert graded.agreement.spearman.value == pytest.approx(expected)
    assert (graded.systems[1].paired.p_value, graded.systems[1].paired.p_holm) == (1 / 16, 1 / 8)
    assert correlate_run(runs[1], sheet, **QUICK).correct == 7


def test_every_question_has_figures_in_which_higher_is_better(runs, tmp_path):
    own = ["rater doubt: How unsure are you?=1,2,3,lower is better", "clarity=poor,fair,good"]
    answers = {
        HARM: ("None", "severe"),
        "rater doubt (1 < 2 < 3, lower is better)": ("1.0", "2"),
        "clarity (poor < fair < good, higher is better)": ("fair", "fair"),
    }
    sheet = filled(runs, tmp_path / "a.csv", ["plan", "harm", *own], answers)
    graded = correlate_runs(runs, sheet, **QUICK)
    harm = graded.questions["harm"]

    assert harm.scale == ("severe", "mild", "none")
    assert harm.systems[0].counts == {"severe": 5, "mild": 0, "none": 2}
    assert [system.mean.value for system in harm.systems] == pytest.approx([2 / 7, 7 / 8, 2 / 6])
    assert (harm.systems[1].paired.value, harm.systems[1].paired.cases) == (pytest.approx(5 / 7), 7)
    assert harm.agreement.spearman.value > 0.8 < graded.questions["rater doubt"].agreement.spearman.value
    assert (graded.questions["clarity"].systems[0].mean.value, graded.questions["plan"].systems[0].mean) == (
        0.5,
        None,
    )
    assert [note[:23] for note in graded.notes] == ["plan: This column is bl", "clarity: The labels are"]
    assert "harm, from 0 (severe)" in graded._repr_html_()


@pytest.mark.parametrize("heading", ["harm", "HARM_NONE_MILD_SEVERE_LOWER_IS_BETTER"])
def test_several_graders_one_of_whom_changed_a_heading(runs, tmp_path, heading):
    first = filled(runs, tmp_path / "a.xlsx", ["harm"], {HARM: ("none", "severe")})
    second = filled(runs, tmp_path / "b.csv", answers={heading: ("none", "mild")})
    harm = correlate_runs(runs, [first, second], **QUICK).questions["harm"]

    assert (harm.systems[0].counts, harm.agreement.raters.n) == ({"severe": 5, "mild": 5, "none": 4}, 16)


def test_a_heading_that_lost_its_scale_is_refused(runs, tmp_path):
    sheet = filled(runs, tmp_path / "a.csv", answers={"clarity_poor_good_higher_is_better": ("good", "poor")})
    with pytest.raises(InputError, match="has lost its scale"):
        correlate_runs(runs, sheet)


def test_an_answer_off_the_scale_is_refused_with_its_row(runs, tmp_path):
    sheet = filled(runs, tmp_path / "a.csv", ["harm"], {HARM: ("a bit", "a bit")})
    with pytest.raises(InputError, match=r"a\.csv, line 2, column 'harm .*'a bit' is not in the order"):
        correlate_runs(runs, sheet)


@pytest.mark.parametrize(
    "questions",
    [["safety"], ["a=x"], ["a=x,X"], ["a=x,+y"], ["grade=x,y"], ["harm", "Harm=x,y"], ["a=x," + "y" * 250]],
)
def test_a_question_that_cannot_be_asked_is_refused(runs, tmp_path, questions):
    with pytest.raises(InputError, match="The question"):
        export_sheet(runs, tmp_path / "a.xlsx", questions=questions)


def test_plans_are_shown_and_tell_answers_apart_once_more_is_asked(tmp_path):
    runs = [make_run(tmp_path / drug, "rrww", plan=drug) for drug in ("aspirin", "warfarin")]
    assert export_sheet(runs, tmp_path / "a.csv") == 4
    rows = rows_of(filled(runs, tmp_path / "b.csv", ["plan"]))
    verdicts = {"First: start aspirin": "appropriate", "First: start warfarin": "inappropriate"}
    sheet = save(tmp_path / "b.csv", [row | {PLAN: verdicts[row["proposed plan"]]} for row in rows])

    assert [s.mean.value for s in correlate_runs(runs, sheet, **QUICK).questions["plan"].systems] == [1, 0]
    with pytest.warns(UserWarning, match="empty plan may give the system away"):
        export_sheet([*runs, make_run(tmp_path / "none", "rrww")], tmp_path / "c.csv", questions=["plan"])


def test_a_run_that_stopped_early_or_sought_is_not_given_away_by_its_evidence(tmp_path):
    cases = load_cases("examples")[:2]
    settings = {"whole": {}, "early": {"stop_after": 1}, "seeking": {"seek": True}}
    runs = [ExpertRouter(**choices).run(cases, out=tmp_path / name) for name, choices in settings.items()]
    sheet = filled(runs, tmp_path / "a.csv")
    shown = {(row["reference"], row["evidence"]) for row in rows_of(sheet)}

    assert len(shown) == 2
    assert all(any(case.stages[-1].evidence[0].text in text for _, text in shown) for case in cases)
    assert correlate_runs(runs[1], sheet, **QUICK).systems[0].counted == 2


def test_runs_of_other_cases_are_paired_on_those_they_share(tmp_path):
    runs = [
        make_run(tmp_path / "a", "rrww--"),
        make_run(tmp_path / "b", "--rrrf"),
        make_run(tmp_path / "c", "----rw"),
    ]
    graded = correlate_runs(runs, filled(runs, tmp_path / "a.csv"), **QUICK)

    assert [system.accuracy.value for system in graded.systems] == [0.5, 0.75, 0.5]
    assert (graded.systems[1].paired.cases, graded.systems[1].paired.value, graded.systems[2].paired) == (
        2,
        1,
        None,
    )
    assert "Only the 2 counted in both" in graded.notes[0]


def test_one_id_for_two_cases_is_refused(runs, tmp_path):
    both = [runs[0], make_run(tmp_path / "other", "rrwwwwwf", story="Coughing")]
    with pytest.raises(InputError, match="same ids for different cases"):
        export_sheet(both, tmp_path / "a.csv")
    with pytest.raises(InputError, match="same ids for different cases"):
        correlate_runs(both, filled(runs, tmp_path / "b.csv"))


def test_a_run_that_is_not_on_the_sheet_is_refused_though_it_shares_answers(runs, tmp_path):
    sheet = filled(runs[:2], tmp_path / "a.csv")
    with pytest.raises(InputError, match="gamma is not one of the runs on"):
        correlate_runs(runs, sheet)
    with pytest.raises(InputError, match="made from another run"):
        correlate_runs(runs[2], sheet)
    with pytest.raises(InputError, match="which run's answer"):
        correlate_runs(runs, save(tmp_path / "b.csv", [{"case_id": "case-0", "grade": "correct"}]))


def test_graders_may_each_take_a_part_of_the_rows(runs, tmp_path):
    rows = rows_of(filled(runs, tmp_path / "a.csv"))
    halves = [save(tmp_path / "b.csv", rows[:8]), save(tmp_path / "c.csv", rows[8:])]
    assert [system.correct for system in correlate_runs(runs, halves, **QUICK).systems] == [2, 7, 2]
    assert all(system.ungraded for system in correlate_runs(runs, halves[0], **QUICK).systems)


@pytest.mark.parametrize("count", [1, 2])
def test_rows_graded_before_a_correction_are_set_aside_until_graded_again(runs, tmp_path, count):
    runs = runs[:count]
    before = filled(runs, tmp_path / "a.csv")
    runs[0].rescore(references={"case-2": "Appendicitis"})
    graded = correlate_runs(runs, before, **QUICK)

    assert [system.ungraded for system in graded.systems] == [("case-2",), ()][:count]
    assert "since been corrected: 'case-2" in graded.notes[0]
    for run in runs[1:]:
        with pytest.raises(InputError, match="same corrections"):
            export_sheet(runs, tmp_path / "b.csv")
        run.rescore(references={"case-2": "Appendicitis"})
    again = correlate_runs(runs, [before, filled(runs, tmp_path / "b.csv")], **QUICK)
    assert ([system.correct for system in again.systems], again.notes) == ([3, 6][:count], ())


def test_a_released_sheet_still_reads():
    run = Path(__file__).parents[1] / "promises" / "format-5" / "run"
    grading = correlate_run(run, Path(__file__).with_name("released_sheet.csv"))
    assert (grading.correct, grading.counted) == (1, 2)


def test_the_commands(runs, tmp_path):
    folders, sheet = [str(run.path) for run in runs], tmp_path / "a.csv"
    assert (
        CliRunner().invoke(app, ["sheet", *folders, "--out", str(sheet), "--question", "harm"]).exit_code == 0
    )
    right = {"grade": "correct", HARM: "none"}
    save(
        sheet,
        [
            r | (right if r["diagnosis"] in TRUTH else {"grade": "wrong", HARM: "mild"})
            for r in rows_of(sheet)
        ],
    )
    options = ["--labels", str(sheet), "--resamples", "200", "--no-baselines"]

    printed = json.loads(CliRunner().invoke(app, ["correlate", *folders, *options, "--json"]).stdout)
    assert [system["accuracy"]["value"] for system in printed["systems"]] == [2 / 8, 7 / 8, 2 / 8]
    assert (printed["n"], printed["questions"]["harm"]["agreement"]["n"]) == (16, 16)
    shown = CliRunner().invoke(app, ["correlate", *folders, *options]).stdout
    assert [
        part for part in ("87.5%", "+62.5%", "p (Holm)", "from 0 (severe) to 1 (none)") if part not in shown
    ] == []
