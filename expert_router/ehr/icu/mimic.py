"""The intensive-care stays of a MIMIC-IV database as cases, staged as those of PhysioNet 2012 are.

Without chartevents a stay has no vital signs, height or weight. Its ventilation is then seen late or not at
all, since procedureevents usually stores that when it ends. Results from before the stay, and those without a
number, such as "<0.01", are not read.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path

from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.selection import Selection
from expert_router.core.case import USUAL_QUESTIONS, Case, Outcome, Stage, yes_or_no
from expert_router.core.errors import InputError
from expert_router.ehr.admissions import split_of
from expert_router.ehr.database import RecordFiles, RecordRow, is_database, open_database
from expert_router.ehr.icu.cleaning import admission_facts, possible_value
from expert_router.ehr.icu.measurements import MEASUREMENTS
from expert_router.ehr.icu.mimic_events import EVENT_TABLES, Event, events_of
from expert_router.ehr.icu.mimic_items import (
    ADMISSION_WEIGHT,
    COMA_PARTS,
    HEIGHT,
    ITEM_FACTORS,
    NAMES,
    unit_factor,
)
from expert_router.ehr.icu.stay import LONG_STAY_DAYS, STAGE_ENDS, UNITS, Series
from expert_router.ehr.icu.summaries import stages_of_arrivals

MOST_STAYS = 25_000
_LAST_MINUTES = [hours * 60 for hours in STAGE_ENDS]
_SEXES = {"F": "female", "M": "male"}
# A unit is the first of ours that has one of these in its name.
_UNIT_WORDS = dict(
    zip(
        UNITS,
        [("coronary", "ccu"), ("cardiac", "cvicu", "csru"), ("medical", "micu"), ("surgical", "sicu")],
        strict=True,
    )
)
_USES = {
    "icustays": "a case a stay",
    "admissions": "outcomes",
    "labevents": "laboratory, blood gases",
    "outputevents": "urine",
    "chartevents": "vital signs, ventilation",
    "procedureevents": "ventilation",
}


def read_stays(folder: Path, options: ReadOptions, selection: Selection) -> LoadedCases | None:
    if options.outcome is None or not is_database(folder):
        return None
    options.refuse_unless(source="MIMIC-IV tables")
    if options.outcome not in USUAL_QUESTIONS:
        raise InputError(
            f"MIMIC-IV tables give the outcomes {' and '.join(USUAL_QUESTIONS)}, not {options.outcome!r}."
        )
    database = open_database(folder.resolve())
    loaded = LoadedCases("intensive-care stays of MIMIC-IV tables")
    loaded.used = {table: use for table, use in _USES.items() if database.has(table)}
    loaded.skip((table for table in EVENT_TABLES if not database.has(table)), "the folder has no such table")
    if database.has("labevents") and "specimen_id" not in database.headings("labevents"):
        loaded.skip(["blood gases"], "without the column specimen_id, arterial cannot be told from venous")
    stays = _chosen(database, selection, loaded)
    by_id = {stay["stay_id"]: stay for stay in stays}
    events = events_of(database, {key: (stay["subject_id"], stay["intime"]) for key, stay in by_id.items()})
    staged = {key: _stages(by_id[key], own, loaded) for key, own in events}
    loaded.cases = [
        Case(
            id=_case_id(stay),
            stages=staged.get(key) or _stages(stay, [], loaded),
            split=split_of(stay["subject_id"]),
            patient=str(stay["subject_id"]),
            metadata={"unit": unit} if (unit := _unit(stay)) else {},
            outcomes=_outcomes(stay, database),
        )
        for key, stay in by_id.items()
    ]
    return loaded


def _case_id(stay: RecordRow) -> str:
    return f"mimic-stay-{stay['stay_id']}"


def _every_stay(database: RecordFiles) -> list[RecordRow]:
    if not database.has("icustays") or "stay_id" not in database.headings("icustays"):
        raise InputError(
            f"To predict an outcome, {database.folder} needs the table icustays, with its column stay_id. "
            "It should be icustays.csv, .csv.gz or .parquet, in that folder or under icu/."
        )
    admissions, patients = (
        {row[key]: row for row in database.fetch(table, f"FROM {database.select(table)}")}
        for table, key in (("admissions", "hadm_id"), ("patients", "subject_id"))
    )
    query = f"FROM {database.select('icustays', 'stay_id')} ORDER BY subject_id, intime, stay_id"
    return [
        patients.get(stay["subject_id"], {}) | admissions.get(stay["hadm_id"], {}) | stay
        for stay in database.fetch("icustays", query)
    ]


def _chosen(database: RecordFiles, selection: Selection, loaded: LoadedCases) -> list[RecordRow]:
    every = _every_stay(database)
    whole = [
        stay for stay in every if all(stay[key] is not None for key in ("stay_id", "subject_id", "intime"))
    ]
    stays = {_case_id(stay): stay for stay in whole if not _ended_early(stay)}
    if len({stay["stay_id"] for stay in whole}) < len(whole):
        raise InputError(f"{database.folder}: two rows of icustays have the same stay_id. Keep one.")
    early = f"ended, or whose patient died, before {STAGE_ENDS[-1]} hours"
    if not stays:
        raise InputError(f"{database.folder} has no intensive-care stay but those that {early}.")
    reasons = {
        f"that {early}, since their records would tell the answer": len(whole) - len(stays),
        "that lack a stay_id, a subject_id or an intime": len(every) - len(whole),
    }
    loaded.remarks += [
        ("ignored", f"left out {count:,} of {len(every):,} intensive-care stays {why}.")
        for why, count in reasons.items()
        if count
    ]
    chosen = selection.chosen({case_id: split_of(stay["subject_id"]) for case_id, stay in stays.items()})
    if len(chosen) > MOST_STAYS:
        raise InputError(
            f"{database.folder} has over {MOST_STAYS:,} stays, the most for one run. Use --split or --limit."
        )
    return [stays[case_id] for case_id in chosen]


def _ended_early(stay: RecordRow) -> bool:
    ends = filter(None, map(stay.get, ("outtime", "dischtime", "deathtime")))
    return any(end < stay["intime"] + timedelta(hours=STAGE_ENDS[-1]) for end in ends)


def _outcomes(stay: RecordRow, database: RecordFiles) -> dict[str, Outcome]:
    left = stay.get("dischtime")
    try:
        died = True if stay.get("deathtime") else yes_or_no(stay.get("hospital_expire_flag"))
    except ValueError as error:
        raise InputError(
            f"{database.folder}, admission {stay['hadm_id']}: hospital_expire_flag {error}."
        ) from None
    if died is None and left and "deathtime" in database.headings("admissions"):
        died = False
    is_long = left - stay["intime"] > timedelta(days=LONG_STAY_DAYS) if left else None
    return {"mortality": Outcome(happened=died), "long-stay": Outcome(happened=is_long)}


def _unit(stay: RecordRow) -> str | None:
    name = (stay["first_careunit"] or "").lower()
    return next((unit for unit, words in _UNIT_WORDS.items() if any(word in name for word in words)), None)


def _stages(stay: RecordRow, events: Sequence[Event], loaded: LoadedCases) -> tuple[Stage, ...]:
    arrivals: list[Series] = [{} for _ in STAGE_ENDS]
    body: dict[str, float] = {}
    for name, event in _named(events, loaded):
        stage = bisect_left(_LAST_MINUTES, event.known)
        if name in (HEIGHT, ADMISSION_WEIGHT) and stage == 0:
            body.setdefault(name, event.value)
        elif name != HEIGHT:
            name = "Weight" if name == ADMISSION_WEIGHT else name
            if (value := possible_value(name, event.value)) is not None:
                arrivals[stage].setdefault(name, []).append((event.measured, value))
    age, year = stay.get("anchor_age"), stay.get("anchor_year")
    admission = admission_facts(
        None if age is None or year is None else age + stay["intime"].year - year,
        _SEXES.get(stay.get("gender", "")),
        body.get(HEIGHT),
        body.get(ADMISSION_WEIGHT),
        _unit(stay),
    )
    return stages_of_arrivals(admission, arrivals)


def _named(events: Sequence[Event], loaded: LoadedCases) -> Iterator[tuple[str, Event]]:
    """In our units. The parts of a coma score count as their sum, once the last of them is known."""
    coma: dict[int, dict[str, float]] = {}
    for event in events:
        name = NAMES[event.item]
        factor = unit_factor(name, event.unit) if event.unit else ITEM_FACTORS.get(event.item, 1)
        if factor is None:
            loaded.skip([f"{MEASUREMENTS[name].label} in {event.unit}"], "the unit is not known")
        elif name not in COMA_PARTS:
            yield name, event if factor == 1 else event._replace(value=round(event.value * factor, 3))
        elif name not in (parts := coma.setdefault(event.measured, {})):
            parts[name] = event.value
            if len(parts) == len(COMA_PARTS):
                yield "GCS", event._replace(value=sum(parts.values()))
