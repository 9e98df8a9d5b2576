"""What a release stored opens whole in every later one.

Never change the fixtures: add a folder for a new format. They were made from the bundled examples, and the
run's model was the tests' scripted one.
"""

import json
import shutil
from pathlib import Path

import pytest

from expert_router import (
    Case,
    ExpertRouter,
    InputError,
    Result,
    Scorer,
    StageResult,
    compare,
    export_trajectories,
    load_cases,
    load_run,
    write_report,
)
from expert_router.core.settings import Settings
from expert_router.protocols import Notes, Opinion
from expert_router.runs.fingerprint import fingerprint
from expert_router.runs.info import case_hash


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "stored"))


def holds(opened, saved):
    """Later versions may add fields, but lose none."""
    if isinstance(saved, dict):
        return all(key in opened and holds(opened[key], value) for key, value in saved.items())
    if isinstance(saved, list):
        return len(opened) == len(saved) and all(map(holds, opened, saved))
    return opened == saved


@pytest.mark.parametrize(
    ("version", "succeeded"),
    [
        (1, [True, False]),
        (2, [True, True]),
        (3, [True, True]),
        (4, [True, False]),
        (5, [True, True]),
        (6, [True, True]),
        (7, [True, True]),
    ],
)
def test_a_run_folder_opens_whole(tmp_path, version, succeeded):
    run = load_run(shutil.copytree(Path(__file__).with_name(f"format-{version}") / "run", tmp_path / "run"))

    assert run.info.format_version == version
    for name, records in (("results.jsonl", run.results), ("grades.jsonl", run.grades)):
        saved = [json.loads(line) for line in (run.path / name).read_text("utf-8").splitlines()]
        assert holds([record.model_dump(mode="json") for record in records], saved)
    for name, record in (("run.json", run.info), ("summary.json", run.summary)):
        assert holds(record.model_dump(mode="json"), json.loads((run.path / name).read_bytes()))
    assert [result.status == "ok" for result in run.results] == succeeded
    calls = [call for call in run.ledger() if not call.tool]
    assert len(calls) == run.summary.paid.calls > 0
    assert all(call.prompt and (call.reply is not None or call.refused) for call in calls)


def test_a_run_folder_can_still_be_reported_exported_and_scored(stored):
    assert "example-1" in write_report(stored / "run").read_text("utf-8")
    assert export_trajectories(stored / "run", stored / "data", test_share=0) == {"train": 1, "test": 0}
    assert load_run(stored / "run").rescore().figures.correct == 0.5


def test_a_saved_consultation_goes_on(stored, examples):
    live = ExpertRouter().consultation(stored / "consultation.sqlite")
    saved = json.loads((stored / "consultation.json").read_bytes())

    assert holds([stage.model_dump(mode="json") for stage in live.stages], saved["stages"])
    assert holds(
        {name: notes.model_dump(mode="json") for name, notes in live.memories.items()}, saved["memories"]
    )
    later = live.add(*examples[0].stages[1].evidence)
    assert "dermatology" in later.experts
    assert not set(later.experts) & {live.stages[0].experts[0]}
    assert live.conclude().diagnosis
    assert ExpertRouter().consultation(live.path).stages == live.stages


def test_a_consultation_of_format_2_goes_on_with_its_routing_file(tmp_path, examples):
    stored = Path(shutil.copytree(Path(__file__).with_name("format-3"), tmp_path / "stored"))
    router = ExpertRouter(strategy="adaptive", routing=stored / "routing.json")
    live = router.consultation(stored / "consultation.sqlite")
    saved = json.loads((stored / "consultation.json").read_bytes())

    assert holds([stage.model_dump(mode="json") for stage in live.stages], saved["stages"])
    assert live.add(*examples[0].stages[1].evidence).differential


def test_cases_hash_as_they_did(stored, examples, tmp_path):
    """The hashes include defaults, so a new optional field must be kept out of them while it is unset."""
    old = load_run(stored / "run").info
    new = ExpertRouter().run(examples[1:2], out=tmp_path / "new").info

    assert new.known_cases["example-2"] == old.known_cases["example-2"]
    assert new.covering(old.known_cases, old).cases_hash == old.cases_hash


def test_a_case_that_sets_every_field_hashes_as_it_did():
    case = Case(
        id="full",
        patient="p1",
        reference=["Botulism", "Tetanus"],
        stages=[
            {
                "name": "admission",
                "evidence": [{"modality": "imaging", "text": "Clear lungs.", "topic": "chest film"}],
                "reference": {
                    "diagnosis": "Botulism",
                    "differential": ["Tetanus"],
                    "decisions": [{"kind": "medication", "name": "Antitoxin", "action": "start"}],
                },
            }
        ],
    )

    assert case_hash(case) == "73f4beb167ea3f7a"


@pytest.mark.parametrize(
    ("held", "released"),
    [
        (Opinion(hypotheses=[]), "17464ac7c619"),
        (Notes(), "5de4b03beeb7"),
        (Case(id="a", stages=["x"]), "41f4f857b962"),
        (Settings(), "766dfd563786"),
        (Result(case_id="a", stages=[StageResult(name="a")]), "2d128d1dc167"),
    ],
)
def test_a_plug_in_that_holds_one_of_our_records_is_still_the_same(held, released):
    """A new field must be named in `_ADDED_LATER`, or runs with such a plug-in could not be resumed."""
    assert fingerprint([held]) == (released, [])


def test_an_old_run_keeps_its_grades_and_is_compared_by_todays_score(stored):
    old = load_run(stored / "run")
    other = shutil.copytree(old.path, stored / "other")
    before = (old.path / "grades.jsonl").read_bytes()

    comparison = compare(old, other)

    assert old.summary.score_signature.startswith("clinfescore:1|")
    assert old.summary.figures.final_correct is None
    assert comparison.score_signature == Scorer().signature
    assert comparison.arms[0].correct_top_5.value == 0.5
    assert "scored afresh" in comparison.notes[0]
    assert (old.path / "grades.jsonl").read_bytes() == before


@pytest.fixture
def released(tmp_path, server):
    """A finished run in format 2, whose server is now at this test's address."""
    folder = Path(shutil.copytree(Path(__file__).with_name("format-2") / "run", tmp_path / "run"))
    info = json.loads((folder / "run.json").read_bytes())
    info["settings"]["api_base"] = server.url
    (folder / "run.json").write_text(json.dumps(info))
    return folder


def test_a_finished_run_of_format_3_still_returns(tmp_path, examples, panel, server):
    folder = Path(shutil.copytree(Path(__file__).with_name("format-3") / "run", tmp_path / "run"))
    info = json.loads((folder / "run.json").read_bytes())
    info["settings"]["api_base"] = server.url
    (folder / "run.json").write_text(json.dumps(info))
    old = load_run(folder)
    results, calls = old.results, list(old.ledger())
    settings = {name: info["settings"][name] for name in ("strategy", "top_k", "params")}
    with pytest.warns(UserWarning, match="finished by an earlier release"):
        run = panel(**settings).run(examples[:2], folder, progress=False)

    assert (run.info.format_version, run.results, list(run.ledger())) == (3, results, calls)
    assert server.requests == []


def test_a_finished_run_of_a_phenopacket_with_a_routing_file_still_returns(tmp_path):
    """Since format 4 the packet's evidence has gained terms, and the weights under the file have changed."""
    stored = Path(shutil.copytree(Path(__file__).with_name("format-4") / "routed", tmp_path / "stored"))
    cases = load_cases(stored / "packet.json")
    with pytest.warns(UserWarning, match="finished by an earlier release"):
        run = ExpertRouter(routing=stored / "routing.json").run(cases, stored / "run")

    assert (run.info.format_version, run.results[0].status) == (4, "ok")
    with pytest.raises(InputError, match="routing file was"):
        ExpertRouter().run(cases, stored / "run")


def test_a_run_of_format_5_keeps_its_metadata_and_terms(tmp_path):
    [first, _] = load_run(
        shutil.copytree(Path(__file__).with_name("format-5") / "run", tmp_path / "run")
    ).results

    assert first.metadata == {"Ward": "North"}
    assert first.stages[0].evidence[-1].terms[0].id == "HP:0001279"


def test_a_run_of_format_6_keeps_its_tool_calls_citations_and_what_was_withheld(tmp_path):
    run = load_run(shutil.copytree(Path(__file__).with_name("format-6") / "run", tmp_path / "run"))
    [opinion] = run.results[0].stages[0].opinions
    entries = [call for call in run.ledger() if call.tool and call.case_id == "example-1"]

    assert [(c.tool, c.arguments, c.output or None) for c in opinion.tool_calls] == [
        (entry.tool, entry.arguments, entry.reply) for entry in entries
    ]
    assert [bool(call.error) for call in opinion.tool_calls] == [False, False, True]
    assert opinion.hypotheses[0].citations == opinion.tool_calls[0].found
    assert next(run.ledger()).tool_calls[0]["function"]["name"] == "knowledge_findings"
    assert run.summary.withheld == {"same case": 2}
    assert "example-1" in write_report(run).read_text("utf-8")
    export_trajectories(run, tmp_path, test_share=0)
    assert '"role": "tool"' in (tmp_path / "train.jsonl").read_text()


def test_a_run_of_format_5_has_the_settings_profiles_and_prompts_of_one_without_tools(
    tmp_path, panel, server, examples
):
    old = load_run(shutil.copytree(Path(__file__).with_name("format-5") / "run", tmp_path / "run"))
    new = panel(top_k=1).run(examples[1:2], tmp_path / "new", progress=False)

    assert new.info.versions | {"weights": "", "package": ""} == old.info.versions | {
        "weights": "",
        "package": "",
    }
    assert new.info.settings == old.info.settings.model_copy(update={"api_base": server.url})


def test_a_run_of_format_7_keeps_its_risks_and_its_calibration_still_applies(tmp_path, panel, server):
    stored = Path(shutil.copytree(Path(__file__).with_name("format-7"), tmp_path / "stored"))
    run = load_run(stored / "run")
    old, saved = run.results[0], run.summary.outcome
    server.respond = lambda request: {"text": "Hm.", "answer": "yes", "risk": old.uncalibrated_risk}
    router = panel(task="mortality", strategy="chain-of-thought", calibration=stored / "calibration.json")

    assert (old.outcome.happened, old.risk_source, len(old.baselines)) == (True, "log-probabilities", 4)
    assert router.diagnose(Case(id="new", stages=["A fast pulse."])).risk == pytest.approx(old.risk)
    assert run.rescore().outcome.panel.brier.value == pytest.approx(saved.panel.brier.value)
    assert "bed-31" in write_report(run).read_text("utf-8")


def records(folder):
    return [(folder / name).read_bytes() for name in ("run.json", "results.jsonl")]


def test_a_finished_run_of_an_earlier_method_still_returns(released, examples, panel, server):
    before = records(released)
    with pytest.warns(UserWarning, match="finished by an earlier release"):
        run = panel(top_k=1).run(examples[:2], released, progress=False)

    assert (len(run.results), run.info.format_version, server.requests) == (2, 2, [])
    assert records(released) == before
    with pytest.raises(InputError, match="params was"):
        panel(top_k=1, params={"temperature": 1}).run(examples[:2], released)


def test_a_run_of_an_earlier_method_takes_no_more_results(released, examples, panel, server):
    with pytest.raises(InputError, match="cannot be resumed or given more cases"):
        panel(top_k=1).run(examples[:3], released)
    results = released / "results.jsonl"
    results.write_bytes(results.read_bytes().splitlines(keepends=True)[0])
    before = records(released)
    with pytest.raises(InputError, match="cannot be resumed"):
        panel(top_k=1).run(examples[:2], released)

    assert (records(released), server.requests) == (before, [])


def test_a_run_of_an_earlier_method_is_compared_with_a_new_one(released, examples, panel, tmp_path):
    new = panel(top_k=1).run(examples[:2], tmp_path / "new", progress=False)
    comparison = compare(released, new)

    assert new.info.format_version == 7
    assert comparison.arms[0].settings == {}
    assert {"weights", "profiles", "prompts"} <= comparison.arms[0].versions.keys()
