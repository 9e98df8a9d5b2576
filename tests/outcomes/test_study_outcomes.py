"""A study whose arms predict outcomes."""

import csv
import json
import re

import offline_chromium
import pytest
from model_server import ModelServer, agreeable

from expert_router import InputError, load_run, run_study

GRID = """
task = ["readmission", "Sepsis"]
leave_out = [[], ["laboratory"]]
[arms."<i>late</i>"]
one_stage = true
"""


def respond(request):
    """The laboratory tells the readmission, and misleads on sepsis."""
    if "Will " not in request.prompt:
        return agreeable(request)
    found = re.findall(r"Lactate (\d)", request.prompt)
    risk = int(found[-1]) / 10 if found else 0.5
    return {"answer": "yes" if risk >= 0.5 else "no", "risk": risk, "explanation": "It fits."}


def write_cases(path):
    cases = [
        {
            "id": f"bed-{n}",
            "reference": "gout",
            "stages": [
                {"name": "ward", "evidence": [{"modality": "history", "text": f"Fever for {n + 2} days."}]},
                {"name": "tests", "evidence": [{"modality": "laboratory", "text": f"Lactate {n + 1}."}]},
            ],
            "outcomes": {
                "readmission": {"question": "Will they return?", "happened": n >= 3},
                "sepsis": {"question": "Will they get sepsis?", "happened": n < 2},
            },
        }
        for n in range(6)
    ]
    path.write_text(json.dumps(cases))


@pytest.fixture(scope="module")
def served():
    with ModelServer() as running:
        running.respond = respond
        yield running


@pytest.fixture(scope="module")
def study(tmp_path_factory, served):
    folder = tmp_path_factory.mktemp("study")
    write_cases(folder / "ward.json")

    def run(grid, out="out", top="", **options):
        settings = f'[settings]\nmodel = "openai/scripted"\napi_base = "{served.url}"\n'
        strategy = 'strategy = "single"\n' * ("strategy = [" not in grid)
        (folder / "study.toml").write_text(f'cases = "ward.json"\n{top}\n{settings}{strategy}[grid]\n{grid}')
        return run_study(folder / "study.toml", folder / out, progress=False, **options)

    return run


@pytest.fixture(scope="module")
def done(study):
    return study(GRID)


def test_each_task_is_a_set_whose_arms_are_tested_among_themselves(done):
    assert list(done.sets) == ["ward, readmission", "ward, sepsis"]
    for comparison, aurocs in zip(done.sets.values(), ([1, 0.5, 1], [0, 0.5, 0]), strict=True):
        assert [arm.name for arm in comparison.arms] == ["single", "single without laboratory", "<i>late</i>"]
        assert [arm.against for arm in comparison.arms] == [None, "single", "single"]
        assert [arm.auroc.value for arm in comparison.arms] == aurocs
        assert {load_run(arm.runs[0]).info.settings.task for arm in comparison.arms} == {comparison.task}
    with (done.path / "table.csv").open(encoding="utf-8-sig") as file:
        rows = [(row["task"], row["events"], row["auroc"]) for row in csv.DictReader(file)]
    assert rows[::3] == [("readmission", "3", "1.0"), ("sepsis", "2", "0.0")]
    assert "ward, sepsis (n = 6, 2 with the outcome): AUROC" in (done.path / "table.md").read_text()
    assert "Predicting readmission and sepsis." in (done.path / "table.tex").read_text()


def test_the_page_draws_the_baselines_and_lists_the_risks_that_differ(study, done):
    if not offline_chromium.PROGRAM:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    for arm in done.sets["ward, sepsis"].arms:
        run = load_run(arm.runs[0])
        results = [r.model_copy(update={"baselines": {"SOFA": n % 3 / 4}}) for n, r in enumerate(run.results)]
        (run.path / "results.jsonl").write_text("".join(r.model_dump_json() + "\n" for r in results))
        run.rescore()
    study(GRID)
    with sync_playwright() as playwright:
        page, errors = offline_chromium.launch(playwright).new_page(), []
        page.on("pageerror", errors.append)
        page.goto((done.path / "index.html").as_uri())
        assert page.locator("figure").count() == 8
        assert page.locator("svg a.model-baseline:not([href])").count() == 4
        assert page.locator("#tables th", has_text="SOFA").count() == 2
        assert page.locator("main i").count() == 0
        page.get_by_text("where the risks differ").first.click()
        page.get_by_text("Their risks are 10 points or more apart on 5 of 6 cases.").wait_for()
        first = page.locator(".differing tbody tr").first.inner_text()
        assert first.split() == ["bed-0", "did", "not", "happen", "10%", "50%"]
        assert not errors


def test_reordering_or_dropping_a_task_costs_nothing(study, done, served):
    sent = len(served.requests)
    again = study(GRID.replace('["readmission", "Sepsis"]', '["sepsis"]'))
    assert len(served.requests) == sent
    assert [arm.runs for arm in again.sets["ward, sepsis"].arms] == [
        arm.runs for arm in done.sets["ward, sepsis"].arms
    ]


def test_diagnosis_can_stand_beside_an_outcome(study):
    both = study('task = ["diagnosis", "sepsis"]', "both", "limit = 3")
    diagnosis, sepsis = (comparison.arms[0] for comparison in both.sets.values())
    assert list(both.sets) == ["ward", "ward, sepsis"]
    assert (diagnosis.auroc, sepsis.correct, sepsis.against) == (None, None, None)
    table = (both.path / "table.md").read_text()
    assert "ward (n = 3): correct" in table
    assert "ward, sepsis (n = 3, 2 with the outcome): AUROC" in table


def test_examples_and_calibrations_are_found_beside_the_file(study, done):
    grid = 'task = "sepsis"\nstrategy = ["single", "few-shot"]\nexamples = "ward.json"'
    assert study(grid, "examples", dry_run=True).calls == 12
    with pytest.raises(InputError, match=re.escape(str(done.path.parent / "absent.json"))):
        study('task = "sepsis"\ncalibration = "absent.json"', "calibrated", dry_run=True)


def test_a_task_that_is_no_name_is_refused(study):
    with pytest.raises(InputError, match=r"\[grid\]: task is 3"):
        study("task = [3]", "refused")
