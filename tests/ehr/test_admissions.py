import json

import duckdb
import hospital
import pytest
from model_server import conclusion, opinion
from typer.testing import CliRunner

from expert_router import ExpertRouter, InputError, export_trajectories, load_cases
from expert_router.cli import app
from expert_router.core.case import Decision
from expert_router.runs.info import case_hash
from expert_router.tasks.decision_f1 import decision_f1

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return load_cases(hospital.write(tmp_path_factory.mktemp("ehr") / "it's [a] ward"))


def decided(stage):
    return [(d.kind, d.action, d.name) for d in stage.reference.decisions]


def test_an_admission_is_staged_by_rule(cases):
    first, second = cases[:2]

    assert (first.id, first.patient, first.split, first.reference) == (
        "mimic-1010",
        "101",
        "test",
        "Unspecified septicemia",
    )
    assert [stage.name for stage in first.stages] == ["admission", "mid-stay", "before discharge"]
    assert decided(first.stages[0]) == [
        ("medication", "start", "vancomycin"),
        ("medication", "stop", "heparin"),
    ]
    assert decided(first.stages[1]) == [("procedure", None, "Hemodialysis")]
    assert first.stages[2].reference.decisions[0].codes == ("9:0389",)
    texts = [
        " ".join(item.text for stage in case.stages for item in stage.evidence) for case in (first, second)
    ]
    assert "A 60-year-old woman" in texts[0]
    assert "High Lactate: 9" in texts[0]
    assert ["septicemia" in text for text in texts] == [False, True]


def test_admissions_can_be_saved_and_read_back(cases, tmp_path):
    printed = (
        CliRunner().invoke(app, ["cases", cases[0].record.folder, "--json"], catch_exceptions=False).stdout
    )
    (tmp_path / "saved.jsonl").write_text(printed)

    assert load_cases(tmp_path / "saved.jsonl") == cases


@pytest.mark.parametrize("ending", [".csv.gz", ".parquet"])
def test_other_formats_read_the_same(cases, tmp_path, ending):
    hospital.write(tmp_path, ending=".csv.gz")
    for file in list(tmp_path.glob("hosp/*")) if ending == ".parquet" else ():
        duckdb.read_csv(
            str(file), auto_type_candidates=["TIMESTAMP"] if "icd" in file.name else ["BIGINT", "TIMESTAMP"]
        ).to_parquet(str(file).replace(".csv.gz", ending))
        file.unlink()

    assert [case.stages for case in load_cases(tmp_path)] == [case.stages for case in cases]


def test_a_missing_optional_table_is_reported_and_skipped(tmp_path):
    rows = {name: table for name, table in hospital.tables().items() if name != "d_labitems"}

    with pytest.warns(UserWarning, match=r"labevents \(d_labitems is missing\)"):
        cases = load_cases(hospital.write(tmp_path, rows), split="dev", limit=3)

    assert [case.id for case in cases] == ["mimic-1020", "mimic-1021", "mimic-1040"]
    assert not any(item.modality == "laboratory" for stage in cases[0].stages for item in stage.evidence)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda rows: rows.pop("patients"), "lacks the required table patients"),
        (
            lambda rows: [row.pop("storetime") for row in rows["labevents"]],
            "labevents.csv lacks the required column storetime",
        ),
        (
            lambda rows: rows["admissions"][3].update(admittime="soon"),
            'admissions.csv cannot be read.*"soon"',
        ),
    ],
)
def test_what_is_wrong_is_named(tmp_path, damage, message):
    rows = hospital.tables()
    damage(rows)

    with pytest.raises(InputError, match=message):
        load_cases(hospital.write(tmp_path, rows))


def coded(kind, *codes):
    return [Decision(kind=kind, name=code, codes=[code]) for code in codes]


def drugs(action, *names):
    return [Decision(kind="medication", action=action, name=name) for name in names]


@pytest.mark.parametrize(
    ("made", "true", "f1"),
    [
        (coded("diagnosis", "10:I5023"), coded("diagnosis", "10:I5023"), 1),
        (coded("diagnosis", "10:I5021"), coded("diagnosis", "10:I5023"), 0.75),
        (coded("diagnosis", "10:I509"), coded("diagnosis", "10:I5023"), 0.5),
        (coded("diagnosis", "10:D649"), coded("diagnosis", "10:D509"), 0.1),
        (coded("diagnosis", "10:D649"), coded("diagnosis", "10:D259"), 0),
        (coded("diagnosis", "9:4280"), coded("diagnosis", "9:4019"), 0.1),
        (coded("diagnosis", "9:E8798"), coded("diagnosis", "10:E8798"), 0),
        (coded("procedure", "9:3891"), coded("procedure", "9:3893"), 0.75),
        (coded("procedure", "10:02HV33Z"), coded("procedure", "10:02H633Z"), 0.5),
        (coded("diagnosis", "10:I509", "10:I5023"), coded("diagnosis", "10:I5023"), 2 / 3),
        ([], coded("diagnosis", "10:I10"), 0),
        (drugs("start", "Metoprolol Succinate XL 25 mg"), drugs("start", "metoprolol"), 1),
        (drugs("stop", "metoprolol"), drugs("start", "metoprolol"), 0),
        (drugs("start", "Piperacillin"), drugs("start", "Piperacillin-Tazobactam"), 0.5),
        (drugs("start", "Potassium Chloride"), drugs("start", "Potassium Phosphate"), 0),
    ],
)
def test_decision_f1(made, true, f1):
    assert decision_f1(made, true) == pytest.approx(f1)


@pytest.mark.parametrize("seek", [False, True])
def test_knowledge_experts_decide_from_other_patients(cases, tmp_path, seek):
    run = ExpertRouter(seek=seek).run(cases[:4:2], tmp_path / "run", progress=False)

    for result, drug in zip(run.results, ["vancomycin", "furosemide"], strict=True):
        assert [d.name for d in result.stages[0].decisions if d.action == "start"][:1] == [drug]
        assert result.stages[2].decisions[0].name == result.reference
        # Each admission has a code that no other has, so only a leak could bring it.
        assert not any(f"P{result.patient}V" in d.name for d in result.stages[2].decisions)
    assert run.summary.stage_scores["procedure F1"] == 1
    assert bool(run.summary.process) == seek


def test_a_run_from_before_drugs_were_named_by_ingredient_returns_but_takes_no_more(cases, tmp_path):
    run = ExpertRouter().run(cases[:1], tmp_path / "run", progress=False)
    info = json.loads((run.path / "run.json").read_bytes())
    del info["versions"]["health records"]
    (run.path / "run.json").write_text(json.dumps(info | {"known_cases": {cases[0].id: "0" * 16}}))

    with pytest.warns(UserWarning, match="finished by an earlier release"):
        assert ExpertRouter().run(cases[:1], run.path, progress=False).results == run.results
    with pytest.raises(InputError, match="cannot be resumed or given more cases"):
        ExpertRouter().run(cases[:2], run.path)


@pytest.fixture
def model_run(cases, panel, server, tmp_path):
    decisions = [
        {"kind": "diagnosis", "name": "Septicemia"},
        {"kind": "medication", "name": "Vancomycin IV", "action": "start"},
    ]
    reply = opinion("Gout", tests=["lactate", "SELECT max(dischtime) FROM admissions"], decisions=decisions)
    server.respond = lambda request: conclusion("Gout") if request.role == "chair" else reply
    return panel(seek=True, top_k=1).run(cases[:8], tmp_path / "run", progress=False)


def test_a_model_seeks_with_tools_and_its_decisions_are_coded(model_run, server):
    result = model_run.results[0]

    for stage in result.stages:
        assert [request.outcome for request in stage.inquiry.turns[0].requests] == ["released"] * 2
        assert stage.evidence[-1].text == "max(dischtime) None"
    assert result.stages[2].decisions[0].codes == ("9:0389",)
    assert model_run.grades[0].stage_scores["medication F1"] == pytest.approx(2 / 3, abs=0.001)
    assert all(
        "Lactate" not in request.prompt
        for request in server.requests
        if "hours after" in request.prompt and "E3" not in request.prompt
    )
    assert not any("Unspecified septicemia" in request.prompt for request in server.requests)


def test_the_export_has_tool_calls_and_keeps_patients_together(model_run, tmp_path):
    def read(folder):
        return [
            [json.loads(line) for line in (folder / f"{side}.jsonl").read_text().splitlines()]
            for side in ("train", "test")
        ]

    counts = export_trajectories(model_run, tmp_path / "all", test_share=0.3)
    arguments = [
        "export",
        str(model_run.path),
        "--out",
        str(tmp_path / "good"),
        "--score",
        "diagnosis F1",
        "--min-score",
        "0.5",
    ]
    CliRunner().invoke(app, arguments, catch_exceptions=False)

    train, test = read(tmp_path / "all")
    assert (len(train), len(test)) == (counts["train"], counts["test"])
    assert len(train + test) == 8
    patients = [{row["case_id"][:-1] for row in side} for side in (train, test)]
    assert all(patients)
    assert patients[0].isdisjoint(patients[1])
    messages = train[0]["messages"]
    assert [m["role"] for m in messages[:7]] == [
        "system",
        "user",
        "assistant",
        "tool",
        "assistant",
        "tool",
        "assistant",
    ]
    assert messages[2]["tool_calls"][0]["function"]["arguments"] == {"request": "lactate"}
    assert messages[3]["tool_call_id"] == messages[2]["tool_calls"][0]["id"]
    good = sorted(row["case_id"] for side in read(tmp_path / "good") for row in side)
    assert good == ["mimic-1010", "mimic-1011", "mimic-1030", "mimic-1031"]
    with pytest.raises(InputError, match="It has: clinfescore; medication F1"):
        export_trajectories(model_run, tmp_path / "none", score="F1")


def test_an_admission_saved_without_data_is_the_same_case(cases):
    saved = cases[1].model_dump(exclude={"stages": {"__all__": {"evidence": {"__all__": {"data"}}}}})
    [bare] = load_cases([saved])

    assert bare != cases[1]
    assert case_hash(bare) == case_hash(cases[1])
    whole, restored = (ExpertRouter().diagnose(case).stages for case in (cases[1], bare))
    assert any(stage.decisions for stage in whole)
    assert restored == whole
