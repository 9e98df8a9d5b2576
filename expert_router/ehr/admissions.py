"""An admission as a staged case: what was known at three times, and what was decided next.

The cut-offs depend on the length of stay, so the time of the second one gives that away.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.selection import Selection
from expert_router.core.case import (
    PRESENTATION,
    SETTING,
    Case,
    Decision,
    DecisionKind,
    Evidence,
    RecordLink,
    Split,
    Stage,
    StageReference,
)
from expert_router.core.errors import InputError
from expert_router.ehr.database import RecordFiles, RecordRow, Tables, is_database, open_database
from expert_router.ehr.lines import (
    RecordFact,
    abnormality,
    as_evidence,
    code_of,
    is_treatment,
    lab_name,
    latest,
    line,
    stating,
    when,
)
from expert_router.ehr.view import KNOWN_AT, PatientView
from expert_router.files.tables import and_more
from expert_router.knowledge.drugs import generic_name

MOST_ADMISSIONS = 20_000
TOPICS = {
    "history": ("diagnoses_icd", "procedures_icd", "omr"),
    "laboratory": ("labevents",),
    "microbiology": ("microbiologyevents",),
    "medication": ("prescriptions",),
    "procedure": ("procedureevents",),
}
_STAGES: dict[str, tuple[DecisionKind, ...]] = {
    "admission": ("medication", "procedure"),
    "mid-stay": ("medication", "procedure"),
    "before discharge": ("diagnosis",),
}
_MARGIN, _DAY = timedelta(hours=2), timedelta(days=1)
_MOST_LINES = 60
_SEXES = {"F": "woman", "M": "man"}


def read_database(folder: Path, naming: ReadOptions, selection: Selection) -> LoadedCases | None:
    """Only what is asked for is staged, since a whole hospital's admissions would not fit in memory."""
    if not is_database(folder):
        return None
    naming.refuse_unless(source="MIMIC-IV tables")
    database = open_database(folder.resolve())
    split, limit = selection.split, selection.limit if selection.ids is None else None
    patients = [patient for patient in database.patients if split in (None, split_of(patient))]
    count = min(sum(database.admission_counts[patient] for patient in patients), limit or MOST_ADMISSIONS + 1)
    if count > MOST_ADMISSIONS:
        raise InputError(
            f"{folder} has over {MOST_ADMISSIONS:,} admissions, the most for one run. Use --limit."
        )
    left_out: list[str] = []
    cases = list(islice(admission_cases(database, patients, left_out), limit))
    sentences = [f"skipped the table {name} ({why})." for name, why in database.skipped.items()]
    if left_out:
        more = and_more(len(left_out) - 5)
        sentences.append(f"skipped {', '.join(left_out[:5])}{more}.")
    used = {table: topic for topic, tables in TOPICS.items() for table in tables if table in database.tables}
    return LoadedCases("MIMIC-IV tables", cases, used, remarks=[("ignored", text) for text in sentences])


def split_of(patient: int) -> Split:
    return "test" if patient % 2 else "dev"


def admission_cases(database: RecordFiles, patients: Sequence[int], left_out: list[str]) -> Iterator[Case]:
    for patient in patients:
        record = database.whole_record(patient)
        for admission in sorted(record["admissions"], key=lambda row: row["admittime"] or datetime.max):
            start, end = admission["admittime"], admission["dischtime"]
            if start and end and start < end:
                yield _case(database, record, admission)
            else:
                left_out.append(f"the admission {admission['hadm_id']} (it has no discharge after its start)")


def _case(database: RecordFiles, record: Tables, admission: RecordRow) -> Case:
    patient, start, end = admission["subject_id"], admission["admittime"], admission["dischtime"]
    margin = min(_MARGIN, (end - start) / 10)
    cutoffs = [
        (start + after).replace(microsecond=0) for after in (margin, (end - start) / 2, end - start - margin)
    ]
    own = {
        table: [row for row in record.get(table, ()) if row["hadm_id"] == admission["hadm_id"]]
        for table in ("prescriptions", "procedures_icd", "diagnoses_icd")
    }
    diagnoses = _coded("diagnosis", sorted(own["diagnoses_icd"], key=lambda row: row["seq_num"] or 0))
    first_half = max(cutoffs[1].date(), start.date() + _DAY)
    early = [
        row for row in own["procedures_icd"] if row["chartdate"] and row["chartdate"].date() < first_half
    ]
    decided = [
        _medications(own["prescriptions"], cutoffs[0], cutoffs[1]) + _coded("procedure", early),
        _medications(own["prescriptions"], cutoffs[1], cutoffs[2])
        + _coded("procedure", [row for row in own["procedures_icd"] if row not in early]),
        diagnoses,
    ]
    stages = (
        Stage(
            name=name,
            evidence=tuple(_evidence(PatientView(database, patient, cutoff), admission["hadm_id"], since)),
            decide=kinds,
            reference=StageReference(decisions=decisions),
        )
        for (name, kinds), since, cutoff, decisions in zip(
            _STAGES.items(), [None, *cutoffs[:-1]], cutoffs, decided, strict=True
        )
    )
    return Case(
        id=f"mimic-{admission['hadm_id']}",
        stages=tuple(stages),
        reference=diagnoses[0].name if diagnoses else None,
        split=split_of(patient),
        patient=str(patient),
        record=RecordLink(folder=str(database.folder), admitted=start, cutoffs=tuple(cutoffs)),
    )


def _coded(kind: DecisionKind, rows: Sequence[RecordRow]) -> tuple[Decision, ...]:
    codes = {code_of(row): row["long_title"] or code_of(row) for row in rows if row["icd_code"]}
    return tuple(Decision(kind=kind, name=name, codes=(code,)) for code, name in codes.items())


def _medications(
    prescriptions: Sequence[RecordRow], cutoff: datetime, next_cutoff: datetime
) -> tuple[Decision, ...]:
    """What changed over the next day. A new order for a drug that is being given is no change."""
    end, orders = min(cutoff + _DAY, next_cutoff), [row for row in prescriptions if is_treatment(row)]

    def given(first: datetime, last: datetime) -> set[str]:
        running = (
            row for row in orders if row["starttime"] <= last and (row["stoptime"] or datetime.max) > first
        )
        return {generic_name(row["drug"]) for row in running}

    now = given(cutoff, cutoff)
    return (
        *(
            Decision(kind="medication", action="start", name=drug)
            for drug in sorted(given(cutoff, end) - now)
        ),
        *(Decision(kind="medication", action="stop", name=drug) for drug in sorted(now - given(end, end))),
    )


def recent(admitted: datetime) -> datetime:
    """Results from the day before an admission belong to it: they come from the emergency department."""
    return admitted - _DAY


def _evidence(view: PatientView, admission_id: int, since: datetime | None) -> Iterator[Evidence]:
    admission = next(row for row in view.rows("admissions") if row["hadm_id"] == admission_id)
    start = admission["admittime"]
    if since is None:
        yield as_evidence(_presentation(view, admission), PRESENTATION)
    units = [
        row["careunit"]
        for row in view.rows("transfers")
        if row["hadm_id"] == admission_id and row["careunit"]
    ]
    hours = (view.cutoff - start) / timedelta(hours=1)
    place = f" The patient is in: {units[-1]}." if units else ""
    now = f"It is {when(view.cutoff)}, {hours:.0f} hours after admission.{place}"
    yield as_evidence([stating(now, *({"kind": "unit", "name": unit} for unit in units[-1:]))], SETTING)
    for topic, tables in TOPICS.items():
        after = since or (datetime.min if topic == "history" else recent(start))
        lines = [text for table in tables for text in _news(table, view.rows(table), after, admission_id)]
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = [f"({len(lines) - _MOST_LINES} more lines are in the record)"]
        yield as_evidence(lines, topic, topic)


def _presentation(view: PatientView, admission: RecordRow) -> list[str]:
    who, known = "A patient", list[RecordFact]()
    for patient in view.rows("patients"):
        if patient["anchor_age"] is not None and patient["anchor_year"] is not None:
            age = patient["anchor_age"] + admission["admittime"].year - patient["anchor_year"]
            sex = _SEXES.get(patient["gender"], "patient")
            who = f"A {age}-year-old {sex}"
            known = [{"kind": "age", "name": f"{age // 10}0s", "value": age}, {"kind": "sex", "name": sex}]
    services = [
        row["curr_service"] for row in view.rows("services") if row["hadm_id"] == admission["hadm_id"]
    ]
    facts = {
        "Admission type": admission["admission_type"],
        "Admitted from": admission["admission_location"],
        "Service": services[-1] if services else None,
    }
    return [
        stating(f"{who} was admitted at {when(admission['admittime'])}.", *known),
        *(stating(f"{k}: {v}", {"kind": k.lower(), "name": v}) for k, v in facts.items() if v),
    ]


def _news(table: str, rows: Sequence[RecordRow], after: datetime, admission_id: int) -> list[str]:
    """The latest of each thing that has become known, newest first."""
    if table == "prescriptions":
        own = (row for row in rows if row["hadm_id"] == admission_id and is_treatment(row))
        new = latest(table, (row for row in own if row["stoptime"] is None or row["stoptime"] > after))
    else:
        new = latest(table, (row for row in rows if row[KNOWN_AT] > after))
    new.sort(key=lambda row: row[KNOWN_AT], reverse=True)
    if table != "labevents":
        return [line(table, row) for row in new]
    normal = [lab_name(row) for row in new if not abnormality(row) and row["valuenum"] is not None]
    return [line(table, row) for row in new if abnormality(row)] + [
        f"Not flagged: {'; '.join(normal)}"
    ] * bool(normal)
