import json

import pytest
from model_server import Answer, agreeable

from expert_router import Case, ExpertRouter, InputError, compare, load_run


def test_the_command_shows_who_was_consulted_and_gives_the_same_results_every_time(command, tmp_path):
    first = command("run", "examples", "--out", "one", "--explain", PYTHONHASHSEED="1")
    second = command("run", "examples", "--out", "two", PYTHONHASHSEED="2")

    assert first.returncode == second.returncode == 0
    for expected in (
        "cardiology",
        "is a candidate (knowledge base, ",
        "top-10",
        "ClinFEScore",
        "per stage",
    ):
        assert expected in first.stdout
    for name in ("results.jsonl", "summary.json"):
        assert (tmp_path / "one" / name).read_bytes() == (tmp_path / "two" / name).read_bytes()


def test_the_first_run_shows_the_idea_on_one_screen(command, tmp_path):
    done = command("run", "examples", "--out", "first", COLUMNS="80")

    lines = (done.stdout + done.stderr).splitlines()
    assert len(lines) <= 40 and max(map(len, lines)) <= 80
    first = load_run(tmp_path / "first").results[0]
    for stage in first.stages:
        assert ", ".join(stage.experts) in done.stdout
    assert f"diagnosis: {first.diagnosis}" in done.stdout and "exact concept" in done.stdout


def test_the_folder_has_the_promised_keys_and_opens_again(examples, tmp_path):
    run = ExpertRouter().run(examples[:2], tmp_path, progress=False)

    line = json.loads((tmp_path / "results.jsonl").read_text().splitlines()[0])
    assert {"case_id", "status", "reference", "diagnosis", "conclusion", "differential"} <= line.keys()
    assert {"name", "experts", "differential"} <= line["stages"][0].keys()
    assert {"calls", "prompt_tokens", "completion_tokens", "cost"} <= line["usage"].keys()
    info = json.loads((tmp_path / "run.json").read_text())
    assert info["format_version"] == 7
    assert {"package", "hpo", "mondo", "prompts"} <= info["versions"].keys()
    again = load_run(tmp_path)
    assert (again.results, again.summary) == (run.results, run.summary)
    assert again.rescore() == run.summary


@pytest.mark.parametrize(("strategy", "experts"), [("sparse", 3), ("dense", 17), ("single", 1)])
def test_empty_stages_do_not_count_towards_experts_per_stage(tmp_path, strategy, experts):
    cases = [Case(id="1", stages=["Fever.", "", "Cough."])]
    summary = ExpertRouter(strategy=strategy).run(cases, tmp_path, progress=False).summary

    assert summary.experts_per_stage == experts
    assert summary.figures is None


def test_a_failed_case_keeps_its_cause_and_its_place_in_the_totals(panel, server, tmp_path):
    refusal = Answer(status=400, error={"message": "the gremlins"})
    server.respond = lambda request: refusal if "DOOMED" in request.prompt else agreeable(request)
    cases = [
        Case(id="fails", reference="Frostbite", stages=["Numb toes.", "DOOMED"]),
        Case(id="right", reference=["Chilblains", "frostbite"], stages=["Numb toes.", "Blisters."]),
        Case(id="unlabelled", stages=["Numb fingers."]),
    ]
    run = panel().run(cases, tmp_path, progress=False)

    assert [result.case_id for result in run.results] == ["fails", "right", "unlabelled"]
    assert "the gremlins" in run.results[0].status
    assert [bool(stage.differential) for stage in run.results[0].stages] == [True, False]
    figures = run.summary.figures
    # Two cases begin alike, so the slower one may find its replies in the cache.
    sent = run.summary.usage.calls - run.summary.usage.cached
    assert (run.summary.cases, run.summary.failed, sent) == (3, 1, len(server.requests))
    assert (figures.cases, figures.final.top_1, figures.correct, figures.not_scored) == (2, 0.5, 0.5, 1)
    assert [stage.accuracy.top_1 for stage in figures.stages] == [1.0, 0.5]


def test_the_command_exits_1_when_a_case_fails(command, server):
    server.respond = lambda request: "I would rather not."
    done = command(
        "run", "examples", "--limit", 1, "--out", "run", "--model", "openai/x", "--api-base", server.url
    )

    assert done.returncode == 1
    assert "no usable reply" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_command_exits_2_on_bad_input(command):
    done = command("run", "missing.jsonl", "--out", "run")

    assert (done.returncode, done.stdout) == (2, "")
    assert "missing.jsonl" in done.stderr


def test_other_peoples_files_are_never_overwritten(examples, tmp_path):
    (tmp_path / "results.jsonl").write_text("mine")
    with pytest.raises(InputError, match="already holds"):
        ExpertRouter().run(examples, tmp_path)
    assert (tmp_path / "results.jsonl").read_text() == "mine"


def test_repeated_ids_are_refused(examples, tmp_path):
    with pytest.raises(InputError, match="example-1"):
        ExpertRouter().run(examples[:1] * 2, tmp_path)


def test_a_newer_format_says_to_upgrade(tmp_path):
    (tmp_path / "run.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="Upgrade"):
        load_run(tmp_path)


def test_help_and_import_load_nothing_heavy(command):
    done = command("--help", PYTHONPROFILEIMPORTTIME="1")

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "expert_router.cli" in imported
    assert imported.isdisjoint({"torch", "litellm", "langgraph", "scipy"})


def test_a_comparison_says_when_the_arms_stopped_at_different_stages(examples, tmp_path):
    runs = [ExpertRouter(stop_after=n).run(examples[:1], tmp_path / str(n), progress=False) for n in (1, 2)]

    assert any("same evidence" in note for note in compare(*runs).notes)
