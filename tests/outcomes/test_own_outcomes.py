"""A user's own cases with an outcome: in records, data frames and tables."""

import json
import math

import pytest

from expert_router import Case, InputError, Outcome, check_cases, load_cases
from expert_router.ehr.icu.stay_checks import check_stay_data

pytestmark = pytest.mark.filterwarnings("ignore:.*(withheld|ignored|metadata)")

QUESTION = "Will the patient be back within 30 days?"


@pytest.fixture
def table(tmp_path):
    def write(*lines):
        (tmp_path / "ward.csv").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "ward.csv"

    return write


def told(case):
    return "\n".join(item.text for stage in case.stages for item in stage.evidence)


def answers(cases, name="readmission"):
    return [case.outcomes[name].happened for case in cases]


def test_outcomes_are_named_as_tasks_and_have_a_shorthand():
    case = Case(
        id="a", stages=["Fever."], outcomes={"Long_Stay": "Yes", "ICU transfer": {"question": "ICU?"}}
    )
    assert case.outcomes == {"long-stay": Outcome(happened=True), "icu-transfer": Outcome(question="ICU?")}
    assert load_cases([case])[0].outcomes == case.outcomes


@pytest.mark.parametrize("task", [None, "wound infection"])
def test_staged_cases_keep_their_outcomes_notes_and_images(tmp_path, task):
    (tmp_path / "cases.yaml").write_text(
        "- id: a\n"
        "  stages: [[{modality: notes, text: Red wound.}, {modality: imaging, image: wound.png}]]\n"
        "  outcomes: {Wound infection: {Question: 'Infected?', Happened: n}, mortality: 1.0}\n"
    )
    (case,) = load_cases(tmp_path / "cases.yaml", task=task)
    assert case.outcomes == {
        "wound-infection": Outcome(question="Infected?", happened=False),
        "mortality": Outcome(happened=True),
    }
    assert case.stages[0].evidence[1].image == str(tmp_path / "wound.png")


@pytest.mark.parametrize("evidence", [{"stages": ["Cough."]}, {"history": "Cough."}])
@pytest.mark.parametrize(
    "written",
    [
        {"readmission": True, "question": QUESTION},
        {"Outcome": "yes", "Outcome question": QUESTION},
        {"outcome": {"happened": 1, "question": QUESTION}},
        {"outcomes": {"Readmission": True}, "question": QUESTION},
        {"outcomes": {"readmission": {"happened": True, "question": QUESTION}}},
    ],
)
def test_the_ways_in_which_a_record_may_give_its_outcome(evidence, written):
    (case,) = load_cases({"id": "a", **evidence, **written}, task="readmission")
    assert (case.outcomes, told(case)) == (
        {"readmission": Outcome(question=QUESTION, happened=True)},
        "Cough.",
    )


@pytest.mark.parametrize("outcomes", ["Went home.", ["died"], {"mortality": "at day 9"}, {"diagnosis": True}])
def test_outcomes_in_a_files_own_words_are_withheld_unless_one_is_to_be_predicted(outcomes):
    record = {"id": "a", "stages": ["Cough."], "outcomes": outcomes}
    with pytest.warns(UserWarning, match="withheld 'outcomes'"):
        assert load_cases(record)[0].outcomes == {}
    with pytest.raises(InputError, match="record 1: outcomes"):
        load_cases(record, task="mortality")


def test_the_spellings_of_yes_no_and_unknown(table):
    cells = ["Yes", "y", "TRUE", "1", "1.0", "no", "N", "false", "0", "0.0", "", "NA", "n/a"]
    rows = (f"{n},Cough.,{cell},{QUESTION * (n == 0)}" for n, cell in enumerate(cells))
    cases = load_cases(table("id,history,Readmission,Question", *rows), task="Readmission")
    assert answers(cases) == [True] * 5 + [False] * 5 + [None] * 3
    assert {(case.outcomes["readmission"].question, told(case)) for case in cases} == {(QUESTION, "Cough.")}


@pytest.mark.parametrize("cell", ["maybe", "2", "-1", "0.5", "died"])
def test_any_other_answer_is_refused(table, cell):
    path = table("id,history,outcome", "a,Cough.,no", f"b,Fever.,{cell}")
    with pytest.raises(InputError, match=rf"ward\.csv, \w+ 3, column 'outcome'.*yes or no.*'{cell}'"):
        load_cases(path, task="readmission")


def test_data_frames_and_workbooks(tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"history": ["Cough.", "Fever.", "Rash."], "Back": [1, 0, None]})
    frame.assign(Back=[True, False, None]).to_excel(tmp_path / "ward.xlsx", index=False)
    for source in (frame, frame.astype({"Back": "boolean"}), tmp_path / "ward.xlsx"):
        cases = load_cases(source, task="readmission", columns={"outcome": "back"})
        assert answers(cases) == [True, False, None]
    with pytest.raises(InputError, match="needs a task"):
        load_cases(frame, columns={"outcome": "Back"})


@pytest.mark.parametrize(
    "heading",
    [
        *("Died", "Survival (days)", "Length of stay", "ICU_LOS", "Discharge date", "dischtime", "Follow-up"),
        *("Date of death", "Death prior to discharge", "Days in hospital", "Time to sepsis", "Vital status"),
    ],
)
def test_a_column_that_tells_the_outcome_is_never_evidence(table, heading):
    path = table(f"id,history,sepsis,{heading}", "a,Cough.,yes,TELLING")
    with pytest.warns(UserWarning, match="withheld"):
        assert "TELLING" not in load_cases(path, task="sepsis")[0].model_dump_json()
    for stages in (["history", heading], {"tests+": heading}, ["history", "sepsis"]):
        with pytest.raises(InputError, match="never evidence"):
            load_cases(path, task="sepsis", stages=stages)


def test_what_only_sounds_like_an_outcome_can_be_evidence(table):
    headings = ["Wound discharge", "Previous readmissions", "Family history of sudden death", "Dead space"]
    path = table(",".join(["readmission", *headings]), "no,A1,B2,C3,D4")
    (case,) = load_cases(path, task="readmission", stages=headings)
    assert [line[-2:] for line in told(case).split("\n")] == ["A1", "B2", "C3", "D4"]


def test_the_outcome_is_withheld_inside_cells_and_under_any_heading():
    record = {
        "history": "Cough.\nLength of stay: 12 days\nSurvival:\n40 days\n\nSmoker.",
        "tests": {"CRP": 80, "died": True},
        "results": "Died",
        "mortality": 1,
    }
    assert told(load_cases(record, task="mortality")[0]).split() == ["Cough.", "Smoker.", "CRP:", "80"]
    assert "12 days" in told(load_cases(record)[0])


def test_a_table_with_a_row_for_each_finding(table):
    rows = ["id,day,test,value,died", "a,1,Lactate,4,", "a,2,Lactate,6,yes", "a,2,Length of stay,9,1"]
    (case,) = load_cases(table(*rows), task="mortality")
    assert (told(case), answers([case], "mortality")) == ("Lactate: 4\nLactate: 6", [True])
    with pytest.raises(InputError, match="5: the outcome differs"):
        load_cases(table(*rows, "a,3,Lactate,2,no"), task="mortality")


def test_without_a_task_a_table_is_read_for_its_diagnosis(table):
    (case,) = load_cases(table("id,history,follow-up,question,outcome", "a,Cough.,Better.,Why?,died"))
    assert (case.outcomes, told(case)) == ({}, "Cough.\nBetter.\nWhy?")


def test_a_table_without_the_outcome_can_be_predicted_but_not_scored(table):
    check = check_cases(table("id,history", "a,Cough."), task="readmission")
    assert {doubt.kind for doubt in check.doubts} == {"no_outcome_column", "no_reference", "no_question"}


def test_the_command_counts_outcomes(table, command):
    path = table("id,history,mortality", "a,Cough.,yes", "b,Fever.,no", "c,Rash.,")
    shown = command("cases", path, "--task", "mortality").stdout
    assert "3 with the outcome 'mortality': 1 happened, 1 unknown" in shown
    assert "reference" not in shown


def doubts(source, task="mortality", **options):
    return {doubt.kind: doubt.message for doubt in check_cases(source, task=task, **options).doubts}


@pytest.mark.parametrize(
    "line",
    [
        *("Outcome: home", "Outcome - died", "**Outcome:** good", "## Outcome\nHome", "| Outcome | good |"),
        *("Status: deceased", "Result = died", "Status:\nDead", "Day 9: patient died", "Ward: Status: alive"),
        *("D/C: hospice", "SSI: yes", "Length of stay, days: 12", "Day 30 status: 1", "Autopsy: embolus"),
    ],
)
def test_a_label_that_names_the_outcome_or_gives_an_ending_is_withheld(line):
    record = {"HPI": f"Fever.\n{line}", "SSI": 1}
    assert told(load_cases(record, task="infection", columns={"outcome": "SSI"})[0]) == "Fever."


@pytest.mark.parametrize(
    "line",
    [
        *("Father: died at 60", "Maternal aunt - deceased", "FH: mother: dead", "Brother:\nDied at 40"),
        *("Status: stable", "CT: dead bowel", "Wound: discharged pus", "Background: survived a stroke"),
        *(
            "HPI: discharged home 3 days ago",
            "Previous admission: discharged home",
            "Her husband died in May.",
        ),
    ],
)
def test_lines_about_relatives_the_past_and_findings_stay_without_a_doubt(line):
    check = check_cases({"history": f"Fever.\n{line}", "died": 0}, task="mortality")
    assert told(check.cases[0]) == f"Fever.\n{line}"
    assert not {doubt.kind for doubt in check.doubts} & {"death_in_evidence", "withheld"}


def test_an_ending_is_withheld_within_a_line_an_object_and_a_row(table):
    record = {"history": "Father: died at 60. Status: deceased", "died": 1}
    assert told(load_cases(record, task="mortality")[0]) == "Father: died at 60."
    record = {"history": {"status": "deceased", "father": {"status": "deceased"}}, "died": 1}
    assert told(load_cases(record, task="mortality")[0]) == "father, status: deceased"
    path = table("id,day,test,value,died", "a,1,Lactate,4,1", "a,1,Status,Deceased,1")
    assert told(load_cases(path, task="mortality")[0]) == "Lactate: 4"


@pytest.mark.parametrize(
    "heading",
    [
        "Post-mortem CT",
        "Postmortem histology",
        "Day 30 status",
        "Month 6 mRS",
        "Status at 30 days",
        "30-day result",
    ],
)
def test_a_column_from_after_the_ending_is_withheld(heading):
    record = {"history": "Fever.", heading: "1", "died": 1}
    assert told(load_cases(record, task="mortality")[0]) == "Fever."
    assert heading in doubts(record)["withheld"]


def test_late_evidence_is_kept_with_a_warning(table):
    record = {"history": "Fever.", "Day 2": "Better.", "CT 3 months ago": "Clear.", "died": 1}
    assert "late_evidence" not in doubts(record)
    rows = table("id,day,test,value,died", "a,1,CRP,4,1", "a,90,CRP,6,1")
    for source in (record | {"Day 90": "Weak."}, record | {"Labs at 90 days": "CRP 6"}, rows):
        with pytest.warns(UserWarning, match="90.* is from after day 2"):
            load_cases(source, task="mortality")


@pytest.mark.parametrize("cells", [lambda n: "AB"[n % 2], lambda n: f"Slide {n}" * (n % 2)])
def test_a_column_that_separates_enough_outcomes_is_warned_of(cells):
    rows = [{"history": "Fever.", "pathology": cells(n), "died": n % 2} for n in range(20)]
    with pytest.warns(UserWarning, match="read off 'pathology'"):
        load_cases(rows, task="mortality")
    assert "separates_outcomes" not in doubts(rows[:6])
    assert "separates_outcomes" not in doubts([*rows, rows[0] | {"died": 1}])


@pytest.mark.parametrize(
    "prose", ["Deteriorated and died on day 9", "Wife was told that the patient passed away.", "Found dead."]
)
def test_prose_that_tells_of_the_death_is_warned_of(prose):
    for evidence in ({"history": f"Fever and a cough for two days. {prose}"}, {"stages": [prose]}):
        with pytest.warns(UserWarning, match="the patient died"):
            load_cases({"id": "a", "died": 1, **evidence}, task="mortality")


def test_what_would_be_warned_of_is_not_suggested():
    late = {"Weight at 6 months": 70, "Story": "Worsened and then died."}
    rows = [
        {"history": "Fever.", "Nursing notes": "Drowsy", "Box": n % 2, "died": n % 2, **late}
        for n in range(20)
    ]
    said = " ".join(doubts(rows).values())
    assert (said.count("+=") - said.count("+=HEADING"), "history+=Nursing notes" in said) == (1, True)


@pytest.mark.parametrize("evidence", [{"stages": ["Cough."]}, {"history": "Cough."}])
def test_only_a_question_meant_for_mortality_replaces_its_own(evidence):
    def asked(heading, **options):
        (case,) = load_cases(
            {"id": "a", **evidence, "died": 1, heading: QUESTION}, task="mortality", **options
        )
        assert told(case) == "Cough."
        return case.outcomes["mortality"].question

    assert asked("question") == asked("Outcome question") == ""
    assert asked("Mortality question") == asked("question", columns={"question": "question"}) == QUESTION


def test_the_command_prints_the_question(table, command):
    path = table("id,history,died,readmission,question", f"a,Cough.,yes,no,{QUESTION}")
    assert "1 of 1: Will this patient die" in command("cases", path, "--task", "mortality").stdout
    assert f"1 of 1: {QUESTION}" in command("cases", path, "--task", "readmission").stdout


@pytest.mark.parametrize("evidence", [{"stages": ["Cough."]}, {"history": "Cough."}])
def test_survival_is_mortality_only_as_its_opposite(evidence):
    def read(heading, cells, name):
        rows = [{"id": n, **evidence, heading: cell} for n, cell in enumerate(cells)]
        return answers(load_cases(rows, task="mortality", columns={"outcome": name}), "mortality")

    with pytest.raises(InputError, match="outcome=not Survived"):
        read("Survived", ["yes"], "Survived")
    assert read("Survived", ["yes", 0, None], "not survived") == [False, True, None]
    assert read("Not survived", ["yes", "no"], "Not survived") == [True, False]
    for name in ("Survival", "not Survival"):
        assert read("Survival", ["Died", "dead", "Alive", "survived"], name) == [True, True, False, False]


def test_a_heading_of_death_wins_over_a_bare_outcome(table):
    path = table("id,history,Outcome,Died", "a,Fever.,1,0", "b,Cough.,1,1", "c,Rash.,home,0")
    with pytest.warns(UserWarning, match="'Died', and 'Outcome' disagrees, in 1 of 3: 'a'"):
        assert answers(load_cases(path, task="mortality"), "mortality") == [False, True, False]
    path = table("id,history,Outcome", "a,Fever.,1")
    assert "outcome=not Outcome" in doubts(path)["unsure_outcome"]
    assert not doubts(path, columns={"outcome": "Outcome"})


@pytest.mark.parametrize(
    ("task", "heading", "answer"),
    [
        ("mortality", "Died in hospital (Y/N)", True),
        ("mortality", "Inpatient death (1=yes)", True),
        ("readmission", "Readmitted?", True),
        ("intubation", "Intubated (yes/no)", True),
        ("mortality", "Died (0=yes)", None),
        ("mortality", "Mortality (1 year)", None),
        ("readmission", "Previously readmitted", None),
    ],
)
def test_the_headings_that_hold_an_answer(task, heading, answer):
    assert answers(check_cases({"history": "Fever.", heading: 1}, task=task).cases, task) == [answer]


def with_data(data):
    return Case(id="bed-4", stages=[[{"modality": "vitals", "text": "Fast pulse.", "data": data}]])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"series": {"HR": [[5, 90]]}}, "needs hours"),
        ({"hours": 72, "series": {}}, "from 1 to 48, not 72"),
        ({"hours": "12", "series": {}}, "whole number"),
        ({"hours": 12, "series": [[5, 90]]}, "series should give"),
        ({"hours": 12, "series": {"heart rate": [[5, 90]]}}, "not a known measurement. Write 'HR'"),
        ({"hours": 12, "series": {"HR": 90}}, "should be a list"),
        ({"hours": 12, "series": {"HR": [90, 92]}}, "two numbers"),
        ({"hours": 12, "series": {"HR": [[5, "90"]]}}, "two numbers"),
        ({"hours": 12, "series": {"HR": [[721, 90]]}}, "minute 721"),
        ({"hours": 12, "series": {"HR": [[math.nan, 90]]}}, "minute nan"),
        ({"hours": 12, "series": {"HR": [[5, math.inf]]}}, "finite number"),
        ({"hours": 12, "series": {"Temp": [[5, 98.6]]}}, "25 to 44 °C"),
        ({"admission": "yesterday"}, "should be an object"),
        ({"admission": {"age": "old"}}, "age should be a number"),
        ({"admission": {"sex": ["F"]}}, "'female' or 'male'"),
        ({"admission": {"died": True}}, "unknown key 'died'"),
    ],
)
def test_malformed_measurements_are_refused(data, cause):
    with pytest.raises(InputError, match=f"'bed-4'.*{cause}"):
        check_stay_data(with_data(data))


def test_well_formed_measurements_and_other_data_pass(tmp_path):
    data = {"admission": {"age": 70}, "hours": 12.0, "series": {"HR": [[720, 90.5]]}, "device": "monitor 3"}
    (tmp_path / "own.json").write_text(json.dumps(with_data(data).model_dump(mode="json")))
    check_stay_data(load_cases(tmp_path / "own.json", task="mortality")[0])
