"""The case format and the selection of cases."""

import inspect
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from expert_router.cases import QUESTION, Case, Evidence, Stage, check_cases, load_cases
from expert_router.core.errors import InputError


@pytest.fixture
def saved(tmp_path):
    def save(*records):
        path = tmp_path / "cases.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
        return path

    return save


def record(**fields):
    return {"id": "a", "stages": ["Cough."], **fields}


@pytest.mark.parametrize(
    "stage",
    [
        "Cough.",
        ["Cough."],
        {"evidence": "Cough."},
        {"name": " ", "evidence": {"text": " Cough.\n"}},
        {"name": None, "evidence": ["", None, {"modality": None, "text": "Cough.", "image": ""}]},
    ],
)
def test_shorthand_stages_read_alike(saved, stage):
    [case] = load_cases(saved(record(stages=[stage])))
    assert case.stages == (Stage(name="stage 1", evidence=(Evidence(text="Cough."),)),)


@pytest.mark.parametrize(
    ("field", "given", "read"),
    [
        ("id", 0, "0"),
        ("id", "007", "007"),
        ("reference", " Bunion ", "Bunion"),
        ("reference", "  ", None),
        ("reference", float("nan"), None),
        ("reference", ["Bunion", "", "Hallux valgus"], ("Bunion", "Hallux valgus")),
        ("reference", [" "], None),
        ("split", "Test", "test"),
        ("flags", None, ()),
    ],
)
def test_fields_are_tidied(saved, field, given, read):
    [case] = load_cases(saved(record(**{field: given})))
    assert getattr(case, field) == read


def test_evidence_is_tidied(saved):
    [case] = load_cases(saved(record(stages=[[{"modality": "Question", "text": "Which\xa0drug?"}]])))
    assert case.stages[0].evidence == (Evidence(modality=QUESTION, text="Which drug?"),)


def test_an_empty_stage_keeps_its_place(saved):
    [case] = load_cases(saved(record(stages=[" ", {"name": "labs"}, "Cough."])))
    assert [(stage.name, len(stage.evidence)) for stage in case.stages] == [
        ("stage 1", 0),
        ("labs", 0),
        ("stage 3", 1),
    ]


def test_images_are_found_from_the_files_folder(saved, tmp_path, monkeypatch):
    fixed = [str(tmp_path / "elsewhere.png"), "https://example.org/a.png", "data:image/png;base64,AA=="]
    saved(record(stages=[[{"image": image} for image in ["scans/a.png", *fixed]]]))
    monkeypatch.chdir(tmp_path)
    [case] = load_cases("cases.jsonl")
    assert [item.image for item in case.stages[0].evidence] == [str(tmp_path / "scans" / "a.png"), *fixed]


def test_unknown_keys_of_a_case_warn_once_and_are_not_evidence(saved):
    path = saved(record(notes="secret"), record(id="b", notes="secret"))
    with pytest.warns(UserWarning, match="ignored 'notes'") as caught:
        cases = load_cases(path)
    assert len(caught) == 1
    assert "secret" not in repr(cases)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"stages": ["Cough."]}, "id: is missing"),
        ({"id": "a", "stage": ["Cough."]}, "stages: is missing"),
        (record(ID="b"), "the key 'ID' appears twice"),
        (record(id=" "), "id: is blank"),
        (record(id=True), "id: should be text"),
        (record(id=1.5), "id: should be text"),
        (record(id="first"), "id: 'first' is already used on line 1"),
        (record(stages=[]), "stages: the case has no evidence"),
        (record(stages=["", {"evidence": [" "]}]), "stages: the case has no evidence"),
        (record(stages="Cough."), "stages: should be a list"),
        (record(stages=[3]), "stages[0]: should be text or an object"),
        (record(stages=[{"text": "Cough."}]), "stages[0].text: unknown key"),
        (record(stages=["a", [{"txt": "b"}]]), "stages[1].evidence[0].txt: unknown key"),
        (record(stages=[[{"text": 39}]]), "stages[0].evidence[0].text: should be text (found 39)"),
        (record(stages=["\ud83d"]), "stages[0].evidence[0].text: holds a broken Unicode escape"),
        (record(reference=3), "reference: should be text"),
        (record(split="train"), "split: should be 'dev' or 'test'"),
        ("Cough.", "a case should be an object"),
    ],
)
def test_errors_name_file_line_field_and_cause(saved, bad, message):
    path = saved(record(id="first"), bad)
    with pytest.raises(InputError) as caught:
        load_cases(path)
    assert str(caught.value).startswith(f"{path}, line 2: {message}")


@pytest.mark.parametrize(
    ("reference", "stages", "number"),
    [
        ("Bunion", ["Toe pain.", "Treated as BUNION.", "Bunion."], 2),
        ("Bunion", ["", "No sign of bunion."], 2),
        ("Bunion", ["Prebunion.", "Bunionette."], None),
        ("Kidney stone", ["Two kidney\nstones."], 1),
        ("Bell's palsy", ["Bell’s palsy."], 1),
        ("Sprain (A)", ["Sprain A", "sprain (a)."], 2),
        (["Bunion", "Hallux valgus"], ["Hallux valgus.", "Bunion."], 1),
        (None, ["Bunion."], None),
    ],
)
def test_answer_stage(saved, reference, stages, number):
    [case] = load_cases(saved(record(reference=reference, stages=stages)))
    assert case.answer_stage == number


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ({}, "abcde"),
        ({"split": "dev"}, "ae"),
        ({"split": "test"}, "bcd"),
        ({"split": "test", "limit": 2}, "bc"),
        ({"limit": 99}, "abcde"),
    ],
)
def test_selection(saved, options, ids):
    path = saved(*(record(id=name, split="test" if name == "c" else None) for name in "abcde"))
    assert "".join(case.id for case in load_cases(path, **options)) == ids


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("examples", {"split": "train"}, "split should be 'dev' or 'test'"),
        ("examples", {"limit": 0}, "limit should be"),
        ("examples", {"limit": -1}, "limit should be"),
        ("examples", {"limit": "3"}, "limit should be"),
        ("examples", {"limit": True}, "limit should be"),
        ("exmples", {}, r"no data set or case file.*examples, mac"),
        ("cases.pptx", {}, r"not a kind of case file.*\.jsonl"),
        ("absent.jsonl", {}, "does not exist"),
        (None, {}, "name or a path"),
    ],
)
def test_bad_arguments(source, options, message):
    with pytest.raises(InputError, match=message):
        load_cases(source, **options)


def test_an_empty_selection_is_refused(saved):
    with pytest.raises(InputError, match="no cases in the 'test' split"):
        load_cases(saved(record()), split="test")


words = st.text(min_size=1, max_size=20).filter(str.strip)
evidence = st.builds(Evidence, modality=words, text=words, image=st.sampled_from([None, "https://a.test/b"]))
stage = st.builds(Stage, name=words, evidence=st.lists(evidence, max_size=2))
case = st.builds(
    Case,
    id=words,
    stages=st.lists(stage, min_size=1, max_size=3).filter(lambda stages: any(s.evidence for s in stages)),
    reference=st.none() | words | st.lists(words, max_size=2),
    split=st.sampled_from(["dev", "test"]),
    flags=st.lists(words, max_size=2),
    source=st.none() | words,
)


@settings(derandomize=True, max_examples=50, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    cases=st.lists(case, min_size=1, max_size=3, unique_by=lambda case: case.id),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    indent=st.sampled_from([None, 2]),
)
def test_written_cases_read_back_the_same(tmp_path, cases, encoding, newline, indent):
    path = tmp_path / "cases.jsonl"
    text = "\n".join(case.model_dump_json(indent=indent) for case in cases)
    path.write_text(text, encoding=encoding, newline=newline)
    assert load_cases(path) == cases


@pytest.mark.parametrize("public", [Case, Evidence, Stage, load_cases, check_cases])
def test_help_explains_every_field_and_argument(public):
    lines = dict(line.strip().partition(": ")[::2] for line in inspect.getdoc(public).splitlines())
    assert [name for name in inspect.signature(public).parameters if lines.get(name, "None") == "None"] == []
