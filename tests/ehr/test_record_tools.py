import json
import os
import re
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import hospital
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from expert_router import load_cases
from expert_router.core.staging import blinded
from expert_router.ehr import sql
from expert_router.ehr.database import open_database
from expert_router.ehr.source import RecordSource
from expert_router.ehr.view import PatientView
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return load_cases(hospital.write(tmp_path_factory.mktemp("ehr")))


def ask(case, request, cutoff=None):
    link = case.record.model_copy(update={"cutoffs": (cutoff or case.record.cutoffs[1],)})
    database = open_database(Path(link.folder))
    source = RecordSource(
        blinded(case).model_copy(update={"record": link}), database, load_knowledge(Sources.packaged())
    )
    return source.answer(request, 1, ())


def check_nothing_leaks(text, patient, cutoff):
    for owner, visible in re.findall(r"P(\d+)V(\d{12})", text):
        assert owner == patient
        assert datetime.strptime(visible, "%Y%m%d%H%M") <= cutoff
    assert all(
        datetime.fromisoformat(time) <= cutoff for time in re.findall(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d)?", text)
    )
    assert set(re.findall(r"subject_id (\d+)", text)) <= {patient}


TABLES = [
    "patients",
    "admissions",
    "diagnoses_icd",
    "procedures_icd",
    "labevents",
    "prescriptions",
    "microbiologyevents",
]
CALLS = [
    'records("{}")',
    'records("{}", page=2)',
    'records("{}", after="2150-01-01", before="2300-01-01")',
    'latest("{}", "V2150")',
    'count("{}")',
    "SELECT * FROM {} ORDER BY known_at DESC",
    "SELECT max(COLUMNS(*)) FROM {}",
    "SELECT * FROM {} WHERE subject_id > 0 OR true",
]


@settings(max_examples=250, deadline=None, derandomize=True)
@given(st.integers(0, 23), st.integers(0, 96 * 2), st.sampled_from(TABLES), st.sampled_from(CALLS))
def test_no_tool_shows_the_future_another_patient_or_the_own_codes(cases, number, half_hours, table, call):
    case = cases[number]
    cutoff = case.record.admitted + timedelta(minutes=30 * half_hours)

    answer = ask(case, call.format(table), cutoff)

    text = answer.evidence.text if answer.evidence else ""
    assert answer.outcome != "refused" or "page" in call
    check_nothing_leaks(text, case.patient, cutoff)
    if table.endswith("_icd"):
        assert f"hadm_id {case.id.removeprefix('mimic-')}" not in text
        assert case.id.endswith("1") or not re.search("septicemia|kidney|Hemodialysis", text)


def test_nor_does_the_curated_evidence(cases):
    for case in cases:
        for stage, cutoff in zip(case.stages, case.record.cutoffs, strict=True):
            text = " ".join(item.text for item in stage.evidence)
            assert f"P{case.patient}V" in text
            check_nothing_leaks(text, case.patient, cutoff)


def test_nor_does_any_table_of_the_demo(public_data):
    folder = Path(os.environ["EXPERT_ROUTER_DATA"], "mimic-iv-demo")
    cases, seen = load_cases(folder, limit=12), set()
    database = open_database(folder.resolve())

    for case in cases:
        for cutoff in case.record.cutoffs:
            view = PatientView(database, int(case.patient), cutoff)
            for table, row in [(name, row) for name in database.tables for row in view.rows(name)]:
                seen.add(table)
                assert str(row["subject_id"]) == case.patient
                assert all(cell <= cutoff for cell in row.values() if isinstance(cell, datetime))
                assert not (table.endswith(("_icd", "codes")) and f"mimic-{row['hadm_id']}" == case.id)
    assert seen == set(database.tables)


@pytest.mark.parametrize(
    ("request_text", "expected"),
    [
        ("tables()", "prescriptions: 4 rows"),
        ("columns(labevents)", "valuenum"),
        ('latest("labevents", abnormal=True)', "High Lactate: 9"),
        ('records("labevents", above=5, before="2150-01-01 10:00")', "High Lactate: 9 (2150-01-01 10:00)"),
        ('latest("prescriptions", ongoing=True)', "Drug Vancomycin"),
        ('count("prescriptions")', "heparin: 2"),
        ('records("diagnoses_icd")', "Unspecified septicemia (ICD-9:0389)"),
        ('lookup("diagnosis", "renal failure")', "ICD-10:N179"),
        ('lookup("drug", "furosemid")', "Furosemide"),
        ('knowledge("scurvy")', "scurvy: "),
        ('records("labevents")', "Ask again with page=2"),
        ("SELECT range FROM range(5000)", "Cut to the first 1,000 rows"),
        ('sql("SELECT count(*) AS n FROM admissions")', "n 2"),
        ("a full blood count", "Hemoglobin"),
        ("Is she on vancomycin?", "Drug Vancomycin"),
        ("current medications", "Drug Heparin"),
        ("urine culture", "URINE, CULTURE"),
    ],
)
def test_the_tools_answer(cases, request_text, expected):
    assert expected in ask(cases[1], request_text).evidence.text


@pytest.fixture(scope="module")
def with_fluids(tmp_path_factory):
    """Each test is more recent than the one before, so blood does not come first by its time."""
    rows = hospital.tables()
    tests = ["White Blood Cells", "Red Blood Cells", "Glucose", "Hematocrit", "Sodium"]
    fluids = [*((name, "Blood") for name in tests), *((name, "Urine") for name in ("WBC", "RBC", "Glucose"))]
    for itemid, (label, fluid) in enumerate([*fluids, ("Glucose", "Ascites")], 10):
        rows["d_labitems"].append({"itemid": itemid, "label": label, "fluid": fluid})
        time = hospital.admitted(101, 0) + timedelta(minutes=itemid)
        result = {"itemid": itemid, "charttime": time, "storetime": time, "value": 1, "valuenum": 1}
        rows["labevents"].append(rows["labevents"][0] | result)
    return load_cases(hospital.write(tmp_path_factory.mktemp("fluids"), rows))[0]


@pytest.mark.parametrize(
    ("request_text", "names"),
    [
        ("WBC", ["White Blood Cells"]),
        ("RBC", ["Red Blood Cells"]),
        ("serum glucose", ["Glucose"]),
        ("urine WBC", ["WBC in urine"]),
        ('latest("labevents", "WBC")', ["White Blood Cells", "WBC in urine"]),
        ('records("labevents", keyword="rbc")', ["Red Blood Cells", "RBC in urine"]),
        ('latest("labevents", "leukocytes|Na")', ["Sodium", "White Blood Cells"]),
        ('latest("labevents", "glucose")', ["Glucose", "Glucose in ascites", "Glucose in urine"]),
        ('latest("labevents", "hemoglobin")', ["Hemoglobin"]),
        ('latest("labevents", "=WBC in urine")', ["WBC in urine"]),
    ],
)
def test_a_test_is_found_by_its_other_names_and_in_blood_first(with_fluids, request_text, names):
    assert [fact["name"] for fact in ask(with_fluids, request_text).evidence.data["facts"]] == names


@pytest.mark.parametrize("request_text", ["blood cultures", "heart rate", "urine lactate", "chest X-ray"])
def test_plain_words_get_no_other_test_instead(cases, request_text):
    assert ask(cases[1], request_text).outcome == "none"


@pytest.mark.parametrize(
    "request_text",
    [
        "the diagnosis",
        "everything",
        'records("secrets")',
        'records("labevents", colour="red")',
        'records("labevents", after="yesterday")',
        'records("labevents", page=99)',
        'open("notes.txt")',
        'records(print("x"))',
        "SELECT dod FROM patients",
        "SELECT * FROM read_csv('{folder}/hosp/patients.csv')",
        "SELECT * FROM '{folder}/hosp/patients.csv'",
        "SELECT * FROM glob('{folder}/*')",
        "SELECT * FROM query('SELECT 1')",
        "SELECT 1; SELECT 2",
        "SELECT repeat('x', 2000000000)",
        "SELECT list(range) FROM range(100000000)",
        "SELECT count(*) FROM range(1000000000000) WHERE hash(range) % 7 = 1",
        'sql("DROP TABLE admissions")',
        "sql(\"COPY admissions TO '{folder}/out.csv'\")",
        "sql(\"ATTACH '{folder}/other.db'\")",
        'sql("LOAD httpfs")',
        'sql("SET enable_external_access = true")',
    ],
)
def test_what_is_not_allowed_is_refused_with_a_reason(cases, request_text, monkeypatch):
    monkeypatch.setattr(sql, "SECONDS", 0.5)
    folder = Path(cases[1].record.folder)

    answer = ask(cases[1], request_text.replace("{folder}", str(folder)))

    assert (answer.outcome, answer.evidence) == ("refused", None)
    assert answer.note
    assert [path.name for path in folder.iterdir()] == ["hosp"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT 1 AS n, 2 AS n, 3 AS N, 4 AS n_1", "n 1; n 2; N 3; n_1 4"),
        ("SELECT a.range, b.range FROM range(1) a, range(5, 6) b", "range 0; range 5"),
    ],
)
def test_columns_with_one_name_are_all_shown(cases, query, expected):
    assert ask(cases[1], query).evidence.text == expected


def test_a_self_join_shows_every_row_whole_on_pages_that_are_no_longer(cases):
    alone = ask(cases[1], "SELECT * FROM labevents ORDER BY ALL LIMIT 1").evidence.text
    query = "WITH t AS (FROM labevents ORDER BY ALL LIMIT 1) SELECT a.*, b.* FROM t a, t b, range(70)"
    pages = [ask(cases[1], f'sql("{query}", page={page})').evidence.text.splitlines() for page in (1, 2)]

    assert pages[0][:-1] + pages[1][:-1] == [f"{alone}; {alone}"] * 70
    assert 60 * len(pages[0][0]) > 24_000 >= len("".join(pages[0][:-1]))


def test_a_query_meets_no_table_of_the_one_before(cases):
    assert ask(cases[1], "SELECT * FROM admissions").evidence
    assert ask(cases[2], "SELECT count(*) AS n FROM information_schema.tables").evidence.text == "n 0"


def test_one_long_call_is_stopped_and_the_next_query_is_answered(cases, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(sql, "SECONDS", 0.5)
        slow = ask(cases[1], "SELECT levenshtein(range(90000)::VARCHAR, range(1, 90000)::VARCHAR)")

    assert "over 0.5 seconds" in slow.note
    assert ask(cases[1], "SELECT 1 AS n").evidence.text == "n 1"


HUGE = [
    "SELECT len(range(60000000))",
    "SELECT len(generate_series(1, 60000000))",
    f"SELECT len({'replace(' * 3}'a'" + f", 'a', '{'a' * 1000}')" * 3 + ")",
    "SELECT len([[x + y FOR y IN range(9000)] FOR x IN range(9000)])",
    "SELECT len(list_reduce(range(30)::VARCHAR[], lambda s, n: s || s))",
    "SELECT len(array_to_string(range(30000), range(5000)::VARCHAR))",
    "WITH RECURSIVE t(s, n) AS (SELECT 'x', 0 UNION ALL SELECT s || s, n + 1 FROM t WHERE n < 30) FROM t",
]
WIDE = f"SELECT {', '.join(['s'] * 50)} FROM (SELECT range(range, range + 99)::VARCHAR AS s FROM range(999))"
MEASURED = """
import json, re, resource, sys
from datetime import datetime
from pathlib import Path
from expert_router import InputError
from expert_router.ehr.database import open_database
from expert_router.ehr.sql import run_sql
from expert_router.ehr.view import PatientView

def own_peak():
    return int(re.search(r"VmHWM:\\s+(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024

def outcome(query):
    try:
        return len(run_sql(view, query))
    except InputError as error:
        return str(error)

view = PatientView(open_database(Path(sys.argv[1])), 101, datetime.max)
outcome("FROM admissions")
before = own_peak()
outcomes = [outcome(query) for query in sys.argv[2:]]
workers_peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
print(json.dumps([outcomes, own_peak() - before, workers_peak]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the memory of a process")
def test_a_huge_value_is_refused_within_the_promised_memory(cases):
    """The caller is a new process, since a peak that is already high would hide any growth."""
    command = [sys.executable, "-c", MEASURED, cases[1].record.folder, "FROM range(3)", WIDE, *HUGE]
    outcomes, callers_growth, workers_peak = json.loads(subprocess.check_output(command, timeout=200))

    assert outcomes[:2] == [3, 999]
    assert [note for note in outcomes[2:] if not re.search("200 MB|3 seconds", str(note))] == []
    assert 50e6 < workers_peak < 200e6
    assert callers_growth < 10e6
