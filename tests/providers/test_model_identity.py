"""Which requests share a cached reply, and what survives another process."""

import json
import multiprocessing
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest
from langchain_core.language_models import SimpleChatModel
from model_server import opinion
from pydantic import SecretStr

from expert_router import ExpertRouter, Limits
from expert_router.core.background import wait_for
from expert_router.llm.account import Account
from expert_router.llm.cache import cache_key
from expert_router.llm.gate import Gate
from expert_router.llm.models import open_transport
from expert_router.llm.transport import Request

HELLO = Request("experts", "test", [{"role": "user", "content": "Hello"}], None)


class Tunable(SimpleChatModel):
    temperature: float = 0
    max_tokens: int | None = None
    model_kwargs: dict[str, Any] = {}
    base_url: str = "http://127.0.0.1/v1"
    persona: str = "terse"
    api_key: SecretStr = SecretStr("first")
    timeout: float = 60
    max_retries: int = 2
    calls: int = 0
    prompts: list[Any] = []

    _llm_type = "tunable"

    @property
    def _identifying_params(self):
        return {"persona": self.persona, "timeout": self.timeout, "api_key": self.api_key.get_secret_value()}

    def _call(self, messages, *_, **__):
        self.calls += 1
        self.prompts.append(messages)
        return json.dumps(opinion("Frostbite"))


def identity(**settings):
    return open_transport(Tunable(**settings), None, "").identity


def awkward_identity():
    return identity(model_kwargs={"stop": {"a", "b", "c", "d"}, "client": object(), "hook": identity})


def test_a_reply_is_reused_at_the_same_temperature_only(case, tmp_path):
    cold, warm = Tunable(), Tunable(temperature=0.9)
    for number, model in enumerate([cold, warm, cold]):
        router = ExpertRouter(model, strategy="single")
        router.run([case], tmp_path / str(number), cache=tmp_path / "cache.sqlite", progress=False)

    assert (cold.calls, warm.calls) == (1, 1)


def test_a_setting_changed_after_the_router_was_made_counts_too(case, tmp_path):
    model = Tunable()
    router = ExpertRouter(model, strategy="single")
    for number, temperature in enumerate([0, 0.9, 0]):
        model.temperature = temperature
        router.run([case], tmp_path / str(number), cache=tmp_path / "cache.sqlite", progress=False)

    assert model.calls == 2


@pytest.mark.parametrize(
    "settings",
    [
        {"max_tokens": 9},
        {"model_kwargs": {"top_p": 0.5}},
        {"base_url": "http://127.0.0.1/v2"},
        {"persona": "chatty"},
    ],
)
def test_a_generation_setting_changes_the_identity(settings):
    assert identity(**settings) != identity()


@pytest.mark.parametrize(
    "settings",
    [
        {"api_key": "second"},
        {"base_url": "http://user:password@127.0.0.1/v1"},
        {"model_kwargs": {"extra_headers": {"X-Lab": "1"}, "access_token": "second"}},
        {"timeout": 5, "max_retries": 0},
        {"calls": 3, "prompts": ["Hello"]},
    ],
)
def test_keys_time_outs_and_state_do_not(settings):
    assert identity(**settings) == identity()


def test_the_identity_is_the_same_in_another_process():
    here = Path(__file__).parent
    code = f"import sys; sys.path += {[str(here), str(here.parent)]}; import {Path(__file__).stem} as t"
    printed = subprocess.check_output(
        [sys.executable, "-c", f"{code}; print(t.awkward_identity())"],
        env=os.environ | {"PYTHONHASHSEED": "1"},
        text=True,
    )

    assert printed.strip() == awkward_identity()


def test_the_cache_key_of_a_named_model_is_pinned():
    key = cache_key(HELLO, open_transport("openai/gpt-4o", None, ""), 4096)

    assert key == "53975ef7ea263dd05797e55640955d02d80b6e2d170624c288b4b11590d6b6d0"


@pytest.mark.parametrize("model", ["openai/scripted", "hosted_vllm/scripted"])
def test_a_forked_child_sends_through_its_parents_transport(server, model):
    transport = open_transport(model, server.url, "EXPERT_ROUTER_API_KEY")

    def ask():
        wait_for(Gate({"experts": transport}, 1, Limits()).call(HELLO, Account()))

    ask()
    child = multiprocessing.get_context("fork").Process(target=ask, daemon=True)
    child.start()
    child.join(120)
    ask()

    assert (child.exitcode, len(server.requests)) == (0, 3)
