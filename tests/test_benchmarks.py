"""The scripts in benchmarks/ import, answer --help, and do no work unasked."""

import runpy
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent.parent / "benchmarks"
SHARED = {"labelled_pairs", "markdown_table", "scripted_server", "training_data", "weights_output"}
SCRIPTS = sorted({path.stem for path in FOLDER.glob("*.py")} - SHARED)


@pytest.fixture
def exit_code(tmp_path, monkeypatch):
    def run(script, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("EXPERT_ROUTER_CACHE", str(tmp_path))
        monkeypatch.syspath_prepend(FOLDER)
        monkeypatch.setattr(sys, "argv", [script, *arguments])
        with pytest.raises(SystemExit) as ended:
            runpy.run_path(str(FOLDER / f"{script}.py"), run_name="__main__")
        assert list(tmp_path.iterdir()) == []
        return ended.value.code

    return run


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_script_answers_help(exit_code, capsys, script):
    assert exit_code(script, "--help") == 0
    assert capsys.readouterr().out.startswith("usage:")


@pytest.mark.parametrize("script", [script for script in SCRIPTS if script.startswith("fit_")])
def test_a_fit_that_could_not_be_written_is_not_begun(exit_code, capsys, script):
    assert exit_code(script, "--out", "missing/weights.json") == 2
    assert "folder that exists" in capsys.readouterr().err
