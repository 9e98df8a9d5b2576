import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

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


def test_the_file_grows_in_step_with_the_additions(tmp_path):
    """Each addition is many pieces of evidence, whose ids every later stage lists as read."""
    live, stored = ExpertRouter().consultation(tmp_path / "live.sqlite"), []
    for hour in range(20):
        live.add(f"Fever and cough at hour {hour}.", *["Seen again."] * 20)
        with closing(sqlite3.connect(live.path)) as connection:
            stored += connection.execute("SELECT total(length(stage)) FROM stages").fetchone()

    assert stored[19] - stored[14] < 1.1 * (stored[9] - stored[4])
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 250_000
    assert ExpertRouter().consultation(live.path).stages == live.stages


def test_two_writers_lose_none_of_each_others_stages(tmp_path):
    writers = [ExpertRouter().consultation(tmp_path / "live.sqlite") for _ in range(2)]
    texts = [f"Fever on day {day}." for day in range(6)]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda live, own: [live.add(text) for text in own], writers, (texts[:3], texts[3:])))
    evidence = [stage.evidence[0] for stage in writers[0].conclude().stages]

    assert sorted(item.text for item in evidence) == texts
    assert [item.id for item in evidence] == [f"E{number}" for number in range(1, 7)]


def test_a_file_that_is_put_back_from_a_copy_is_read_afresh(tmp_path):
    live, other = (ExpertRouter().consultation(tmp_path / name) for name in ("live.sqlite", "other.sqlite"))
    live.add("Fever.")
    other.add("Chest pain.")
    other.path.replace(live.path)
    live.add("A murmur.")

    assert [stage.evidence[0].text for stage in live.stages] == ["Chest pain.", "A murmur."]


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
        "cannot be used": lambda: live.add("Half \ud83d a character."),
        "not a list": lambda: live.add(["Fever."]),
        "no evidence yet": live.conclude,
        "no expert 'astrology'": lambda: live.add_expert("astrology"),
        "top_k was 3": lambda: ExpertRouter(top_k=2).consultation(live.path),
        "not a database": lambda: ExpertRouter().consultation(tmp_path / "notes.txt"),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(InputError, match=message):
            mistake()
