"""A consultation of any format opens whole, and one of an old format is rewritten safely.

Never change the fixtures. The folders format-1, format-3, format-4 and format-6 hold formats 1 to 4.
"""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import TypedDict

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from test_stored import holds

from expert_router import ExpertRouter, InputError
from expert_router.protocols import Hypothesis, Opinion, Profile

HERE = Path(__file__).parent


def copy_of(folder, tmp_path):
    return Path(shutil.copy(HERE / folder / "consultation.sqlite", tmp_path))


def is_whole(live, folder):
    opened = {
        "stages": [stage.model_dump(mode="json") for stage in live.stages],
        "memories": {name: notes.model_dump(mode="json") for name, notes in live.memories.items()},
    }
    return holds(opened, json.loads((HERE / folder / "consultation.json").read_bytes()))


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def test_a_consultation_of_format_3_goes_on(tmp_path):
    live = ExpertRouter().consultation(copy_of("format-4", tmp_path))

    assert is_whole(live, "format-4")
    later = live.add("The electrocardiogram shows coved ST elevation.")
    assert "dermatology" in later.experts
    assert live.stages[0].experts[0] not in later.experts
    assert live.conclude().diagnosis
    assert ExpertRouter().consultation(live.path).stages == live.stages


class Librarian:
    profile = Profile(id="librarian", field="rare disease")

    async def consult(self, brief, context):
        call = await context.use("knowledge_findings", disease="Brugada syndrome")
        return Opinion(
            hypotheses=[Hypothesis(name="Brugada syndrome", probability=0.5, citations=call.found)]
        )


def test_a_consultation_of_format_4_goes_on_with_its_tool_calls(tmp_path):
    router = ExpertRouter(top_k=1, experts=[Librarian()], tools=["knowledge"])
    live = router.consultation(copy_of("format-6", tmp_path))

    assert is_whole(live, "format-6")
    assert live.stages[0].opinions[0].tool_calls[0].found[0].title == "Brugada syndrome"
    live.add("The electrocardiogram shows coved ST elevation.")
    assert live.conclude().usage.tool_calls == 2


@pytest.mark.parametrize(
    ("folder", "settings"),
    [("format-1", {}), ("format-3", {"strategy": "adaptive", "routing": HERE / "format-3" / "routing.json"})],
)
def test_an_old_file_shrinks_and_keeps_its_ledger_and_replies(tmp_path, folder, settings):
    path = copy_of(folder, tmp_path)
    execute(path, "UPDATE writes SET value = zeroblob(500000)")
    execute(path, "INSERT INTO calls (role, prompt, outcome) VALUES ('router', '[]', 'failed')")
    execute(path, "INSERT INTO replies_1 VALUES ('key', 'reply')")
    bloated = path.stat().st_size
    ExpertRouter(**settings).consultation(path)

    assert path.stat().st_size < 100_000 < bloated / 10
    assert is_whole(ExpertRouter(**settings).consultation(path), folder)
    assert execute(path, "SELECT role, key, replies_1.reply FROM calls, replies_1") == [
        ("router", "key", "reply")
    ]


def test_an_old_file_that_is_refused_is_not_rewritten(tmp_path):
    path = copy_of("format-1", tmp_path)
    before = execute(path, "SELECT * FROM checkpoints")
    with pytest.raises(InputError, match="top_k was 3"):
        ExpertRouter(top_k=2).consultation(path)

    assert execute(path, "SELECT * FROM checkpoints") == before


KILLED = """
import os, sqlite3, sys
from expert_router import ExpertRouter

def connect(*arguments, connect=sqlite3.connect, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda statement: statement.startswith(sys.argv[2]) and os._exit(9))
    return connection

sqlite3.connect = connect
ExpertRouter().consultation(sys.argv[1])
"""


@pytest.mark.parametrize("statement", ["COMMIT", "VACUUM"])
def test_a_kill_in_a_migration_loses_nothing(tmp_path, statement):
    path = copy_of("format-1", tmp_path)

    assert subprocess.run([sys.executable, "-c", KILLED, path, statement], timeout=200).returncode == 9
    assert is_whole(ExpertRouter().consultation(path), "format-1")
    assert path.stat().st_size < 100_000


def test_a_step_that_an_earlier_release_was_killed_in_saving_is_kept(tmp_path):
    path = copy_of("format-1", tmp_path)
    execute(path, "DELETE FROM checkpoints WHERE json_extract(CAST(metadata AS TEXT), '$.step') > 2")

    assert is_whole(ExpertRouter().consultation(path), "format-1")


@pytest.mark.parametrize("is_migrated", [False, True])
def test_an_earlier_release_finds_a_newer_format_and_not_an_empty_file(tmp_path, is_migrated):
    path = copy_of("format-1", tmp_path) if is_migrated else tmp_path / "new.sqlite"
    ExpertRouter().consultation(path)
    graph = StateGraph(TypedDict("State", {"saved": dict}))
    graph.add_node("save", lambda state: {}).add_edge(START, "save")
    with SqliteSaver.from_conn_string(str(path)) as saver:
        state = graph.compile(saver).get_state({"configurable": {"thread_id": "consultation"}})

    assert state.values == {"saved": {"format_version": 4}}


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("""UPDATE consultation SET state = '{"format_version": 5}'""", "saved by a newer version"),
        ("DELETE FROM stages WHERE number = 2", "damaged: it has 1 of its 2 stages"),
        ("UPDATE stages SET stage = substr(stage, 1, 99)", "damaged"),
    ],
)
def test_a_newer_or_damaged_file_is_refused(tmp_path, statement, message):
    path = copy_of("format-4", tmp_path)
    execute(path, statement)

    with pytest.raises(InputError, match=message):
        ExpertRouter().consultation(path)
