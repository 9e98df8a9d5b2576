"""The check of a source, from Python and from the command."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from expert_router.cases import check_cases
from expert_router.cli import app


def case(*stages, **fields):
    return {"id": "a", "reference": "Gout", "stages": list(stages), **fields}


@pytest.mark.parametrize(
    ("doubtful", "kinds"),
    [
        (case("Hot toe."), []),
        (case("Na 130, K 4.1, ALS, LA, PAS; α-fetoprotein 3 µg/L; de novo café au lait"), []),
        (case("Hot toe.", ""), ["empty_stage"]),
        (case("Treated for gout."), ["reference_in_evidence"]),
        (case("Erosions.\nImpression: podagra"), ["answer_heading"]),
        (case({"name": "final diagnosis", "evidence": "Podagra"}), ["answer_heading"]),
        (case({"name": "exam", "evidence": "a"}, {"name": "history", "evidence": "b"}), ["history_is_late"]),
        (case("Hot toe.", reference=None), ["no_reference"]),
        (case("Seit drei Tagen Fieber und Husten."), ["not_english"]),
        (case("Hot toe.", "Dolor en el pie desde hace dos días."), ["not_english"]),
        (case("Douleur du pied depuis deux jours."), ["not_english"]),
        (case("发热咳嗽三天"), ["not_english"]),
        (case("Кашель, CRP 40"), ["not_english"]),
        (case([{"modality": "demographics", "text": "Age: 7"}]), ["no_findings"]),
        (case("38 Â°C"), ["garbled_text"]),
        (case([{"image": "absent.png"}]), ["missing_image"]),
        (case("toe " * 40_000), ["long"]),
    ],
)
def test_doubts_name_their_cases(doubtful, kinds):
    doubts = check_cases([case("Red toe.", id="fine"), doubtful]).doubts
    assert [(doubt.kind, doubt.case_ids) for doubt in doubts] == [(kind, ("a",)) for kind in kinds]


def test_copies_and_sizes():
    check = check_cases([case("abcd" * 10), case("abcd" * 10, id="b")])
    assert [(doubt.kind, doubt.case_ids) for doubt in check.doubts] == [("same_evidence", ("a", "b"))]
    assert check.tokens == {"a": 10, "b": 10}


def test_the_examples_raise_no_doubt():
    assert check_cases("examples").doubts == ()


@pytest.fixture
def arguments(tmp_path):
    path = tmp_path / "cases.csv"
    path.write_text("Pt,Early,Late,Impression\n007,Hot toe.,,Podagra\n008,Barks.,Stridor.,Croup\n")
    return ["cases", str(path), "--column", "id=Pt", "--stage", "first=Early", "--stage", "Late"]


def test_the_command_says_what_was_read(arguments):
    shown = " ".join(CliRunner().invoke(app, arguments).stdout.split())
    for part in ("Pt id", "Early evidence (text) in the stage 'first'", "2 cases", "Impression reference"):
        assert part in shown


def test_json_holds_only_cases_and_needs_no_heavy_import(arguments):
    script = (
        "import sys; from expert_router.cli import app; app(sys.argv[1:], standalone_mode=False); "
        "assert not {'torch', 'litellm', 'pandas'} & set(sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments, "--json"], capture_output=True, text=True, check=True
    )
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["007", "008"]
    assert "A stage is empty, in 1 of 2: '007'" in done.stderr


def test_every_reference_can_be_listed_with_its_id(tmp_path, command_here):
    rows = "".join(f"c{n},Sign {n}.,Disease {n}\n" for n in range(30))
    (tmp_path / "ward.csv").write_text(f"id,history,diagnosis\n{rows}last,Cough.,\n")
    lines = command_here("cases", "ward.csv", "--references").stdout.splitlines()
    assert lines[-31:] == [*(f"  c{n}: Disease {n}" for n in range(30)), "  last: (none)"]
    assert command_here("cases", "ward.csv", "--references", "--json").returncode == 2
