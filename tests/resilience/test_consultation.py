import subprocess
import sys

import pytest
from model_server import Answer, agreeable

from expert_router import ExpertRouter, InputError, LimitError, ModelError


def test_a_consultation_goes_on_in_a_new_process_as_if_unbroken(examples, tmp_path):
    script = (
        "from expert_router import *\nlive = ExpertRouter().consultation('example-3.sqlite')\n"
        "for stage in load_cases('examples')[2].stages[:2]: live.add(*stage.evidence, name=stage.name)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, timeout=200)
    live = ExpertRouter().consultation(tmp_path / "example-3.sqlite")
    assert any(notes.ruled_out for notes in live.memories.values())
    last = examples[2].stages[2]
    live.add(*last.evidence, name=last.name)

    assert live.conclude() == ExpertRouter().diagnose(examples[2]).model_copy(update={"reference": None})


def test_experts_can_be_added_and_excluded_and_that_is_saved(tmp_path):
    live = ExpertRouter().consultation(tmp_path / "live.sqlite")
    assert "cardiology" in live.add("Chest pain and palpitations.").experts
    live.exclude_expert("cardiology")
    live.add_expert("psychiatry")
    stage = ExpertRouter().consultation(live.path).add("A murmur and atrial fibrillation.")

    assert "cardiology" not in stage.experts
    assert stage.routing[0].reasons["psychiatry"]
    assert stage.experts[0] == "psychiatry"


def test_evidence_that_fails_is_not_added_and_can_be_given_again(panel, server, tmp_path):
    live = panel().consultation(tmp_path / "live.sqlite")
    live.add_expert(live.add("Numb toes.").experts[0])
    server.respond = lambda request: Answer("pardon?")
    with pytest.raises(ModelError):
        live.add("Blisters.")
    server.respond = agreeable

    assert len(live.stages) == 1
    assert [item.id for item in live.add("Blisters.").evidence] == ["E2"]
    assert any("You held" in request.prompt for request in server.requests[-4:])
    assert live.differential[0].name == "Frostbite"


def test_replies_in_flight_at_a_cap_are_kept(panel, server, tmp_path):
    server.delay = 0.2
    with pytest.raises(LimitError):
        panel(limits={"max_calls": 2}).consultation(tmp_path / "live.sqlite").add("Numb toes.")
    panel().consultation(tmp_path / "live.sqlite").add("Numb toes.")

    assert len(server.requests) == 3


def test_evidence_that_nobody_may_read_is_refused(panel, tmp_path):
    live = panel(max_calls_per_case=4).consultation(tmp_path / "live.sqlite")
    live.add("Numb toes.")
    with pytest.raises(LimitError, match="max_calls_per_case"):
        live.add("Blisters.")


def test_mistakes_are_named(tmp_path):
    live = ExpertRouter().consultation(tmp_path / "live.sqlite")
    (tmp_path / "notes.txt").write_text("Not a database, and not to be touched. " * 9)
    mistakes = {
        "no evidence to add": lambda: live.add("  "),
        "not a list": lambda: live.add(["Fever."]),
        "no evidence yet": live.conclude,
        "no expert 'astrology'": lambda: live.add_expert("astrology"),
        "top_k was 3": lambda: ExpertRouter(top_k=2).consultation(live.path),
        "not a database": lambda: ExpertRouter().consultation(tmp_path / "notes.txt"),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(InputError, match=message):
            mistake()
