"""Odd input gives a result or one of our own errors. Fuzzing found the failures here."""

import pytest

from expert_router import ExpertRouter, InputError, ModelError
from expert_router.llm.replies import parse_reply
from expert_router.llm.transport import Reply
from expert_router.runs.config import read_config
from expert_router.runs.own_prompts import read_prompts
from expert_router.tasks.replies import ConclusionReply

SETTINGS = {
    "deep lists": ("top_k = " + "[" * 3_000, "nested too deeply"),
    "deep keys": ("memory = {" + "a." * 2_000 + "a = 1}", "nested too deeply"),
    "a long number": ("top_k = " + "9" * 5_000, "too long"),
    "a null in a path": (r'prompts = "a\u0000b"', "prompts: .* cannot be used as a path"),
    "a long path": (f'profiles = "{"x" * 5_000}"', "profiles: .* cannot be used as a path"),
}


@pytest.mark.parametrize(("text", "cause"), SETTINGS.values(), ids=SETTINGS)
def test_an_odd_settings_file_is_refused_by_name(tmp_path, text, cause):
    (path := tmp_path / "settings.toml").write_text(text)
    with pytest.raises(InputError, match=f"settings.toml.*{cause}"):
        read_config(path, {})


@pytest.mark.parametrize("expression", ["(" * 3_000, "9" * 5_000], ids=["deep", "long"])
def test_an_odd_prompt_is_refused_by_name(tmp_path, expression):
    (tmp_path / "opinion.jinja").write_text("{{ " + expression + " }}")
    with pytest.raises(InputError, match=r"opinion\.jinja"):
        read_prompts(tmp_path)


def test_a_parameter_that_is_nested_without_end_is_refused():
    value = []
    for _ in range(100_000):
        value = [value]
    with pytest.raises(InputError, match="plain data"):
        ExpertRouter("openai/scripted", params={"stop": value})


def test_an_answer_is_found_after_some_broken_objects_but_not_after_thousands():
    def reply(broken):
        return Reply('{"a": x\n' * broken + '{"conclusion": "", "diagnosis": "Gout"}', "stop", 0, 0, "")

    assert parse_reply(reply(100), ConclusionReply).diagnosis == "Gout"
    with pytest.raises(ModelError, match="broken"):
        parse_reply(reply(5_000), ConclusionReply)
