"""A study's folder, corrections and a sheet of two runs, with made-up grades. Never change the fixture."""

import shutil
from pathlib import Path

import pytest

from expert_router import correlate_runs, load_run, run_study


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(Path(__file__).with_name("study-1"), tmp_path / "stored"))


def test_corrected_references_open_whole(stored):
    run = load_run(stored / "out" / "examples" / "alone")

    [correction] = run.corrections
    assert (correction.case_id, correction.reason) == ("example-1", "An example")
    assert run.results[0].reference == correction.now == ("Botulism", "Tetanus") != correction.was


def test_a_study_finds_its_runs_again(stored):
    before = {file: file.read_bytes() for file in stored.rglob("results.jsonl")}

    study = run_study(stored / "study.toml", stored / "out", progress=False)

    assert [Path(arm.runs[0]).name for arm in study.sets["examples"].arms] == ["sparse", "alone"]
    assert {file: file.read_bytes() for file in stored.rglob("results.jsonl")} == before


def test_a_sheet_of_two_runs_reads_back(stored):
    graded = correlate_runs(sorted(stored.glob("out/examples/*")), stored / "sheet.csv")

    assert [(system.correct, system.counted) for system in graded.systems] == [(1, 2), (1, 2)]
    assert [system.mean.value for system in graded.questions["harm"].systems] == [0.5, 0.5]
