"""What keeps the work on long texts in bounds. benchmarks/long_text.py measures the time."""

import pytest

from expert_router import Scorer
from expert_router.eval.scoring import findings
from expert_router.knowledge.ontology.concepts import load_ontology
from expert_router.knowledge.ontology.sameness import load_sameness
from expert_router.knowledge.ontology.sameness.parts import MOST_PARTS
from expert_router.knowledge.ontology.sources import Sources


def test_a_ruled_line_leaves_the_answer_below_it():
    assert Scorer().score("-" * 20_000 + "\nDiagnosis: gout", "Gout").verdict == "correct"


def test_two_long_tables_are_paired_in_full_without_judging_every_pair(monkeypatch):
    judged, judge = [], findings._likeness
    monkeypatch.setattr(findings, "_likeness", lambda *pair: judged.append(pair) or judge(*pair))
    lines = [f"Sodium was {value} mmol." for value in range(100, 400)]
    score = Scorer().score(" ".join(lines), " ".join(reversed(lines)))
    assert (score.f1, len(score.matches)) == (1, len(lines))
    assert len(lines) <= len(judged) <= len(lines) ** 2 / 3


@pytest.mark.parametrize("piece", [" (no rash{})", " (AB{})", ", asthma{} disease"])
def test_a_diagnosis_without_end_is_read_only_so_far(piece):
    sameness = load_sameness(load_ontology(Sources.packaged()))
    parts = sameness.read("Gout" + "".join(map(piece.format, range(5_000)))).parts
    assert parts[0].name.text.startswith("Gout")
    assert sum(len(part.names) for part in parts) <= MOST_PARTS
    assert sum(len(part.details) for part in parts) < 200
