"""Prompts that a user has edited."""

import pytest

from expert_router import ExpertRouter, InputError, write_prompts


@pytest.fixture
def folder(tmp_path):
    write_prompts(tmp_path / "prompts")
    return tmp_path / "prompts"


def test_unedited_prompts_send_what_the_shipped_ones_send(panel, server, case, folder):
    panel().diagnose(case)
    shipped = sorted(request.prompt for request in server.requests)
    server.requests.clear()
    panel(prompts=folder).diagnose(case)

    assert sorted(request.prompt for request in server.requests) == shipped


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_one_edited_prompt_is_enough(panel, server, case, tmp_path, encoding, newline):
    (tmp_path / "system.jinja").write_text("Be brief, café.\nReply in JSON.", encoding, newline=newline)
    panel(prompts=tmp_path).diagnose(case)

    assert all(request.prompt.startswith("Be brief, café.\nReply in JSON.") for request in server.requests)
    assert len(server.requests) == 7


def test_an_edit_is_another_run(panel, case, folder, tmp_path):
    panel(prompts=folder).run([case], tmp_path / "run", progress=False)
    (folder / "system.jinja").write_text("Be brief.")

    with pytest.raises(InputError, match=r"other settings.*prompts"):
        panel(prompts=folder).run([case], tmp_path / "run", progress=False)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("system.jinja", "Hello\n{% if %}", r"system.jinja, line 2"),
        ("conclusion.jinja", "{{ reference }}", "uses 'reference', which it is not given"),
        ("role.jinja", "{{ profile.title }}", "role.jinja, line 1 cannot be filled in"),
        ("evidence.jinja", "{{ evidence[0].text }}", "would miss evidence"),
        ("opinion.jinja", " ", "is empty"),
        ("sytem.jinja", "Hello", "Should it be named system.jinja"),
        ("system.txt", "Hello", "would never be used"),
    ],
)
def test_a_faulty_prompt_is_refused_before_any_call(panel, server, case, folder, name, text, cause):
    (folder / name).write_text(text)

    with pytest.raises(InputError, match=cause):
        panel(prompts=folder).diagnose(case)
    assert not server.requests


def test_a_folder_without_prompts_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no prompt"):
        ExpertRouter(model="openai/scripted", prompts=tmp_path)


def test_the_command_never_overwrites_an_edit(command, tmp_path):
    assert command("prompts", "mine").returncode == 0
    (tmp_path / "mine/system.jinja").write_text("Mine.")
    again = command("prompts", "mine")

    assert (again.returncode, (tmp_path / "mine/system.jinja").read_text()) == (2, "Mine.")
    assert "would be lost" in again.stderr
