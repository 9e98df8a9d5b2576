"""Running a study: its grid, its one cache, cap and estimate, and going on."""

import json
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import pytest
from model_server import Answer, ModelServer, agreeable, opinion
from ward_study import GRID, PRICES, read_rows, respond, write_cases, write_study

from expert_router import InputError, LimitError, ModelError, compare, load_cases, load_run, run_study

ARMS = ["single", "sparse k=1", "sparse k=3", "adaptive k=1", "adaptive k=3", "no-memory"]
TWO = '[grid]\nmodel = ["openai/large", "openai/small"]\ntop_k = [1]\n'
NORTH = 'cases = "north.csv"'
PAPER = Path(__file__).parents[2] / "studies" / "paper.toml"


@pytest.fixture
def study(tmp_path, server):
    server.respond = respond
    return lambda *parts, dry_run=False, **named: run_study(
        write_study(tmp_path, server, *parts, **named), tmp_path / "out", dry_run=dry_run, progress=False
    )


def names(done):
    return [arm.name for arm in next(iter(done.sets.values())).arms]


def test_two_sets_two_models_and_six_arms_are_killed_resumed_and_then_free(tmp_path, server, command):
    file, out, midway = write_study(tmp_path, server), tmp_path / "out", threading.Event()

    def watched(request):
        if "south" in request.prompt and request.role == "chair":
            midway.set()
        return respond(request)

    server.respond = watched
    with subprocess.Popen([sys.executable, "-m", "expert_router", "study", file, "--out", out]) as process:
        assert midway.wait(500)
        process.kill()
    assert not (out / "table.csv").exists()
    sent_before = len(server.requests)

    resumed = command("study", file, "--out", out)

    assert resumed.returncode == 0, resumed.stderr
    assert not any("north" in request.prompt for request in server.requests[sent_before:])
    times = Counter(json.dumps(request.body, sort_keys=True) for request in server.requests)
    assert times.total() - len(times) <= 8, "only those in flight at the kill are sent twice"
    rows = read_rows(out / "table.csv")
    assert [(row["set"], row["arm"]) for row in rows] == [
        (cases, f"{model} {arm}")
        for cases in ("north", "south")
        for model in ("large", "small")
        for arm in ARMS
    ]
    assert [float(row["correct"]) for row in rows[:12]] == [
        0.75,
        1,
        1,
        0.75,
        0.75,
        1,
        0.25,
        0.5,
        0.5,
        0.25,
        0.25,
        0.5,
    ]
    assert [float(row["calls"]) for row in rows[:6]] == [1, 3, 7, 2, 2, 7]
    assert [row["against"] for row in rows[5:8]] == ["large single", "large single", "small single"]
    assert len(list(out.glob("*/*/report.html"))) == 24
    assert "small adaptive k=3" in resumed.stdout

    tables, sent = [file.read_bytes() for file in sorted(out.glob("table.*"))], len(server.requests)
    run_study(file, out, progress=False)
    assert len(server.requests) == sent
    assert [file.read_bytes() for file in sorted(out.glob("table.*"))] == tables


def test_an_arm_added_later_costs_only_itself_and_a_renamed_one_nothing(study, server):
    first = study('[grid]\nmodel = "openai/large"\ntop_k = 1', NORTH, "")
    sent = len(server.requests)
    assert (names(first), first.paid.calls) == (["sparse"], sent)

    assert study(TWO, NORTH, dry_run=True).calls == 12
    second = study(TWO, NORTH)
    assert names(second) == ["large sparse", "small sparse"]
    assert [request.body["model"] for request in server.requests[sent:]] == ["small"] * 12

    third = study(TWO + '[arms.ours]\nmodel = "openai/large"', NORTH)
    assert (names(third), len(server.requests)) == (["ours", "small sparse"], sent + 12)
    assert third.sets["north"].arms[0].runs == first.sets["north"].arms[0].runs


def test_arms_share_replies_and_each_shows_what_it_would_cost_alone(study):
    done = study('[grid]\nmodel = ["openai/large", "openai/small"]\nmemory = [true, false]', NORTH)

    assert names(done)[:2] == ["large sparse", "large sparse no memory"]
    arms = done.sets["north"].arms
    assert [arm.calls for arm in arms] == [7] * 4
    assert done.paid.calls <= 4 * 4 * 7 - 2 * 4 * 3
    assert done.paid.cost < 4 * sum(arm.cost for arm in arms)


def test_one_cap_holds_over_all_arms_and_tries(study, server, tmp_path):
    for _ in range(2):
        with pytest.raises(LimitError, match="18 of 18"), pytest.warns(match="1 of its 2 runs are missing"):
            study(TWO, NORTH, "max_calls = 18")
        assert len(server.requests) == 18
    assert [row["arm"] for row in read_rows(tmp_path / "out" / "table.csv")] == ["large sparse"]
    assert "unfinished" in (tmp_path / "out" / "table.md").read_text()

    with pytest.raises(LimitError):
        study(TWO.replace('"openai/large", ', ""), NORTH, "max_calls = 18")
    assert study(TWO, NORTH, "max_calls = 24").paid.calls == len(server.requests) == 24
    assert "unfinished" not in (tmp_path / "out" / "table.md").read_text()


def test_the_cap_on_cost_is_the_whole_studys(study, tmp_path):
    dear = 'max_tokens = 100, prices = { "openai/large" = [1000, 0], "openai/small" = [1000, 0] }'
    with pytest.raises(LimitError, match="max_cost"):
        study(TWO, NORTH, f"max_cost = 14, {dear}")
    paid = [sum(call.cost for call in load_run(run).ledger()) for run in sorted(tmp_path.glob("out/north/*"))]

    assert 0 < paid[1] < paid[0] < sum(paid) <= 14


def test_one_estimate_sends_and_writes_nothing(study, server, tmp_path):
    with pytest.warns(match="max_calls is 5, so it may stop early"):
        usage = study(TWO, limits=f"max_calls = 5, {PRICES}", dry_run=True)

    assert (usage.calls, usage.cost > 0) == (2 * 2 * 4 * 3, True)
    assert (server.requests, (tmp_path / "out").exists()) == ([], False)


def test_seeds_are_repeats_of_one_arm_unless_they_change_nothing(tmp_path):
    (tmp_path / "s.toml").write_text(
        'cases = "examples"\nlimit = 2\n'
        '[grid]\nstrategy = ["random", "single"]\nseed = [0, 1]\nmemory = [true, false]'
    )
    arms = run_study(tmp_path / "s.toml", tmp_path / "out", progress=False).sets["examples"].arms

    assert [(arm.name, arm.repeats) for arm in arms] == [
        ("random", 2),
        ("random no memory", 2),
        ("single", 1),
    ]


def test_the_tests_of_all_sets_are_corrected_together(study, tmp_path):
    for name in ("north", "south"):
        write_cases(tmp_path, name, 9)
    rows = study(TWO).to_frame()

    assert list(rows.correct_p[[1, 3]]) == [0.5, 0.5]
    assert list(rows.correct_p_holm[[1, 3]]) == [1, 1]


def test_a_baseline_is_that_of_each_model_and_leads_are_tested_within_a_strategy(study):
    grid = '[grid]\nmodel = ["openai/large", "openai/small"]\nstrategy = ["single", "fixed"]\ntop_k = 1\n'
    top = f"{NORTH}\nlimit = 1\n"

    arms = study(grid, top + 'baseline = "fixed"').sets["north"].arms
    assert [arm.against for arm in arms] == ["large fixed", None, "small fixed", "large fixed"]
    arms = study(grid + "leads = [false, true]", top).sets["north"].arms
    assert (arms[3].name, arms[3].against) == ("large fixed leads", "large single leads")


def test_a_model_keeps_its_own_server_in_a_named_arm(tmp_path, server):
    server.respond = respond
    write_cases(tmp_path, count=1)
    (tmp_path / "s.toml").write_text(
        f"{NORTH}\n[grid]\n"
        f'model = ["", {{ model = "openai/large", api_base = "{server.url}", name = "Ours" }}]\n'
        '[arms.alone]\nmodel = "openai/large"\nstrategy = "single"'
    )
    done = run_study(tmp_path / "s.toml", tmp_path / "out", progress=False)

    assert names(done) == ["knowledge sparse", "Ours sparse", "alone"]
    assert len(server.requests) == 8
    assert server.url not in "".join(
        f.read_text("utf-8") for f in tmp_path.glob("out/*.*") if f.suffix != ".sqlite"
    )


def test_each_server_gets_only_its_own_key(tmp_path, server, monkeypatch):
    monkeypatch.setenv("EXPERT_ROUTER_API_KEY", "general-secret")
    monkeypatch.setenv(f"EXPERT_ROUTER_127_0_0_1_{server.server_port}_API_KEY", "first-secret")
    with ModelServer() as other:
        models = ", ".join(f'{{ model = "openai/x", api_base = "{s.url}" }}' for s in (server, other))
        (tmp_path / "s.toml").write_text(f'cases = "examples"\nlimit = 1\n[grid]\nmodel = [{models}]')
        done = run_study(tmp_path / "s.toml", tmp_path / "out", progress=False)

    assert len({*names(done)}) == 2
    assert {request.headers["authorization"] for request in server.requests} == {"Bearer first-secret"}
    assert {"secret" in request.headers.get("authorization", "") for request in other.requests} == {False}


def test_a_smaller_limit_and_a_flag_narrow_the_table(study):
    study(TWO, NORTH)
    narrowed = study(TWO, f'{NORTH}\nlimit = 2\nwithout = "names_answer"').sets["north"]

    assert (narrowed.cases, narrowed.without, narrowed.arms[1].correct.value) == (2, ("names_answer",), 1)
    assert "Only 2 cases are paired" in " ".join(narrowed.notes)


def test_a_run_has_the_same_intervals_in_a_study_and_a_comparison(study):
    arms = study(TWO, NORTH).sets["north"].arms

    other = compare(arms[1].runs[0], arms[0].runs[0]).arms[0]
    assert (other.clinfescore, other.precision, other.ece) == (
        arms[1].clinfescore,
        arms[1].precision,
        arms[1].ece,
    )


def test_a_reference_corrected_in_one_run_is_corrected_in_every_arm(study, server, tmp_path):
    first = study(TWO, NORTH).sets["north"].arms[0]
    sent = len(server.requests)
    write_cases(tmp_path, north3="Gout")
    with pytest.raises(InputError, match=r"north: large sparse: .*'north3' has changed.*rescore"):
        study(TWO, NORTH)
    load_run(first.runs[0]).rescore(references=load_cases(tmp_path / "north.csv"))

    north = study(TWO, NORTH).sets["north"]
    assert ([arm.correct.value for arm in north.arms], len(server.requests)) == ([0.75, 0.75], sent)
    assert "corrected after the cases were run: 'north3'" in (tmp_path / "out" / "table.md").read_text()
    write_cases(tmp_path)
    later = (
        study(TWO + '[arms.late]\nmodel = "openai/large"\nstrategy = "single"', NORTH).sets["north"].arms[1]
    )
    assert (later.name, later.correct.value) == ("late", 1)


def test_a_renamed_set_keeps_its_runs_and_an_edited_one_pays_only_for_the_edit(study, server, tmp_path):
    first = study(TWO, NORTH).sets["north"].arms[0]
    load_run(first.runs[0]).rescore(references={"north3": "Gout"})
    sent, renamed = len(server.requests), 'cases = [{ source = "north.csv", name = "Ward 7" }]'

    assert study(TWO, renamed, dry_run=True).calls == 0
    assert study(TWO, renamed).sets["Ward 7"].arms[0].runs == first.runs
    file = tmp_path / "north.csv"
    file.write_text(file.read_text().replace("bed 0.", "bed 0, at night."))
    with pytest.warns(match="'Ward 7' have changed"):
        edited = study(TWO, renamed).sets["Ward 7"]

    assert {"bed 0, at night" in request.prompt for request in server.requests[sent:]} == {True}
    assert [arm.correct.value for arm in edited.arms] == [0.75, 0.75]


def test_an_arms_own_max_tokens_makes_it_another_arm(study, server):
    done = study(
        TWO + '[arms.short]\nmodel = "openai/large"\nlimits = { max_tokens = 99 }', NORTH + "\nlimit = 1"
    )

    assert names(done) == ["large sparse", "short", "small sparse"]
    assert [request.body["max_tokens"] for request in server.requests] == [4096] * 3 + [99] * 3 + [4096] * 3


def test_failed_cases_are_noted_and_tried_again(tmp_path, server, command_here):
    server.respond = lambda r: "no JSON" if "bed 3" in r.prompt else respond(r)
    file = write_study(tmp_path, server, TWO, NORTH)

    failed = command_here("study", file, "--out", "out")

    assert (failed.returncode, "Failed cases: 1 in large sparse, 1 in small sparse" in failed.stdout) == (
        1,
        True,
    )
    server.respond = respond
    assert [arm.failed for arm in run_study(file, tmp_path / "out").sets["north"].arms] == [0, 0]


def test_a_model_that_cannot_be_used_leaves_the_others_tables(study, server, tmp_path):
    refusal = Answer(status=401, error={"message": "Bad key."})
    server.respond = lambda request: refusal if request.body["model"] == "small" else respond(request)

    with pytest.raises(ModelError):
        study(TWO, NORTH)

    assert len(read_rows(tmp_path / "out" / "table.csv")) == 1


def test_it_says_which_report_it_is_writing_unless_progress_is_off(tmp_path, capsys):
    file, out = tmp_path / "k.toml", tmp_path / "out"
    file.write_text('cases = "examples"\nlimit = 1\n[grid]\ntop_k = [1, 2]')

    run_study(file, out, progress=False)
    assert capsys.readouterr() == ("", "")

    (out / "examples" / "sparse-k2" / "report.html").unlink()
    run_study(file, out)
    printed = capsys.readouterr()

    assert printed.err.splitlines()[-2:] == [
        "Comparing the finished runs.",
        "[1/1] Writing the report of examples: sparse k=2",
    ]
    assert "Writing" not in printed.out
    assert len(list(out.glob("examples/*/report.html"))) == 2


def test_a_folder_of_something_else_is_left_alone(study, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "table.csv").write_text("mine")

    with pytest.raises(InputError, match="already holds something else"):
        study(GRID)
    assert (tmp_path / "out" / "table.csv").read_text() == "mine"


def test_the_papers_study_runs_with_no_key_and_with_one_line_changed(tmp_path, server, public_data):
    text, file = "limit = 1\n" + PAPER.read_text(), tmp_path / "paper.toml"
    file.write_text(text)
    with pytest.warns(match="Without a model, these arms are left out: 'llm-router'"):
        done = run_study(file, tmp_path / "out", progress=False)
    assert ([*done.sets], len(names(done)), done.paid.calls) == (["mac", "nejm"], 11, 0)

    def pick_or_answer(request):
        wanted = request.body["response_format"]["json_schema"]["schema"]["properties"]
        if "experts" in wanted:
            return {"experts": wanted["experts"]["items"]["enum"][-1:]}
        return agreeable(request) if request.role == "chair" else opinion("Frostbite")

    server.respond = pick_or_answer
    file.write_text(
        text.replace('\nmodel = [""]', f'\nmodel = [{{ model = "openai/x", api_base = "{server.url}" }}]')
    )
    arms = run_study(file, tmp_path / "out", progress=False).sets["mac"].arms
    assert [(arm.model, arm.failed) for arm in arms] == [("openai/x", 0)] * 15
