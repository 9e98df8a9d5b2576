import _thread
import asyncio
import json
import os
import resource
import signal
import subprocess
import sys
import threading

import pytest
from model_server import Answer, agreeable

from expert_router import Case, ExpertRouter, InputError, LimitError, load_run
from expert_router.core.background import wait_for

CASES = [
    Case(id=f"c{n}", reference="Frostbite", stages=[f"Numb toes, day {n}.", "Blisters."]) for n in range(4)
]


def answers(run):
    return [result.model_dump(exclude={"usage": {"cached"}}) for result in run.results]


@pytest.fixture
def unbroken(panel, server, tmp_path):
    run = panel().run(CASES, tmp_path / "unbroken", progress=False)
    server.requests.clear()
    return run


@pytest.fixture
def start(server, tmp_path):
    """Starts the command on CASES, in a process of its own."""
    (tmp_path / "cases.jsonl").write_text("\n".join(case.model_dump_json() for case in CASES))
    arguments = f"run cases.jsonl --out run --model openai/scripted --api-base {server.url} --concurrency 1"
    return lambda **options: subprocess.Popen(
        [sys.executable, "-m", "expert_router", *arguments.split()],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_and_pays_for_no_answer_twice(panel, server, unbroken, start, tmp_path, ending):
    reached, released = threading.Event(), threading.Event()

    def hangs_at_the_eleventh(request):
        if len(server.requests) == 11:
            reached.set()
            released.wait(60)
        return agreeable(request)

    server.respond = hangs_at_the_eleventh
    # A shell's background job ignores Ctrl-C, and so would a process that these tests start from one.
    process = start(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert reached.wait(120)
    with pytest.raises(InputError, match="Another process"):
        panel().run(CASES, tmp_path / "run")
    process.send_signal(ending)
    said = process.communicate(timeout=60)[1]
    released.set()
    assert "Traceback" not in said
    assert len(load_run(tmp_path / "run").results) == 1
    run = panel(concurrency=5, limits={"timeout": 99}).run(CASES, tmp_path / "run", progress=False)

    assert answers(run) == answers(unbroken)
    assert run.summary.calls_per_case == unbroken.summary.calls_per_case
    assert (len(server.requests), run.summary.paid.calls, run.summary.usage.cached) == (29, 29, 3)
    assert [call.outcome for call in run.ledger()].count("interrupted") == 1


def test_a_full_disk_stops_the_run_and_loses_nothing(panel, server, unbroken, start, tmp_path):
    process = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)))
    said = process.communicate(timeout=120)[1]

    assert process.returncode == 1
    assert "Cannot write" in said
    assert "Traceback" not in said
    assert 0 < len(server.requests) < 28
    assert answers(panel().run(CASES, tmp_path / "run", progress=False)) == answers(unbroken)
    assert len(server.requests) <= 29


def test_a_half_written_last_line_is_done_again_from_the_cache(panel, server, unbroken):
    expected, file = answers(unbroken), unbroken.path / "results.jsonl"
    os.truncate(file, file.stat().st_size - 100)

    assert len(load_run(unbroken.path).results) == 3
    assert answers(panel().run(CASES, unbroken.path, progress=False)) == expected
    assert server.requests == []


def test_without_the_cache_unfinished_cases_are_asked_afresh(panel, server, tmp_path):
    with pytest.raises(LimitError):
        panel(concurrency=1, limits={"max_calls": 10}).run(CASES[:2], tmp_path, progress=False)
    run = panel().run(CASES[:2], tmp_path, cache=False, progress=False)

    assert (len(server.requests), run.summary.usage.cached) == (17, 0)


def test_a_failed_case_is_retried_past_its_unusable_replies(panel, server, tmp_path):
    server.respond = lambda r: "no idea" if r.role == "chair" and "day 1" in r.prompt else agreeable(r)
    assert panel().run(CASES, tmp_path, progress=False).summary.failed == 1
    server.requests.clear()
    server.respond = agreeable
    run = panel().run(CASES, tmp_path, progress=False)

    assert (run.summary.failed, [request.role for request in server.requests]) == (0, ["chair"])
    lines = (tmp_path / "results.jsonl").read_text().splitlines()
    assert [json.loads(line)["case_id"] for line in lines] == ["c0", "c1", "c2", "c3"]


def test_the_limit_may_grow_and_shrink(panel, server, tmp_path):
    sizes = [panel().run(CASES[:limit], tmp_path, progress=False).summary.cases for limit in (2, 3, 1)]

    assert (sizes, len(server.requests)) == ([2, 3, 3], 21)


@pytest.mark.parametrize(
    ("settings", "cases", "difference"),
    [
        ({"top_k": 2}, CASES, "top_k was 3 and is now 2"),
        ({"model": "openai/other"}, CASES, "model was 'openai/scripted'"),
        ({}, CASES[1:], "case 1 was 'c0' and is now 'c1'"),
        ({}, [Case(id="c0", stages=["Other."])], "'c0' has changed"),
    ],
)
def test_another_run_is_refused_in_the_same_folder(panel, unbroken, settings, cases, difference):
    before = (unbroken.path / "results.jsonl").read_bytes()
    with pytest.raises(InputError, match=difference):
        panel(**settings).run(cases, unbroken.path)
    assert (unbroken.path / "results.jsonl").read_bytes() == before


def test_a_newer_folder_is_not_resumed(tmp_path):
    (tmp_path / "run.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="Upgrade"):
        ExpertRouter().run(CASES, tmp_path)


def test_a_shared_cache_keeps_repeats_and_samples_apart(panel, server, tmp_path):
    def sent(name, **settings):
        server.requests.clear()
        panel(**settings).run(CASES[:1], tmp_path / name, cache=tmp_path / "replies.sqlite", progress=False)
        return len(server.requests)

    assert [sent("a"), sent("b"), sent("c", seed=1), sent("d", strategy="self-consistency")] == [7, 0, 7, 5]


def test_faults_change_no_answer(panel, server, unbroken, tmp_path):
    faults = [Answer(status=429), Answer(status=502), Answer(drop=True)]
    server.respond = lambda r: (
        faults[len(server.requests) % 3] if len(server.requests) % 5 == 0 else agreeable(r)
    )
    run = panel().run(CASES, tmp_path / "run", progress=False)

    assert [result.stages for result in run.results] == [result.stages for result in unbroken.results]
    assert run.summary.calls_per_case == 7
    assert run.summary.usage.calls == len(server.requests) > 28


def test_ctrl_c_is_heard_even_where_no_wait_can_be_interrupted():
    """This sets the interpreter's flag and wakes nothing, as Ctrl-C does on Windows."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    finished = []

    async def work():
        await asyncio.sleep(0.2)
        _thread.interrupt_main()
        await asyncio.sleep(20)
        finished.append(True)

    try:
        with pytest.raises(KeyboardInterrupt):
            wait_for(work())
    finally:
        signal.signal(signal.SIGINT, before)

    assert finished == []
