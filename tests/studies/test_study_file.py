"""A study file that cannot be used is refused before anything is sent or written."""

from pathlib import Path

import pytest
from ward_study import write_cases, write_study

from expert_router import InputError, run_study

CASES = 'cases = "examples"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "names no cases"),
        ("cases = [", "not valid TOML"),
        ("cases = [3]", "needs a source"),
        ('cases = "absent.csv"', r"cases: .*absent\.csv"),
        ('cases = ["examples", "examples"]', "two sets of cases are called 'examples'"),
        ('cases = [{ source = "examples", limt = 3 }]', "Did you mean 'limit'"),
        ('cases = [{ source = "examples", ids = ["nobody"] }]', "no case 'nobody'"),
        (CASES + "limit = 0", "limit is 0"),
        (CASES + "limit = true", "limit is True"),
        (CASES + 'split = "train"', "split is 'train'"),
        (CASES + 'model = "openai/x"', r"belongs under \[settings\] or \[grid\]"),
        (CASES + "[setings]", "Did you mean 'settings'"),
        (CASES + "[grid]\nlimit = 3", "Move it above the first heading"),
        (CASES + "[grid]\ntopk = [1]", "Did you mean 'top_k'"),
        (CASES + "[grid]\ntop_k = []", "top_k has no value"),
        (CASES + "[grid]\ntop_k = [1, 0]", "top_k is 0"),
        (CASES + '[grid]\nstrategy = ["sprase"]', "strategy is 'sprase'"),
        (CASES + '[grid]\nstrategy = ["debate"]', "needs a model"),
        (CASES + "[grid]\ntemperature = [0, 1]", "params"),
        (CASES + '[grid]\nmodel = [{ name = "x" }]', "needs its model"),
        (CASES + "[grid]\nconcurrency = [1, 2]", "does not make another arm"),
        (CASES + "[settings]\ntop_k = 2\n[grid]\ntop_k = [1]", "under both"),
        (CASES + '[settings]\napi_key = "x"', "Keys belong in the environment"),
        (CASES + "[settings]\nlimits = { prices = { other = [1, 2] } }", "which no arm uses"),
        (CASES + "[arms.a]\nlimits = { max_cost = 1 }", r"\[arms\.a\]: max_cost is one for the whole study"),
        (CASES + '[arms.a]\njudge_model = "openai/x"', "one for the whole study"),
        (CASES + "[arms.a]\ntop_k = 99", r"\[arms\.a\]: top_k is 99"),
        (CASES + "[arms.gpt-4.1]", "put it in quotes"),
        (CASES + "[settings]\nmax_cost = 4", r"under \[settings\.limits\]"),
        (CASES + "[limits]\nmax_cost = 4", r"Head it \[settings\.limits\]"),
        (CASES + "[arms]\na = 1", "should be a table"),
        (CASES + '[arms.""]', "a name should be"),
        (CASES + 'baseline = "dense"', "none of the arms: 'sparse'"),
        (CASES + 'without = "names-answer"', "Choose from: names_answer"),
        (CASES + f"[grid]\nseed = {[*range(99)]}\nstop_after = {[*range(1, 99)]}", "over the limit of 1,000"),
    ],
)
def test_a_fault_is_named_with_its_file(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(text)

    with pytest.raises(InputError, match=message) as raised:
        run_study(tmp_path / "study.toml", tmp_path / "out")

    assert "study.toml" in str(raised.value)
    assert not (tmp_path / "out").exists()


def test_a_fault_of_the_last_arm_comes_before_the_first_request(tmp_path, server):
    grid = '[grid]\nmodel = ["openai/large", "openai/unpriced"]'
    file = write_study(tmp_path, server, grid, limits='max_cost = 9, prices = { "openai/large" = [1, 1] }')

    with pytest.raises(InputError, match="price of openai/unpriced"):
        run_study(file, tmp_path / "out")
    assert server.requests == []


def test_paths_count_from_the_files_folder_however_it_was_saved(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    write_cases(folder, count=2)
    text = (
        'cases = [{ source = "north.csv", name = "Süd", stages = ["history"] }]\r\n[grid]\r\ntop-k = [1]\r\n'
    )
    (folder / "study.toml").write_bytes(text.encode("utf-8-sig"))
    monkeypatch.chdir(tmp_path)

    [arm] = run_study("project/study.toml", "out", progress=False).sets["Süd"].arms

    assert (Path(arm.runs[0]).parts, arm.consultations) == (("out", "sud", "sparse"), 1)


@pytest.mark.parametrize("name", ["knowledge", "local_model"])
def test_the_benchmarks_study_files_are_sound(name, tmp_path, public_data):
    file = Path(__file__).parents[2] / "benchmarks" / f"{name}.toml"

    assert (run_study(file, tmp_path / "out", dry_run=True, progress=False).calls == 0) == (
        name == "knowledge"
    )
