"""The stays of the PhysioNet/Computing in Cardiology Challenge 2012. Set A is dev, and set C is test."""

import csv
from collections.abc import Iterator
from operator import itemgetter

from expert_router.cases.selection import Selection
from expert_router.core.case import Case, Outcome, Split
from expert_router.ehr.icu.cleaning import admission_facts, possible_value
from expert_router.ehr.icu.measurements import MEASUREMENTS
from expert_router.ehr.icu.stay import LONG_STAY_DAYS, SEVERITY_SCORES, STAGE_ENDS, UNITS, Series, Stay
from expert_router.ehr.icu.summaries import stay_stages
from expert_router.files.decoding import read_text
from expert_router.files.downloads import PhysioNetArchive, PhysioNetFile, fetch

_FOLDER, _PROJECT = "physionet-2012", "challenge-2012/1.0.0"
_SOURCE = "PhysioNet/Computing in Cardiology Challenge 2012, physionet.org (ODC-By 1.0)"
_MISSING = "-1"
_DESCRIPTORS = ("Age", "Gender", "Height", "ICUType", "Weight")
_SEXES: dict[float | None, str] = {0: "female", 1: "male"}
_UNITS: dict[float | None, str] = dict(enumerate(UNITS, 1))


def _files(letter: str, outcomes: str, stays: str) -> tuple[PhysioNetFile, PhysioNetArchive]:
    return (
        PhysioNetFile(folder=_FOLDER, name=f"Outcomes-{letter}.txt", project=_PROJECT, sha256=outcomes),
        PhysioNetArchive(
            folder=_FOLDER, name=f"set-{letter}.tar.gz", project=_PROJECT, pattern="[0-9]*.txt", sha256=stays
        ),
    )


SETS: dict[Split, tuple[PhysioNetFile, PhysioNetArchive]] = {
    "dev": _files(
        "a",
        "2613ea60ccda29f87571a7d6b09ad130858a8ccd66325bd073365925026883c2",
        "3f9aedb7a40621223f1db367b0efd46d19c8f0e1af3e0f308b8fd8404d81dc4f",
    ),
    "test": _files(
        "c",
        "0b32dcb7753c0f18f2f5fde498a28618b8879c5e527ce0dae8ad120dd7e205c9",
        "db37101d4dc1692de634e86ed941623e3001fec93fd85b948eef1418c2f1fd2d",
    ),
}


def read_physionet(selection: Selection) -> list[Case]:
    return list(_cases(selection))


def _cases(selection: Selection) -> Iterator[Case]:
    rows: dict[str, dict[str, str]] = {}
    splits: dict[str, Split] = {}
    for split, (outcomes, _) in SETS.items():
        has_enough = selection.ids is None and selection.limit and len(rows) >= selection.limit
        if selection.split in (None, split) and not has_enough:
            for row in csv.DictReader(read_text(fetch(outcomes)).splitlines()):
                case_id = f"physionet-{row['RecordID']}"
                rows[case_id], splits[case_id] = row, split
    chosen = selection.chosen(splits)
    for split, (_, archive) in SETS.items():
        if wanted := {f"{rows[one]['RecordID']}.txt": one for one in chosen if splits[one] == split}:
            with fetch(archive).open("rb") as file:
                texts = {name: text for name, text in archive.members(file) if name in wanted}
            for name, case_id in wanted.items():
                yield _case(case_id, _stay(texts.pop(name).decode()), rows[case_id], split)


def _stay(text: str) -> Stay:
    facts: dict[str, float] = {}
    series: Series = {}
    for line in text.split()[1:]:
        time, name, written = line.split(",")
        if time == "00:00" and name in _DESCRIPTORS and name not in facts:
            facts[name] = float(written)
        elif name in MEASUREMENTS and (value := possible_value(name, float(written))) is not None:
            series.setdefault(name, []).append((int(time[:-3]) * 60 + int(time[-2:]), value))
    for points in series.values():
        points.sort(key=itemgetter(0))
    age, gender, height, unit, weight = map(facts.get, _DESCRIPTORS)
    admission = admission_facts(age, _SEXES.get(gender), height, weight, _UNITS.get(unit))
    return Stay(admission, series, STAGE_ENDS[-1])


def _case(case_id: str, stay: Stay, row: dict[str, str], split: Split) -> Case:
    days = row["Length_of_stay"]
    metadata = {score: row[score] for score in SEVERITY_SCORES if row[score] != _MISSING}
    return Case(
        id=case_id,
        stages=stay_stages(stay),
        split=split,
        source=_SOURCE,
        metadata=metadata | ({"unit": stay.admission["unit"]} if "unit" in stay.admission else {}),
        outcomes={
            "mortality": Outcome(happened=row["In-hospital_death"] == "1"),
            "long-stay": Outcome(happened=None if days == _MISSING else int(days) > LONG_STAY_DAYS),
        },
    )
