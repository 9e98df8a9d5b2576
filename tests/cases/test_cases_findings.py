"""`cases --findings`, from a file to what the ranker is given. The files are model-written."""

import json

import pytest
from checked_cases import INPUTS
from typer.testing import CliRunner

from expert_router import load_cases
from expert_router.cli import app
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge


@pytest.mark.parametrize(
    ("name", "present"),
    [
        ("packet_age_and_loinc.json", ["HP:0003394", "HP:0002900"]),
        ("packet_old_label.json", ["HP:0000183"]),
        ("rarebench_shape.jsonl", ["HP:0002900", "HP:0002917", "HP:0003394"]),
        ("dot_leaders.csv", ["HP:0001289", "HP:0002902"]),
        ("sodium.csv", ["HP:0002902"]),
        ("board.docx", ["HP:0012735", "HP:0001824", "HP:0002902"]),
    ],
)
def test_the_findings_of_a_file(name, present):
    shown = CliRunner().invoke(app, ["cases", str(INPUTS / name), "--findings"])

    found = json.loads(shown.stdout)["findings"]
    assert [(one["id"], one["status"]) for one in found] == [(id, "present") for id in present]


@pytest.mark.parametrize("name", ["packet_age_and_loinc.json", "pmcpatients_shape.jsonl"])
def test_the_age_that_a_reader_writes_reaches_the_ranker(name):
    [case] = load_cases(INPUTS / name)

    assert load_knowledge(Sources.packaged()).assess(case.stages[0].evidence).reading.age == 41


def test_dot_leaders_are_run(command_here):
    assert command_here("run", INPUTS / "dot_leaders.csv", "--out", "run").returncode == 0


def test_findings_and_json_are_not_mixed(command):
    done = command("cases", "examples", "--json", "--findings")

    assert (done.returncode, done.stdout) == (2, "")
    assert "either --json or --findings" in done.stderr
