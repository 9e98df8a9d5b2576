"""The bundled examples, and the public sets where `EXPERT_ROUTER_DATA` holds them."""

import json
import os
import re
from collections import Counter
from pathlib import Path

import pytest

from expert_router.cases import NOT_A_DIAGNOSIS, QUESTION, load_cases
from expert_router.cases.datasets import mac, medqa, nejm
from expert_router.files.downloads import fetch

FILES = {"mac": mac.FILE, "nejm": nejm.FILE, "medqa": medqa.FILE}


def public(name, **options):
    file, folder = FILES[name], os.environ.get("EXPERT_ROUTER_DATA")
    if not folder or not Path(folder, file.folder, file.name).is_file():
        pytest.skip(f"EXPERT_ROUTER_DATA does not hold {file.folder}/{file.name}")
    return load_cases(name, **options)


def text(*stages):
    return "\n".join(item.text for stage in stages for item in stage.evidence)


def test_examples_are_labelled_synthetic_and_do_not_name_their_answer():
    cases = load_cases("examples")
    assert [case.id for case in cases] == [f"example-{number}" for number in range(1, 9)]
    for case in cases:
        assert case.reference and case.answer_stage is None
        assert "Synthetic and model-written" in case.source
        assert len(case.stages) in (2, 3) and all(stage.evidence for stage in case.stages)


@pytest.mark.parametrize(
    ("name", "count", "empty", "answer_stages", "flagged"),
    [
        ("mac", 302, [0, 4], {1: 21, 2: 10}, 0),
        ("nejm", 120, [0, 32, 0], {}, 27),
        ("medqa", 214, [0, 0, 4], {3: 28}, 0),
    ],
)
def test_documented_counts(name, count, empty, answer_stages, flagged):
    cases = public(name)
    assert [case.id for case in cases] == [f"{name}-{number}" for number in range(count)]
    by_stage = zip(*(case.stages for case in cases), strict=True)
    assert [sum(not stage.evidence for stage in stages) for stages in by_stage] == empty
    assert Counter(case.answer_stage for case in cases if case.answer_stage) == answer_stages
    assert sum(NOT_A_DIAGNOSIS in case.flags for case in cases) == flagged
    assert all(case.reference and case.source for case in cases)
    assert public(name, split="dev") == cases[0::2]
    assert public(name, split="test") == cases[1::2]


@pytest.mark.parametrize("name", FILES)
def test_a_public_set_survives_export(name, tmp_path):
    cases = public(name, split="test")
    path = tmp_path / "cases.jsonl"
    path.write_text("\n".join(case.model_dump_json() for case in cases), encoding="utf-8")
    assert load_cases(path) == cases


def test_mac_follow_up_repeats_nothing():
    for case in public("mac"):
        assert not set(case.stages[0].evidence) & set(case.stages[1].evidence)


def test_medqa_is_readable_text():
    for case in public("medqa"):
        assert not re.search(r"[_{}]|\['", text(*case.stages)), case.id


def test_nejm_holds_no_role_play_remarks_or_options():
    leftover = re.compile(
        r"\b(?:your?|actor|role|portray\w*|not aware|unaware|instrument|case report|provided)\b|\*\*", re.I
    )
    for case in public("nejm"):
        vignette, question = case.stages[2].evidence
        assert not leftover.search(text(*case.stages[:2])), case.id
        assert vignette.image and question.modality == QUESTION
        assert question.text.endswith("?") and "following" not in question.text


def test_nejm_keeps_every_figure():
    cases = public("nejm")
    records = map(json.loads, fetch(nejm.FILE).read_bytes().splitlines())
    for case, record in zip(cases, records, strict=True):
        for stage, key in zip(case.stages, ("patient_info", "physical_exams", "question"), strict=True):
            figures = re.findall(r"\b\d[\d,.]*\d|\b\d(?![.\d])", record[key])
            assert all(figure in text(stage) for figure in figures), (case.id, key)
