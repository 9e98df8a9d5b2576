"""A small made-up hospital. Every free-text cell says whose it is, and from when it may be seen."""

import csv
import gzip
import random
from datetime import datetime, timedelta

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
PATIENTS = range(101, 113)
DIAGNOSES = {"0389": "Unspecified septicemia", "5849": "Acute kidney failure, unspecified"}
TITLES = {"A419": "Sepsis, unspecified organism", "N179": "Acute kidney failure, unspecified"}


def admitted(patient, visit):
    return datetime(2150, 1, 1, 9) + (patient - 100) * HOUR + visit * 30 * DAY


def mark(patient, visible):
    return f"P{patient}V{visible:%Y%m%d%H%M}"


def tables():
    """Even patients have kidney failure and get furosemide. Odd ones have sepsis and get vancomycin."""
    luck, rows = random.Random(0), {}

    def add(table, **row):
        rows.setdefault(table, []).append(row)

    for version, titles in ((9, DIAGNOSES), (10, TITLES)):
        for code, title in titles.items():
            add("d_icd_diagnoses", icd_code=code, icd_version=version, long_title=title)
    add("d_icd_procedures", icd_code="3995", icd_version=9, long_title="Hemodialysis")
    for itemid, label in enumerate(["Creatinine", "Lactate", "Hemoglobin"]):
        add("d_labitems", itemid=itemid, label=label, fluid="Blood")
    for patient in PATIENTS:
        is_septic = patient % 2
        add("patients", subject_id=patient, gender="F", anchor_age=60, anchor_year=2150, dod="2199-01-01")
        for visit in range(2):
            start = admitted(patient, visit)
            end, ids = start + 4 * DAY, {"subject_id": patient, "hadm_id": patient * 10 + visit}
            add("admissions", **ids, admittime=start, dischtime=end, discharge_location=mark(patient, end))
            add("diagnoses_icd", **ids, seq_num=1, icd_code="0389" if is_septic else "5849", icd_version=9)
            add("diagnoses_icd", **ids, seq_num=2, icd_code=mark(patient, end + DAY), icd_version=9)
            add("procedures_icd", **ids, chartdate=(start + 3 * DAY).date(), icd_code="3995", icd_version=9)
            for hours in range(0, 96, 2):
                taken = start + hours * HOUR
                stored = taken + luck.choice([-1, 0, 1, 1, 30]) * HOUR * bool(hours)
                result = {"charttime": taken, "storetime": stored, "ref_range_upper": 2}
                add("labevents", **ids, **result, itemid=is_septic, value=9, valuenum=9)
                add(
                    "labevents",
                    **ids,
                    **result,
                    itemid=2,
                    value=mark(patient, max(taken, stored)),
                    valuenum="",
                )
            for drug, first, last in [
                ("Heparin Sodium", 0, 10),
                ("Vancomycin" if is_septic else "Furosemide", 5, 90),
            ]:
                times = {"starttime": start + first * HOUR, "stoptime": start + last * HOUR}
                add("prescriptions", **ids, **times, drug=drug, route=mark(patient, times["starttime"]))
            add(
                "microbiologyevents",
                **ids,
                chartdate=start.date(),
                storedate=(start + DAY).date(),
                spec_type_desc="URINE",
                test_name="CULTURE",
                org_name=mark(patient, start.replace(hour=0) + 2 * DAY),
            )
    return rows


def write(folder, rows=None, ending=".csv"):
    (folder / "hosp").mkdir(parents=True)
    for name, table in (rows or tables()).items():
        with (gzip.open if ending.endswith("gz") else open)(
            folder / "hosp" / f"{name}{ending}", "wt", newline=""
        ) as file:
            writer = csv.DictWriter(file, list(table[0]))
            writer.writeheader()
            writer.writerows(table)
    return folder
