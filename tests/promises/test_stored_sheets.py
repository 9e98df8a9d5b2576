"""Filled grading sheets still read back. The cases and the grades are made up. Never change the fixtures.

The first release wrote those in sheets-1, from the run in format-1. Those in sheets-2 hold two runs, their
plans and three further questions.
"""

import shutil
from pathlib import Path

import pytest

from expert_router import correlate_run, correlate_runs

HERE = Path(__file__).parent

pytestmark = [
    pytest.mark.filterwarnings("ignore::UserWarning"),
    pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"]),
]


def test_a_sheet_of_the_first_release_reads_back(tmp_path, name):
    run = shutil.copytree(HERE / "format-1" / "run", tmp_path / "run")

    grading = correlate_run(run, HERE / "sheets-1" / name)

    assert (grading.correct, grading.counted, grading.failed) == (1, 2, ("example-2",))


def test_a_sheet_of_two_runs_with_plans_and_questions_reads_back(tmp_path, name):
    stored = shutil.copytree(HERE / "sheets-2", tmp_path / "stored")

    graded = correlate_runs([stored / "first", stored / "second"], stored / name, baselines=False)

    assert [(s.correct, s.counted, s.failed) for s in graded.systems] == [(2, 3, ("gums",)), (2, 3, ())]
    assert {question: [s.counts for s in asked.systems] for question, asked in graded.questions.items()} == {
        "plan": [
            {"inappropriate": 1, "acceptable": 0, "appropriate": 1},
            {"inappropriate": 0, "acceptable": 1, "appropriate": 2},
        ],
        "harm": [{"severe": 1, "mild": 0, "none": 1}, {"severe": 0, "mild": 1, "none": 2}],
        "delay": [{"days": 1, "hours": 0, "none": 1}, {"days": 1, "hours": 0, "none": 2}],
    }
    assert graded.questions["delay"].scale == ("days", "hours", "none")
