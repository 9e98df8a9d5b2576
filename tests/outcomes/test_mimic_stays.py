"""Intensive-care stays of a made-up MIMIC-IV folder."""

import csv
import os
import random
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from expert_router import InputError, load_cases
from expert_router.ehr.icu.stay import STAGE_ENDS, stay_in
from expert_router.ehr.icu.stay_checks import check_stay_data

pytest.importorskip("duckdb")
pytestmark = pytest.mark.filterwarnings("ignore:.*(ignored|left out)")

_RESULT = "subject_id itemid charttime storetime value"
COLUMNS = {
    "patients": "subject_id gender anchor_age anchor_year",
    "admissions": "subject_id hadm_id admittime dischtime deathtime hospital_expire_flag",
    "diagnoses_icd": "subject_id hadm_id seq_num icd_code icd_version",
    "d_icd_diagnoses": "icd_code icd_version long_title",
    "icustays": "subject_id hadm_id stay_id first_careunit intime outtime",
    "labevents": f"{_RESULT} valuenum valueuom specimen_id",
    "chartevents": f"{_RESULT} valuenum",
    "outputevents": _RESULT,
    "procedureevents": "subject_id itemid starttime endtime storetime",
}
HEART_RATE, CREATININE, OXYGEN, SPECIMEN, FOLEY, VENTILATION = 220045, 50912, 50821, 52033, 226559, 225792
EYES, VERBAL, MOTOR, WEIGHT, INCHES = 220739, 223900, 223901, 226512, 226707


def at(hours):
    return None if hours is None else datetime(2152, 3, 1, 8) + timedelta(seconds=round(hours * 3600))


class Hospital:
    """Times are in hours since a stay began. A stay has its patient's number."""

    def __init__(self, folder):
        self.folder, self.rows = folder, {table: [] for table in COLUMNS}

    def admit(self, patient, out=60, discharged=100, died=None):
        self.rows["patients"].append((patient, "M", 70, 2150))
        flag = None if discharged is None else int(died is not None)
        self.rows["admissions"].append((patient, patient, at(-90), at(discharged), at(died), flag))
        self.rows["icustays"].append((patient, patient, patient, "Trauma SICU (TSICU)", at(0), at(out)))

    def record(self, patient, item, charted, stored, value, unit="", specimen=None):
        row = (patient, item, at(charted), at(stored), value)
        number = None if isinstance(value, str) else value
        if item == VENTILATION:
            self.rows["procedureevents"].append((patient, item, at(charted), at(value), at(stored)))
        elif item == FOLEY:
            self.rows["outputevents"].append(row)
        elif item < 200_000:
            self.rows["labevents"].append((*row, number, unit, specimen))
        else:
            self.rows["chartevents"].append((*row, number))

    def cases(self, task="mortality", **selection):
        for table, rows in self.rows.items():
            with (self.folder / f"{table}.csv").open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([COLUMNS[table].split(), *rows])
        return load_cases(self.folder, task=task, **selection)


@pytest.fixture
def hospital(tmp_path):
    return Hospital(tmp_path)


def series_by_stage(case):
    return [stay_in(stage.evidence).series for stage in case.stages]


def test_items_become_measurements_in_our_units(hospital):
    hospital.admit(2)
    for item, value in {223761: 102.2, 223835: 60, EYES: 3, VERBAL: 1, MOTOR: 5, FOLEY: 45}.items():
        hospital.record(2, item, 1, 2, value)
    for item, value in {226531: 176, INCHES: 70, 223849: "CMV/ASSIST", HEART_RATE: 9999}.items():
        hospital.record(2, item, 1, 2, value)
    hospital.record(2, 223849, 2, 2, "Standby")
    hospital.record(2, EYES, 3, 3, 4)
    hospital.record(2, CREATININE, 1, 2, 176.84, "µmol/L")
    hospital.record(2, CREATININE, 2, 2, 3, "furlongs")
    for specimen, kind, value in [(1, "ART.", 88), (2, "VEN.", 40), (3, None, 50)]:
        hospital.record(2, OXYGEN, 1, 2, value, "mm Hg", specimen)
        hospital.record(2, SPECIMEN, 1, 2, kind, "", specimen)
    with pytest.warns(UserWarning, match="'creatinine in furlongs': the unit is not known"):
        (case,) = hospital.cases()

    values = {"Temp": 39, "FiO2": 0.6, "GCS": 9, "Urine": 45, "MechVent": 1, "Creatinine": 2, "PaO2": 88}
    assert series_by_stage(case) == [{name: [[60, value]] for name, value in values.items()}, {}, {}, {}]
    facts = {"age": 72, "sex": "male", "height": 177.8, "weight": 79.832, "unit": "surgical"}
    assert case.stages[0].evidence[0].data == {"admission": facts}
    assert (case.id, case.patient, case.split, case.record) == ("mimic-stay-2", "2", "dev", None)


def test_a_value_waits_for_both_its_times(hospital):
    hospital.admit(2)
    for charted, stored, value in [
        (11, 13, 1),
        (11.5, 12, 2),
        (25, 20, 3),
        (47, 49, 4),
        (5, None, 5),
        (-1, 1, 6),
    ]:
        hospital.record(2, CREATININE, charted, stored, value)
    hospital.record(2, VENTILATION, 35, 35, 37)
    (case,) = hospital.cases()
    assert series_by_stage(case) == [
        {"Creatinine": [[690, 2]]},
        {"Creatinine": [[660, 1]]},
        {"Creatinine": [[1500, 3]], "MechVent": [[2100, 1], [2160, 1]]},
        {"MechVent": [[2220, 1]]},
    ]
    whole = stay_in(item for stage in case.stages for item in stage.evidence)
    assert whole.series["Creatinine"] == [[660, 1], [690, 2], [1500, 3]]
    assert "up from" not in case.stages[1].evidence[0].text
    assert "down from" not in case.stages[1].evidence[0].text


def test_outcomes_and_the_stays_that_are_left_out(hospital):
    hospital.admit(1, discharged=168)
    hospital.admit(2, discharged=169, died=169)
    hospital.admit(3, out=None, discharged=None)
    hospital.admit(4, out=47)
    hospital.admit(5, out=50, discharged=50, died=46)
    with pytest.warns(UserWarning, match="left out 2 of 5 intensive-care stays that ended"):
        cases = hospital.cases("Long stay")
    assert [(c.split, c.outcomes["mortality"].happened, c.outcomes["long-stay"].happened) for c in cases] == [
        ("test", False, False),
        ("dev", True, True),
        ("test", None, None),
    ]
    assert hospital.cases(split="test", limit=1) == cases[:1]
    assert hospital.cases(ids=["mimic-stay-3"]) == cases[2:]


def test_what_cannot_be_read_is_named(hospital):
    hospital.admit(1, out=5)
    with pytest.raises(InputError, match="no intensive-care stay but those that ended"):
        hospital.cases()
    with pytest.raises(InputError, match="mortality and long-stay, not 'readmission'"):
        hospital.cases("readmission")
    hospital.admit(2)
    hospital.rows["outputevents"].append((2, FOLEY, "yesterday", at(1), 30))
    with pytest.raises(InputError, match=r"outputevents\.csv cannot be read.*yesterday"):
        hospital.cases()
    (hospital.folder / "icustays.csv").unlink()
    with pytest.raises(InputError, match="needs the table icustays"):
        load_cases(hospital.folder, task="mortality")


def test_nothing_later_and_no_outcome_changes_the_evidence_up_to_a_cut_off(hospital):
    luck = random.Random(0)
    ranges = {HEART_RATE: (40, 150), CREATININE: (1, 9), OXYGEN: (50, 300), FOLEY: (0, 300), WEIGHT: (50, 99)}
    ranges |= {EYES: (1, 4), VERBAL: (1, 5), MOTOR: (1, 6), INCHES: (60, 75)}

    def event(charted, stored):
        item = luck.choice([*ranges, SPECIMEN])
        value = luck.choice(["ART.", "VEN."]) if item == SPECIMEN else luck.randint(*ranges[item])
        return item, charted, stored, value, "", luck.randint(1, 12)

    for pair in range(24):
        end = STAGE_ENDS[pair % 4]

        def early(end=end):
            return luck.choice([1, 2, end - 3, end])

        def late(end=end):
            return end + luck.choice([1 / 3600, 1, 11, 30])

        known, ventilated = [event(early(), early()) for _ in range(50)], (early(), early())
        for patient in (2 * pair + 2, 2 * pair + 3):
            left = luck.randint(48, 400)
            hospital.admit(patient, luck.randint(48, left), left, luck.choice([None, left]))
            hidden = [event(*luck.sample([late(), luck.choice([early, late])()], 2)) for _ in range(50)]
            hidden += [(VENTILATION, *ventilated, late()), (VENTILATION, early(), late(), late())]
            for row in luck.sample(known + hidden, len(known + hidden)):
                hospital.record(patient, *row)
    cases = hospital.cases()
    for pair, (one, other) in enumerate(zip(cases[::2], cases[1::2], strict=True)):
        assert one.stages[: pair % 4 + 1] == other.stages[: pair % 4 + 1]
        assert (one.stages == other.stages) == (pair % 4 == 3)
        check_stay_data(one)


def test_the_demo(public_data):
    with pytest.warns(UserWarning, match="left out 66 of 140"):
        cases = load_cases(Path(os.environ["EXPERT_ROUTER_DATA"], "mimic-iv-demo"), task="mortality")
    assert sum(case.outcomes["mortality"].happened for case in cases) == 12
    assert {"Creatinine", "PaO2", "Urine", "MechVent"} <= {n for c in cases for n in series_by_stage(c)[0]}
    for case in cases:
        check_stay_data(case)
