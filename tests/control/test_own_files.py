"""Own prompts, a routing file and optional experts are part of what a run is."""

import json

import pytest

from expert_router import ExpertRouter, InputError, compare


def prompts(folder, system="Think like a PATHFINDER."):
    folder.mkdir(exist_ok=True)
    (folder / "system.jinja").write_text(system)
    return folder


def routing(file, **content):
    file.write_text(json.dumps(content))
    return file


def test_a_run_follows_the_prompts_contents_and_not_their_place(panel, server, case, tmp_path):
    def run(folder):
        return panel(strategy="single", prompts=folder).run([case], tmp_path / "run", progress=False)

    run(prompts(tmp_path / "here"))
    moved = prompts(tmp_path / "moved")
    (moved / "notes.txt").write_text("Not a prompt.")
    run(moved)

    assert ["PATHFINDER" in request.prompt for request in server.requests] == [True]
    for other in (prompts(moved, "Think again."), None):
        with pytest.raises(InputError, match="prompts folder was"):
            run(other)


def test_an_edit_after_the_router_was_made_changes_neither_prompt_nor_identity(panel, server, case, tmp_path):
    folder = prompts(tmp_path / "prompts")
    router = panel(strategy="single", prompts=folder)
    first = router.run([case], tmp_path / "first", progress=False)
    prompts(folder, "Think again.")
    second = router.run([case], tmp_path / "second", progress=False)

    assert first.info.versions == second.info.versions
    assert ["PATHFINDER" in request.prompt for request in server.requests] == [True, True]


def test_a_longer_prompt_is_estimated_and_compared_as_another_arm(panel, case, tmp_path):
    shipped = panel(strategy="single")
    own = panel(strategy="single", seed=1, prompts=prompts(tmp_path / "prompts", "word " * 2000))
    runs = [router.run([case], tmp_path / str(n), progress=False) for n, router in enumerate([shipped, own])]

    assert own.estimate([case]).prompt_tokens > shipped.estimate([case]).prompt_tokens + 2000
    assert [list(arm.versions) for arm in compare(*runs).arms] == [["prompts folder"]] * 2


def test_prompts_without_a_model_are_warned_of(tmp_path):
    with pytest.warns(UserWarning, match="are not used"):
        ExpertRouter(prompts=prompts(tmp_path))


def test_a_routing_file_steers_the_run_and_is_known_by_its_numbers(panel, case, tmp_path):
    def run(name, **content):
        router = panel(strategy="adaptive", routing=routing(tmp_path / "routing.json", **content))
        return router.run([case], tmp_path / name, progress=False)

    trusting, doubting = run("trusting", threshold=0.1), run("doubting", threshold=1.0)

    assert trusting.summary.usage.calls < doubting.summary.usage.calls
    assert run("trusting", threshold=0.1, report="Fitted again.").results == trusting.results
    with pytest.raises(InputError, match="routing file was"):
        run("trusting", threshold=0.2)


def test_running_the_cases_that_the_routing_was_fitted_on_is_warned_of(examples, tmp_path):
    fitted = ExpertRouter().run(examples[:1], tmp_path / "run", progress=False).info.known_cases
    router = ExpertRouter(routing=routing(tmp_path / "routing.json", cases=list(fitted.values())))

    with pytest.warns(UserWarning, match="fitted on 1 of these 2 cases"):
        router.run(examples[:2], tmp_path / "again", progress=False)


def test_a_consultation_refuses_other_prompts(panel, tmp_path):
    panel(prompts=prompts(tmp_path / "prompts")).consultation(tmp_path / "live.sqlite")

    with pytest.raises(InputError, match="prompts folder was"):
        panel().consultation(tmp_path / "live.sqlite")


def test_a_settings_files_paths_count_from_its_folder(tmp_path):
    routing(tmp_path / "routing.json", threshold=2)
    (tmp_path / "panel.toml").write_text('routing = "routing.json"')

    with pytest.raises(InputError, match=r"routing\.json, threshold"):
        ExpertRouter.from_toml(tmp_path / "panel.toml")


def test_optional_experts_join_in_any_order(case, tmp_path):
    def run(*extra):
        router = ExpertRouter(strategy="dense", stop_after=1, extra_experts=extra)
        return router.run([case], tmp_path, progress=False)

    experts = run("surgery", "radiology").results[0].stages[0].experts

    assert (len(experts), {"surgery", "radiology"} <= set(experts)) == (19, True)
    assert run("radiology", "surgery").info.settings.extra_experts == ("radiology", "surgery")
    with pytest.raises(InputError, match="extra_experts was"):
        run("surgery")
    with pytest.raises(InputError, match="Choose from pathology, radiology, surgery"):
        run("astrology")
