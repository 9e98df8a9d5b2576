"""A study's folder and a run's corrections, each in format 1. Never change the fixture."""

import shutil
from pathlib import Path

import pytest

from expert_router import load_run, run_study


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
