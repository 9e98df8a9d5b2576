"""Correcting references, splitting the accuracy, and running chosen cases again."""

import json
import shutil

import pytest
from model_server import conclusion, opinion
from ward_study import read_rows

from expert_router import Case, InputError, Scorer, compare, load_cases, load_run, to_frame

ROWS = [
    ("a", "Frostbite", "North", "Numb toes."),
    ("b", "Frostbite", "North", "Numb fingers."),
    ("c", "Epilepsy", "=South", "Numb ears, maybe frostbite."),
    ("d", "Zanzibar thing", "", "Numb nose."),
    ("e", None, "North", "Numb heels."),
]
CASES = [
    Case(id=name, reference=reference, metadata={"Ward": ward} if ward else {}, stages=[text])
    for name, reference, ward, text in ROWS
]


@pytest.fixture
def run(panel, tmp_path):
    return panel(top_k=1).run(CASES, tmp_path / "run", progress=False)


def with_reference(case_id, reference):
    return [
        case.model_copy(update={"reference": reference}) if case.id == case_id else case for case in CASES
    ]


def test_a_reference_is_corrected_with_no_call_and_leaves_a_record(run, server):
    sent, written = len(server.requests), (run.path / "results.jsonl").read_bytes()
    assert run.results[2].reference == "Epilepsy"

    summary = run.rescore(
        references={"c": "Frostbite", "a": "Frostbite", "e": ["Gout", "Frostbite"]}, reason="Audit"
    )

    again = load_run(run.path)
    assert (summary.figures.cases, summary.figures.correct, again.summary) == (5, 0.8, summary)
    assert [(c.case_id, c.was, c.now, c.reason) for c in again.corrections] == [
        ("c", "Epilepsy", "Frostbite", "Audit"),
        ("e", None, ("Gout", "Frostbite"), "Audit"),
    ]
    assert (run.results[2].reference, run.results[2].flags) == ("Frostbite", ("names_answer",))
    assert (len(server.requests), (run.path / "results.jsonl").read_bytes()) == (sent, written)
    assert again.rescore() == summary


def test_going_back_is_recorded_too(run):
    before = run.summary
    run.rescore(references={"c": "Frostbite"})

    assert run.rescore(references=CASES) == before
    assert [correction.now for correction in run.corrections] == ["Frostbite", "Epilepsy"]


def test_a_corrected_run_goes_on_with_either_file_and_pairs_with_a_fresh_one(run, panel, server, tmp_path):
    mended, untouched = with_reference("c", "Frostbite"), shutil.copytree(run.path, tmp_path / "untouched")
    with pytest.raises(InputError, match="rescore --cases"):
        panel(top_k=1).run(mended, run.path)
    run.rescore(references=mended)
    sent = len(server.requests)

    assert [panel(top_k=1).run(cases, run.path).summary.figures.correct for cases in (CASES, mended)] == [
        0.75
    ] * 2
    assert len(server.requests) == sent
    assert "References were corrected" in " ".join(
        compare(run, panel().run(mended, tmp_path / "fresh")).notes
    )
    with pytest.raises(InputError, match="the reference differs in 'c'"):
        compare(run, untouched)


def test_the_command_takes_a_table_with_reasons(run, command, tmp_path):
    (tmp_path / "fix.csv").write_text(
        "Case ID;Diagnosis;Reason\nc;Frostbite || Chilblains;Biopsy\nd;;\nz;Gout;\n"
    )

    done = command("rescore", run.path, "--references", "fix.csv")

    assert "50.0% correct of 4 before, and 75.0% correct of 4 now" in done.stdout
    assert "no result for them: 'z'" in done.stderr
    assert [(c.now, c.reason) for c in run.corrections] == [(("Frostbite", "Chilblains"), "Biopsy")]


@pytest.mark.parametrize(
    ("references", "message"),
    [
        ({"z": "Gout"}, "None of the ids 'z'"),
        ({"a": 3}, "new reference of 'a'"),
        (["Gout"], "should be a table's path"),
        ([Case(id="a", reference="Gout", stages=["Another patient."])], "evidence of 'a' is not"),
        ([case.model_copy(update={"reference": None}) for case in CASES], "Was its column read"),
    ],
)
def test_references_of_other_cases_change_nothing(run, references, message):
    with pytest.raises(InputError, match=message):
        run.rescore(references=references)

    assert (run.corrections, (run.path / "summary.json").exists()) == ((), True)


def test_a_judges_grades_are_not_replaced_unasked(run):
    summary = run.summary.model_copy(update={"score_signature": "clinfescore:3|judge:x"})
    (run.path / "summary.json").write_text(summary.model_dump_json())

    with pytest.raises(InputError, match="scored by a judge"):
        run.rescore(references={"c": "Frostbite"})
    assert run.rescore(Scorer(), references={"c": "Frostbite"}).score_signature == Scorer().signature


def test_corrections_in_a_newer_format_are_refused(run):
    (run.path / "corrections.json").write_text(json.dumps({"format": 2}))

    with pytest.raises(InputError, match="Upgrade expert-router"):
        run.rescore()


def test_accuracy_is_split_by_metadata_and_by_specialty(run, command, tmp_path):
    wards = [(group.name, group.cases, group.correct.value) for group in run.accuracy_by("ward")]
    specialties = to_frame(run.accuracy_by("specialty")).set_index("group")

    assert wards == [("North", 2, 1), ("=South", 1, 0), ("(blank)", 1, 0)]
    assert list(specialties.cases[["neurology", "(unknown)"]] >= 1) == [True, True]
    assert (specialties.cases.sum(), specialties.correct["neurology"]) == (4, 0)
    with pytest.raises(InputError, match="Choose from 'Ward', 'specialty'"):
        run.accuracy_by("sex")
    assert "100.0 [34.2, 100.0]" in command("accuracy", run.path, "--by", "Ward", "--out", "wards.csv").stdout
    assert [row["group"] for row in read_rows(tmp_path / "wards.csv")] == ["North", "'=South", "(blank)"]


def test_the_cases_own_specialty_column_keeps_its_name(panel, tmp_path):
    case = Case(id="a", reference="Epilepsy", metadata={"Specialty": "ICU"}, stages=["Fits."])
    run = panel(top_k=1).run([case], tmp_path / "run", progress=False)

    assert [run.accuracy_by(key)[0].name for key in ("specialty", "reference specialty")] == [
        "ICU",
        "neurology",
    ]


def test_a_sex_column_is_evidence_and_a_group():
    [case] = load_cases([{"Sex": "F", "history": "Hot toe."}])

    assert (case.metadata, len(case.stages[0].evidence)) == ({"Sex": "F"}, 2)


def test_a_run_without_the_corrected_cases_is_passed_over(run, panel, command_here, tmp_path):
    other = panel().run(CASES[:1], tmp_path / "other", progress=False)
    (tmp_path / "fix.csv").write_text("id,reference\nc,Frostbite\n")

    assert command_here("rescore", other.path, run.path, "--references", "fix.csv").returncode == 0
    assert (len(other.corrections), len(run.corrections)) == (0, 1)


def test_chosen_ids_keep_the_sources_order_and_a_slip_is_refused():
    assert [case.id for case in load_cases("examples", ids=["example-3", "example-1"])] == [
        "example-1",
        "example-3",
    ]
    with pytest.raises(InputError, match=r"no case 'example3'\. Its ids are such as 'example-3'"):
        load_cases("examples", ids="example3")
    with pytest.raises(InputError, match="no case is chosen"):
        load_cases("examples", ids=[])


def test_another_runs_wrong_cases_are_run_again_and_paired(run, server, command_here, tmp_path):
    (tmp_path / "cases.jsonl").write_text("\n".join(case.model_dump_json() for case in CASES))
    server.respond = lambda request: (
        conclusion("Epilepsy") if request.role == "chair" else opinion("Epilepsy")
    )
    model = ("--model", "openai/scripted", "--api-base", server.url)

    done = command_here("run", "cases.jsonl", "--wrong-in", run.path, "--id", "a", "--out", "again", *model)

    assert (done.returncode, run.wrong_ids) == (0, ["c", "d"])
    assert [result.case_id for result in load_run(tmp_path / "again").results] == ["a", "c", "d"]
    with pytest.raises(InputError, match="--shared"):
        compare(run, tmp_path / "again")
    paired = compare(run, tmp_path / "again", shared=True)
    assert (paired.cases, [arm.correct.value for arm in paired.arms]) == (3, [1 / 3, 1 / 3])
    assert "Only 3 cases are paired" in paired.notes[0]
